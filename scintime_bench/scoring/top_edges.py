"""The strongest predicted candidates, with the tie that the cut falls in kept apart."""

import math
from dataclasses import dataclass

import numpy as np

from scintime_bench.scoring.align import Aligned

MAX_SPARE_TIES = 100_000
"""A tie with more pairs than this, beyond twice its places, is thinned to about that size."""


@dataclass(frozen=True, eq=False)
class TopEdges:
    """The `certain` pairs, and `n_places` more that could be any of the `tied` ones."""

    certain: np.ndarray
    tied: np.ndarray
    n_places: int

    @property
    def pairs(self) -> np.ndarray:
        return np.concatenate([self.certain, self.tied])

    @property
    def chances(self) -> np.ndarray:
        """For each of `pairs`, the chance that it is in the top."""
        return np.repeat([1, self.chance_of(1)], [len(self.certain), len(self.tied)])

    def chance_of(self, n_tied: int) -> float:
        """Return the chance that `n_tied` given pairs of the tie are all in the top."""
        return math.perm(self.n_places, n_tied) / max(1, math.perm(len(self.tied), n_tied))


def find_top_edges(aligned: Aligned, scores: np.ndarray, n_top: int) -> TopEdges:
    """Take the best `n_top`, or all that are predicted if those are fewer.

    `scores` are the predicted candidates', sorted or at least partitioned at the cut.
    """
    n_top = min(n_top, len(scores))
    if n_top == 0:
        return TopEdges(np.empty(0, np.int64), np.empty(0, np.int64), 0)
    cut = scores[-n_top]
    n_places = int(np.count_nonzero(scores[-n_top:] == cut))
    kept_share = (2 * n_places + MAX_SPARE_TIES) / np.count_nonzero(scores == cut)
    certain, tied = [], []
    for regulator, targets, row in aligned.score_rows():
        first_pair = regulator * len(aligned.candidates.genes)
        certain.append(first_pair + targets[row > cut])
        pairs = first_pair + targets[row == cut]
        tied.append(pairs if kept_share >= 1 else pairs[_scatter(pairs) < kept_share])
    return TopEdges(np.concatenate(certain), np.concatenate(tied), n_places)


def _scatter(pairs: np.ndarray) -> np.ndarray:
    """Hash pairs to [0, 1), so that every network keeps the same part of a tie (SplitMix64)."""
    bits = pairs.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits / 2.0**64
