"""Fit the Generalised Lasso Granger regressions of one member, many targets at once.

For each target, with Z its P columns standardised over its m kept rows and L of them its own:

    minimise  |y - mean(y) - Z b|^2 / (2 m) + penalty P / (P - L) sum |b_k|

where the sum leaves out the own lags, and P / (P - L) is glmnet's rescaling of penalty factors.
Each pass screens all columns for all targets with one matrix product in the design's low-rank
basis. The screen only picks columns: the fit, and the verdict on optimality, use exact ones.
"""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from scintime_bench.algorithms.granger.design import Design
from scintime_bench.algorithms.granger.low_rank import Compressed, compress
from scintime_bench.algorithms.granger.working_set import Fits, improve_fits, refit

logger = logging.getLogger(__name__)

_TARGETS_AT_ONCE = 256
_TYPICAL_PASSES = 4
_ROUGH_PASSES = 6
_MAX_PASSES = 200


def block_targets(n_targets: int) -> list[np.ndarray]:
    """Return the groups of targets that are fitted together."""
    return np.array_split(np.arange(n_targets), -(-n_targets // _TARGETS_AT_ONCE))


def fit_lasso(
    design: Design, penalties: Sequence[float], part: slice = slice(None)
) -> list[sparse.csr_array]:
    """Return targets x columns coefficients on the original scale, for each positive penalty.

    Each penalty starts from the solution of the one before, so falling order is the fastest.
    `part` picks some of `block_targets`, whose rows are then exactly those of the whole.
    """
    n_targets = len(design.responses)
    screened = design.regulator_columns
    linear = compress(screened, n_products=n_targets * _TYPICAL_PASSES * len(penalties))
    squared = compress(np.square(screened), n_products=n_targets)
    blocks = [
        list(_fit_block(design, targets, penalties, linear, squared))
        for targets in block_targets(n_targets)[part]
    ]
    return [sparse.vstack(parts, format="csr") for parts in zip(*blocks, strict=True)]


def sum_lags(design: Design, coefficients: sparse.csr_array) -> sparse.coo_array:
    """Return genes x targets weights: each gene's coefficients, summed with their signs."""
    n_genes = len(design.responses)
    by_gene = (coefficients.data, coefficients.indices // design.n_lags, coefficients.indptr)
    weights = sparse.csr_array(by_gene, shape=(coefficients.shape[0], n_genes), copy=True)
    weights.sum_duplicates()
    return weights.T.tocoo()


def _fit_block(
    design: Design,
    targets: np.ndarray,
    penalties: Sequence[float],
    linear: Compressed,
    squared: Compressed,
) -> Iterator[sparse.csr_array]:
    """Yield the coefficients of some targets at each penalty."""
    responses = design.centred_responses(targets)
    lengths = np.sqrt(np.vecdot(responses, responses))
    varying = np.flatnonzero(lengths)
    responses[varying] /= lengths[varying, np.newaxis]
    # A lasso has no more non-zero coefficients than rows, except briefly while it swaps one.
    capacity = min(design.columns.shape) + 1
    fits = Fits(
        own_start=targets * design.n_lags,
        kept=design.kept[targets].astype(np.float32),
        responses=responses,
        residuals=responses.copy(),
        sizes=np.zeros(len(targets), dtype=np.int64),
        support=np.empty((len(targets), capacity), dtype=np.int64),
        slopes=np.empty((len(targets), capacity)),
    )
    problem = design.columns, design.floors, design.n_lags, fits
    no_pool = np.empty(0, dtype=np.int64)
    for target in varying:
        refit(*problem, target, 0.0, no_pool)

    inverse_lengths = _bound_inverse_lengths(design, fits.kept, linear, squared)
    products = np.empty_like(inverse_lengths)
    n_columns = design.count_columns(targets)
    rescaling = n_columns / np.maximum(n_columns - design.n_lags, 1)
    # The kernel's response and columns have unit length, where the formula's have unit variance.
    rescaling[varying] *= np.sqrt(design.kept[targets[varying]].sum(axis=1)) / lengths[varying]
    # A column's typical error, at unit length, with a margin.
    coarseness = 5 * np.median(linear.errors) / np.sqrt(design.columns.shape[1])
    for penalty in penalties:
        thresholds = penalty * rescaling
        pending = varying
        # A warm start is not optimal for a new penalty, even if no new column wants to enter.
        if penalty != penalties[0]:
            for target in varying:
                refit(*problem, target, thresholds[target], no_pool)
        screen = linear
        for n_passes in range(_MAX_PASSES):
            if not len(pending):
                break
            if n_passes == _ROUGH_PASSES and thresholds[pending].min() < coarseness:
                # With a penalty this small beside the basis's error, the rough screen would keep
                # picking weak violators, and miss the strong ones.
                screen = compress(design.regulator_columns, n_products=0)
            residuals = fits.residuals[pending].astype(np.float32)
            rough = screen.multiply(residuals, out=products[: len(pending)])
            changed = np.empty(len(pending), dtype=bool)
            improve_fits(
                *problem, pending, thresholds, rough, screen.errors, inverse_lengths, changed
            )
            pending = pending[changed]
        if len(pending):
            logger.warning("%d targets did not converge at penalty %g.", len(pending), penalty)
        yield _collect(design, fits, lengths)


def _bound_inverse_lengths(
    design: Design, kept: np.ndarray, linear: Compressed, squared: Compressed
) -> np.ndarray:
    """Bound from above 1 / length of each regulator column, centred on each target's rows."""
    n_kept = np.maximum(kept.sum(axis=1, keepdims=True), 1)
    root = np.sqrt(n_kept)
    sums, squares = linear.multiply(kept / root), squared.multiply(kept)
    np.abs(sums, out=sums)
    sums += linear.errors
    squares -= np.square(sums, out=sums)
    squares -= np.multiply(root, squared.errors, out=sums)
    # Below its floor a column is constant, and then any bound will do.
    floors = design.floors[: squares.shape[1]]
    np.maximum(squares, np.clip(floors**2, 1e-30, 1).astype(np.float32), out=squares)
    return np.reciprocal(np.sqrt(squares, out=squares), out=squares)


def _collect(design: Design, fits: Fits, lengths: np.ndarray) -> sparse.csr_array:
    width = fits.sizes.max()
    in_use = np.arange(width) < fits.sizes[:, np.newaxis]
    columns = fits.support[:, :width][in_use]
    slopes = (
        fits.slopes[:, :width][in_use] * np.repeat(lengths, fits.sizes) / design.scales[columns]
    )
    starts = np.append(0, np.cumsum(fits.sizes))
    return sparse.csr_array((slopes, columns, starts), shape=(len(lengths), len(design.columns)))
