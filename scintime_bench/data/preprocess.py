"""Put a dataset in the order and on the scale that methods see."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.dataset import Dataset, Matrix


def sort_by_name(dataset: Dataset) -> Dataset:
    """Sort cells, genes and regulators by name, so that no file's order can change a result."""
    rows, columns = dataset.cells.argsort(), dataset.genes.argsort()
    expression = dataset.expression
    if not (dataset.cells.is_monotonic_increasing and dataset.genes.is_monotonic_increasing):
        expression = expression[rows][:, columns]
    pseudotime = dataset.pseudotime
    return replace(
        dataset,
        expression=expression,
        cells=dataset.cells[rows],
        genes=dataset.genes[columns],
        pseudotime=None if pseudotime is None else pseudotime.iloc[rows].sort_index(axis=1),
        regulators=None if dataset.regulators is None else dataset.regulators.sort_values(),
        metadata=dataset.metadata if dataset.metadata.empty else dataset.metadata.iloc[rows],
    )


def to_dense(matrix: Matrix) -> np.ndarray:
    """Return a float64 copy in row-major order, whatever the layout that came in."""
    if isinstance(matrix, np.ndarray):
        return np.array(matrix, dtype=np.float64, order="C")
    return matrix.astype(np.float64).toarray()


def varying_genes(matrix: Matrix) -> np.ndarray:
    """Mark the columns that are not constant."""
    return to_dense(matrix.max(axis=0)).ravel() > to_dense(matrix.min(axis=0)).ravel()


def size_factors(counts: Matrix) -> np.ndarray:
    """Return each cell's library size over the median one; 1 for an empty cell.

    Constant genes are not counted, so that adding one changes nothing.
    """
    totals = np.asarray(counts @ varying_genes(counts).astype(np.float64))
    if not totals.any():
        return np.ones_like(totals)
    return np.where(totals > 0, totals / np.median(totals[totals > 0]), 1)


def log1p(matrix: Matrix) -> Matrix:
    """Return ln(1 + x), sparse or dense as it came."""
    return np.log1p(matrix) if isinstance(matrix, np.ndarray) else matrix.log1p()


def log_matrix(dataset: Dataset, columns: np.ndarray | slice = slice(None)) -> Matrix:
    """Return a float64 copy on a log scale: counts are transformed, and other data are as given."""
    raw = dataset.expression[:, columns]
    matrix = to_dense(raw) if isinstance(raw, np.ndarray) else raw.astype(np.float64)
    if not dataset.is_counts:
        return matrix
    if dataset.normalize:
        matrix = sparse.diags_array(1 / size_factors(dataset.expression)) @ matrix
    return log1p(matrix)


def log_expression(dataset: Dataset, columns: np.ndarray | slice = slice(None)) -> pd.DataFrame:
    """Return `log_matrix` as a dense frame."""
    matrix = log_matrix(dataset, columns)
    values = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return pd.DataFrame(values, index=dataset.cells, columns=dataset.genes[columns], copy=False)
