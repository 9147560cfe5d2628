"""Cross-validate plain lassos of some genes on all the others, by cv.glmnet's conventions."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from scintime_bench.algorithms.granger.active_set import allocate_lasso
from scintime_bench.algorithms.granger.lasso_path import Fold, follow_paths
from scintime_bench.algorithms.granger.simd import padded, padded_zeros
from scintime_bench.core.parallel import accumulate

N_FOLDS = 10
N_PENALTIES = 100

_STAGES = (0, *range(30, N_PENALTIES + 1, 10))
"""After how many penalties to look for curves that have turned upwards. Few turn early."""
_PATIENCE = 6
"""A curve has not turned while its minimum is among this many latest penalties."""
_SPARE_MEMBERS = 256
"""How many genes with a zero coefficient a working set has room for, at least."""


@dataclass(frozen=True, eq=False)
class Curves:
    """Each is (n_targets, N_PENALTIES), with NaN errors beyond the end of a target's path."""

    penalties: np.ndarray
    errors: np.ndarray
    standard_errors: np.ndarray

    def choose(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the penalties of least error, and the largest within a standard error of it."""
        rows = np.arange(len(self.errors))
        best = np.nanargmin(self.errors, axis=1)
        ceilings = (self.errors + self.standard_errors)[rows, best]
        one_se = np.argmax(self.errors <= ceilings[:, np.newaxis], axis=1)
        return self.penalties[rows, best], self.penalties[rows, one_se]


def cross_validate(values: np.ndarray, targets: np.ndarray) -> Curves:
    """Return the held-out squared errors of `targets`, rows of `values` (n_genes, n_cells).

    Cell c is in fold c mod 10. Penalties fall evenly in log from the smallest that keeps every
    coefficient zero to 1e-4 of it (1e-2 with fewer cells than predictors). As in glmnet, a path
    ends once the fit to all cells stops improving. It also ends once its error has climbed a
    standard error above the minimum: the rest is overfitted, and is nearly all of the cost.
    """
    n_genes, n_cells = values.shape
    n_folds = min(N_FOLDS, n_cells)
    # The last fold is empty: it gives the fit to all cells.
    held_out = np.arange(n_cells) % n_folds == np.arange(n_folds + 1)[:, np.newaxis]
    shares = held_out[:-1].mean(axis=1)
    # More BLAS threads would round differently, and so change the chosen penalty.
    with threadpool_limits(1, user_api="blas"):
        penalties = _penalty_paths(values, targets)
    errors, standard_errors = np.full((2, *penalties.shape), np.nan)
    explained = np.zeros(penalties.shape)

    running = np.arange(len(targets))
    starts = [sparse.csr_array((len(targets), n_genes))] * len(held_out)
    for start, stop in pairwise(_STAGES):
        stage, n_steps = slice(start, stop), stop - start
        fit = partial(_fit_fold, values, targets[running], penalties[running, stage])
        pieces = [
            _Piece(fold, held_out[fold], part, starts[fold][part])
            for fold, part in product(range(len(held_out)), _split_targets(len(running), n_genes))
        ]
        folds = np.zeros((len(held_out), len(running), 2 * n_steps + n_genes))
        accumulate(fit, pieces, folds, partial(_store, pieces), unit="folds")
        by_fold, fitted, coefficients = np.split(folds, [n_steps, 2 * n_steps], axis=2)
        by_fold = by_fold[:-1]
        mean = np.average(by_fold, axis=0, weights=shares)
        variance = np.average((by_fold - mean) ** 2, axis=0, weights=shares)
        errors[running, stage] = mean
        standard_errors[running, stage] = np.sqrt(variance / (n_folds - 1))
        explained[running, stage] = fitted[-1]

        is_over = _is_past_saturation(explained[running, :stop])
        errors[running, :stop] = np.where(is_over, np.nan, errors[running, :stop])
        best = np.nanargmin(errors[running], axis=1)
        ceiling = errors[running, best] + standard_errors[running, best]
        has_turned = (errors[running, stop - 1] > ceiling) & (best < stop - _PATIENCE)
        going_on = np.flatnonzero(~has_turned & ~is_over[:, -1])
        running, starts = (
            running[going_on],
            [sparse.csr_array(fold[going_on]) for fold in coefficients],
        )
        if not len(running):
            break
    return Curves(penalties, errors, standard_errors)


def _penalty_paths(values: np.ndarray, targets: np.ndarray) -> np.ndarray:
    n_genes, n_cells = values.shape
    scaled, deviations = _standardise(values, np.ones(n_cells, dtype=bool))
    correlations = np.abs(scaled[targets] @ scaled.T) / n_cells
    correlations[np.arange(len(targets)), targets] = 0
    depth = 1e-2 if n_cells < n_genes - 1 else 1e-4
    largest = correlations.max(axis=1) * deviations[targets]
    return np.outer(largest, np.geomspace(1, depth, N_PENALTIES))


def _is_past_saturation(explained: np.ndarray) -> np.ndarray:
    """Mark the penalties after glmnet's stop: R^2 above 0.999, or growing by under 1e-5 of it."""
    gains = np.diff(explained, axis=1, prepend=0)
    stops = (gains < 1e-5 * explained) | (explained > 0.999)
    # glmnet always fits five penalties.
    stops[:, :4] = False
    return np.cumsum(stops, axis=1) > stops


def _standardise(values: np.ndarray, training: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return all cells as float32 scores by the training cells' moments, and the deviations."""
    # Subtracting a training value first leaves a constant gene at exactly zero.
    centred = values - values[:, [training.argmax()]]
    weights = training / training.sum()
    centred -= (centred @ weights)[:, np.newaxis]
    deviations = np.sqrt(np.einsum("gc,gc,c->g", centred, centred, weights))
    deviations[deviations == 0] = 1
    centred /= deviations[:, np.newaxis]
    return centred.astype(np.float32), deviations


class _Piece(NamedTuple):
    """Some of the running targets on one fold, with their latest coefficients."""

    fold: int
    held_out: np.ndarray
    part: slice
    start: sparse.csr_array


def _split_targets(n_targets: int, n_genes: int) -> list[slice]:
    """Halve the targets, which evens out the threads' work, if they repay a second Gram matrix."""
    if n_targets < 100 + n_genes // 20:
        return [slice(None)]
    return [slice(n_targets // 2), slice(n_targets // 2, None)]


def _store(pieces: list[_Piece], folds: np.ndarray, index: int, fit: sparse.csr_array) -> None:
    fit.toarray(out=folds[pieces[index].fold, pieces[index].part])


def _fit_fold(
    values: np.ndarray, targets: np.ndarray, penalties: np.ndarray, piece: _Piece
) -> sparse.csr_array:
    """Continue paths from one correlation matrix; return errors, R^2 and coefficients in a row."""
    _, held_out, part, start = piece
    targets, penalties = targets[part], penalties[part]
    scaled, deviations = _standardise(values, ~held_out)
    training, testing = scaled.compress(~held_out, axis=1), scaled.compress(held_out, axis=1)
    n_genes, n_tested = testing.shape
    gram = padded_zeros(n_genes, n_genes, dtype=np.float32)
    training /= np.float32(np.sqrt(training.shape[1]))
    np.matmul(training, training.T, out=gram[:, :n_genes])
    max_size = min(training.shape) + 1
    capacity = min(max_size + _SPARE_MEMBERS, n_genes)
    work = Fold(
        gram=gram,
        testing=padded(testing if n_tested else np.zeros((n_genes, 1)), np.float32),
        max_size=max_size,
        lasso=allocate_lasso(capacity),
        members=np.zeros(capacity, dtype=np.int64),
        support=np.zeros(max_size, dtype=np.int64),
        slopes=np.zeros(max_size),
        gradients=padded_zeros(n_genes),
        residual=padded_zeros(max(n_tested, 1)),
    )
    units = deviations[targets, np.newaxis]
    coefficients = start.toarray()
    errors, explained = np.empty((2, *penalties.shape))
    follow_paths(work, targets, penalties / units, coefficients, errors, explained)
    errors *= units**2 / max(n_tested, 1)
    return sparse.csr_array(np.hstack([errors, explained, coefficients]))
