"""Predict each gene's change in distribution from the changes one step earlier (SINCERITIES)."""

import logging
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from scintime_bench.algorithms.nonnegative_ridge import cross_validated_ridge
from scintime_bench.algorithms.partial_correlation import spearman_partial_correlation
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.core.parallel import accumulate, map_threads

logger = logging.getLogger(__name__)

MIN_TIME_POINTS = 5
_SLOW_TIME_POINTS = 100
_TARGETS_PER_BLOCK = 25


def signed_influences(
    expression: np.ndarray,
    pseudotime: np.ndarray,
    regulators: np.ndarray,
    *,
    n_bins: int | None,
    include_self: bool,
) -> np.ndarray:
    """Return regulators x genes ridge coefficients, signed by partial correlation.

    `expression` is cells x genes, and `regulators` holds column positions (Papili Gao et al. 2018).
    """
    stamps = time_stamps(pseudotime, n_bins=n_bins)
    _check_time_points(pseudotime, stamps)
    distances = distribution_distances(expression, stamps)
    genes = np.arange(expression.shape[1])
    blocks = np.split(genes, genes[_TARGETS_PER_BLOCK::_TARGETS_PER_BLOCK])
    # The R program is matched by folds with their own penalties, the unbinned list by shared ones.
    fit = partial(_fit_block, distances, regulators, include_self, n_bins is None)
    # The signs cannot be divided, so they go first, and the other threads fit meanwhile.
    pieces = [partial(_is_negative, expression, regulators), *(partial(fit, b) for b in blocks)]
    weights = np.zeros((len(regulators), len(genes)))
    return accumulate(_compute, pieces, weights, _add_piece, unit="blocks of targets")


def time_stamps(pseudotime: np.ndarray, *, n_bins: int | None) -> np.ndarray:
    """Give each cell the midpoint of its equal-count bin, as BEELINE does.

    Bins are closed on the right, and equal edges merge. Times are kept as they are if `n_bins` is
    None, or if there are no more distinct times than bins.
    """
    require(
        n_bins is None or n_bins >= MIN_TIME_POINTS,
        f"n_bins={n_bins} must be {MIN_TIME_POINTS} or more, or null for no binning.",
    )
    if n_bins is None or len(np.unique(pseudotime)) <= n_bins:
        return pseudotime
    # Whole-number arithmetic, so that rounding cannot move an edge off the cell that it falls on.
    positions = np.arange(n_bins + 1) * (len(pseudotime) - 1) / n_bins
    edges = np.unique(np.interp(positions, np.arange(len(pseudotime)), np.sort(pseudotime)))
    midpoints = (edges[:-1] + edges[1:]) / 2
    return midpoints[np.searchsorted(edges[1:-1], pseudotime)]


def distribution_distances(expression: np.ndarray, stamps: np.ndarray) -> np.ndarray:
    """Return steps x genes Kolmogorov-Smirnov distances between time points, per unit of time."""
    times = np.unique(stamps)
    steps = list(pairwise(expression[stamps == time] for time in times))
    distances = list(map_threads(_kolmogorov_smirnov, steps))
    return np.array(distances) / np.diff(times)[:, np.newaxis]


def _kolmogorov_smirnov(step: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    first, second = step
    pooled = np.hstack([first.T, second.T])
    order = pooled.argsort(axis=1)
    gaps = np.where(order < len(first), len(second), -len(first)).cumsum(axis=1)
    # Tied values count together, so the gap is read only after the last of them.
    is_last = np.diff(np.take_along_axis(pooled, order, axis=1), axis=1) > 0
    return np.abs(gaps[:, :-1] * is_last).max(axis=1) / (len(first) * len(second))


def _check_time_points(pseudotime: np.ndarray, stamps: np.ndarray) -> None:
    n_distinct, n_points = len(np.unique(pseudotime)), len(np.unique(stamps))
    if n_points > _SLOW_TIME_POINTS:
        logger.warning("SINCERITIES refits once per time point, so %d will be slow.", n_points)
    if n_points >= MIN_TIME_POINTS:
        return
    need = f"SINCERITIES needs {MIN_TIME_POINTS} or more time points"
    if n_distinct < MIN_TIME_POINTS:
        raise UnsuitableDataError(
            f"{need}, but the cells have {n_distinct}. Order them by a continuous pseudotime."
        )
    raise UnsuitableDataError(
        f"{need}, but tied pseudotimes merge the bins into {n_points}. Raise n_bins."
    )


def _compute(piece: Callable[[], np.ndarray]) -> np.ndarray:
    return piece()


def _add_piece(weights: np.ndarray, index: int, piece: np.ndarray) -> None:
    """Mark the negative edges with piece 0, and then put each block's weights over its marks."""
    if index == 0:
        weights[:] = piece
        return
    block = weights[:, (index - 1) * _TARGETS_PER_BLOCK : index * _TARGETS_PER_BLOCK]
    block[:] = np.where((block != 0) & (piece > 0), -piece, piece)


def _is_negative(expression: np.ndarray, regulators: np.ndarray) -> np.ndarray:
    return (spearman_partial_correlation(expression) < 0)[regulators]


def _fit_block(
    distances: np.ndarray,
    regulators: np.ndarray,
    include_self: bool,
    share_penalties: bool,
    targets: np.ndarray,
) -> np.ndarray:
    permitted = (targets[:, np.newaxis] != regulators) | include_self
    return cross_validated_ridge(
        distances[:-1, regulators],
        distances[1:, targets],
        permitted,
        share_penalties=share_penalties,
    )
