"""Find each cell's patient, group and type."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from scintime_bench.analysis.cell_types import (
    DEFAULT_PANEL,
    guess_lineage,
    missing_markers,
    type_cells,
)
from scintime_bench.analysis.group_test import count_pairs
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import quote_some, require
from scintime_bench.core.names import locate
from scintime_bench.data.orderings.metadata import as_label
from scintime_bench.workflows.cohort.panel import read_panel
from scintime_bench.workflows.cohort.settings import CohortSettings

logger = logging.getLogger(__name__)

MISSING_LABELS = ("", "NA", "<NA>", "nan", "NaN")
"""What a missing value becomes when a column is saved as text. "none" may name a real group."""


@dataclass(frozen=True, eq=False)
class CellType:
    name: str
    lineage: str
    has_cell: np.ndarray
    problem: str = ""
    """Why no cell could be of this type, if so."""


@dataclass(frozen=True, eq=False)
class Sample:
    """A patient's cells in one group. A patient may have a sample in each."""

    patient: str
    is_case: bool
    rows: np.ndarray


def find_samples(dataset: Dataset, settings: CohortSettings) -> list[Sample]:
    """Return the cases and then the controls. With no column of groups, all patients are cases."""
    patients = _column(dataset, "patient", settings.patient)
    is_case = is_control = pd.Series(True, index=dataset.cells)
    is_chosen = (settings.case, settings.control) != (CohortSettings.case, None)
    if settings.group is None and "group" not in dataset.metadata and not is_chosen:
        logger.info("No group= names a column, so all patients are taken as cases.")
    else:
        groups = _column(dataset, "group", settings.group or "group")
        is_case, is_control = _is_value(groups, "case", settings.case), groups.notna()
        if settings.control is not None:
            is_control = _is_value(groups, "control", settings.control)
            require(not (is_case & is_control).any(), "case and control must name two groups.")
    labels = pd.DataFrame({"is_control": ~is_case, "patient": patients.where(is_case | is_control)})
    if n_left := labels["patient"].isna().sum():
        logger.info("Left out %d cells with no patient, or in neither group.", n_left)
    places: Mapping = labels.groupby(["is_control", "patient"]).indices
    keys = sorted(key for key in places if isinstance(key[1], str))
    return [Sample(patient, not control, places[control, patient]) for control, patient in keys]


def label_caveats(
    dataset: Dataset, samples: Sequence[Sample], settings: CohortSettings
) -> list[str]:
    """Say which groups were pooled as controls, and how many patients are in both groups."""
    notes = []
    if controls := [own.rows for own in samples if not own.is_case]:
        groups = _column(dataset, "group", settings.group or "group")
        if len(pooled := sorted(groups.iloc[np.concatenate(controls)].unique())) > 1:
            notes.append(f"{quote_some(pooled)} all count as controls. control= would name one.")
    if n_paired := count_pairs([own.patient for own in samples]):
        notes.append(
            f"Patients with the same id in both groups are treated as paired: {n_paired:,} here. "
            "If they are different people, give them different ids."
        )
    return notes


def find_cell_types(dataset: Dataset, settings: CohortSettings, *, encoding: str) -> list[CellType]:
    """Take the types from their column, or else from marker rules."""
    if settings.cell_type is None and (settings.panel or "cell_type" not in dataset.metadata):
        types = _from_markers(dataset, settings.panel, encoding)
    else:
        labels = _column(dataset, "cell_type", settings.cell_type or "cell_type")
        names = sorted(labels.dropna().unique())
        types = [CellType(name, guess_lineage(name), (labels == name).to_numpy()) for name in names]
    if settings.lineage is not None:
        lineages = _column(dataset, "lineage", settings.lineage)
        types = [
            CellType(own.name, [*lineages[own.has_cell].mode(), own.name][0], own.has_cell)
            for own in types
        ]
    if settings.cell_types is None:
        return types
    by_name, nowhere = {own.name: own for own in types}, np.zeros(len(dataset.cells), dtype=bool)
    problem = f"There is no such type among {quote_some(by_name, limit=30)}."
    return [
        by_name.get(name) or CellType(name, name, nowhere, problem)
        for name in dict.fromkeys(settings.cell_types)
    ]


def _from_markers(dataset: Dataset, panel: str | None, encoding: str) -> list[CellType]:
    if panel in (None, "default"):
        logger.info("Typing cells by our panel of blood markers. cell_type= would name a column.")
        rules = read_panel(DEFAULT_PANEL)
    else:
        rules = read_panel(Path(str(panel)).expanduser(), encoding=encoding)
    typed = type_cells(dataset, rules)
    require(
        typed.any(axis=None),
        f"No cell of {dataset.name!r}, whose genes look like {dataset.genes[0]!r}, meets a marker "
        f"rule. Give your own panel=FILE, or set cell_type= to one of {_columns(dataset)}.",
    )
    logger.info("%d of %d cells have a type.", typed.any(axis=1).sum(), len(typed))
    types = []
    for rule in rules:
        missing = missing_markers(rule, dataset.genes)
        problem = f"The data lack its markers {quote_some(missing)}." if missing else ""
        has_cell = typed[rule.cell_type].to_numpy()
        types.append(CellType(rule.cell_type, rule.lineage, has_cell, problem))
    return types


def _column(dataset: Dataset, setting: str, name: str) -> pd.Series:
    """Return a column of the metadata as text, with NaN where it is empty."""
    require(
        not dataset.metadata.empty,
        f"{dataset.name!r} has no cell metadata to say which patient a cell is from. "
        "Give a table with --metadata (metadata= in Python).",
    )
    columns = {str(key): values for key, values in dataset.metadata.items()}
    require(
        name in columns,
        f"{dataset.name!r} has no metadata column {name!r}. "
        f"Set {setting}= to one of {_columns(dataset)}.",
    )
    labels = columns[name].astype(object).map(as_label, na_action="ignore")
    labels = labels.mask(labels.isin(MISSING_LABELS))
    require(labels.notna().any(), f"The column {name!r} is empty. Set {setting}= to another.")
    return labels


def _columns(dataset: Dataset) -> str:
    return quote_some(dataset.metadata.columns, limit=50)


def _is_value(groups: pd.Series, setting: str, value: object) -> pd.Series:
    values = pd.Index(sorted(groups.dropna().unique()))
    (position,) = locate([as_label(value)], values)
    require(
        position >= 0,
        f"No cell has {value!r} in the column {groups.name!r}. "
        f"Set {setting}= to one of {quote_some(values, limit=30)}.",
    )
    return groups == values[position]
