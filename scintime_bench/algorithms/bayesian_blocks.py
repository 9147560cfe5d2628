"""Bin each gene by Bayesian blocks, with the prior of Discretizers.jl that PIDC uses."""

import numba
import numpy as np

from scintime_bench.core.parallel import spread

_GENES_PER_TASK = 64


def discretise(expression: np.ndarray) -> np.ndarray:
    """Turn cells x genes values into genes x cells bin numbers, which rise from 0."""
    starts = range(0, expression.shape[1], _GENES_PER_TASK)
    blocks = [expression[:, start : start + _GENES_PER_TASK] for start in starts]
    return np.vstack(list(spread(_discretise_block, blocks, unit="blocks of genes")))


def _discretise_block(expression: np.ndarray) -> np.ndarray:
    return np.array([bayesian_blocks(values) for values in expression.T], dtype=np.int32)


def bayesian_blocks(values: np.ndarray) -> np.ndarray:
    """Return each value's block, in the partition that maximises the sum of

        N ln(N / width) - (4 - ln(73.53 x 0.05 x K^-0.478)).

    N counts the block's values, and K is the rank of its last distinct value, from 1.
    """
    ordered = np.sort(values).astype(np.float64)
    # Values that differ by rounding alone count as one, or they would make blocks of no width.
    is_new = np.diff(ordered, prepend=-np.inf) > 1e-12 * np.abs(ordered).max()
    distinct = ordered[is_new]
    if len(distinct) == 1:
        return np.zeros(len(values), dtype=np.intp)
    edges = np.concatenate([distinct[:1], (distinct[:-1] + distinct[1:]) / 2, distinct[-1:]])
    n_below = np.append(np.flatnonzero(is_new), len(values)).astype(np.float64)
    penalties = 4 - np.log(73.53 * 0.05 * np.arange(1, len(edges)) ** -0.478)
    start_of = _last_block_starts(edges, n_below, penalties)
    cuts = []
    end = len(distinct)
    while end := start_of[end]:
        cuts.append(edges[end])
    return np.searchsorted(cuts[::-1], values, side="right")


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _last_block_starts(edges: np.ndarray, n_below: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """For each edge, find where the last block starts in the best partition up to that edge.

    This is the usual dynamic programme, but starts that can never win again are dropped. A few
    remain at a time, so the cost is close to linear rather than quadratic.
    """
    best = np.zeros(len(edges))
    start_of = np.zeros(len(edges), dtype=np.int64)
    candidates = np.zeros(len(edges), dtype=np.int64)
    n_candidates = 1
    for end in range(1, len(edges)):
        best[end] = -np.inf
        for index in range(n_candidates):
            start = candidates[index]
            count = n_below[end] - n_below[start]
            fitness = count * np.log(count / (edges[end] - edges[start])) - penalties[end - 1]
            if best[start] + fitness > best[end]:
                best[end], start_of[end] = best[start] + fitness, start
        n_kept = 1
        for index in range(1, n_candidates):
            start = candidates[index]
            if not _is_beaten(candidates[n_kept - 1], start, end, edges, n_below, best):
                candidates[n_kept] = start
                n_kept += 1
        candidates[n_kept] = end
        n_candidates = n_kept + 1
    return start_of


@numba.njit(nogil=True, cache=True, error_model="numpy", inline="always")
def _is_beaten(
    earlier: int, start: int, later: int, edges: np.ndarray, n_below: np.ndarray, best: np.ndarray
) -> bool:
    """Tell whether `earlier` or `later` is a better start, whatever the last block's density.

    Take the width w and the gain g in `best`, per value, from `start` to `later`, and let dw and
    dg be their excess over those from `earlier` to `start`. By Lagrange duality, `start` is beaten
    if ln(w + x dw) + g + x dg > 0 for any x >= 0.
    """
    n_before, n_after = n_below[start] - n_below[earlier], n_below[later] - n_below[start]
    width, gain = (edges[later] - edges[start]) / n_after, (best[later] - best[start]) / n_after
    extra_width = width - (edges[start] - edges[earlier]) / n_before
    extra_gain = gain - (best[start] - best[earlier]) / n_before
    # Any x is safe to try. This one is the peak; the cap and the margin allow for rounding.
    x = 0.0
    if extra_width * extra_gain < 0:
        x = min(max(-1 / extra_gain - width / extra_width, 0.0), 1e3)
    elif extra_gain > 0:
        x = 1e3
    return np.log(width + x * extra_width) + gain + x * extra_gain > 1e-9 * (1 + x)
