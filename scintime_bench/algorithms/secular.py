"""Leading eigenpairs of diag(d) - z z^T, for many vectors z at once.

Eigenvalue k is the root mu of sum_j z_j^2 / (d_j - mu) = 1 between d[k + 1] and d[k], and its
eigenvector is proportional to z / (d - mu). A root can lie within rounding of a pole, so it is
held as an offset from the nearer one, and found with a model that has a pole at each end.
"""

import numpy as np

EPSILON = float(np.finfo(np.float64).eps)
MAX_ITERATIONS = 100
TOLERANCE = 1e-8
"""On a relative step. Convergence is quadratic, so what remains after it is rounding."""


def solve_downdated(
    spectrum: np.ndarray, vectors: np.ndarray, *, n_components: int, cutoff: float
) -> np.ndarray:
    """Return sum_k e_k (e_k . z) / mu_k over the leading eigenpairs, for each row z of `vectors`.

    `spectrum` is d: positive, descending, and starting at 1. Every diag(d) - z z^T must be
    positive semi-definite. As in a pseudo-inverse, eigenvalues up to `cutoff` are left out.
    """
    # A pole at zero closes the last interval.
    poles = np.append(spectrum, 0.0)
    vectors = np.pad(vectors, ((0, 0), (0, 1)))
    # Where z_j = 0, d_j stays an eigenvalue: it takes one of the leading places and adds nothing.
    # Raising z_j to the rounding level has the same effect, and keeps each root off the poles.
    vectors[np.abs(vectors) < EPSILON] = EPSILON
    squares = vectors**2
    solutions = np.zeros_like(vectors)
    for k in range(min(n_components, len(spectrum))):
        width = poles[k] - poles[k + 1]
        if width <= EPSILON:
            # A repeated eigenvalue also stays, with an eigenvector that is orthogonal to z.
            continue
        at_middle = squares @ (1 / (poles - poles[k + 1] - width / 2)) - 1
        is_upper = at_middle < 0
        for rows, near, far in ((is_upper, k, k + 1), (~is_upper, k + 1, k)):
            span = poles[far] - poles[near]
            shifted = (poles - poles[near]) / span
            offsets = _find_offsets(shifted, squares[rows], span, near, far, at_middle[rows])
            eigenvalues = poles[near] + span * offsets
            directions = vectors[rows] / (shifted - offsets[:, np.newaxis])
            # The secular equation gives e . z without a sum that could cancel.
            divisors = eigenvalues * np.einsum("ij,ij->i", directions, directions) / span
            directions /= np.where(eigenvalues > cutoff, divisors, np.inf)[:, np.newaxis]
            solutions[rows] += directions
    return solutions[:, :-1]


def _find_offsets(
    poles: np.ndarray, squares: np.ndarray, span: float, near: int, far: int, at_middle: np.ndarray
) -> np.ndarray:
    """Solve sum_j squares_j / (poles_j - u) = span for u in (0, 1/2], in each row.

    `poles[near]` is 0 and `poles[far]` is 1. `at_middle` is the sum at u = 1/2 over `span`, less 1.
    """
    boundary = max(near, far)
    sides = (slice(boundary), slice(boundary, None))
    near_side, far_side = sides if near < far else sides[::-1]
    constant = span * at_middle + 2 * (squares[:, near] - squares[:, far])
    offsets = _two_pole_root(constant, squares[:, near], squares[:, far])

    active = np.arange(len(squares))
    low, high = np.zeros(len(squares)), np.ones(len(squares))
    for _ in range(MAX_ITERATIONS):
        if len(active) == 0:
            break
        current = offsets[active]
        inverses = np.subtract(poles, current[:, np.newaxis])
        np.reciprocal(inverses, out=inverses)
        terms = squares * inverses
        near_sum, far_sum = terms[:, near_side].sum(axis=1), terms[:, far_side].sum(axis=1)
        near_slope = np.einsum("ij,ij->i", terms[:, near_side], inverses[:, near_side])
        far_slope = np.einsum("ij,ij->i", terms[:, far_side], inverses[:, far_side])
        excess = near_sum + far_sum - span
        low, high = np.where(excess < 0, current, low), np.where(excess > 0, current, high)

        # Each side's sum is replaced by one pole and a constant, with the same value and slope.
        constant = excess + near_slope * current - far_slope * (1 - current)
        step = _two_pole_root(constant, near_slope * current**2, far_slope * (1 - current) ** 2)
        is_exact = np.abs(excess) <= 8 * EPSILON * (far_sum - near_sum + abs(span))
        is_done = is_exact | (np.abs(step - current) <= TOLERANCE * current)
        fallback = np.where(is_done, current, (low + high) / 2)
        offsets[active] = np.where((low < step) & (step < high), step, fallback)
        if is_done.any():
            active, squares, low, high = (each[~is_done] for each in (active, squares, low, high))
    return offsets


def _two_pole_root(constant: np.ndarray, near: np.ndarray, far: np.ndarray) -> np.ndarray:
    """Solve constant - near / u + far / (1 - u) = 0 for u in (0, 1), without cancellation."""
    linear = constant + near + far
    half_sum = (np.abs(linear) + np.sqrt((constant + far - near) ** 2 + 4 * near * far)) / 2
    return np.where(linear >= 0, near, half_sum) / np.where(linear >= 0, half_sum, -constant)
