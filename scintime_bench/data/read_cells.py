"""Read the tables that have a row a cell: pseudotime and metadata."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from scintime_bench.core.errors import require
from scintime_bench.data.branches import choose_branches
from scintime_bench.data.headers import simplify
from scintime_bench.data.labelled import drop_totals, find_columns
from scintime_bench.data.layout import is_number, is_text
from scintime_bench.data.numeric import parse_numbers
from scintime_bench.data.table import Table
from scintime_bench.data.table_file import read_table

CELL_HEADERS = ("", "cell", "barcode", "id")


def read_pseudotime(path: str | Path, *, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Return cells x branches, with NaN for a cell that is off a branch."""
    table = read_table(path, encoding=encoding)
    if _is_pseudotime_header(table.row(0)):
        table = table.with_header()
    table = drop_totals(table)
    name_column, columns = find_columns(table, rows="cell")
    header = table.header or [""] * len(table.columns)
    names = {
        column: header[column] or f"pseudotime_{number}"
        for number, column in enumerate(columns, start=1)
    }
    values = parse_numbers(table, columns, finite=False)
    return choose_branches(
        pd.DataFrame(values, table.names(name_column), list(names.values())), str(path)
    )


def _is_pseudotime_header(row: list[str]) -> bool:
    if simplify(row[0]) in CELL_HEADERS:
        return True
    return any(map(is_text, row[1:])) and not any(map(is_number, row))


def read_metadata(path: str | Path, *, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Return a table of cells, named in its first column or in one headed `cell` or `barcode`.

    A column that is all numbers is float, unless that would merge labels such as 1.1 and 1.10.
    """
    table = drop_totals(read_table(path, encoding=encoding).with_header(), columns=False)
    name_column = 0 if _could_name_cells(table, 0) else _later_cell_names(table)
    columns = {}
    for column, name in enumerate(table.header):
        # Row numbers have no heading.
        if column == name_column or (column == 0 and not name):
            continue
        require(name not in columns, f"{path} has two columns named {name!r}. Rename one.")
        texts = table.texts(column)
        if any(map(is_text, set(texts))):
            columns[name] = np.where(np.isin(texts, ["", "NA"]), np.array(None), texts)
        else:
            numbers = parse_numbers(table, [column], finite=False)[:, 0]
            columns[name] = _numbers_or_labels(numbers, texts)
    require(columns, f"{path} has one column. Put the cells' names first, and then their metadata.")
    return pd.DataFrame(columns, index=table.names(name_column))


def _numbers_or_labels(numbers: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Keep the texts if two spell one number, other than as 1, 1.0 and 1.00 do.

    They get a decimal point, so that they still convert when the column is a pseudotime.
    """
    is_known = ~np.isnan(numbers)
    spellings = {re.sub(r"[.,]0*$", "", text) for text in set(texts[is_known])}
    if len(spellings) <= len(np.unique(numbers[is_known])):
        return numbers
    labels = np.array([text.replace(",", ".") for text in texts], dtype=object)
    return np.where(is_known, labels, np.array(None))


def _could_name_cells(table: Table, column: int) -> bool:
    texts = table.texts(column)
    return len(set(texts)) == len(texts) and any(map(is_text, texts))


def _later_cell_names(table: Table) -> int:
    """Find a heading such as `cell` or `barcode` over distinct words; else the first column."""
    for column, name in enumerate(table.header):
        if simplify(name) in CELL_HEADERS and _could_name_cells(table, column):
            return column
    return 0
