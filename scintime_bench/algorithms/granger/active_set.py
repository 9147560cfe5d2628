"""Solve a lasso exactly from its Gram matrix, by an active-set method.

    minimise  b^T gram b / 2 - linear^T b + sum_k penalties_k |b_k|

With the signs of the non-zero coefficients fixed, this is a linear system. The method solves it,
drops any variable whose sign would flip, and admits the worst violator of optimality. Unlike
coordinate descent it does not slow down on correlated columns, and lags are highly correlated.
"""

from typing import NamedTuple

import numpy as np

from scintime_bench.algorithms.granger.cholesky import (
    grow_factor,
    shrink_factor,
    substitute_back,
    substitute_forward,
)
from scintime_bench.algorithms.granger.simd import (
    LANES,
    load,
    padded_zeros,
    skewed_zeros,
    subroutine,
    total,
    zeros,
)

TOLERANCE = 1e-4
"""A zero coefficient is optimal if its gradient exceeds the penalty by less than this share."""

_UNRESOLVABLE = 1e6
"""A coefficient beyond this, for columns of unit length, fits their float32 rounding."""


class Lasso(NamedTuple):
    """A problem, in the leading entries of each array, and the state of its solution."""

    gram: np.ndarray
    linear: np.ndarray
    penalties: np.ndarray
    coefficients: np.ndarray
    active: np.ndarray
    """Lists the non-zero coefficients."""
    factor: np.ndarray
    """The Cholesky factor of their Gram matrix."""
    scratch: np.ndarray


def allocate_lasso(n_variables: int) -> Lasso:
    room = n_variables + LANES + 1
    gram, factor = skewed_zeros(room, room), skewed_zeros(room, room)
    linear, penalties, coefficients = padded_zeros(3, room)
    active = np.zeros(room, dtype=np.int64)
    return Lasso(gram, linear, penalties, coefficients, active, factor, padded_zeros(5, room))


@subroutine
def admit(lasso: Lasso, variable: int, size: int) -> int:
    """Append `variable` to the `size` active ones and to their factor; return the new size."""
    active, products, row = lasso.active, lasso.scratch[0], lasso.gram[variable]
    active[size] = variable
    for i in range(size + 1):
        products[i] = row[np.uint64(active[i])]
    grow_factor(lasso.factor, size, products)
    return size + 1


@subroutine
def solve_lasso(lasso: Lasso, n_variables: int, size: int, max_size: int, noise: float) -> int:
    """Optimise from a warm start of `size` active variables, and return their new number.

    A gradient smaller than `noise` counts as zero.
    """
    _, linear, penalties, coefficients, active, factor, scratch = lasso
    # `pulls` are the signed penalties, and `halfway` is R^-T (linear - pulls).
    values, pulls, halfway, goal = scratch[1], scratch[2], scratch[3], scratch[4]
    for i in range(n_variables, n_variables + LANES):
        coefficients[i] = 0.0
    for i in range(size):
        values[i] = coefficients[active[i]]
        pulls[i] = np.copysign(penalties[active[i]], values[i])
        halfway[i] = linear[active[i]] - pulls[i]
    substitute_forward(factor, size, halfway)

    # Every step lowers the objective, so only rounding could make the loop reach its limit.
    for _ in range(40 * n_variables):
        substitute_back(factor, size, halfway, goal)
        # Walk towards the goal, but only until the first penalised coefficient reaches zero.
        fraction, leaving = 1.0, -1
        for i in range(size):
            if goal[i] * pulls[i] < 0:
                crossing = values[i] / (values[i] - goal[i])
                if crossing < fraction:
                    fraction, leaving = crossing, i
        last = size - 1
        is_new_and_free = size > 0 and pulls[last] == 0 and values[last] == 0
        if is_new_and_free and fraction * _largest(goal, size) > _UNRESOLVABLE:
            # It all but depends on the others, and with no penalty nothing would make it leave.
            penalties[active[last]] = _UNRESOLVABLE
            size = last
            continue
        for i in range(size):
            values[i] += fraction * (goal[i] - values[i])
            coefficients[np.uint64(active[i])] = values[i]
        if leaving >= 0:
            coefficients[active[leaving]] = 0.0
            shrink_factor(factor, size, leaving, halfway)
            size -= 1
            for i in range(leaving, size):
                active[i], values[i], pulls[i] = active[i + 1], values[i + 1], pulls[i + 1]
            continue

        entering, gradient = _find_violator(lasso, n_variables, noise)
        if entering < 0 or size == max_size:
            break
        admit(lasso, entering, size)
        values[size], pulls[size] = 0.0, np.copysign(penalties[entering], gradient)
        rest, column = linear[entering] - pulls[size], scratch[0]
        for i in range(size):
            rest -= column[i] * halfway[i]
        halfway[size] = rest / factor[size, size]
        size += 1
    return size


@subroutine
def _largest(vector: np.ndarray, size: int) -> float:
    largest = 0.0
    for i in range(size):
        largest = max(largest, abs(vector[i]))
    return largest


@subroutine
def _find_violator(lasso: Lasso, n_variables: int, noise: float) -> tuple[int, float]:
    """Return the zero variable furthest from optimal, or -1, and its gradient."""
    coefficients = lasso.coefficients
    worst, entering, steepest = noise, -1, 0.0
    for variable in range(n_variables):
        if coefficients[variable] == 0:
            row, sums = lasso.gram[variable], zeros(coefficients, LANES)
            for i in range(0, n_variables, LANES):
                sums += load(row, i, LANES) * load(coefficients, i, LANES)
            gradient = lasso.linear[variable] - total(sums)
            excess = abs(gradient) - lasso.penalties[variable] * (1 + TOLERANCE / 2)
            if excess > worst:
                worst, entering, steepest = excess, variable, gradient
    return entering, steepest
