"""Read lists of genes: regulators, the names in an edge table, and BEELINE's gene ordering."""

from pathlib import Path

import pandas as pd

from scintime_bench.core.errors import require
from scintime_bench.data.headers import find_roles, is_significance, simplify
from scintime_bench.data.labelled import find_columns
from scintime_bench.data.layout import is_text
from scintime_bench.data.numeric import parse_numbers
from scintime_bench.data.table import Table
from scintime_bench.data.table_file import read_table

LIST_HEADERS = ("tf", "regulator", "symbol", "hgnc", "mgi", "gene", "name", "id", "x", "v1")
MOST_TITLES = 5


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
