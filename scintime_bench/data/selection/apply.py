"""Apply a `Selection`: filter cells, filter and choose genes, add dropout, and subsample."""

import logging
from dataclasses import replace

import numpy as np

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError, quote_some
from scintime_bench.core.names import locate
from scintime_bench.data.preprocess import library_sizes, subset
from scintime_bench.data.selection.degrade import add_dropout, subsample_cells
from scintime_bench.data.selection.filters import filter_cells, filter_genes
from scintime_bench.data.selection.genes import choose_genes
from scintime_bench.data.selection.settings import Selection

logger = logging.getLogger(__name__)


def select(
    dataset: Dataset,
    selection: Selection,
    *,
    is_usable: np.ndarray | None = None,
    encoding: str = "utf-8-sig",
) -> Dataset:
    """Return the chosen part of a dataset. Only the genes marked `is_usable` can be chosen.

    The matrix is copied once, when both cells and genes are known. Cells and genes are taken in
    the order of their names, so that no file's order can settle a tie or a random draw.
    """
    is_usable = np.ones(len(dataset.genes), dtype=bool) if is_usable is None else is_usable
    if replace(selection, gene_ordering=None) == Selection():
        if is_usable.all():
            return dataset
        return _keep(dataset, np.arange(len(dataset.cells)), np.flatnonzero(is_usable))
    measured = _with_library_sizes(dataset)
    rows, order = dataset.cells.argsort(), dataset.genes.argsort()
    rows = rows[filter_cells(dataset, selection)[rows]]
    columns = order[filter_genes(dataset, rows, is_usable, selection)[order]]
    columns = _with_markers(dataset, choose_genes(measured, rows, columns, selection, encoding))
    columns = order[np.isin(order, columns)]
    _check_what_is_left(dataset, rows, columns)
    dataset = _keep(measured if len(columns) < len(order) else dataset, rows, columns)
    if selection.added_dropout:
        dataset = add_dropout(dataset, selection.added_dropout, seed=selection.sampling_seed)
    if selection.max_cells is not None:
        dataset = subsample_cells(dataset, selection.max_cells, seed=selection.sampling_seed)
    return dataset


def _with_library_sizes(dataset: Dataset) -> Dataset:
    return replace(dataset, library_sizes=library_sizes(dataset)) if dataset.is_counts else dataset


def _keep(dataset: Dataset, rows: np.ndarray, columns: np.ndarray) -> Dataset:
    drops_genes = len(columns) < len(dataset.genes)
    return subset(_with_library_sizes(dataset) if drops_genes else dataset, rows, columns)


def _with_markers(dataset: Dataset, columns: np.ndarray) -> np.ndarray:
    """Add the markers back, as an ordering needs them."""
    markers = locate(dataset.markers, dataset.genes)
    if len(added := np.setdiff1d(markers[markers >= 0], columns)):
        names = quote_some(dataset.genes[added])
        logger.info("Dataset %r: also kept the markers %s.", dataset.name, names)
    return np.append(columns, added)


def _check_what_is_left(dataset: Dataset, rows: np.ndarray, columns: np.ndarray) -> None:
    source, regulators = f"Dataset {dataset.name!r}", dataset.regulators
    if len(columns) < 2:
        raise UnsuitableDataError(
            f"{source}: the selection leaves {len(columns)} genes, and a network needs two. "
            "Ask for more genes, or raise dataset.max_p_value."
        )
    if dataset.pseudotime is not None and dataset.pseudotime.iloc[rows].isna().all(axis=None):
        logger.warning("%s: none of the cells that are left has a pseudotime.", source)
    if regulators is None:
        return
    n_left = dataset.genes[columns].isin(regulators).sum()
    if n_left == len(regulators):
        return
    if not n_left:
        raise UnsuitableDataError(
            f"{source}: none of the {len(regulators):,} regulators is among the {len(columns):,} "
            "genes chosen. Ask for more genes, or name the regulators in dataset.markers."
        )
    logger.info("%s: %d of %d regulators are among those genes.", source, n_left, len(regulators))
