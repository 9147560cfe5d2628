"""Turn a table's fields into numbers, or say which field is not one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scintime_bench.core.errors import InputError
from scintime_bench.data.layout import MISSING, NUMBER, PADDING
from scintime_bench.data.table import Table

_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


def parse_numbers(table: Table, columns: Sequence[int], *, finite: bool = True) -> np.ndarray:
    """Return rows x columns of float64. Unless `finite`, a missing value is allowed, as NaN."""
    chunks = [chunk for column in columns for chunk in table.columns[column].chunks]
    fields = pa.chunked_array(chunks, pa.string())
    values = None
    # Semicolons come from places where a point may separate thousands, which needs a closer look.
    if table.separator != ";":
        with suppress(pa.ArrowInvalid):
            values = fields.cast(pa.float64())
    if values is None:
        values = _standardize(fields, table, columns).cast(pa.float64())
    numbers = np.concatenate([np.empty(0), *(chunk.to_numpy() for chunk in values.chunks)])
    if finite and not np.isfinite(numbers).all():
        problem = "is missing or infinite. Put a number there, or delete the row"
        _refuse(table, columns, ~np.isfinite(numbers), problem)
    return numbers.reshape(len(columns), len(table)).T


def _standardize(fields: pa.ChunkedArray, table: Table, columns: Sequence[int]) -> pa.ChunkedArray:
    """Respell every field as Arrow reads numbers, with one decimal mark for the whole table."""
    fields = pc.replace_substring(pc.utf8_trim(fields, PADDING), "\N{MINUS SIGN}", "-")
    fields = pc.utf8_lower(fields)
    fields = pc.if_else(pc.is_in(fields, pa.array(MISSING)), "nan", fields)
    is_bad = pc.invert(pc.match_substring_regex(fields, f"^({NUMBER}|nan)$"))
    if pc.any(is_bad).as_py():
        problem = "is not a number. Write plain numbers, with no text or thousands separators"
        _refuse(table, columns, is_bad.to_numpy(), problem)
    has_comma, has_point = (pc.match_substring(fields, mark).to_numpy() for mark in ",.")
    if has_comma.any() and has_point.any():
        problem = "has another decimal mark than the rest. Use one, and no thousands separators"
        _refuse(table, columns, min(has_comma, has_point, key=np.count_nonzero), problem)
    doubtful = has_comma | has_point if table.separator == ";" else has_comma
    if pc.all(pc.match_substring_regex(fields.filter(doubtful), _THOUSANDS)).as_py():
        problem = (
            "may have a decimal mark or a thousands separator. "
            "Save the file with tabs, decimal points and no thousands separators"
        )
        _refuse(table, columns, doubtful, problem)
    return pc.utf8_ltrim(pc.replace_substring(fields, ",", "."), "+")


def _refuse(table: Table, columns: Sequence[int], is_bad: np.ndarray, problem: str) -> NoReturn:
    """Name the topmost field that `is_bad` marks. The mask runs down each column in turn."""
    row, position = divmod(int(is_bad.reshape(len(columns), -1).T.argmax()), len(columns))
    field = table.columns[columns[position]][row].as_py()
    raise InputError(f"{table.where(row, columns[position])}: {field[:40]!r} {problem}.")
