"""Linear dynamics dx/dt = A x, fitted through a few latent exponentials (Matsumoto et al. 2017)."""

import logging
from functools import partial

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from scintime_bench.algorithms.totals import add_whole
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.core.parallel import accumulate

logger = logging.getLogger(__name__)

RATE_RANGE = (-10.0, 2.0)
JITTER = 0.001
"""Part of the method: it regularises nearly equal rates."""

_SINGULAR_CUTOFF = np.sqrt(np.finfo(np.float64).eps)
_DEGREE = 24
"""Polynomials of this degree match exp(rate t) on [0, 1] to rounding, for every allowed rate."""
_MIN_BATCHES, _MAX_BATCH_SIZE = 20, 50


def mean_dynamics(
    expression: np.ndarray,
    pseudotime: np.ndarray,
    regulators: np.ndarray,
    *,
    n_dimensions: int,
    n_iterations: int,
    n_trials: int,
    seed: int,
) -> np.ndarray:
    """Return the signed mean of A over trials, as regulators x genes.

    `expression` is cells x genes, and `regulators` holds column positions. A trial draws
    `n_dimensions` rates, and makes `n_iterations` - 1 proposals to improve them.
    """
    require(n_dimensions >= 1, f"n_dimensions={n_dimensions} must be 1 or more.")
    require(n_iterations >= 1, f"n_iterations={n_iterations} must be 1 or more.")
    require(n_trials >= 1, f"n_trials={n_trials} must be 1 or more.")
    times = _unit_times(pseudotime)
    if n_dimensions > min(expression.shape):
        n_dimensions = min(expression.shape)
        message = "SCODE uses n_dimensions=%d, the most that %d cells x %d genes allow."
        logger.warning(message, n_dimensions, *expression.shape)
    n_batches = max(min(n_trials, _MIN_BATCHES), -(-n_trials // _MAX_BATCH_SIZE))
    sizes = map(len, np.array_split(np.arange(n_trials), n_batches))
    batches = list(zip(sizes, np.random.SeedSequence(seed).spawn(n_batches), strict=True))
    run = partial(_run_batch, expression, times, regulators, n_dimensions, n_iterations)
    total = np.zeros((len(regulators), expression.shape[1]))
    accumulate(run, batches, total, add_whole, unit="batches of trials")
    return np.divide(total, n_trials, out=total)


def _unit_times(pseudotime: np.ndarray) -> np.ndarray:
    if np.ptp(pseudotime) == 0:
        raise UnsuitableDataError(
            f"SCODE needs cells at different pseudotimes, but all are at {pseudotime[0]:g}. "
            "Use another ordering."
        )
    # The original never shifts, but the exponentials of negative times have no bound.
    times = pseudotime - min(pseudotime.min(), 0)
    return times / times.max()


def _run_batch(
    expression: np.ndarray,
    times: np.ndarray,
    regulators: np.ndarray,
    n_dimensions: int,
    n_iterations: int,
    batch: tuple[int, np.random.SeedSequence],
) -> np.ndarray:
    """Return the sum of A over a batch of trials, as regulators x genes."""
    n_trials, seed = batch
    rng = np.random.default_rng(seed)
    rates = rng.uniform(*RATE_RANGE, (n_trials, n_dimensions))
    if n_iterations > 1:
        rates = search_rates(expression, times, rates, n_proposals=n_iterations - 1, rng=rng)
    inverses, scaled = [], []
    for trial_rates in rates:
        latent = np.exp(np.outer(times, trial_rates)) + _draw_jitter(rng, times, n_dimensions)
        basis, triangle = np.linalg.qr(latent)
        loadings = np.linalg.solve(triangle, basis.T @ expression)
        inverses.append(np.linalg.pinv(loadings, rtol=_SINGULAR_CUTOFF)[regulators])
        scaled.append(trial_rates[:, np.newaxis] * loadings)
    # A = W diag(b) pinv(W), transposed, and summed over the trials by a single product.
    return np.hstack(inverses) @ np.vstack(scaled)


def search_rates(
    expression: np.ndarray,
    times: np.ndarray,
    rates: np.ndarray,
    *,
    n_proposals: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Improve trials x dimensions `rates` by redrawing one at a time, keeping each better fit.

    Every exponential lies in one small space of polynomials, so only the jitter needs a pass over
    the expression. The trials share each step's jitter, and so that pass. Any one trial is still
    distributed as in the original.
    """
    n_trials, n_dimensions = rates.shape
    trials = np.arange(n_trials)
    smooth = np.linalg.qr(chebvander(2 * times - 1, _DEGREE))[0]
    smooth_expression = smooth.T @ expression
    rates = rates.copy()
    curves = np.stack([smooth.T @ np.exp(np.outer(times, row)) for row in rates])
    best = np.full(n_trials, -np.inf)
    for _ in range(n_proposals):
        changed = rng.integers(n_dimensions, size=(n_trials,))
        new_rates = rng.uniform(*RATE_RANGE, size=(n_trials,))
        proposed = curves.copy()
        proposed[trials, :, changed] = np.exp(np.outer(new_rates, times)) @ smooth

        # Write latent curves and expression in one orthonormal basis: `smooth`, then `rough`.
        jitter = _draw_jitter(rng, times, n_dimensions)
        smooth_jitter = smooth.T @ jitter
        rough, rough_jitter = np.linalg.qr(jitter - smooth @ smooth_jitter)
        latent = np.hstack([proposed + smooth_jitter, np.tile(rough_jitter, (n_trials, 1, 1))])
        explained = _explained_squares(np.vstack([smooth_expression, rough.T @ expression]), latent)

        kept = np.flatnonzero(explained > best)
        best[kept], curves[kept] = explained[kept], proposed[kept]
        rates[kept, changed[kept]] = new_rates[kept]
    return rates


def _explained_squares(responses: np.ndarray, designs: np.ndarray) -> np.ndarray:
    """Return the sum of squares of `responses` that each of a stack of designs explains."""
    bases = np.linalg.qr(designs)[0]
    return np.einsum("tij,tij->t", bases, (responses @ responses.T) @ bases)


def _draw_jitter(rng: np.random.Generator, times: np.ndarray, n_dimensions: int) -> np.ndarray:
    return rng.uniform(-JITTER, JITTER, (len(times), n_dimensions))
