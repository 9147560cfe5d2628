"""Recognise and read a network that is given as a regulators x targets matrix."""

import logging

import numpy as np
import pandas as pd

from scintime_bench.core.errors import InputError
from scintime_bench.core.network import Network
from scintime_bench.data.headers import find_roles, names_both_genes, simplify
from scintime_bench.data.labels import as_names, require_unique
from scintime_bench.data.layout import is_number, is_text
from scintime_bench.data.numeric import parse_numbers
from scintime_bench.data.table import Table

logger = logging.getLogger(__name__)


def is_matrix_table(table: Table) -> bool:
    """Tell a matrix, whose header names genes, from an edge list."""
    header, body = table.row(0), table.with_header()
    if len(header) < 2 or not len(body) or any(map(is_text, body.row(0)[1:3])):
        return False
    if header[0] and any(map(is_number, header[1:])):
        return False
    if not set(header[1:]).isdisjoint(body.texts(0)):
        return True
    roles = find_roles(header)
    return not any(roles.values()) and (not header[0] or bool(roles))


def is_matrix_frame(frame: pd.DataFrame) -> bool:
    """Tell a matrix from an edge table, whose genes may be numbers."""
    if not all(map(pd.api.types.is_numeric_dtype, set(frame.dtypes))):
        # A matrix that was filled in entry by entry holds its numbers as objects.
        return len(frame) > 0 and frame.index.isin(frame.columns).all() and _has_named_rows(frame)
    return _has_named_rows(frame) or not names_both_genes(frame.columns)


def network_from_table(table: Table) -> Network:
    """Read a matrix, whose diagonal may be left empty."""
    table = table.with_header()
    rows, columns = table.names(0), np.array(table.header[1:], dtype=object)
    weights = parse_numbers(table, range(1, len(table.columns)), finite=False)
    weights[(rows[:, np.newaxis] == columns) & ~np.isfinite(weights)] = 0
    if len(bad := np.argwhere(~np.isfinite(weights))):
        raise InputError(
            f"{table.where(bad[0, 0], bad[0, 1] + 1)}: the weight is missing or infinite. "
            "Put a number there, or 0 for no edge."
        )
    frame = pd.DataFrame(weights, index=rows, columns=columns, copy=False)
    is_flipped = simplify(table.header[0]) == "target"
    logger.info("%s: a matrix, %s in rows.", table.path, "targets" if is_flipped else "regulators")
    return network_from_frame(frame.T if is_flipped else frame, str(table.path))


def network_from_frame(frame: pd.DataFrame, source: str) -> Network:
    """Wrap a matrix. Floats are not copied, unless a NaN on the diagonal has to become 0."""
    regulators = as_names(frame.index, f"{source}: regulator")
    targets = as_names(frame.columns, f"{source}: target")
    require_unique(regulators, f"{source}: regulators")
    require_unique(targets, f"{source}: targets")
    weights = frame.to_numpy()
    if weights.dtype not in (np.float32, np.float64):
        try:
            weights = np.where(pd.isna(weights), np.nan, weights).astype(np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"{source}: weights must be numbers ({error}).") from error
    # The extremes show any NaN or infinity, with no mask the size of the matrix.
    if not np.isfinite([weights.min(initial=0), weights.max(initial=0)]).all():
        rows, columns = np.nonzero(~np.isfinite(weights))
        if len(bad := np.flatnonzero(regulators[rows] != targets[columns])):
            raise InputError(
                f"{source}: {len(bad):,} weights are NaN or infinite, first that of "
                f"{regulators[rows[bad[0]]]!r} -> {targets[columns[bad[0]]]!r}. "
                "Use 0 for no edge."
            )
        weights = np.nan_to_num(weights, posinf=0, neginf=0)
    return Network(weights, regulators, targets)


def _has_named_rows(frame: pd.DataFrame) -> bool:
    return not pd.api.types.is_integer_dtype(frame.index)
