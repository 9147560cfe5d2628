"""Give cells their types by which marker genes they express."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.core.names import locate

DEFAULT_PANEL = Path(__file__).with_name("marker_panel.tsv")
"""The ONIDsc paper's types. The markers are textbook ones that a model wrote, not the paper's."""
LINEAGE_WORDS = {
    "innate": r"mono\w*|macro\w*|granulo\w*|neutro\w*|dendritic|[cpm]?dcs?\d?|nk|ldgs?",
    "B": r"b|plasma|plasmablasts?",
    "T": r"t|cd4|cd8|tregs?",
}


@dataclass(frozen=True)
class Rule:
    """What makes a cell one of a type."""

    cell_type: str
    lineage: str
    present: Sequence[Sequence[str]]
    """Lists of alternatives. A cell needs one gene from each."""
    absent: Sequence[str] = ()
    yields_to: Sequence[str] = ()
    """Types whose cells it gives up. Two that yield to each other both lose the cell."""


def type_cells(dataset: Dataset, rules: Sequence[Rule]) -> pd.DataFrame:
    """Return cells x types, true where a cell is of the type. It may be of none, or of several."""
    if dataset.has_negative_values:
        raise UnsuitableDataError(
            f"{dataset.name!r} holds scaled values, which do not show if a marker is present. "
            "Give counts, or name a column of cell types with cell_type=."
        )

    def has_any(genes: Sequence[str]) -> np.ndarray:
        columns = locate(genes, dataset.genes)
        return np.asarray(dataset.expression[:, columns[columns >= 0]].sum(axis=1)) > 0

    matches = pd.DataFrame(
        {
            rule.cell_type: np.all([~has_any(rule.absent), *map(has_any, rule.present)], axis=0)
            for rule in rules
        },
        index=dataset.cells,
    )
    taken = {rule.cell_type: matches[list(rule.yields_to)].any(axis=1) for rule in rules}
    return matches & ~pd.DataFrame(taken)


def missing_markers(rule: Rule, genes: pd.Index) -> list[str]:
    """Return the requirements that no cell can meet, as none of their genes is in the data."""
    return ["|".join(options) for options in rule.present if (locate(options, genes) < 0).all()]


def guess_lineage(cell_type: str) -> str:
    """Return innate, B or T if the type's name says so, and otherwise the name."""
    words = re.findall(r"[a-z0-9]+", cell_type.casefold())
    for lineage, pattern in LINEAGE_WORDS.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return lineage
    return cell_type
