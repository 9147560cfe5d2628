"""Read expression, pseudotime and regulators from tables."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from scintime_bench.core.errors import quote_some, require
from scintime_bench.data.annotated import Annotated
from scintime_bench.data.branches import choose_branches
from scintime_bench.data.gene_names import names_genes
from scintime_bench.data.headers import find_roles, is_significance, simplify
from scintime_bench.data.labelled import column_names, drop_tallies, drop_totals, find_columns
from scintime_bench.data.layout import is_number, is_text
from scintime_bench.data.numeric import parse_numbers
from scintime_bench.data.table import Table, read_table

logger = logging.getLogger(__name__)

LIST_HEADERS = ("tf", "regulator", "symbol", "hgnc", "mgi", "gene", "name", "id", "x", "v1")
CELL_HEADERS = ("", "cell", "barcode", "id")
# As `simplify` spells them.
NUMERIC_ANNOTATIONS = {
    "chr",
    "chrom",
    "chromosome",
    "start",
    "end",
    "strand",
    "length",
    "genelength",
    "effectivelength",
    "entrez",
    "gene",
}
MOST_TITLES = 5
MOST_NAME_COLUMNS = 6


def read_expression(path: str | Path, *, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Return cells x genes, from a table with genes in rows and cell names in its header."""
    data = read_annotated_table(path, encoding=encoding)
    return pd.DataFrame(data.matrix, index=data.cells.index, columns=data.genes.index, copy=False)


def read_annotated_table(path: str | Path, *, encoding: str = "utf-8-sig") -> Annotated:
    """Read as `read_expression` does, keeping any further columns of symbols or identifiers."""
    table = read_table(path, encoding=encoding)
    require(
        not _is_row_of_values(table.row(0)),
        f"{path}, row {table.lines[0]}: found numbers where the cells' names should be. "
        "Add a header that names the cells, and a first column that names the genes.",
    )
    table = drop_tallies(drop_totals(table.with_header()))
    naming = [
        column
        for column in range(1, min(len(table.columns), MOST_NAME_COLUMNS))
        if table.holds_text(column) and names_genes(table.header[column], table.texts(column))
    ]
    name_column, columns = find_columns(table, rows="gene", used=naming)
    if notes := [c for c in columns if simplify(table.header[c]) in NUMERIC_ANNOTATIONS]:
        labels = quote_some(table.header[column] for column in notes)
        logger.warning("%s: left out %s, which describe genes and are no cells.", path, labels)
        columns = sorted(set(columns) - set(notes))
        require(columns, f"{path} has no column of cells. Export the expression values.")
    cells, genes = column_names(table, columns), pd.Index(table.names(name_column))
    require(
        genes.is_unique or not all(map(is_number, genes)),
        f"{path}: the first column holds repeated numbers. Add a first column of gene names.",
    )
    # R writes NA for a gene that has no symbol.
    names = pd.DataFrame({table.header[column]: table.texts(column) for column in naming}, genes)
    return Annotated(
        parse_numbers(table, columns).T,
        pd.DataFrame(index=cells),
        names.where(names != "NA", ""),
        may_be_transposed=True,
    )


def read_names(path: str | Path, *, encoding: str = "utf-8-sig") -> list[str]:
    """Return the sorted words in the first columns of a table, and nothing of how they pair up."""
    table = read_table(path, encoding=encoding)
    columns = range(min(len(table.columns), 3))
    return sorted({name for column in columns for name in table.texts(column) if is_text(name)})


def read_gene_ordering(path: str | Path, *, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Return BEELINE's GeneOrdering.csv: each gene's `p_value` and, if it is there, `variance`."""
    table = read_table(path, encoding=encoding).with_header()
    name_column, columns = find_columns(table, rows="gene")
    variances = [column for column in columns if simplify(table.header[column]).startswith("var")]
    others = [column for column in columns if column not in variances]
    named = [column for column in others if is_significance(table.header[column])]
    require(others, f"{path} has no p-values. Give the columns gene, p-value and variance.")
    chosen = [(named or others)[0], *variances[:1]]
    values = parse_numbers(table, chosen, finite=False)
    require(
        not ((values[:, 0] < 0) | (values[:, 0] > 1)).any(),
        f"{path}: column {table.header[chosen[0]]!r} has values outside 0 to 1. Put the p-values "
        "in the column after the genes' names.",
    )
    return pd.DataFrame(values, table.names(name_column), ["p_value", "variance"][: len(chosen)])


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


def read_regulators(path: str | Path, *, encoding: str = "utf-8-sig") -> list[str]:
    """Return the distinct names in a list, which may have a header and further columns."""
    table = read_table(path, encoding=encoding, is_list=True)
    if found := _find_list_header(table):
        names = table.with_header(found[0]).texts(found[1]).tolist()
    elif len(table) == 1:
        names = table.row(0)
    else:
        # Row numbers have no heading, and pandas calls an unnamed column 0.
        is_header = not table.row(0)[0] or (table.row(0) == ["0"] and is_text(table.row(1)[0]))
        table = table.with_header() if is_header else table
        is_numbered = len(table.columns) > 1 and table.header and table.header[0] == ""
        names = table.texts(1 if is_numbered and not table.holds_text(0) else 0).tolist()
    require(any(names), f"{path} names no regulators. List one a line.")
    return list(dict.fromkeys(filter(None, names)))


def _is_pseudotime_header(row: list[str]) -> bool:
    if simplify(row[0]) in CELL_HEADERS:
        return True
    return any(map(is_text, row[1:])) and not any(map(is_number, row))


def _find_list_header(table: Table) -> tuple[int, int] | None:
    """Return the row and column of the heading over the regulators, if there is one."""
    for row in range(min(len(table), MOST_TITLES + 1)):
        fields = table.row(row)
        stems = [simplify(field) for field in fields]
        columns = [stems.index(stem) for stem in LIST_HEADERS if stem in stems]
        for column in (*columns[:1], find_roles(fields).get("regulator")):
            # A word that repeats down a later column describes the genes, as in `Sox2,TF`.
            if column == 0 or (column and fields[column] not in table.texts(column)[row + 1 :]):
                return row, column
        # A gene's name has no space, so only words can be a title.
        if " " not in fields[0]:
            break
    return None


def _is_row_of_values(row: list[str]) -> bool:
    """Tell expression values from a header, in which cells may be numbered in order."""
    if not row[0] or len(row) == 1 or not all(map(is_number, row[1:])):
        return False
    is_counting = all(map(str.isdecimal, row[1:])) and (np.diff(list(map(int, row[1:]))) > 0).all()
    return is_number(row[0]) or not is_counting


def read_metadata(path: str | Path, *, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Return a table of cells, named in its first column or in one headed `cell` or `barcode`.

    A column that is all numbers is float.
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
            columns[name] = parse_numbers(table, [column], finite=False)[:, 0]
    require(columns, f"{path} has one column. Put the cells' names first, and then their metadata.")
    return pd.DataFrame(columns, index=table.names(name_column))


def _could_name_cells(table: Table, column: int) -> bool:
    texts = table.texts(column)
    return len(set(texts)) == len(texts) and any(map(is_text, texts))


def _later_cell_names(table: Table) -> int:
    """Find a heading such as `cell` or `barcode` over distinct words; else the first column."""
    for column, name in enumerate(table.header):
        if simplify(name) in CELL_HEADERS and _could_name_cells(table, column):
            return column
    return 0
