"""Pick, from approximate gradients, the few columns that each target should look at exactly."""

from typing import NamedTuple

import numpy as np

from scintime_bench.algorithms.granger.active_set import TOLERANCE
from scintime_bench.algorithms.granger.dense import dot
from scintime_bench.algorithms.granger.simd import kernel, subroutine
from scintime_bench.algorithms.granger.working_set import NOISE, Fits, WorkingSet, refit, watch

LARGEST_POOL = 128
"""How many columns may be watched, with exact gradients, between two screenings."""

_SMALLEST_POOL = 16
_POOL_SHARE = 0.9
"""A column is worth watching once its gradient passes this share of the penalty."""
_GROUP = 128


class Screen(NamedTuple):
    """What is known of the regulators' columns, for the targets of one pass."""

    products: np.ndarray
    """Row i holds the products with the residual of the i-th target. It is used up."""
    errors: np.ndarray
    """How far off a column's product can be, for a residual of unit length."""
    inverse_lengths: np.ndarray
    """Per target of the block, upper bounds on the factors that scale the columns."""
    leaders: np.ndarray
    """Room for the key of the best column in each group."""


def allocate_leaders(n_columns: int) -> np.ndarray:
    return np.empty(-(-n_columns // _GROUP), dtype=np.int64)


@kernel
def bound_inverse_lengths(
    fits: Fits,
    sums: np.ndarray,
    sum_errors: np.ndarray,
    squares: np.ndarray,
    square_errors: np.ndarray,
) -> None:
    """Turn `squares` into upper bounds on 1 / length of each column, centred on a target's rows."""
    for target in range(len(sums)):
        root, totals, row = np.float32(np.sqrt(fits.n_kept[target])), sums[target], squares[target]
        inverse_root = np.float32(1) / root
        for column in range(len(sum_errors)):
            centring = abs(totals[column]) * inverse_root + sum_errors[column]
            centred = row[column] - root * square_errors[column] - centring * centring
            # Below its floor a column is constant, and then any bound will do.
            floor = np.float32(min(max(fits.floors[column], 1e-15), 1.0))
            row[column] = np.float32(1) / np.sqrt(max(centred, floor * floor))


@kernel
def restart_fits(fits: Fits, work: WorkingSet, targets: np.ndarray, penalties: np.ndarray) -> None:
    """Fit `targets` on their own lags and their present support."""
    for target in targets:
        refit(fits, work, target, penalties[target], _watch_own_lags(fits, work, target))


@kernel
def improve_fits(
    fits: Fits,
    work: WorkingSet,
    screen: Screen,
    targets: np.ndarray,
    penalties: np.ndarray,
    margins: np.ndarray,
    changed: np.ndarray,
) -> None:
    """Refit those of the `targets` that are not yet optimal, and mark them in `changed`.

    A target's margin is the share of the screen's errors that it allows for. At 1 every gradient
    is bounded, so a target that is left unchanged is optimal.
    """
    n_screened = len(screen.errors)
    for i, target in enumerate(targets):
        residual, bounds = fits.residuals[target], screen.products[i, :n_screened]
        errors, scaling = screen.errors, screen.inverse_lengths[target]
        length = np.float32(margins[target] * np.sqrt(dot(residual, residual)))
        for column in range(n_screened):
            bounds[column] = (abs(bounds[column]) + errors[column] * length) * scaling[column]
        for column in fits.support[target, : fits.sizes[target]]:
            if column < n_screened:
                bounds[column] = 0
        own_start = fits.own_start[target]
        for column in range(own_start, min(own_start + fits.n_lags, n_screened)):
            bounds[column] = 0

        penalty, start = penalties[target], _watch_own_lags(fits, work, target)
        stop = _fill_pool(fits, work, screen, target, penalty, bounds, start)
        changed[i] = stop > start and refit(fits, work, target, penalty, stop)


@subroutine
def _watch_own_lags(fits: Fits, work: WorkingSet, target: int) -> int:
    """Watch the own lags that are not in the support, and return the number of members."""
    n_members = fits.sizes[target]
    support = fits.support[target, :n_members]
    for column in range(fits.own_start[target], fits.own_start[target] + fits.n_lags):
        if column not in support:
            watch(fits, work, target, column, n_members)
            n_members += 1
    return n_members


@subroutine
def _fill_pool(
    fits: Fits,
    work: WorkingSet,
    screen: Screen,
    target: int,
    penalty: float,
    bounds: np.ndarray,
    start: int,
) -> int:
    """Watch the columns of highest bound from `start` on, if one is a violator; return the end."""
    # Floats that are not negative sort as their bits do, and integer maxima are vectorised.
    bits, leaders = bounds.view(np.int32), screen.leaders
    for group in range(len(leaders)):
        leaders[group] = _find_leader(bits, group)
    full = start + min(_SMALLEST_POOL + start // 3, LARGEST_POOL)
    limit, near = penalty * (1 + TOLERANCE) + NOISE, _POOL_SHARE * penalty
    stop, has_violator = start, False
    while stop < full or not has_violator:
        best = 0
        for group in range(len(leaders)):
            best = max(best, leaders[group])
        column = best & 0xFFFFFFFF
        if not bounds[column] > (near if has_violator else limit):
            break
        bounds[column] = 0
        leaders[column // _GROUP] = _find_leader(bits, column // _GROUP)
        # Until a violator turns up, the last place in a full pool is given to each in turn.
        place = min(stop, full - 1)
        gradient = watch(fits, work, target, column, place)
        screen.inverse_lengths[target, column] = work.scalings[place] * (1 + 1e-6)
        if gradient > near:
            stop = place + 1
            has_violator |= gradient > limit
    return stop if has_violator else start


@subroutine
def _find_leader(bits: np.ndarray, group: int) -> np.int64:
    """Return the largest of a group's keys, which hold the bound above the column's number."""
    first = group * _GROUP
    members, best = bits[first : first + _GROUP], np.int64(0)
    for i in range(len(members)):
        best = max(best, np.int64(members[i]) << 32 | (first + i))
    return best
