"""Tell from the names in other files whether a table has its cells and genes swapped."""

import logging
from collections.abc import Iterable

import numpy as np
import pandas as pd

from scintime_bench.core.names import locate
from scintime_bench.data.annotated import Annotated

logger = logging.getLogger(__name__)

SWAPPED = "%s: the names show that cells and genes were swapped. Fixed."


def orient(
    data: Annotated,
    source: str,
    *,
    cell_tables: Iterable[object],
    gene_lists: Iterable[Iterable[str]],
) -> Annotated:
    """Follow the first table indexed by cell, or else the first list of genes, that settles it."""
    if not is_swapped(
        data.cells.index, data.genes.index, cell_tables=cell_tables, gene_lists=gene_lists
    ):
        return data
    logger.warning(SWAPPED, source)
    return data.transpose()


def is_swapped(
    cells: pd.Index,
    genes: pd.Index,
    *,
    cell_tables: Iterable[object],
    gene_lists: Iterable[Iterable[str]] = (),
) -> bool:
    """Tell whether the other names show that the supposed cells are genes."""
    cells, genes = cells.map(str), genes.map(str)
    votes = [
        _count_among(names, genes) - _count_among(names, cells)
        for table in cell_tables
        if isinstance(table, pd.Series | pd.DataFrame)
        for names in [table.index.map(str)]
    ]
    for listed in gene_lists:
        # Numbers would match a default index by chance.
        symbols = [name for name in listed if not name.isdecimal()]
        votes.append(bool(_count_among(symbols, cells)) - bool(_count_among(symbols, genes)))
    return next(filter(None, votes), 0) > 0


def _count_among(names: Iterable[str], labels: pd.Index) -> int:
    return int(np.count_nonzero(locate(names, labels.unique()) >= 0))
