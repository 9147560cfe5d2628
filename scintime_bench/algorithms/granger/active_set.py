"""Solve a lasso exactly from its Gram matrix, by an active-set method.

    minimise  b^T gram b / 2 - linear^T b + sum_k penalties_k |b_k|

With the signs of the non-zero coefficients fixed, this is a linear system. The method solves it,
drops any variable whose sign would flip, and admits the worst violator of optimality. Unlike
coordinate descent it does not slow down on correlated columns, and lags are highly correlated.
"""

import numpy as np

from scintime_bench.algorithms.granger.dense import (
    grow_factor,
    kernel,
    shrink_factor,
    solve_factored,
)

TOLERANCE = 1e-4
"""A zero coefficient is optimal if its gradient exceeds the penalty by less than this share."""


@kernel
def admit(
    gram: np.ndarray, variable: int, active: np.ndarray, size: int, factor: np.ndarray
) -> int:
    """Append `variable` to `active[:size]` and to their Cholesky factor; return the new size."""
    active[size] = variable
    products = np.empty(size + 1)
    for i in range(size + 1):
        products[i] = gram[variable, active[i]]
    grow_factor(factor, size, products)
    return size + 1


@kernel
def solve_lasso(
    gram: np.ndarray,
    linear: np.ndarray,
    penalties: np.ndarray,
    candidates: np.ndarray,
    noise: float,
    coefficients: np.ndarray,
    active: np.ndarray,
    size: int,
    factor: np.ndarray,
) -> int:
    """Optimise over the active variables and the `candidates`; return the new active size.

    The last four arguments are the warm start, and are updated in place: `active[:size]` lists
    the non-zero `coefficients`, and `factor` belongs to their Gram matrix. A gradient smaller
    than `noise` counts as zero.
    """
    capacity = len(factor)
    values, signs, goal = np.empty(capacity), np.empty(capacity), np.empty(capacity)
    for i in range(size):
        values[i] = coefficients[active[i]]
        signs[i] = 1.0 if values[i] > 0 else -1.0

    # Every step lowers the objective, so only rounding could make the loop reach its limit.
    for _ in range(20 * (capacity + len(candidates))):
        for i in range(size):
            goal[i] = linear[active[i]] - penalties[active[i]] * signs[i]
        solve_factored(factor, size, goal)

        # Walk towards the goal, but only until the first penalised coefficient reaches zero.
        fraction, leaving = 1.0, -1
        for i in range(size):
            if goal[i] * signs[i] < 0 and penalties[active[i]] > 0:
                crossing = values[i] / (values[i] - goal[i])
                if crossing < fraction:
                    fraction, leaving = crossing, i
        for i in range(size):
            values[i] += fraction * (goal[i] - values[i])
            coefficients[active[i]] = values[i]
        if leaving >= 0:
            coefficients[active[leaving]] = 0.0
            shrink_factor(factor, size, leaving)
            size -= 1
            for i in range(leaving, size):
                active[i], values[i], signs[i] = active[i + 1], values[i + 1], signs[i + 1]
            continue

        worst, entering, sign = noise, -1, 0.0
        for variable in candidates:
            if coefficients[variable] == 0:
                gradient = linear[variable]
                for i in range(size):
                    gradient -= gram[variable, active[i]] * values[i]
                excess = abs(gradient) - penalties[variable] * (1 + TOLERANCE / 2)
                if excess > worst:
                    worst, entering, sign = excess, variable, 1.0 if gradient > 0 else -1.0
        if entering < 0 or size == capacity:
            break
        values[size], signs[size] = 0.0, sign
        size = admit(gram, entering, active, size, factor)
    return size
