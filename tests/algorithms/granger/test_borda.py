import numpy as np

from scintime_bench.algorithms.granger.borda import borda_scores


def test_ties_share_their_ranks_and_zeros_get_nothing():
    shared = (1 / 4 + 1 / 9) / 2
    scores = borda_scores(np.array([2, 0, -5, -2, 1.0]))
    np.testing.assert_allclose(scores, [shared, 0, 1, shared, 1 / 16])


def test_a_member_without_edges_scores_nothing():
    assert borda_scores(np.zeros(2)).tolist() == [0, 0]
    assert borda_scores(np.zeros(0)).size == 0
