"""Score edges by SINGE's modified Borda count."""

import numpy as np


def borda_scores(weights: np.ndarray) -> np.ndarray:
    """Give each of a member's weights 1 / rank^2 by magnitude; zeros get nothing.

    Tied weights share the scores of their ranks equally. Self-edges must be among the weights:
    they take up ranks, although they are dropped afterwards.
    """
    strengths = np.abs(weights)
    order = np.argsort(-strengths)[: np.count_nonzero(strengths)]
    starts = np.flatnonzero(np.diff(strengths[order], prepend=np.inf))
    n_tied = np.diff(starts, append=len(order))
    shares = np.add.reduceat(1 / np.arange(1.0, len(order) + 1) ** 2, starts) / n_tied
    scores = np.zeros(len(weights))
    scores[order] = np.repeat(shares, n_tied)
    return scores
