"""Read expression, pseudotime and regulators from text files."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.data.headers import find_roles, simplify
from scintime_bench.data.layout import is_number, is_text
from scintime_bench.data.numeric import parse_numbers
from scintime_bench.data.table import Table, read_table

logger = logging.getLogger(__name__)

TOTALS = ("total", "totals", "grand total", "sum")
LIST_HEADERS = ("gene", "symbol", "hgnc", "mgi", "name", "id", "x", "v1")


def read_expression(path: str | Path, *, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Return cells x genes, from a table with genes in rows and cell names in its header."""
    table = read_table(path, encoding=encoding)
    require(
        not _is_row_of_values(table.row(0)),
        f"{path}, row {table.lines[0]}: found numbers where the cells' names should be. "
        "Add a header that names the cells, and a first column that names the genes.",
    )
    table = table.with_header()
    name_column, columns = _find_columns(table, rows="gene")
    cells = [table.header[column] for column in columns]
    if "" in cells:
        raise InputError(
            f"{path}: column {columns[cells.index('')] + 1} has no name in the header. "
            "Put each cell's name above its column."
        )
    genes = table.names(name_column)
    frame = pd.DataFrame(parse_numbers(table, columns).T, index=cells, columns=genes, copy=False)
    if genes[-1].casefold() in TOTALS:
        logger.warning("%s: left out the last row, %r.", path, genes[-1])
        frame = frame.iloc[:, :-1]
    if cells[-1].casefold() in TOTALS:
        logger.warning("%s: left out the last column, %r.", path, cells[-1])
        frame = frame.iloc[:-1]
    return frame


def read_pseudotime(path: str | Path, *, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Return cells x branches, with NaN for a cell that is off a branch."""
    table = read_table(path, encoding=encoding)
    first = table.row(0)
    if not first[0] or (any(map(is_text, first[1:])) and not any(map(is_number, first))):
        table = table.with_header()
    name_column, columns = _find_columns(table, rows="cell")
    names = {
        column: (table.header and table.header[column]) or f"pseudotime_{number}"
        for number, column in enumerate(columns, start=1)
    }
    # A cell table often has cluster numbers or sizes too, which must not pass for branches.
    times = [column for column in columns if "time" in names[column].casefold()] or columns
    if others := [names[column] for column in columns if column not in times]:
        logger.warning("%s: left out %s, with no 'time' in the name.", path, quote_some(others))
    values = parse_numbers(table, times, finite=False)
    return pd.DataFrame(
        values, index=table.names(name_column), columns=[names[column] for column in times]
    )


def read_regulators(path: str | Path, *, encoding: str = "utf-8-sig") -> list[str]:
    """Return the distinct names in a list, which may have a header and further columns."""
    table = read_table(path, encoding=encoding)
    first = table.row(0)
    column = _find_list_column(first)
    if column is None and len(table) == 1:
        return list(dict.fromkeys(filter(None, first)))
    if column is not None or not first[0]:
        table = table.with_header()
    if column is None:
        column = next(filter(table.holds_text, range(len(first))), 0)
    names = list(dict.fromkeys(filter(None, table.texts(column))))
    require(names, f"{path} names no regulators. List one a line.")
    return names


def _find_list_column(row: list[str]) -> int | None:
    """Return the column that a header gives to the regulators, or None if it is no header."""
    if (column := find_roles(row).get("regulator")) is not None:
        return column
    stems = [simplify(field) for field in row]
    return next((stems.index(stem) for stem in LIST_HEADERS if stem in stems), None)


def _is_row_of_values(row: list[str]) -> bool:
    """Tell expression values from a header, in which cells may be numbered in order."""
    if not row[0] or len(row) == 1 or not all(map(is_number, row[1:])):
        return False
    is_counting = all(map(str.isdecimal, row[1:])) and (np.diff(list(map(int, row[1:]))) > 0).all()
    return is_number(row[0]) or not is_counting


def _find_columns(table: Table, *, rows: str) -> tuple[int, list[int]]:
    """Return the column that names the rows, and the columns of numbers."""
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
    if unused := [column for column in text_columns if column != name_column]:
        labels = [table.header[column] if table.header else column + 1 for column in unused]
        logger.warning("%s: left out the columns of text %s.", table.path, quote_some(labels))
    return name_column, columns
