"""Score edges by SINGE's modified Borda count."""

import numpy as np

from scintime_bench.algorithms.granger.simd import kernel


def borda_scores(weights: np.ndarray) -> np.ndarray:
    """Give each of a member's weights 1 / rank^2 by magnitude; zeros get nothing.

    Tied weights share the scores of their ranks equally. Self-edges must be among the weights:
    they take up ranks, although they are dropped afterwards.
    """
    scores = np.abs(weights, dtype=np.float64)
    _replace_by_scores(scores, np.argsort(scores)[::-1])
    return scores


@kernel
def _replace_by_scores(strengths: np.ndarray, order: np.ndarray) -> None:
    start = 0
    while start < len(order) and strengths[order[start]] > 0:
        stop, shared = start, 0.0
        while stop < len(order) and strengths[order[stop]] == strengths[order[start]]:
            stop += 1
            shared += 1 / float(stop) ** 2
        for place in order[start:stop]:
            strengths[place] = shared / (stop - start)
        start = stop
