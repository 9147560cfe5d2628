"""Put a dataset in the order and on the scale that methods see."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.dataset import Dataset, Matrix
from scintime_bench.core.residuals import pearson_residuals
from scintime_bench.data.blocks import CELLS_PER_BLOCK, cell_sums, take


def sort_by_name(dataset: Dataset) -> Dataset:
    """Sort cells, genes and regulators by name, so that no file's order can change a result."""
    if not (dataset.cells.is_monotonic_increasing and dataset.genes.is_monotonic_increasing):
        dataset = subset(dataset, dataset.cells.argsort(), dataset.genes.argsort())
    return replace(
        dataset,
        pseudotime=None if dataset.pseudotime is None else dataset.pseudotime.sort_index(axis=1),
        regulators=None if dataset.regulators is None else dataset.regulators.sort_values(),
    )


def subset(dataset: Dataset, rows: np.ndarray, columns: np.ndarray) -> Dataset:
    """Return these cells and genes, in this order, without the branches that lose every cell."""
    genes, regulators, sizes = dataset.genes[columns], dataset.regulators, dataset.library_sizes
    pseudotime = dataset.pseudotime
    if pseudotime is not None:
        pseudotime = pseudotime.iloc[rows].dropna(axis=1, how="all")
    return replace(
        dataset,
        expression=take(dataset.expression, rows, columns),
        cells=dataset.cells[rows],
        genes=genes,
        pseudotime=None if pseudotime is None or pseudotime.empty else pseudotime,
        regulators=None if regulators is None else regulators[regulators.isin(genes)],
        metadata=dataset.metadata if dataset.metadata.empty else dataset.metadata.iloc[rows],
        library_sizes=None if sizes is None else sizes[rows],
    )


def to_dense(matrix: Matrix) -> np.ndarray:
    """Return a float64 copy in row-major order, whatever the layout that came in."""
    if isinstance(matrix, np.ndarray):
        return np.array(matrix, dtype=np.float64, order="C")
    return matrix.astype(np.float64).toarray()


def gene_columns(matrix: Matrix, columns: np.ndarray | slice) -> Matrix:
    """Return `matrix[:, columns]`, without a copy if that is the whole of a dense matrix."""
    is_whole = isinstance(columns, np.ndarray) and np.array_equal(columns, range(matrix.shape[1]))
    return matrix if is_whole and isinstance(matrix, np.ndarray) else matrix[:, columns]


def varying_genes(matrix: Matrix) -> np.ndarray:
    """Mark the columns that are not constant."""
    return to_dense(matrix.max(axis=0)).ravel() > to_dense(matrix.min(axis=0)).ravel()


def library_sizes(dataset: Dataset) -> np.ndarray:
    """Return each cell's counts in all genes, those that were dropped included.

    Constant genes are not counted, so that adding one changes nothing.
    """
    if dataset.library_sizes is not None:
        return dataset.library_sizes
    counts = dataset.expression
    first = to_dense(counts[:1]).ravel()
    constant = np.flatnonzero(first)
    for start in range(0, len(dataset.cells), CELLS_PER_BLOCK):
        block = counts[start : start + CELLS_PER_BLOCK][:, constant]
        values = block if isinstance(block, np.ndarray) else block.toarray()
        constant = constant[(values == first[constant]).all(axis=0)]
        if not len(constant):
            break
    return cell_sums(counts, ~np.isin(np.arange(len(first)), constant))


def size_factors(dataset: Dataset, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return these cells' library sizes over their median; 1 for an empty cell."""
    totals = library_sizes(dataset)[rows]
    if not totals.any():
        return np.ones_like(totals)
    return np.where(totals > 0, totals / np.median(totals[totals > 0]), 1)


def log1p(matrix: Matrix) -> Matrix:
    """Return ln(1 + x), sparse or dense as it came."""
    return np.log1p(matrix) if isinstance(matrix, np.ndarray) else matrix.log1p()


def log_matrix(dataset: Dataset, columns: np.ndarray | slice = slice(None)) -> Matrix:
    """Return a float64 copy on a log scale: counts are transformed, and other data are as given."""
    raw = gene_columns(dataset.expression, columns)
    matrix = to_dense(raw) if isinstance(raw, np.ndarray) else raw.astype(np.float64)
    if not dataset.is_counts:
        return matrix
    if isinstance(matrix, np.ndarray):
        if dataset.normalize:
            matrix *= 1 / size_factors(dataset)[:, np.newaxis]
        return np.log1p(matrix, out=matrix)
    if dataset.normalize:
        matrix = sparse.diags_array(1 / size_factors(dataset)) @ matrix
    return log1p(matrix)


def log_expression(dataset: Dataset, columns: np.ndarray | slice = slice(None)) -> pd.DataFrame:
    """Return `log_matrix` as a dense frame."""
    matrix = log_matrix(dataset, columns)
    values = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return pd.DataFrame(values, index=dataset.cells, columns=dataset.genes[columns], copy=False)


def normalized_expression(dataset: Dataset, columns: np.ndarray) -> pd.DataFrame:
    """Return these genes as a method sees them, by the dataset's `normalize`."""
    if dataset.normalize and dataset.normalize != "pearson":
        return log_expression(dataset, columns)
    values = to_dense(gene_columns(dataset.expression, columns))
    if dataset.normalize:
        # The paper's limit, which keeps a gene seen in a few cells from outweighing the rest.
        limit = np.sqrt(len(values))
        residuals = pearson_residuals(values, library_sizes=library_sizes(dataset))
        np.clip(residuals, -limit, limit, out=values)
    return pd.DataFrame(values, index=dataset.cells, columns=dataset.genes[columns], copy=False)
