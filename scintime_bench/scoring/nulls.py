"""Permutation nulls for average precision.

Shuffling the scores over the candidates is the same as putting the k true labels on random
places of the sorted scores. That costs k and not N, and no order of rows or genes can affect it.
"""

import logging
import zlib
from collections.abc import Sequence

import numpy as np

from scintime_bench.scoring.candidates import Candidates

logger = logging.getLogger(__name__)

MAX_LABELS = 20_000_000
"""How many true labels one null may place, over all of its permutations."""
MIN_PERMUTATIONS = 19
"""The fewest that can give p = 0.05."""
BLOCK_SIZE = 1 << 16
LABELS_AT_ONCE = 1 << 21
CACHED_SCORES = 1 << 19


def affordable_permutations(n_permutations: int, n_true: int) -> int:
    """Return how many permutations to make: fewer than asked for if the truth is very large."""
    affordable = min(n_permutations, max(MIN_PERMUTATIONS, MAX_LABELS // n_true))
    if affordable < n_permutations:
        logger.info(f"With {n_true:,} true edges, the nulls take {affordable:,} permutations.")
    return affordable


def ranking_rng(
    by_regulator: Sequence[np.ndarray], true_scores: np.ndarray, candidates: Candidates
) -> np.random.Generator:
    """Seed a generator with the true edges' ranks in their regulators' ascending scores.

    Under one fixed seed all networks would share a sampling error, and their p-values would lean
    the same way. Ranks differ between networks, but not with their order or scale.
    """
    seed = 0
    spans = candidates.spans(candidates.true_pairs)
    for scores, (start, stop) in zip(by_regulator, spans, strict=True):
        ranks = np.searchsorted(scores, true_scores[start:stop])
        seed = zlib.crc32(ranks.astype("<i8").tobytes(), seed)
    return np.random.default_rng(seed)


def shuffle_all(
    scores: np.ndarray, candidates: Candidates, n_permutations: int, rng: np.random.Generator
) -> np.ndarray:
    """Return permutations x k scores for the true edges, drawn from the ascending `scores`."""
    drawn = np.empty((n_permutations, candidates.n_true), dtype=scores.dtype)
    _draw_scores(rng, scores, candidates.n_pairs, out=drawn)
    return drawn


def shuffle_within_regulators(
    by_regulator: Sequence[np.ndarray],
    candidates: Candidates,
    n_permutations: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the same, with each true edge drawing from its own regulator's ascending scores."""
    drawn = np.empty((n_permutations, candidates.n_true), dtype=by_regulator[0].dtype)
    spans = candidates.spans(candidates.true_pairs)
    for scores, n_pairs, (start, stop) in zip(
        by_regulator, candidates.n_pairs_by_regulator, spans, strict=True
    ):
        if stop > start:
            _draw_scores(rng, scores, n_pairs, out=drawn[:, start:stop])
    return drawn


def compare_with_null(
    scores: np.ndarray, true_scores: np.ndarray, drawn: np.ndarray, *, n_pairs: int
) -> dict[str, float]:
    """Place the observed average precision among those of the `drawn` true scores.

    A permutation that ties with the observation counts against it, and so does the observation
    itself. The p-value is thus never 0, and is 1 for a ranking that no shuffle can change.
    """
    observed = _average_precisions(scores, true_scores[np.newaxis], n_pairs)[0]
    step = max(1, LABELS_AT_ONCE // len(true_scores))
    blocks = (drawn[start : start + step] for start in range(0, len(drawn), step))
    null = np.concatenate([_average_precisions(scores, block, n_pairs) for block in blocks])
    # Equal sums of different fractions can differ in their last bits.
    n_as_good = int(np.count_nonzero(null >= observed * (1 - 1e-12)))
    low, high = np.quantile(null, [0.025, 0.975])
    return {
        "p_value": (1 + n_as_good) / (1 + len(null)),
        "null_mean": float(null.mean()),
        "null_low": float(low),
        "null_high": float(high),
    }


def _average_precisions(scores: np.ndarray, true_scores: np.ndarray, n_pairs: int) -> np.ndarray:
    """Average the precision at each true edge's tie, for every row of `true_scores`."""
    true_scores = np.sort(true_scores, axis=1)
    n_called = len(scores) - _count_below(scores, true_scores)
    n_called[true_scores == 0] = n_pairs
    if len(scores) and scores[0] < 0:
        n_called = np.sort(n_called, axis=1)[:, ::-1]
    # Rows run from worst to best, so a tie's first member sees all the true edges called with it.
    n_true = true_scores.shape[1]
    starts_tie = np.diff(n_called, axis=1, prepend=0) != 0
    n_found = n_true - np.maximum.accumulate(starts_tie * np.arange(n_true), axis=1)
    return (n_found / n_called).mean(axis=1)


def _count_below(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return `np.searchsorted(scores, rows)` for sorted rows, without leaving the cache."""
    if len(scores) <= CACHED_SCORES:
        return np.searchsorted(scores, rows)
    # A few neighbouring columns hold like values, which fall in a short stretch of the scores.
    counts, step = np.empty(rows.shape, np.intp), max(1, BLOCK_SIZE // len(rows))
    for start in range(0, rows.shape[1], step):
        block = rows[:, start : start + step]
        order = block.argsort(axis=None)
        found = np.empty_like(order)
        found[order] = np.searchsorted(scores, block.ravel()[order])
        counts[:, start : start + step] = found.reshape(block.shape)
    return counts


def _draw_scores(
    rng: np.random.Generator, scores: np.ndarray, n_pairs: int, *, out: np.ndarray
) -> None:
    """Fill each row of `out` from distinct candidates. Those beyond `scores` score 0."""
    if len(scores) == 0:
        out[:] = 0
        return
    step = max(1, BLOCK_SIZE // out.shape[1])
    for start in range(0, len(out), step):
        block = out[start : start + step]
        places = _draw_subsets(rng, n_pairs, *block.shape)
        block[:] = np.where(places < len(scores), scores.take(places, mode="clip"), 0)


def _draw_subsets(rng: np.random.Generator, n_places: int, n_subsets: int, size: int) -> np.ndarray:
    """Return `n_subsets` x `size` numbers below `n_places`, distinct within a row."""
    if n_places <= 8 * size:
        return np.argpartition(rng.random((n_subsets, n_places)), size - 1, axis=1)[:, :size]
    # Drawing repeats again favours no place, so every subset is equally likely.
    places = rng.integers(n_places, size=(n_subsets, size))
    while True:
        places.sort(axis=1)
        is_repeat = places[:, 1:] == places[:, :-1]
        if not (n_repeats := np.count_nonzero(is_repeat)):
            return places
        places[:, 1:][is_repeat] = rng.integers(n_places, size=n_repeats)
