"""Read expression from a table."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from scintime_bench.core.errors import quote_some, require
from scintime_bench.data.annotated import Annotated
from scintime_bench.data.gene_names import names_genes
from scintime_bench.data.headers import simplify
from scintime_bench.data.labelled import column_names, drop_tallies, drop_totals, find_columns
from scintime_bench.data.layout import is_number
from scintime_bench.data.numeric import parse_numbers
from scintime_bench.data.table_file import read_table

logger = logging.getLogger(__name__)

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


def _is_row_of_values(row: list[str]) -> bool:
    """Tell expression values from a header, in which cells may be numbered in order."""
    if not row[0] or len(row) == 1 or not all(map(is_number, row[1:])):
        return False
    is_counting = all(map(str.isdecimal, row[1:])) and (np.diff(list(map(int, row[1:]))) > 0).all()
    return is_number(row[0]) or not is_counting
