"""Take the matrix out of a DataFrame or an AnnData, and check its values and names."""

import logging
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.dataset import Matrix
from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.data.labels import as_names, find_dates, require_unique

logger = logging.getLogger(__name__)


def as_matrix(expression: Any, source: str) -> tuple[Matrix, pd.Index, pd.Index]:
    """Return floats, with the names of their rows and columns. Sparse data stay sparse."""
    if isinstance(expression, pd.DataFrame):
        values: Any = _frame_values(expression, source)
        rows, columns = expression.index, expression.columns
    elif hasattr(expression, "obs_names") and hasattr(expression, "var_names"):
        values, rows, columns = expression.X, expression.obs_names, expression.var_names
        require(values is not None, f"{source}: the AnnData has no X. Put a layer there.")
    else:
        raise InputError(
            f"{source}: the expression is of type {type(expression).__name__}. "
            "Give a cells x genes DataFrame or an AnnData, so that the genes have names."
        )
    if hasattr(values, "to_memory"):
        values = values.to_memory()
    matrix = sparse.csr_array(values) if sparse.issparse(values) else np.asarray(values)
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(np.float64)
    return matrix, as_names(rows, f"{source}: cell"), as_names(columns, f"{source}: gene")


def check_expression(
    matrix: Matrix, cells: pd.Index, genes: pd.Index, source: str
) -> tuple[Matrix, pd.Index]:
    """Return the matrix and its genes, keeping the most expressed of genes that share a name."""
    require(
        len(cells) >= 2 and genes.nunique() >= 2,
        f"{source} has {len(cells):,} cells and {genes.nunique():,} genes. "
        "A network needs at least two of each.",
    )
    require_unique(cells, f"{source}: cells")
    if dates := find_dates(genes):
        raise InputError(
            f"{source}: a spreadsheet has turned gene names into dates: "
            f"{quote_some(dates, limit=30)}. Restore them (2-Sep was Sept2), or delete those genes."
        )
    if not np.isfinite(_stored_values(matrix)).all():
        entries = sparse.coo_array(matrix)
        first = np.isfinite(entries.data).argmin()
        raise InputError(
            f"{source}: gene {genes[entries.col[first]]!r} is {entries.data[first]} in cell "
            f"{cells[entries.row[first]]!r}. Put a number there, or drop the gene or the cell."
        )
    if genes.is_unique:
        return matrix, genes
    logger.warning(
        "%s: of genes that share a name, kept the one with the highest total: %s.",
        source,
        quote_some(genes[genes.duplicated()].unique()),
    )
    order = np.argsort(-matrix.sum(axis=0), kind="stable")
    kept = np.sort(order[~genes[order].duplicated()])
    return matrix[:, kept], genes[kept]


def decide_counts(matrix: Matrix, counts: bool | None, source: str) -> bool:
    """Follow `counts` if it is set; otherwise non-negative whole numbers are counts."""
    values = _stored_values(matrix)
    lowest = values.min(initial=0)
    if counts is None:
        # Blocks spare a copy of the matrix, and other data fail in the first one.
        blocks = np.array_split(values, 64)
        return bool(lowest >= 0) and all((block == np.rint(block)).all() for block in blocks)
    require(
        not counts or lowest >= 0,
        f"{source} is declared as counts, but has the value {lowest:g}. Set counts to false.",
    )
    return bool(counts)


def _stored_values(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.data


def _frame_values(frame: pd.DataFrame, source: str) -> np.ndarray:
    if all(map(pd.api.types.is_numeric_dtype, set(frame.dtypes))):
        return frame.to_numpy(np.float64, na_value=np.nan)
    numbers = frame.astype(object).apply(pd.to_numeric, errors="coerce")
    if len(bad := np.argwhere((numbers.isna() & frame.notna()).to_numpy())):
        row, column = bad[0]
        raise InputError(
            f"{source}: row {frame.index[row]!r}, column {frame.columns[column]!r} holds "
            f"{frame.iat[row, column]!r}. Keep numbers only, with the cells' names as the index."
        )
    return numbers.to_numpy(np.float64)
