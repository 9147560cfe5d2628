"""Take the matrix out of a DataFrame or an AnnData, and check its values and names."""

import logging
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.dataset import Matrix
from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.data.annotated import Annotated, check_layer
from scintime_bench.data.labels import find_dates, require_unique

logger = logging.getLogger(__name__)


def as_annotated(expression: Any, source: str, *, layer: str | None = None) -> Annotated:
    """Take floats and their annotations from a DataFrame or an AnnData. Sparse data stay sparse."""
    if hasattr(expression, "obs_names") and hasattr(expression, "var_names"):
        layers = {} if expression.raw is None else {"raw": expression.raw.X}
        layers |= {name: values for name, values in expression.layers.items() if name is not None}
        check_layer(layer, layers, source, has_main=expression.X is not None)
        is_raw = layer == "raw" and layer not in expression.layers
        genes = expression.raw.var if is_raw else expression.var
        values = expression.X if layer is None else layers[layer]
        return Annotated(as_floats(values), expression.obs, genes)
    require(layer is None, f"{source}: only an AnnData has layers. Leave layer out.")
    if isinstance(expression, Annotated):
        return expression
    require(
        isinstance(expression, pd.DataFrame),
        f"{source}: the expression is of type {type(expression).__name__}. "
        "Give a cells x genes DataFrame or an AnnData, so that the genes have names.",
    )
    cells, genes = pd.DataFrame(index=expression.index), pd.DataFrame(index=expression.columns)
    return Annotated(_frame_values(expression, source), cells, genes, may_be_transposed=True)


def as_floats(values: Any) -> Matrix:
    """Return an array or a CSR array of floats, which shares the memory of one that already is."""
    if hasattr(values, "to_memory"):
        values = values.to_memory()
    matrix = sparse.csr_array(values) if sparse.issparse(values) else np.asarray(values)
    return matrix if matrix.dtype in (np.float32, np.float64) else matrix.astype(np.float64)


def check_expression(matrix: Matrix, cells: pd.Index, genes: pd.Index, source: str) -> None:
    """Refuse a matrix that is too small, has repeated cells or dates, or is not finite."""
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
    if not all(np.isfinite(block).all() for block in _value_blocks(matrix)):
        entries = sparse.coo_array(matrix)
        first = np.isfinite(entries.data).argmin()
        raise InputError(
            f"{source}: gene {genes[entries.col[first]]!r} is {entries.data[first]} in cell "
            f"{cells[entries.row[first]]!r}. Put a number there, or drop the gene or the cell."
        )


def mark_best_of_each_name(matrix: Matrix, genes: pd.Index, source: str) -> np.ndarray:
    """Mark the genes to keep: of those that share a name, the one with the highest total."""
    if genes.is_unique:
        return np.ones(len(genes), dtype=bool)
    logger.warning(
        "%s: of genes that share a name, kept the one with the highest total: %s.",
        source,
        quote_some(genes[genes.duplicated()].unique()),
    )
    order = np.argsort(-matrix.sum(axis=0), kind="stable")
    return np.isin(np.arange(len(genes)), order[~genes[order].duplicated()])


def decide_counts(matrix: Matrix, counts: bool | None, source: str) -> bool:
    """Follow `counts` if it is set; otherwise non-negative whole numbers are counts."""
    blocks = _value_blocks(matrix)
    lowest = min(block.min(initial=0) for block in blocks)
    if counts is None:
        return bool(lowest >= 0) and all((block == np.rint(block)).all() for block in blocks)
    require(
        not counts or lowest >= 0,
        f"{source} is declared as counts, but has the value {lowest:g}. Set counts to false.",
    )
    return bool(counts)


def _value_blocks(matrix: Matrix) -> list[np.ndarray]:
    """Split the stored values, so that a test of them needs no copy of the whole matrix."""
    return np.array_split(matrix if isinstance(matrix, np.ndarray) else matrix.data, 64)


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
