"""The steps that both of Monocle's methods take to fit a tree of centres to cells."""

import numpy as np

from scintime_bench.core.errors import require


def count_centres(n_centres: int | None, n_cells: int) -> int:
    """Return `n_centres`, or for None the number that Monocle 2 takes; at most one a cell."""
    require(n_centres is None or n_centres >= 2, f"n_centres={n_centres} must be 2 or more.")
    return min(n_cells, n_centres or round(200 * np.log(n_cells) / np.log(100 * n_cells)))


def squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return points x centres."""
    from scipy.spatial.distance import cdist

    return cdist(points, centres, "sqeuclidean")


def k_means(points: np.ndarray, n_centres: int) -> np.ndarray:
    """Return centres by Lloyd's algorithm, started from evenly spaced rows."""
    centres = points[np.linspace(0, len(points) - 1, n_centres).astype(int)]
    for _ in range(100):
        nearest = squared_distances(points, centres).argmin(axis=1)
        sizes = np.bincount(nearest, minlength=n_centres)[:, np.newaxis]
        sums = np.column_stack([np.bincount(nearest, axis, n_centres) for axis in points.T])
        previous, centres = centres, np.where(sizes > 0, sums / sizes.clip(1), centres)
        if np.array_equal(previous, centres):
            break
    return centres


def spanning_tree(centres: np.ndarray) -> np.ndarray:
    """Return the minimum spanning tree as a symmetric, boolean centres x centres matrix."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    # SciPy reads a length of 0 as no edge. Adding 1 to every length leaves the tree the same.
    edges = minimum_spanning_tree(1 + np.sqrt(squared_distances(centres, centres))).toarray() > 0
    return edges | edges.T


def tree_laplacian(centres: np.ndarray) -> np.ndarray:
    """Return the unweighted Laplacian of the minimum spanning tree."""
    edges = spanning_tree(centres).astype(np.float64)
    return np.diag(edges.sum(axis=0)) - edges


def soft_assignment(
    points: np.ndarray, centres: np.ndarray, sigma: float
) -> tuple[np.ndarray, float]:
    """Return softmax(-d^2 / sigma) over the centres, and -sigma sum ln sum exp(-d^2 / sigma)."""
    squared = squared_distances(points, centres)
    least = squared.min(axis=1, keepdims=True)
    # Smaller weights add nothing, and their products would be subnormal numbers, which are slow.
    weights = np.exp(np.maximum((least - squared) / sigma, -100))
    totals = weights.sum(axis=1, keepdims=True)
    return weights / totals, float(np.sum(least - sigma * np.log(totals)))
