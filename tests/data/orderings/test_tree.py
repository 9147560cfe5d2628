import numpy as np

from scintime_bench.data.orderings.centres import spanning_tree
from scintime_bench.data.orderings.tree import prune, tree_pseudotime

# A line from (0, 0) to (9, 0), with a side branch of two centres above (3, 0).
CENTRES = np.array([*((x, 0) for x in range(10)), (3, 1), (3, 2)], dtype=float)
POINTS = np.array([(-0.5, 0.1), (1.25, -0.3), (3.1, 1.75), (6.5, 0.2), (11, 0)])


def order(centres=CENTRES, *, min_branch_centres=1, branches=False):
    is_start = np.arange(len(POINTS)) == 0
    return tree_pseudotime(
        POINTS, centres, is_start, min_branch_centres=min_branch_centres, branches=branches
    )


def test_time_is_distance_along_the_tree_and_runs_on_past_leaves():
    np.testing.assert_allclose(order()["pseudotime"], [0, 1.75, 5.25, 7, 11.5])


def test_each_path_to_a_leaf_is_a_branch():
    expected = [[0, 1.75, np.nan, 7, 11.5], [0, 1.75, 5.25, np.nan, np.nan]]
    np.testing.assert_allclose(order(branches=True).T, expected)


def test_the_cells_of_a_pruned_branch_join_the_rest():
    result = order(min_branch_centres=3, branches=True)
    np.testing.assert_allclose(result.T, [[0, 1.75, 3.6, 7, 11.5]])


def test_pruning_cuts_the_shortest_branch_and_always_leaves_a_path():
    edges = spanning_tree(CENTRES)
    assert prune(edges, 2).all()
    assert list(np.flatnonzero(~prune(edges, 100))) == [10, 11]


def test_centres_may_coincide():
    assert order(np.vstack([CENTRES, CENTRES[:4]])).equals(order())
    assert spanning_tree(np.zeros((4, 2))).sum() == 2 * 3
