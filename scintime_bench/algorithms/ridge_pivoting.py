"""Minimise ||y - Z g||^2 + ridge ||g||^2 over g >= 0, for a falling sequence of ridges.

This is block principal pivoting: guess which coefficients are active (positive), solve for those,
and change every guess that the solution contradicts. A predictor's score is
Z_i . (y - Z g) / ridge. That is its coefficient if it is active, and at the optimum it is not
positive for any other.
"""

import numba
import numpy as np

kernel = numba.njit(nogil=True, cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")

_TOLERANCE = 1e-12
_PATIENCE = 3
_MAX_PIVOTS_PER_PREDICTOR = 100


@kernel
def solve_path(
    design: np.ndarray,
    gram: np.ndarray,
    response: np.ndarray,
    correlations: np.ndarray,
    permitted: np.ndarray,
    ridges: np.ndarray,
    path: np.ndarray,
) -> None:
    """Fill ridges x predictors `path`, starting each ridge from the previous one's active set.

    `correlations` is Z^T y. `gram` is Z^T Z, or empty to solve in the space of the rows, which is
    quicker when they are fewer than the predictors.
    """
    n_predictors, size = design.shape[1], len(gram) if len(gram) else len(design)
    active, scores = np.zeros(n_predictors, np.bool_), np.empty(n_predictors)
    outer, system, vector = np.zeros((size, size)), np.empty((size, size)), np.empty(size)
    members, wrong = np.empty(n_predictors, np.int64), np.empty(n_predictors, np.int64)
    for step, ridge in enumerate(ridges):
        fewest, patience = n_predictors + 1, _PATIENCE
        # Only rounding can reach the limit, by flipping a score that is as good as zero.
        for _ in range(_MAX_PIVOTS_PER_PREDICTOR * n_predictors):
            if len(gram):
                _score_by_gram(gram, correlations, active, ridge, members, system, vector, scores)
            else:
                _score_by_rows(design, response, outer, ridge, system, vector, scores)
            n_wrong = 0
            for i in range(n_predictors):
                if permitted[i] & ((-scores[i] if active[i] else scores[i]) > _TOLERANCE):
                    wrong[n_wrong], n_wrong = i, n_wrong + 1
            if n_wrong == 0:
                break
            # Changing every wrong guess can cycle. Changing only the first cannot (Murty's rule).
            fewest, patience = (n_wrong, _PATIENCE) if n_wrong < fewest else (fewest, patience - 1)
            for i in wrong[: n_wrong if patience >= 0 else 1]:
                active[i] = not active[i]
                if not len(gram):
                    _update_outer(outer, design, i, 1.0 if active[i] else -1.0)
        for i in range(n_predictors):
            path[step, i] = max(scores[i], 0.0) if active[i] else 0.0


@kernel
def _update_outer(outer: np.ndarray, design: np.ndarray, predictor: int, sign: float) -> None:
    """Keep the lower triangle of `outer` equal to Z Z^T over the active predictors."""
    for a in range(len(design)):
        for b in range(a + 1):
            outer[a, b] += sign * design[a, predictor] * design[b, predictor]


@kernel
def _score_by_rows(
    design: np.ndarray,
    response: np.ndarray,
    outer: np.ndarray,
    ridge: float,
    system: np.ndarray,
    vector: np.ndarray,
    scores: np.ndarray,
) -> None:
    for a in range(len(design)):
        vector[a] = response[a]
        for b in range(a + 1):
            system[a, b] = outer[a, b]
    _solve_in_place(system, ridge, vector, len(design))
    scores[:] = 0.0
    for a in range(len(design)):
        weight = vector[a]
        for i in range(len(scores)):
            scores[i] += weight * design[a, i]


@kernel
def _score_by_gram(
    gram: np.ndarray,
    correlations: np.ndarray,
    active: np.ndarray,
    ridge: float,
    members: np.ndarray,
    system: np.ndarray,
    vector: np.ndarray,
    scores: np.ndarray,
) -> None:
    size = 0
    for i in range(len(active)):
        scores[i] = correlations[i] / ridge
        if active[i]:
            members[size], size = i, size + 1
    for a in range(size):
        vector[a] = correlations[members[a]]
        for b in range(a + 1):
            system[a, b] = gram[members[a], members[b]]
    _solve_in_place(system, ridge, vector, size)
    for a in range(size):
        weight, member = vector[a] / ridge, members[a]
        for i in range(len(scores)):
            scores[i] -= weight * gram[member, i]


@kernel
def _solve_in_place(system: np.ndarray, ridge: float, vector: np.ndarray, size: int) -> None:
    """Solve (system + ridge I) x = vector by Cholesky, in the leading lower triangle.

    Most systems are so small that calling LAPACK would cost more than solving them.
    """
    for a in range(size):
        system[a, a] += ridge
        for b in range(a + 1):
            total = system[a, b]
            for c in range(b):
                total -= system[a, c] * system[b, c]
            # The factor's diagonal is stored inverted, which spares the divisions.
            system[a, b] = total * system[b, b] if b < a else 1 / np.sqrt(total)
        total = vector[a]
        for c in range(a):
            total -= system[a, c] * vector[c]
        vector[a] = total * system[a, a]
    for a in range(size - 1, -1, -1):
        solved = vector[a] = vector[a] * system[a, a]
        for c in range(a):
            vector[c] -= system[a, c] * solved
