"""Recognise and read a network that is given as a regulators x targets matrix."""

import logging

import numpy as np
import pandas as pd

from scintime_bench.core.errors import InputError
from scintime_bench.core.network import Network
from scintime_bench.data.headers import find_roles, names_both_genes, simplify
from scintime_bench.data.labelled import column_names, drop_totals, find_columns
from scintime_bench.data.labels import as_names, require_unique
from scintime_bench.data.layout import is_number, is_text
from scintime_bench.data.numeric import parse_numbers
from scintime_bench.data.table import Table

logger = logging.getLogger(__name__)


def is_matrix_table(table: Table) -> bool:
    """Tell a matrix, whose header names genes, from an edge list."""
    header, body = table.row(0), table.with_header()
    if len(header) < 2 or not len(body):
        return False
    # One stray word among the weights should be reported as such, not turn them into genes.
    words = [is_text(field) for field in body.texts(1, limit=40)]
    if 2 * sum(words) > len(words) or (any(words) and names_both_genes(header)):
        return False
    if header[0] and any(map(is_number, header[1:])):
        return False
    if not set(header[1:]).isdisjoint(body.texts(0)):
        return True
    roles = find_roles(header)
    return not any(roles.values()) and (not header[0] or bool(roles))


def is_matrix_frame(frame: pd.DataFrame) -> bool:
    """Tell a matrix from an edge table, whose genes may be numbers."""
    if any(map(pd.api.types.is_object_dtype, set(frame.dtypes))):
        # A matrix that was filled in entry by entry holds its numbers as objects.
        frame = frame.infer_objects()
    if not all(map(pd.api.types.is_numeric_dtype, set(frame.dtypes))):
        return False
    has_named_rows = not pd.api.types.is_integer_dtype(frame.index)
    return has_named_rows or not names_both_genes(frame.columns)


def network_from_table(table: Table, *, finite: bool = True) -> Network:
    """Read a matrix, whose diagonal may be left empty. Unless `finite`, so may any entry."""
    table = drop_totals(table.with_header())
    name_column, positions = find_columns(table, rows="gene")
    rows, columns = table.names(name_column), np.array(column_names(table, positions), dtype=object)
    weights = parse_numbers(table, positions, finite=False)
    weights[(rows[:, np.newaxis] == columns) & ~np.isfinite(weights)] = 0
    if finite and len(bad := np.argwhere(~np.isfinite(weights))):
        raise InputError(
            f"{table.where(bad[0, 0], positions[bad[0, 1]])}: the weight is missing or infinite. "
            "Put a number there, or 0 for no edge."
        )
    frame = pd.DataFrame(weights, index=rows, columns=columns, copy=False)
    is_flipped = simplify(table.header[0]) == "target"
    logger.info("%s: a matrix, %s in rows.", table.path, "targets" if is_flipped else "regulators")
    return network_from_frame(frame.T if is_flipped else frame, str(table.path), finite=finite)


def network_from_frame(frame: pd.DataFrame, source: str, *, finite: bool = True) -> Network:
    """Wrap a matrix. Floats are not copied, unless a NaN on the diagonal has to become 0."""
    regulators = as_names(frame.index, f"{source}: regulator")
    targets = as_names(frame.columns, f"{source}: target")
    require_unique(regulators, f"{source}: regulators")
    require_unique(targets, f"{source}: targets")
    weights = frame.to_numpy()
    if weights.dtype not in (np.float32, np.float64):
        weights = np.where(pd.isna(weights), np.nan, weights).astype(np.float64)
    # The extremes show any NaN or infinity, with no mask the size of the matrix.
    if finite and not np.isfinite([weights.min(initial=0), weights.max(initial=0)]).all():
        rows, columns = np.nonzero(~np.isfinite(weights))
        if len(bad := np.flatnonzero(regulators[rows] != targets[columns])):
            raise InputError(
                f"{source}: {len(bad):,} weights are NaN or infinite, first that of "
                f"{regulators[rows[bad[0]]]!r} -> {targets[columns[bad[0]]]!r}. "
                "Use 0 for no edge."
            )
        weights = np.nan_to_num(weights, posinf=0, neginf=0)
    return Network(weights, regulators, targets)
