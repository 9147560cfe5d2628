"""Fit the Generalised Lasso Granger regressions of one member, many targets at once.

For each target, with Z its P columns standardised over its m kept rows and L of them its own:

    minimise  |y - mean(y) - Z b|^2 / (2 m) + penalty P / (P - L) sum |b_k|

where the sum leaves out the own lags, and P / (P - L) is glmnet's rescaling of penalty factors.
Each pass screens all columns for all targets with one matrix product in the design's low-rank
basis. The screen only picks columns: the fit, and the verdict on optimality, use exact ones.
"""

import logging
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from scintime_bench.algorithms.granger.design import Design
from scintime_bench.algorithms.granger.low_rank import (
    Compressed,
    bound_rounding,
    compress,
    compress_squares,
)
from scintime_bench.algorithms.granger.screening import (
    LARGEST_POOL,
    Screen,
    allocate_leaders,
    bound_inverse_lengths,
    improve_fits,
    restart_fits,
)
from scintime_bench.algorithms.granger.simd import padded, padded_zeros
from scintime_bench.algorithms.granger.working_set import (
    Fits,
    WorkingSet,
    allocate_grams,
    allocate_working_set,
)

logger = logging.getLogger(__name__)

_TARGETS_AT_ONCE = 256
_TYPICAL_PASSES = 4
_COARSE = 0.2
"""A screen is too coarse for a target if its typical error is above this share of the penalty."""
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
    squared = compress_squares(screened, linear)
    groups = block_targets(n_targets)[part]
    room = padded_zeros(2, len(groups[0]), len(screened), dtype=np.float32)
    blocks = []
    for targets in groups:
        block = _Block(design, targets, linear, squared, room)
        blocks.append([block.fit(penalty) for penalty in penalties])
    return [sparse.vstack(parts, format="csr") for parts in zip(*blocks, strict=True)]


def sum_lags(design: Design, coefficients: sparse.csr_array) -> sparse.coo_array:
    """Return genes x targets weights: each gene's coefficients, summed with their signs."""
    n_genes = len(design.responses)
    by_gene = (coefficients.data, coefficients.indices // design.n_lags, coefficients.indptr)
    weights = sparse.csr_array(by_gene, shape=(coefficients.shape[0], n_genes), copy=True)
    weights.sum_duplicates()
    return weights.T.tocoo()


class _Block:
    """Some targets, with their solutions at the latest penalty."""

    def __init__(
        self,
        design: Design,
        targets: np.ndarray,
        linear: Compressed,
        squared: Compressed,
        room: np.ndarray,
    ) -> None:
        self._design, self._linear = design, linear
        responses = padded(design.centred_responses(targets))
        self._lengths = np.sqrt(np.vecdot(responses, responses))
        self._varying = np.flatnonzero(self._lengths)
        divisors = np.where(self._lengths, self._lengths, 1)
        responses /= divisors[:, np.newaxis]
        # A lasso has no more non-zero coefficients than rows, except briefly while it swaps one.
        max_size = min(design.columns.shape) + 1
        kept = padded(design.kept[targets], np.float32)
        self._fits = fits = Fits(
            columns=design.padded_columns,
            floors=design.floors,
            n_lags=design.n_lags,
            own_start=targets * design.n_lags,
            kept=kept,
            n_kept=np.maximum(kept.sum(axis=1), 1).astype(np.float64),
            responses=responses,
            residuals=padded(responses),
            sizes=np.zeros(len(targets), dtype=np.int64),
            support=np.empty((len(targets), max_size), dtype=np.int64),
            slopes=np.empty((len(targets), max_size)),
            grams=allocate_grams(len(targets), max_size),
        )
        self._work = allocate_working_set(2 * design.n_lags + LARGEST_POOL + 32, kept.shape[1])
        n_columns = design.count_columns(targets)
        self._rescaling = n_columns / np.maximum(n_columns - design.n_lags, 1)
        # The kernels' response and columns have unit length, and the formula's unit variance.
        self._rescaling *= np.sqrt(fits.n_kept) / divisors
        self._products, self._inverse_lengths = room[:, : len(targets)]
        linear.multiply(kept, out=self._products)
        squared.multiply(kept, out=self._inverse_lengths)
        bound_inverse_lengths(
            fits, self._products, linear.errors, self._inverse_lengths, squared.errors
        )

    def fit(self, penalty: float) -> sparse.csr_array:
        """Return the targets' coefficients at this penalty."""
        fits, linear, varying = self._fits, self._linear, self._varying
        thresholds = penalty * self._rescaling
        restart_fits(fits, self._make_room(), varying, thresholds)
        # A target with a tiny penalty follows the screen's estimates as far as they lead, and then
        # needs exact products: the screen's bounds would rule out too few columns.
        error = np.median(linear.errors) / np.sqrt(self._design.columns.shape[1])
        is_coarse = (error > _COARSE * thresholds) & (linear.basis is not None)
        margins = 1.0 * ~is_coarse
        pending = self._converge(varying, thresholds, margins, linear.multiply, linear.errors)
        if len(unproven := np.union1d(pending, varying[is_coarse[varying]])):
            errors, margins = bound_rounding(self._design.regulator_columns), np.ones(len(margins))
            pending = self._converge(unproven, thresholds, margins, self._multiply_exactly, errors)
        if len(pending):
            logger.warning("%d targets did not converge at penalty %g.", len(pending), penalty)
        return self._collect()

    def _converge(
        self,
        pending: np.ndarray,
        thresholds: np.ndarray,
        margins: np.ndarray,
        multiply: Callable[..., object],
        errors: np.ndarray,
    ) -> np.ndarray:
        """Screen and refit until no violator is found; return the targets that still have one."""
        leaders = allocate_leaders(len(errors))
        screen = Screen(self._products, errors, self._inverse_lengths, leaders)
        for _ in range(_MAX_PASSES):
            if not len(pending):
                break
            residuals = self._fits.residuals[pending].astype(np.float32)
            multiply(residuals, out=self._products[: len(pending)])
            changed = np.empty(len(pending), dtype=bool)
            work = self._make_room()
            improve_fits(self._fits, work, screen, pending, thresholds, margins, changed)
            pending = pending[changed]
        return pending

    def _multiply_exactly(self, residuals: np.ndarray, *, out: np.ndarray) -> None:
        columns = self._design.regulator_columns
        np.matmul(residuals, columns.T, out=out[:, : len(columns)])

    def _make_room(self) -> WorkingSet:
        """Return a working set that holds any target's support, own lags and pool."""
        needed = int(self._fits.sizes.max()) + self._design.n_lags + LARGEST_POOL
        if needed > len(self._work.members):
            self._work = allocate_working_set(needed + needed // 4, self._fits.kept.shape[1])
        return self._work

    def _collect(self) -> sparse.csr_array:
        fits, scales = self._fits, self._design.scales
        width = fits.sizes.max()
        in_use = np.arange(width) < fits.sizes[:, np.newaxis]
        columns = fits.support[:, :width][in_use]
        slopes = fits.slopes[:, :width][in_use] * np.repeat(self._lengths, fits.sizes)
        entries = slopes / scales[columns], columns, np.append(0, np.cumsum(fits.sizes))
        return sparse.csr_array(entries, shape=(len(fits.sizes), len(scales)))
