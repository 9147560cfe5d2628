"""Choose and order the cells and genes of the `regulators` analysis."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, UnsuitableDataError, pick, quote_some
from scintime_bench.data.blocks import cell_sums
from scintime_bench.data.preprocess import library_sizes, sort_by_name, subset, varying_genes
from scintime_bench.data.pseudotime import ORDERINGS
from scintime_bench.data.selection.apply import select
from scintime_bench.data.selection.settings import Selection
from scintime_bench.workflows.loader import Loader
from scintime_bench.workflows.regulators.settings import RegulatorSettings
from scintime_bench.workflows.rows import Choice

logger = logging.getLogger(__name__)

MIN_UMIS, MAX_MITO_SHARE, MIN_CELL_SHARE = 1000, 0.1, 0.05
"""scTenifoldNet's quality control, which scInTime uses."""
WHISKER = 1.5
CELL_SETTINGS = (
    *("min_umis", "max_umis", "min_genes", "max_mito_share", "mito_prefix"),
    *("max_cells", "sampling_seed"),
)
NEED_A_PSEUDOTIME = ("given", "shuffled", "reversed")
MIN_GENES, MIN_CELLS = 10, 20


@dataclass(frozen=True, eq=False)
class Prepared:
    dataset: Dataset
    """Sorted by name, with one pseudotime that every cell has, and only genes that vary."""
    ordering: str
    filters: dict[str, Any]
    """The `dataset.*` settings that were applied."""
    n_read: tuple[int, int]
    """Cells and genes."""
    caveats: list[str]


def prepare(
    dataset: Dataset,
    ordering: Choice,
    chosen: Mapping[str, Any],
    settings: RegulatorSettings,
    *,
    encoding: str,
) -> Prepared:
    """Filter the cells, order them, and then filter the genes, as an ordering may need any gene.

    `chosen` holds the fields of `Selection` that the user set. They replace the paper's.
    """
    if ordering.name == "given" and dataset.pseudotime is None:
        raise InputError(_no_pseudotime(dataset))
    n_read, caveats = (len(dataset.cells), len(dataset.genes)), []
    filters = dict(chosen)
    if settings.quality_control and dataset.is_counts:
        filters = _paper_filters(dataset, chosen)
    elif not dataset.is_counts:
        caveats.append(
            "The values are not raw counts, so they were z-scored, and the paper's quality "
            "control and Pearson residuals were left out. dataset.layer chooses another matrix."
        )
    filters = {key: value for key, value in filters.items() if value is not None}
    of_cells = {key: value for key, value in filters.items() if key in CELL_SETTINGS}
    dataset = sort_by_name(select(dataset, Selection(**of_cells)))
    if len(dataset.cells) < n_read[0] / 2 and "max_cells" not in filters:
        caveats.append(
            f"Quality control kept only {len(dataset.cells):,} of {n_read[0]:,} cells. "
            "Check dataset.min_umis and dataset.max_mito_share."
        )
    branches = Loader().pseudotime(ordering, Choice(dataset.name, lambda: (dataset, None)))
    if settings.branch is not None:
        branches = pick("branch", settings.branch, dict(branches.items())).to_frame()
    elif branches.shape[1] > 1:
        caveats.append(
            f"The branches {quote_some(branches.columns)} were pooled, each cell at its mean "
            "pseudotime. branch=NAME follows one."
        )
    name = ordering.name
    if name == "given" and branches.shape[1] == 1:
        name = str(branches.columns[0])
    dataset = replace(dataset, pseudotime=branches.mean(axis=1).to_frame("pseudotime"))
    dataset = _usable(dataset)
    of_genes = {key: value for key, value in filters.items() if key not in CELL_SETTINGS[:-1]}
    dataset = _usable(select(dataset, Selection(**of_genes), encoding=encoding))
    for caveat in caveats:
        logger.warning("%s", caveat)
    return Prepared(dataset, name, filters, n_read, caveats)


def pseudotime_of(dataset: Dataset) -> np.ndarray:
    """Return each cell's time in a prepared dataset."""
    return ORDERINGS["given"](dataset).to_numpy()[:, 0]


def _no_pseudotime(dataset: Dataset) -> str:
    ours = ", ".join(name for name in ORDERINGS if name not in NEED_A_PSEUDOTIME)
    columns = dataset.metadata.select_dtypes("number").columns
    own = f"one of its columns of numbers ({quote_some(columns, limit=30)}) or " * len(columns[:1])
    return (
        f"No pseudotime is named for {dataset.name!r}. Give --pseudotime (pseudotime= in Python) "
        f"{own}a file, or compute one with pseudotime=NAME: {ours}."
    )


def _paper_filters(dataset: Dataset, chosen: Mapping[str, Any]) -> dict[str, Any]:
    filters = {"min_umis": MIN_UMIS, "min_cell_share": MIN_CELL_SHARE}
    prefix = chosen.get("mito_prefix", Selection.mito_prefix).upper()
    if any(gene.upper().startswith(prefix) for gene in dataset.genes):
        filters["max_mito_share"] = MAX_MITO_SHARE
    filters |= chosen
    totals = cell_sums(dataset.expression, np.ones(len(dataset.genes), dtype=bool))
    lowest = filters["min_umis"] or 0
    passing = totals[totals >= lowest]
    if len(passing) < min(MIN_CELLS, len(totals)):
        raise UnsuitableDataError(
            f"Only {len(passing)} of the {len(totals):,} cells of {dataset.name!r} have "
            f"{lowest:g} counts or more; the median is {np.median(totals):g}. Lower "
            "dataset.min_umis, or set quality_control=false."
        )
    if "max_umis" not in chosen:
        low, high = np.quantile(passing, [0.25, 0.75])
        filters["min_umis"] = max(lowest, math.ceil(low - WHISKER * (high - low)))
        filters["max_umis"] = math.floor(high + WHISKER * (high - low))
    return filters


def _usable(dataset: Dataset) -> Dataset:
    """Drop what the method would, so that the networks and all else describe the same data."""
    is_kept = pd.notna(pseudotime_of(dataset))
    if dataset.is_counts:
        is_empty = cell_sums(dataset.expression, varying_genes(dataset.expression)) == 0
        if n_empty := np.count_nonzero(is_kept & is_empty):
            logger.warning("Left out the cells with no count in these genes: %d.", n_empty)
        is_kept &= ~is_empty
    rows = np.flatnonzero(is_kept)
    if len(rows) >= MIN_CELLS:
        matrix = dataset.expression if is_kept.all() else dataset.expression[rows]
        columns = np.flatnonzero(varying_genes(matrix))
    else:
        columns = np.arange(len(dataset.genes))
    if len(rows) < MIN_CELLS or len(columns) < MIN_GENES:
        raise UnsuitableDataError(
            f"The analysis needs {MIN_CELLS} cells with a pseudotime and {MIN_GENES} genes that "
            f"vary, but {dataset.name!r} is left with {len(rows):,} and {len(columns):,}. "
            "Use more data, or loosen the filters."
        )
    if (len(rows), len(columns)) == dataset.expression.shape:
        return dataset
    sizes = library_sizes(dataset) if dataset.is_counts else None
    return subset(replace(dataset, library_sizes=sizes), rows, columns)
