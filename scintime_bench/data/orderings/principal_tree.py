"""A principal tree in UMAP space, of the kind that Monocle 3 fits (Cao et al., 2019)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.data.orderings.centres import (
    count_centres,
    k_means,
    soft_assignment,
    squared_distances,
    tree_laplacian,
)
from scintime_bench.data.orderings.neighbours import neighbour_graph
from scintime_bench.data.orderings.root import start_cells
from scintime_bench.data.orderings.tree import tree_pseudotime

# Monocle 3's constants.
_GAMMA = 0.5
_SIGMA = 0.01
_MAX_ITERATIONS = 10
_TOLERANCE = 1e-5
_DENSITY_NEIGHBOURS = 25


def principal_tree(
    dataset: Dataset,
    *,
    root_markers: Sequence[str] = (),
    root_label: str | None = None,
    root_column: str | None = None,
    root_cell: str | None = None,
    branches: bool = False,
    n_components: int = 50,
    n_neighbours: int = 15,
    metric: Literal["cosine", "euclidean"] = "cosine",
    min_distance: float = 0.1,
    n_centres: int | None = None,
    min_branch_centres: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """Order cells along a tree fitted to the UMAP of their principal components."""
    require(0 <= min_distance <= 1, f"min_distance={min_distance} must be from 0 to 1.")
    require(0 <= seed < 2**32, f"seed={seed} must be at least 0 and below 2^32.")
    n_centres = count_centres(n_centres, len(dataset.cells))
    is_start = start_cells(dataset, root_markers, root_label, root_column, root_cell)
    from scintime_bench.data.orderings.umap_layout import umap_layout

    # More threads would change the rounding, and with it the keys of cached networks.
    with threadpool_limits(1):
        components, weights, rows = neighbour_graph(
            dataset, n_components=n_components, n_neighbours=n_neighbours, metric=metric
        )
        points = umap_layout(components, weights, min_distance=min_distance, seed=seed)[rows]
        centres = fit_principal_tree(points, n_centres)
        times = tree_pseudotime(
            points, centres, is_start, min_branch_centres=min_branch_centres, branches=branches
        )
    return times.set_axis(dataset.cells)


def fit_principal_tree(points: np.ndarray, n_centres: int) -> np.ndarray:
    """Return centres Y for points X, by repeating Y = (2 L + gamma diag(sum R))^-1 gamma R^T X.

    R is the points' soft assignment to the centres, and L is the Laplacian of their tree.
    """
    centres = _densest_members(points, k_means(points, n_centres))
    previous = np.inf
    for _ in range(_MAX_ITERATIONS):
        laplacian = tree_laplacian(centres)
        assignment, misfit = soft_assignment(points, centres, _SIGMA)
        objective = 2 * np.sum(centres * (laplacian @ centres)) + _GAMMA * misfit
        if abs(objective - previous) < _TOLERANCE * abs(previous):
            break
        previous = objective
        coupling = 2 * laplacian + _GAMMA * np.diag(assignment.sum(axis=0))
        centres = np.linalg.solve(coupling, _GAMMA * assignment.T @ points)
    return centres


def _densest_members(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Replace each centre by the point of its cluster that has the closest neighbours."""
    from scipy.spatial import KDTree

    distances, _ = KDTree(points).query(points, min(_DENSITY_NEIGHBOURS + 1, len(points)))
    clusters = squared_distances(points, centres).argmin(axis=1)
    return points[pd.Series(distances.mean(axis=1)).groupby(clusters).idxmin().to_numpy()]
