"""Diffusion pseudotime (Haghverdi et al., 2016), as scanpy computes it."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.data.orderings.centres import squared_distances
from scintime_bench.data.orderings.neighbours import neighbour_graph, normalise_degrees
from scintime_bench.data.orderings.root import best_root, start_cells

logger = logging.getLogger(__name__)

_MAX_ROOT_CANDIDATES = 50
_STATIONARY = 0.9994
"""scanpy leaves a component with an eigenvalue from here up unweighted."""


def dpt(
    dataset: Dataset,
    *,
    root_markers: Sequence[str] = (),
    root_label: str | None = None,
    root_column: str | None = None,
    root_cell: str | None = None,
    n_components: int = 50,
    n_neighbours: int = 15,
    n_diffusion_components: int = 10,
) -> pd.DataFrame:
    """Order cells by diffusion distance from a root cell; NaN for cells that it cannot reach."""
    require(
        n_diffusion_components >= 3,
        f"n_diffusion_components={n_diffusion_components} must be 3 or more.",
    )
    is_start = start_cells(dataset, root_markers, root_label, root_column, root_cell)
    # More threads would change the rounding, and with it the keys of cached networks.
    with threadpool_limits(1):
        _, weights, rows = neighbour_graph(
            dataset, n_components=n_components, n_neighbours=n_neighbours, metric="euclidean"
        )
        is_start = np.bincount(rows, is_start) > 0
        reached = _connected_to(is_start, weights)
        coordinates = diffusion_coordinates(weights[reached][:, reached], n_diffusion_components)
    times = np.full(len(reached), np.nan)
    times[reached] = _times_from_root(coordinates, is_start[reached])
    times = times[rows]
    if n_unreached := np.isnan(times).sum():
        logger.warning(
            "%d of the %d cells of %s are not connected to the root, and get no pseudotime. "
            "Raise pseudotime.n_neighbours to join them.",
            n_unreached,
            len(times),
            dataset.name,
        )
    return pd.DataFrame({"pseudotime": times}, index=dataset.cells)


def _connected_to(is_start: np.ndarray, weights: sparse.csr_array) -> np.ndarray:
    """Mark the connected part of the graph that holds the most start cells."""
    from scipy.sparse.csgraph import connected_components

    _, parts = connected_components(weights > 0)
    return parts == np.bincount(parts[is_start]).argmax()


def diffusion_coordinates(weights: sparse.csr_array, n_components: int) -> np.ndarray:
    """Return the random walk's leading eigenvectors, each times its value / (1 - value)."""
    from scipy.sparse.linalg import eigsh

    # The first step makes the walk independent of how densely the cells were sampled.
    transitions = normalise_degrees(normalise_degrees(weights, power=1), power=0.5)
    n_cells = weights.shape[0]
    start = np.random.default_rng(0).normal(size=n_cells)
    values, vectors = eigsh(transitions, min(n_components, n_cells - 1), v0=start, tol=1e-10)
    decays = values < _STATIONARY
    vectors[:, decays] *= values[decays] / (1 - values[decays])
    return vectors


def _times_from_root(coordinates: np.ndarray, is_start: np.ndarray) -> np.ndarray:
    candidates = np.flatnonzero(is_start)
    step = -(-len(candidates) // _MAX_ROOT_CANDIDATES)
    distances = np.sqrt(squared_distances(coordinates[candidates[::step]], coordinates))
    times = distances[0 if is_start.all() else best_root(distances, is_start)]
    return times / times.max()
