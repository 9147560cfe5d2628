"""Tell the branches of a pseudotime table from the other numbers that cell tables carry."""

import logging
import re

import pandas as pd

from scintime_bench.core.errors import quote_some

logger = logging.getLogger(__name__)

PSEUDOTIME_NAME = re.compile("pseudo|ptime|dpt|lineage|curve", re.IGNORECASE)
MOST_LABELS = 50


def choose_branches(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Keep the columns named like a pseudotime, else those named like a time, else all.

    A column of a few whole numbers, such as clusters or days, gives way to a continuous one.
    """
    names = [str(name) for name in table.columns]
    everything = range(len(names))
    continuous = {column for column in everything if not _holds_labels(table.iloc[:, column])}
    kept = (
        [column for column in sorted(continuous) if PSEUDOTIME_NAME.search(names[column])]
        or [column for column in everything if "time" in names[column].casefold()]
        or list(everything)
    )
    kept = [column for column in kept if column in continuous] or kept
    if others := [names[column] for column in everything if column not in kept]:
        chosen = quote_some(names[column] for column in kept)
        logger.warning(
            "%s: took %s as pseudotime, and left out %s.", source, chosen, quote_some(others)
        )
    return table.iloc[:, kept]


def _holds_labels(column: pd.Series) -> bool:
    if not pd.api.types.is_numeric_dtype(column):
        return True
    # A branch has gaps for the cells off it, and a label has none.
    is_few = column.nunique() <= min(MOST_LABELS, len(column) / 2)
    return bool(
        is_few and column.notna().all() and column.astype(float).map(float.is_integer).all()
    )
