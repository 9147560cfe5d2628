"""Decide where a trajectory starts. Its shape alone cannot say."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError, pick, quote_some, require
from scintime_bench.core.names import locate
from scintime_bench.data.orderings.given import agreement
from scintime_bench.data.orderings.markers import marker_sum
from scintime_bench.data.orderings.metadata import as_label, metadata_column

logger = logging.getLogger(__name__)

_START_FRACTION = 0.05


def start_cells(
    dataset: Dataset,
    markers: Sequence[str],
    label: str | None,
    column: str | None,
    cell: str | None,
) -> np.ndarray:
    """Mark the cells that the `root_*` settings put at the start."""
    require(
        bool(markers) + (label is not None) + (cell is not None) <= 1,
        "Set only one of pseudotime.root_markers, root_label and root_cell.",
    )
    require(
        column is None or label is not None,
        f"pseudotime.root_column={column} needs pseudotime.root_label, the label at the start.",
    )
    if cell is not None:
        position = pick("cell", cell, {name: row for row, name in enumerate(dataset.cells)})
        return np.arange(len(dataset.cells)) == position
    if label is not None:
        values = metadata_column(dataset, column, setting="root_column")
        labels = values.astype(object).map(as_label, na_action="ignore")
        found = pick(f"{column} label", as_label(label), {name: name for name in labels.dropna()})
        is_start = (labels == found).to_numpy()
    else:
        is_start = _highest(marker_sum(dataset, markers)) if markers else _default_start(dataset)
    if is_start.all() or not is_start.any():
        raise UnsuitableDataError(
            f"Every cell of {dataset.name!r} fits the root equally well. Choose another with "
            "pseudotime.root_markers, root_label or root_cell."
        )
    return is_start


def _default_start(dataset: Dataset) -> np.ndarray:
    """Start where the dataset's markers are high, unless its pseudotime says that is the end."""
    given = dataset.pseudotime
    if (locate(dataset.markers, dataset.genes) >= 0).any():
        total = marker_sum(dataset, dataset.markers)
        where = f"The root of {dataset.name} is where {quote_some(dataset.markers)} are highest"
        if given is None:
            logger.warning("%s. If they do not mark the start, set pseudotime.root_markers.", where)
            return _highest(total)
        if (agreement(total.to_frame(), given) or 0) < -0.5:
            logger.info("%s.", where)
            return _highest(total)
    if given is None:
        raise UnsuitableDataError(
            f"Nothing says where the trajectory of {dataset.name!r} starts. Set "
            "pseudotime.root_markers, root_label (with root_column) or root_cell."
        )
    logger.info("The root of %s is at the earliest cells of its given pseudotime.", dataset.name)
    return _highest(-given.mean(axis=1))


def _highest(scores: pd.Series) -> np.ndarray:
    # Markers may be seen in very few cells, and the zeros must not then join them.
    return ((scores >= scores.quantile(1 - _START_FRACTION)) & (scores > scores.min())).to_numpy()


def best_root(distances: np.ndarray, is_start: np.ndarray) -> int:
    """Return the row of candidates x cells distances that best sets the start cells first.

    That is the row most correlated with not being a start cell. Unlike the middle of the start
    cells, it lies at their far end, so that the trajectory does not fold back on itself.
    """
    lead = distances.mean(axis=1) - distances[:, is_start].mean(axis=1)
    deviation = distances.std(axis=1)
    return int(np.argmax(lead / np.where(deviation > 0, deviation, np.inf)))
