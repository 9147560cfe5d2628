"""Permutation nulls for average precision.

Shuffling the scores over the candidates is the same as putting the k true labels on random
places of the sorted scores. That costs k and not N, and no order of rows or genes can affect it.
"""

import logging
import zlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from scintime_bench.scoring.candidates import Candidates
from scintime_bench.scoring.ranks import count_at_least

logger = logging.getLogger(__name__)

MAX_LABELS = 20_000_000
"""How many true labels one null may place, over all of its permutations."""
MIN_PERMUTATIONS = 19
"""The fewest that can give p = 0.05."""
BLOCK_SIZE = 1 << 16
LABELS_AT_ONCE = 1 << 21
CACHED_SCORES = 1 << 19
FEW_LABELS = 32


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


class Shuffles:
    """Both nulls of one ranking, as the number of candidates called with each true edge.

    Make it while `scores` is sorted within each regulator, and `compare` once it is sorted whole.
    """

    def __init__(
        self,
        scores: np.ndarray,
        by_regulator: Sequence[np.ndarray],
        true_scores: np.ndarray,
        candidates: Candidates,
        n_permutations: int,
    ) -> None:
        self._scores, self._true_scores, self._n_pairs = scores, true_scores, candidates.n_pairs
        self._rng = ranking_rng(by_regulator, true_scores, candidates)
        shape = (n_permutations, candidates.n_true)
        # Ranking every score once beats searching a long ranking for each of even more labels.
        self._is_ranked = (
            CACHED_SCORES < len(scores) <= shape[0] * shape[1]
            and self._n_pairs < 1 << 31
            and scores.itemsize <= 8
        )
        self._pool, self._absent = scores, 0
        if self._is_ranked:
            counts, self._pool = count_at_least(scores)
            by_regulator = np.split(counts, np.cumsum([len(own) for own in by_regulator[:-1]]))
            self._absent = self._n_pairs
        self._within = np.empty(shape, dtype=self._pool.dtype)
        spans = candidates.spans(candidates.true_pairs)
        for pool, n_pairs, (start, stop) in zip(
            by_regulator, candidates.n_pairs_by_regulator, spans, strict=True
        ):
            if stop > start:
                self._draw(pool, n_pairs, out=self._within[:, start:stop])

    def compare(self) -> dict[str, float]:
        """Return each null's p-value, mean and 95% range of average precision."""
        observed = _average_precisions(self._search(self._true_scores[np.newaxis]))[0]
        n_permutations, n_true = self._within.shape
        step = max(1, (BLOCK_SIZE if self._is_ranked else LABELS_AT_ONCE) // n_true)
        blocks = np.split(self._within, range(step, n_permutations, step))
        within = _summarize(observed, self._null(blocks))
        overall = _summarize(observed, self._null(self._redraw_from_all(blocks)))
        return overall | {f"{name}_within_regulator": value for name, value in within.items()}

    def _redraw_from_all(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        for block in blocks:
            self._draw(self._pool, self._n_pairs, out=block)
            yield block

    def _null(self, blocks: Iterable[np.ndarray]) -> np.ndarray:
        n_called = map(np.sort if self._is_ranked else self._search, blocks)
        return np.concatenate([_average_precisions(block) for block in n_called])

    def _search(self, true_scores: np.ndarray) -> np.ndarray:
        """Return how many candidates are called with each true edge, ascending in each row."""
        true_scores = np.sort(true_scores, axis=1)
        n_called = len(self._scores) - _count_below(self._scores, true_scores)
        n_called[true_scores == 0] = self._n_pairs
        has_negative = len(self._scores) and self._scores[0] < 0
        return np.sort(n_called, axis=1) if has_negative else n_called[:, ::-1]

    def _draw(self, pool: np.ndarray, n_pairs: int, *, out: np.ndarray) -> None:
        """Fill each row of `out` from distinct candidates. Those beyond `pool` are absent."""
        if len(pool) == 0:
            out[:] = self._absent
            return
        step = max(1, BLOCK_SIZE // out.shape[1])
        for start in range(0, len(out), step):
            block = out[start : start + step]
            places = _draw_subsets(self._rng, n_pairs, *block.shape)
            drawn = pool.take(places, mode="clip")
            if len(pool) < n_pairs:
                drawn[places >= len(pool)] = self._absent
            block[:] = drawn


def _summarize(observed: float, null: np.ndarray) -> dict[str, float]:
    """Place the observed average precision among those of the permutations.

    A permutation that ties with the observation counts against it, and so does the observation
    itself. The p-value is thus never 0, and is 1 for a ranking that no shuffle can change.
    """
    # Equal sums of different fractions can differ in their last bits.
    n_as_good = int(np.count_nonzero(null >= observed * (1 - 1e-12)))
    low, high = np.quantile(null, [0.025, 0.975])
    return {
        "p_value": (1 + n_as_good) / (1 + len(null)),
        "null_mean": float(null.mean()),
        "null_low": float(low),
        "null_high": float(high),
    }


def _average_precisions(n_called: np.ndarray) -> np.ndarray:
    """Average the precision at each true edge's tie, for every ascending row of `n_called`."""
    n_true = n_called.shape[1]
    precisions = np.divide(np.arange(1.0, n_true + 1), n_called, order="C")
    is_tied = np.zeros(n_called.shape, dtype=bool)
    np.equal(n_called[:, :-1], n_called[:, 1:], out=is_tied[:, :-1])
    # Only a tie's last member has counted all the true edges that are called with it.
    if len(tied := np.flatnonzero(is_tied)):
        ends = np.flatnonzero(np.append(np.diff(tied) > 1, True))
        flat = precisions.reshape(-1)
        flat[tied] = np.repeat(flat[tied[ends] + 1], np.diff(ends, prepend=-1))
    return precisions.mean(axis=1)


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


def _draw_subsets(rng: np.random.Generator, n_places: int, n_subsets: int, size: int) -> np.ndarray:
    """Return `n_subsets` x `size` numbers below `n_places`, distinct within a row."""
    if n_places <= 8 * size:
        return np.argpartition(rng.random((n_subsets, n_places)), size - 1, axis=1)[:, :size]
    dtype = np.int32 if n_places < 1 << 31 else np.int64
    if size <= FEW_LABELS < n_subsets:
        # Floyd's algorithm, for all subsets at once: a repeat takes the newly allowed place.
        first = n_places - size
        places = np.empty((size, n_subsets), dtype=dtype)
        for index, row in enumerate(places):
            row[:] = rng.integers(first + index + 1, size=n_subsets, dtype=dtype)
            row[(places[:index] == row).any(axis=0)] = first + index
        return places.T
    # Drawing repeats again favours no place, so every subset is equally likely.
    places = rng.integers(n_places, size=(n_subsets, size), dtype=dtype)
    places.sort(axis=1)
    while n_repeats := np.count_nonzero(is_repeat := places[:, 1:] == places[:, :-1]):
        places[:, 1:][is_repeat] = rng.integers(n_places, size=n_repeats)
        # Merging is quicker for rows that are all but sorted.
        places.sort(axis=1, kind="stable" if n_repeats * 256 < places.size else None)
    return places
