"""Solve one target's lasso on a small set of exact columns.

Columns are centred over the target's kept rows and scaled to unit length, and so is the response.
Gradients are then correlations, and the tolerances here need no units.
"""

from typing import NamedTuple

import numpy as np

from scintime_bench.algorithms.granger.active_set import (
    TOLERANCE,
    Lasso,
    admit,
    allocate_lasso,
    solve_lasso,
)
from scintime_bench.algorithms.granger.dense import DOT_TILE, dot, dot_tile, subtract_rows
from scintime_bench.algorithms.granger.simd import (
    STRIDE,
    load,
    padded_zeros,
    store,
    subroutine,
    total,
    widen,
    zeros,
)

NOISE = 1e-9

_MOST_SAVED = 256
"""The Gram matrix of this many of a target's columns is kept from one pass to the next."""
_N_MOMENTS = 3
"""Each saved row starts with the column's mean, scaling and product with the response."""


class Fits(NamedTuple):
    """The design, and the state of a block of its targets, one padded row each."""

    columns: np.ndarray
    floors: np.ndarray
    n_lags: int
    own_start: np.ndarray
    """The first of the target's own lags among the columns."""
    kept: np.ndarray
    """float32 ones and zeros."""
    n_kept: np.ndarray
    responses: np.ndarray
    residuals: np.ndarray
    sizes: np.ndarray
    """How many leading entries of `support` and `slopes` are in use."""
    support: np.ndarray
    """The columns with a non-zero coefficient."""
    slopes: np.ndarray
    """Their coefficients, per unit of the stored column."""
    grams: np.ndarray
    """Their Gram matrices, in the layout of `_saved_start`."""


class WorkingSet(NamedTuple):
    """One target's columns: first those in the `lasso`, then those that are only watched."""

    lasso: Lasso
    members: np.ndarray
    means: np.ndarray
    scalings: np.ndarray
    """1 / centred length, or zero for a constant column."""
    gradients: np.ndarray
    vectors: np.ndarray
    """Room for a few standardised columns."""


def allocate_grams(n_targets: int, max_size: int) -> np.ndarray:
    size = min(max_size, _MOST_SAVED)
    return np.empty(n_targets * (size * (size + 1) // 2 + size * _N_MOMENTS))


def allocate_working_set(n_members: int, n_rows: int) -> WorkingSet:
    members = np.zeros(n_members, dtype=np.int64)
    means, scalings, gradients = np.zeros((3, n_members))
    vectors = padded_zeros(DOT_TILE, n_rows)
    return WorkingSet(allocate_lasso(n_members), members, means, scalings, gradients, vectors)


@subroutine
def _saved_start(fits: Fits, target: int, row: int) -> int:
    """Locate a row of a lower triangle. Short rows come first, so most memory is never touched."""
    n_before = row * (row + 1) // 2 + row * _N_MOMENTS
    return len(fits.sizes) * n_before + target * (row + 1 + _N_MOMENTS)


@subroutine
def watch(fits: Fits, work: WorkingSet, target: int, number: int, place: int) -> float:
    """Make a column the member at `place`, and return the size of its exact gradient."""
    column, floor = fits.columns[number], fits.floors[number]
    kept, n_kept, residual = fits.kept[target], fits.n_kept[target], fits.residuals[target]
    sums = squares = products = zeros(residual, STRIDE)
    for i in range(0, len(column), STRIDE):
        values = widen(load(column, i, STRIDE) * load(kept, i, STRIDE))
        sums += values
        squares += values * values
        products += values * load(residual, i, STRIDE)
    mean, uncentred = total(sums) / n_kept, total(squares)
    centred = uncentred - mean * mean * n_kept
    # The second term is what float32 storage cannot resolve.
    varies = centred > floor * floor * n_kept + 1e-12 * uncentred
    scaling = 1 / np.sqrt(centred) if varies else 0.0
    work.members[place], work.means[place], work.scalings[place] = number, mean, scaling
    work.gradients[place] = total(products) * scaling
    return abs(work.gradients[place])


@subroutine
def refit(fits: Fits, work: WorkingSet, target: int, penalty: float, n_members: int) -> bool:
    """Solve the lasso over a target's support and the watched columns that follow it in `work`.

    These enter the Gram matrix only when they violate optimality, a few at a time. Return whether
    any did.
    """
    lasso, residual = work.lasso, fits.residuals[target]
    n_supported = n_loaded = size = _restore(fits, work, target)
    for i in range(n_members):
        is_own = 0 <= work.members[i] - fits.own_start[target] < fits.n_lags
        lasso.penalties[i] = 0.0 if is_own else penalty
    is_solved = False
    while True:
        n_wanted = _promote_violators(work, n_loaded, n_members)
        if n_wanted == n_loaded and is_solved:
            break
        _load(fits, work, target, n_loaded, n_wanted)
        for i in range(n_loaded, n_wanted):
            lasso.coefficients[i] = 0.0
        n_loaded = n_wanted
        size = solve_lasso(lasso, n_loaded, size, fits.support.shape[1], NOISE)
        _update_residual(fits, work, target, size)
        is_solved = True
        for i in range(n_loaded, n_members):
            work.gradients[i] = dot(fits.columns[work.members[i]], residual) * work.scalings[i]
    _save(fits, work, target)
    return n_loaded > n_supported


@subroutine
def _save(fits: Fits, work: WorkingSet, target: int) -> None:
    lasso = work.lasso
    for i, member in enumerate(lasso.active[: min(fits.sizes[target], _MOST_SAVED)]):
        saved, row = fits.grams[_saved_start(fits, target, i) :], lasso.gram[member]
        saved[0], saved[1] = work.means[member], work.scalings[member]
        saved[2] = lasso.linear[member]
        for j in range(i + 1):
            saved[_N_MOMENTS + j] = row[np.uint64(lasso.active[j])]


@subroutine
def _restore(fits: Fits, work: WorkingSet, target: int) -> int:
    """Make a target's support the first members, and the active set; return its size."""
    lasso, size = work.lasso, fits.sizes[target]
    for i in range(size):
        if i < _MOST_SAVED:
            saved = fits.grams[_saved_start(fits, target, i) :]
            work.members[i] = fits.support[target, i]
            work.means[i], work.scalings[i], lasso.linear[i] = saved[0], saved[1], saved[2]
            for j in range(i + 1):
                lasso.gram[i, j] = lasso.gram[j, i] = saved[_N_MOMENTS + j]
        else:
            watch(fits, work, target, fits.support[target, i], i)
        lasso.coefficients[i] = fits.slopes[target, i] / work.scalings[i]
    for start in range(_MOST_SAVED, size, DOT_TILE):
        _load(fits, work, target, start, min(start + DOT_TILE, size))
    for i in range(size):
        admit(lasso, i, i)
    return size


@subroutine
def _promote_violators(work: WorkingSet, start: int, stop: int) -> int:
    """Move the few worst violators among members `start:stop` to the front; return their end."""
    members, gradients, penalties = work.members, work.gradients, work.lasso.penalties
    for place in range(start, min(start + DOT_TILE, stop)):
        worst, largest = -1, NOISE
        for i in range(place, stop):
            excess = abs(gradients[i]) - penalties[i] * (1 + TOLERANCE / 2)
            if excess > largest:
                worst, largest = i, excess
        if worst < 0:
            return place
        members[place], members[worst] = members[worst], members[place]
        for entries in (gradients, penalties, work.means, work.scalings):
            entries[place], entries[worst] = entries[worst], entries[place]
    return min(start + DOT_TILE, stop)


@subroutine
def _load(fits: Fits, work: WorkingSet, target: int, start: int, stop: int) -> None:
    """Add members `start:stop`, at most `DOT_TILE` of them, to the lasso."""
    if start == stop:
        return
    columns, kept, members, gram = fits.columns, fits.kept[target], work.members, work.lasso.gram
    for i in range(start, stop):
        column, vector = columns[members[i]], work.vectors[i - start]
        mean, scaling = work.means[i], work.scalings[i]
        for row in range(0, len(kept), STRIDE):
            scaled = (widen(load(column, row, STRIDE)) - mean) * scaling
            store(vector, row, scaled * widen(load(kept, row, STRIDE)))
        work.lasso.linear[i] = dot(vector, fits.responses[target])
    # One side is centred and masked, so the other can be read straight from the design.
    last = stop - 1
    for first in range(0, stop, DOT_TILE):
        tile = dot_tile(
            work.vectors,
            columns[members[first]],
            columns[members[min(first + 1, last)]],
            columns[members[min(first + 2, last)]],
            columns[members[min(first + 3, last)]],
        )
        for j in range(first, min(first + DOT_TILE, stop)):
            for i in range(max(start, j), stop):
                gram[i, j] = gram[j, i] = tile[j - first][i - start] * work.scalings[j]


@subroutine
def _update_residual(fits: Fits, work: WorkingSet, target: int, size: int) -> None:
    """Record the lasso's solution as the target's support, slopes and residual."""
    fits.sizes[target] = size
    support, slopes = fits.support[target, :size], fits.slopes[target, :size]
    offset = 0.0
    for i in range(size):
        member = work.lasso.active[i]
        support[i] = work.members[member]
        slopes[i] = work.lasso.coefficients[member] * work.scalings[member]
        offset += slopes[i] * work.means[member]
    residual, kept = fits.residuals[target], fits.kept[target]
    subtract_rows(fits.responses[target], fits.columns, support, slopes, residual)
    for row in range(0, len(kept), STRIDE):
        centred = load(residual, row, STRIDE) + offset
        store(residual, row, centred * widen(load(kept, row, STRIDE)))
