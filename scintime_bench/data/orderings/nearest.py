"""Find each cell's nearest neighbours, without comparing all pairs of a large dataset."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

N_SEARCHED = 16_000
"""How many cells each one is compared with. Up to this many, the search is exact."""
_GROUPS_PER_SEARCH = 32


def nearest_neighbours(
    points: np.ndarray, n_neighbours: int, *, n_searched: int = N_SEARCHED
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances to each point's nearest others, and their rows, nearest first.

    Points are put in small groups, and a group searches the `n_searched` closest to its centre.
    """
    search = NearestNeighbors(n_neighbors=n_neighbours)
    # The number of threads could decide between ties.
    with threadpool_limits(1):
        if len(points) <= max(n_searched, 4 * n_neighbours):
            return search.fit(points).kneighbors()
        n_groups = _GROUPS_PER_SEARCH * len(points) // n_searched
        groups = KMeans(n_groups, init="random", n_init=1, max_iter=5, random_state=0).fit(points)
        distances = np.empty((len(points), n_neighbours))
        rows = np.empty(distances.shape, dtype=np.intp)
        half_squares = np.einsum("ij,ij->i", points, points) / 2
        n_searched = max(n_searched, 4 * n_neighbours)
        for group in np.unique(groups.labels_):
            members = np.flatnonzero(groups.labels_ == group)
            remoteness = half_squares - points @ groups.cluster_centers_[group]
            pool = np.union1d(members, remoteness.argpartition(n_searched)[:n_searched])
            found, places = search.fit(points[pool]).kneighbors(points[members], n_neighbours + 1)
            # A point is left out of its own list, wherever a tie has put it.
            kept = np.argsort(pool[places] == members[:, np.newaxis], kind="stable")[:, :-1]
            distances[members] = np.take_along_axis(found, kept, axis=1)
            rows[members] = np.take_along_axis(pool[places], kept, axis=1)
    return distances, rows
