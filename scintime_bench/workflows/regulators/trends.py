"""Describe the cells, and each gene's expression and edges, along pseudotime."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.algorithms.edge_trends import scale_expression, trace_edges
from scintime_bench.algorithms.windows import sliding_windows
from scintime_bench.analysis.gene_ranking import strongest_regulators
from scintime_bench.analysis.gene_trends import GeneTrends
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.orderings.features import principal_components
from scintime_bench.data.preprocess import library_sizes, log_matrix, subset
from scintime_bench.data.selection.statistics import normalized_dispersions
from scintime_bench.workflows.regulators.data import pseudotime_of

MAX_BINS, MIN_CELLS_PER_BIN = 30, 5
GENES_PER_BLOCK = 1024
VARIABLE_SHARE = 0.1
N_GENES_FOR_COMPONENTS = 1000
LARGE_TIE = 0.25
"""As a share of a window's cells."""


def find_windows(dataset: Dataset, params: Mapping[str, Any]) -> np.ndarray:
    """Return the cells of the method's windows."""
    return sliding_windows(
        pseudotime_of(dataset), n_windows=params["n_windows"], window_size=params["window_size"]
    )


def describe_windows(dataset: Dataset, params: Mapping[str, Any]) -> pd.DataFrame:
    """Return a line a window."""
    times = pseudotime_of(dataset)[find_windows(dataset, params)]
    return pd.DataFrame(
        {
            "window": np.arange(1, len(times) + 1),
            "n_cells": times.shape[1],
            "start": times.min(axis=1),
            "mean": times.mean(axis=1),
            "end": times.max(axis=1),
        }
    )


def tie_caveats(times: np.ndarray, windows: np.ndarray) -> list[str]:
    """Warn if a window takes only a part of a large group of cells with one pseudotime."""
    _, ties, sizes = np.unique(times, return_inverse=True, return_counts=True)
    is_split = np.zeros(len(sizes), dtype=bool)
    for cells in windows:
        n_inside = np.bincount(ties[cells], minlength=len(sizes))
        is_split |= (n_inside > 0) & (n_inside < sizes)
    if not (n_cells := sizes[is_split & (sizes >= LARGE_TIE * windows.shape[1])].sum()):
        return []
    return [
        f"{n_cells:,} of {len(times):,} cells are in large ties of pseudotime, which the windows "
        "split by cell name. The ranking depends on those names, and on any batch that they "
        "spell. Use a pseudotime with fewer ties."
    ]


def trace_genes(
    dataset: Dataset, slopes: np.ndarray, params: Mapping[str, Any], *, n_regulators: int
) -> GeneTrends:
    """Follow every gene's expression, and the edges of its steepest regulators.

    Which edges those are is known only from the slopes, so the windows are fitted a second time.
    That costs less than holding them.
    """
    genes, matrix = dataset.genes, dataset.expression
    regulators = genes.get_indexer(genes if dataset.regulators is None else dataset.regulators)
    rows = strongest_regulators(slopes, n_regulators)
    windows, times = find_windows(dataset, params), pseudotime_of(dataset)
    strengths = trace_edges(
        scale_expression(
            matrix if isinstance(matrix, np.ndarray) else matrix.toarray(),
            is_counts=dataset.is_counts,
        ),
        windows,
        regulators,
        rows,
        n_components=params["n_components"],
        standardize=params["standardize"],
    )
    averaging = _bin_weights(times)
    measured = _with_library_sizes(dataset)
    means = [
        averaging @ log_matrix(measured, slice(start, start + GENES_PER_BLOCK))
        for start in range(0, len(genes), GENES_PER_BLOCK)
    ]
    return GeneTrends(
        genes=np.array(genes.tolist()),
        regulators=regulators[rows].astype(np.int32),
        slopes=np.take_along_axis(slopes.T, rows, axis=1),
        strengths=strengths,
        window_times=times[windows].mean(axis=1),
        expression=np.hstack(means).T.astype(np.float32),
        bin_times=averaging @ times,
    )


def describe_cells(dataset: Dataset) -> tuple[pd.DataFrame, pd.Index]:
    """Return each cell's time and two principal components, and the most variable genes.

    Scaled data have no variable genes.
    """
    rows, columns = np.arange(len(dataset.cells)), np.arange(len(dataset.genes))
    try:
        order = np.argsort(-normalized_dispersions(dataset, rows, columns), kind="stable")
    except UnsuitableDataError:
        variable = dataset.genes[:0]
    else:
        variable = dataset.genes[order[: round(VARIABLE_SHARE * len(order))]]
        columns = np.sort(order[:N_GENES_FOR_COMPONENTS])
    points = principal_components(subset(_with_library_sizes(dataset), rows, columns), 2)
    cells = pd.DataFrame({"cell": dataset.cells, "pseudotime": pseudotime_of(dataset)})
    return cells.assign(pc_1=points[:, 0], pc_2=points[:, 1]), variable


def _with_library_sizes(dataset: Dataset) -> Dataset:
    return replace(dataset, library_sizes=library_sizes(dataset)) if dataset.is_counts else dataset


def _bin_weights(times: np.ndarray) -> np.ndarray:
    """Return bins x cells weights that average runs of equally many cells."""
    n_bins = min(MAX_BINS, len(times) // MIN_CELLS_PER_BIN)
    weights = np.zeros((n_bins, len(times)))
    for row, cells in enumerate(np.array_split(np.argsort(times, kind="stable"), n_bins)):
        weights[row, cells] = 1 / len(cells)
    return weights
