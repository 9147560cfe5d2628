"""Find the row names and the columns of numbers in a table: expression, pseudotime or weights."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.data.layout import is_text
from scintime_bench.data.table import Table

logger = logging.getLogger(__name__)

TOTALS = ("total", "totals", "grand total", "sum")
TALLIES = (
    "__no_feature",
    "__ambiguous",
    "__too_low_aQual",
    "__not_aligned",
    "__alignment_not_unique",
)


def find_columns(table: Table, *, rows: str, used: Sequence[int] = ()) -> tuple[int, list[int]]:
    """Return the column that names the `rows`, and the columns of numbers.

    Other columns of text are reported as left out, unless the caller has `used` them.
    """
    require(len(table), f"{table.path} has a header but no rows. Export it again.")
    width = len(table.columns)
    text_columns = list(filter(table.holds_text, range(width)))
    # Numbers in the first column are names, unless another column has a distinct word a row.
    distinct = (column for column in text_columns if len(set(table.texts(column))) == len(table))
    name_column = 0 if any(map(is_text, table.texts(0))) else next(distinct, 0)
    names_come_last = name_column == width - 1 and (not table.header or table.header[0])
    first_value = 0 if names_come_last else 1
    columns = sorted(set(range(first_value, width)) - {name_column, *text_columns})
    require(
        columns,
        f"{table.path} needs a column of {rows} names and at least one of numbers, but row "
        f"{table.lines[0]} reads {quote_some(table.row(0))}. Separate them by commas or tabs.",
    )
    if unused := [column for column in text_columns if column not in (name_column, *used)]:
        labels = [table.header[column] if table.header else column + 1 for column in unused]
        logger.warning("%s: left out the columns of text %s.", table.path, quote_some(labels))
    return name_column, columns


def column_names(table: Table, columns: list[int]) -> list[str]:
    """Return the header's names for these columns, none of which may be empty."""
    names = [table.header[column] for column in columns]
    if "" in names:
        raise InputError(
            f"{table.path}: column {columns[names.index('')] + 1} has no name in the header. "
            "Put each name above its column, in a single header row."
        )
    return names


def drop_totals(table: Table, *, columns: bool = True) -> Table:
    """Leave out a spreadsheet's last row of sums and, if `columns`, its last column of them."""
    if len(table) and (name := table.row(len(table) - 1)[0]).casefold() in TOTALS:
        logger.warning("%s: left out the last row, %r.", table.path, name)
        table = table.head(len(table) - 1)
    if columns and len(table.header) > 2 and table.header[-1].casefold() in TOTALS:
        logger.warning("%s: left out the last column, %r.", table.path, table.header[-1])
        table = replace(table, columns=table.columns[:-1], header=table.header[:-1])
    return table


def drop_tallies(table: Table) -> Table:
    """Leave out the last rows in which HTSeq counts the reads that belong to no gene."""
    n_kept = len(table)
    while n_kept and table.columns[0][n_kept - 1].as_py().strip('" ') in TALLIES:
        n_kept -= 1
    if n_kept == len(table):
        return table
    logger.warning("%s: left out HTSeq's last %d rows.", table.path, len(table) - n_kept)
    return table.head(n_kept)
