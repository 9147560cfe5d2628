"""Follow plain lassos of some genes on all the others down their penalties, on one fold."""

from typing import NamedTuple

import numpy as np

from scintime_bench.algorithms.granger.active_set import TOLERANCE, Lasso, admit, solve_lasso
from scintime_bench.algorithms.granger.dense import dot, subtract_rows
from scintime_bench.algorithms.granger.simd import kernel, subroutine

_NOISE = 1e-6
"""The rounding error of a gradient from the float32 correlation matrix."""
_NEAR = 0.93
"""A gene joins the working set ahead of need once its gradient passes this share of the penalty."""


class Fold(NamedTuple):
    """The standardised data, in padded rows, and room to work."""

    gram: np.ndarray
    """Correlations over the training cells."""
    testing: np.ndarray
    max_size: int
    lasso: Lasso
    members: np.ndarray
    """The genes in the lasso."""
    support: np.ndarray
    slopes: np.ndarray
    gradients: np.ndarray
    residual: np.ndarray


@kernel
def follow_paths(
    fold: Fold,
    targets: np.ndarray,
    paths: np.ndarray,
    coefficients: np.ndarray,
    errors: np.ndarray,
    explained: np.ndarray,
) -> None:
    """Advance `coefficients` along `paths`; fill in the squared test `errors` and training R^2."""
    lasso, gradients = fold.lasso, fold.gradients
    for row, target in enumerate(targets):
        size = np.int64(0)
        for gene, coefficient in enumerate(coefficients[row]):
            if coefficient != 0:
                fold.support[size], fold.slopes[size] = gene, coefficient
                size += 1
        n_members = _restart(fold, target, size)
        subtract_rows(fold.gram[target], fold.gram, fold.support[:size], fold.slopes, gradients)

        for step, penalty in enumerate(paths[row]):
            limit = _NEAR * penalty
            for attempt in range(len(gradients)):
                if n_members == len(fold.members):
                    n_members = _restart(fold, target, size)
                n_before, n_members = n_members, _enlist(fold, target, n_members, limit)
                if attempt > 0 and n_members == n_before:
                    break
                lasso.penalties[:n_members] = penalty
                size = solve_lasso(lasso, n_members, size, fold.max_size, _NOISE)
                support = fold.support[:size]
                for i, member in enumerate(lasso.active[:size]):
                    support[i], fold.slopes[i] = fold.members[member], lasso.coefficients[member]
                subtract_rows(fold.gram[target], fold.gram, support, fold.slopes, gradients)
                limit = penalty * (1 + TOLERANCE) + 2 * _NOISE

            support = fold.support[:size]
            subtract_rows(fold.testing[target], fold.testing, support, fold.slopes, fold.residual)
            errors[row, step] = dot(fold.residual, fold.residual)
            share = 0.0
            for i, member in enumerate(lasso.active[:size]):
                share += fold.slopes[i] * lasso.linear[member] + abs(fold.slopes[i]) * penalty
            explained[row, step] = share
        coefficients[row] = 0.0
        for i in range(size):
            coefficients[row, fold.support[i]] = fold.slopes[i]


@subroutine
def _restart(fold: Fold, target: int, size: int) -> int:
    """Cut the lasso down to the support, and return its size."""
    for i in range(size):
        _add_member(fold, target, fold.support[i], i)
        fold.lasso.coefficients[i] = fold.slopes[i]
        admit(fold.lasso, i, i)
    return size


@subroutine
def _enlist(fold: Fold, target: int, n_members: int, limit: float) -> int:
    """Add the genes whose gradient is above `limit`, while there is room; return the new count."""
    gradients = fold.gradients
    gradients[target] = 0.0
    for gene in fold.members[:n_members]:
        gradients[gene] = 0.0
    for gene in range(len(fold.gram)):
        if abs(gradients[gene]) > limit and n_members < len(fold.members):
            _add_member(fold, target, gene, n_members)
            n_members += 1
    return n_members


@subroutine
def _add_member(fold: Fold, target: int, gene: int, place: int) -> None:
    lasso, correlations = fold.lasso, fold.gram[gene]
    fold.members[place] = gene
    lasso.linear[place], lasso.coefficients[place] = correlations[target], 0.0
    for i in range(place + 1):
        lasso.gram[place, i] = lasso.gram[i, place] = correlations[np.uint64(fold.members[i])]
