"""Turn a tree of centres into pseudotime: prune it, root it, and project the cells onto it."""

import numpy as np
import pandas as pd

from scintime_bench.data.orderings.centres import spanning_tree, squared_distances
from scintime_bench.data.orderings.root import best_root


def tree_pseudotime(
    points: np.ndarray,
    centres: np.ndarray,
    is_start: np.ndarray,
    *,
    min_branch_centres: int,
    branches: bool,
) -> pd.DataFrame:
    """Return each point's distance from the root along the centres' minimum spanning tree.

    With `branches`, there is a column for each path from the root to a leaf, longest first.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import shortest_path

    # A centre that coincides with another would make an edge with no direction.
    centres = np.unique(centres, axis=0)
    edges = spanning_tree(centres)
    kept = prune(edges, min_branch_centres)
    centres, edges = centres[kept], edges[np.ix_(kept, kept)]
    lengths = csr_array(edges * np.sqrt(squared_distances(centres, centres)))
    between, previous = shortest_path(lengths, return_predecessors=True)

    nearest = squared_distances(points, centres).argmin(axis=1)
    is_one_cell = is_start.sum() == 1
    root = nearest[is_start][0] if is_one_cell else best_root(between[:, nearest], is_start)
    depth, parents = between[root], previous[root]
    neighbour, fraction = _project(points, centres, edges, nearest)
    times = depth[nearest] + fraction * (depth[neighbour] - depth[nearest])
    times -= times.min()
    if not branches:
        return pd.DataFrame({"pseudotime": times})

    far_end = np.where(parents[neighbour] == nearest, neighbour, nearest)
    leaves = np.setdiff1d(np.arange(len(centres)), parents)
    paths = [np.isin(far_end, _path(leaf, parents)) for leaf in leaves[np.argsort(-depth[leaves])]]
    distinct: list[np.ndarray] = []
    for path in paths:
        # A leaf whose own stretch has no cell would only repeat part of another path.
        if path.any() and not any((path <= other).all() for other in distinct):
            distinct.append(path)
    columns = enumerate(distinct, start=1)
    return pd.DataFrame({f"branch_{n}": np.where(path, times, np.nan) for n, path in columns})


def prune(edges: np.ndarray, min_branch_centres: int) -> np.ndarray:
    """Mark the centres that remain once side branches with fewer centres than this are cut.

    The shortest goes first, so that of two short branches at a fork, the longer remains.
    """
    edges = edges.copy()
    kept = np.ones(len(edges), dtype=bool)
    while (degrees := edges.sum(axis=0)).max() > 2:
        twigs = [_twig(int(leaf), edges, degrees) for leaf in np.flatnonzero(degrees == 1)]
        shortest = min(twigs, key=len)
        if len(shortest) >= min_branch_centres:
            break
        edges[shortest] = edges[:, shortest] = kept[shortest] = False
    return kept


def _twig(leaf: int, edges: np.ndarray, degrees: np.ndarray) -> list[int]:
    """List the centres from a leaf up to, but without, the first fork."""
    twig = [leaf]
    while True:
        onward = next(centre for centre in np.flatnonzero(edges[twig[-1]]) if centre not in twig)
        if degrees[onward] > 2:
            return twig
        twig.append(int(onward))


def _path(leaf: int, parents: np.ndarray) -> list[int]:
    path = [leaf]
    while parents[path[-1]] >= 0:
        path.append(parents[path[-1]])
    return path


def _project(
    points: np.ndarray, centres: np.ndarray, edges: np.ndarray, nearest: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Place each point on the closest edge that meets its nearest centre.

    Return that edge's other centre, and the fraction of the way towards it.
    """
    neighbour, fraction = nearest.copy(), np.zeros(len(points))
    for centre in np.unique(nearest[edges.sum(axis=0)[nearest] > 0]):
        cells, ends = np.flatnonzero(nearest == centre), np.flatnonzero(edges[centre])
        offsets, directions = points[cells] - centres[centre], centres[ends] - centres[centre]
        along = offsets @ directions.T / (directions**2).sum(axis=1)
        # Past a leaf the edge runs on as a line, or all the cells out there would tie.
        along = along if len(ends) == 1 else along.clip(0, 1)
        misses = offsets[:, np.newaxis] - along[..., np.newaxis] * directions
        closest = (misses**2).sum(axis=2).argmin(axis=1)
        neighbour[cells], fraction[cells] = ends[closest], along[np.arange(len(cells)), closest]
    return neighbour, fraction
