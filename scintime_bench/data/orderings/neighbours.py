"""UMAP's weighted graph of nearest cells (McInnes et al., 2018), as scanpy builds it.

Importing the library that holds the original compiles it, which takes most of a minute.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.data.orderings.features import MIN_CELLS, principal_components

_N_BISECTIONS = 30
_LEAST_WIDTH = 1e-3
"""As a share of a cell's mean distance to its neighbours."""


class CellGraph(NamedTuple):
    """The distinct cells: a crowd of identical ones would have no neighbours but each other."""

    points: np.ndarray
    weights: sparse.csr_array
    """Symmetric, from 0 to 1."""
    rows: np.ndarray
    """Each of the dataset's cells' row in the other two."""


def neighbour_graph(
    dataset: Dataset,
    *,
    n_components: int,
    n_neighbours: int,
    metric: Literal["cosine", "euclidean"],
) -> CellGraph:
    """Join cells that are close in their principal components."""
    require(n_components >= 2, f"n_components={n_components} must be 2 or more.")
    require(n_neighbours >= 3, f"n_neighbours={n_neighbours} must be 3 or more.")
    require(metric in ("cosine", "euclidean"), f"metric={metric} must be cosine or euclidean.")
    components = principal_components(dataset, n_components)
    _, firsts, rows = np.unique(components.round(8), axis=0, return_index=True, return_inverse=True)
    if len(firsts) < MIN_CELLS:
        raise UnsuitableDataError(
            f"A graph needs {MIN_CELLS} cells that differ, but {dataset.name!r} has "
            f"{len(firsts)}. Choose another pseudotime."
        )
    points = components[firsts]
    weights = connectivities(points, n_neighbours=min(n_neighbours, len(points) - 1), metric=metric)
    return CellGraph(points, weights, rows.ravel())


def connectivities(
    points: np.ndarray, *, n_neighbours: int, metric: Literal["cosine", "euclidean"]
) -> sparse.csr_array:
    """Return A + A^T - A A^T elementwise, where A holds each point's `memberships`.

    As in UMAP, `n_neighbours` counts the point itself.
    """
    from sklearn.preprocessing import normalize

    from scintime_bench.data.orderings.nearest import nearest_neighbours

    searched = normalize(points) if metric == "cosine" else points
    distances, nearest = nearest_neighbours(searched, n_neighbours - 1)
    # Between unit vectors, the cosine distance is half the squared Euclidean one.
    weights = memberships(distances**2 / 2 if metric == "cosine" else distances)
    starts = np.arange(0, weights.size + 1, weights.shape[1])
    directed = sparse.csr_array((weights.ravel(), nearest.ravel(), starts), (len(points),) * 2)
    return directed + directed.T - directed * directed.T


def memberships(distances: np.ndarray) -> np.ndarray:
    """Turn points x k distances d into exp(-(d - nearest) / width). Rows sum to log2(k + 1)."""
    n_neighbours = distances.shape[1] + 1
    nearest = np.where(distances > 0, distances, np.inf).min(axis=1, keepdims=True)
    excess = np.maximum(distances - nearest, 0)
    totals = distances.sum(axis=1, keepdims=True).clip(1e-100)
    # At the upper bound every weight is near 1, so their sum is too large.
    low, high = _LEAST_WIDTH * totals / n_neighbours, 10 * totals
    for _ in range(_N_BISECTIONS):
        width = np.sqrt(low * high)
        weights = np.exp(-excess / width)
        is_wide = weights.sum(axis=1, keepdims=True) > np.log2(n_neighbours)
        low, high = np.where(is_wide, low, width), np.where(is_wide, width, high)
    return weights


def normalise_degrees(weights: sparse.csr_array, *, power: float) -> sparse.csr_array:
    """Divide each weight by the product of its two cells' degrees, to this power."""
    scale = sparse.diags_array(weights.sum(axis=0) ** -power)
    return sparse.csr_array(scale @ weights @ scale)
