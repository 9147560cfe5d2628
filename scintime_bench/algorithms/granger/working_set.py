"""Improve one target's lasso on a small set of exact columns, picked by approximate gradients.

Columns are centred over the target's kept rows and scaled to unit length, and so is the response.
Gradients are then correlations, and the tolerances here need no units.
"""

from typing import NamedTuple

import numpy as np

from scintime_bench.algorithms.granger.active_set import TOLERANCE, admit, solve_lasso
from scintime_bench.algorithms.granger.dense import GRAM_TILE, add_scaled, dot, extend_gram, kernel

_POOL_SIZE = 48
"""How many columns are watched, with exact gradients, between two screenings."""
_POOL_SHARE = 0.9
"""A column is worth watching once its gradient passes this share of the penalty."""
_BATCH_SIZE = 4
"""How many watched columns join the working set at a time."""
_NOISE = 1e-9


class Fits(NamedTuple):
    """The state of a block of targets, one row each."""

    own_start: np.ndarray
    """The first of the target's own lags among the design's columns."""
    kept: np.ndarray
    """float32 ones and zeros."""
    responses: np.ndarray
    residuals: np.ndarray
    sizes: np.ndarray
    """How many leading entries of `support` and `slopes` are in use."""
    support: np.ndarray
    """The columns with a non-zero coefficient."""
    slopes: np.ndarray
    """Their coefficients, per unit of the stored column."""


@kernel
def improve_fits(
    columns: np.ndarray,
    floors: np.ndarray,
    n_lags: int,
    fits: Fits,
    pending: np.ndarray,
    penalties: np.ndarray,
    products: np.ndarray,
    errors: np.ndarray,
    inverse_lengths: np.ndarray,
    changed: np.ndarray,
) -> None:
    """Refit each `pending` target that is not yet optimal, and mark it in `changed`.

    Row i of `products` holds the regulator columns' products with the residual of `pending[i]`,
    to within `errors`. `inverse_lengths` bounds from above, per target, the factors that scale
    the columns. Together they bound every gradient, so most columns need no exact check.
    """
    n_screened = products.shape[1]
    bounds, heap = np.empty(n_screened, np.float32), np.empty(n_screened, np.int64)
    pool = np.empty(_POOL_SIZE + n_lags, np.int64)
    for i in range(len(pending)):
        target = pending[i]
        residual, scaling, rough = fits.residuals[target], inverse_lengths[target], products[i]
        length = np.float32(np.sqrt(dot(residual, residual)))
        for column in range(n_screened):
            bounds[column] = (abs(rough[column]) + errors[column] * length) * scaling[column]
        for column in fits.support[target, : fits.sizes[target]]:
            if column < n_screened:
                bounds[column] = 0
        own_start = fits.own_start[target]
        for column in range(own_start, min(own_start + n_lags, n_screened)):
            bounds[column] = 0

        penalty = penalties[target]
        n_pooled = _fill_pool(
            columns, floors, fits.kept[target], residual, penalty, bounds, heap, pool
        )
        changed[i] = n_pooled > 0 and refit(
            columns, floors, n_lags, fits, target, penalty, pool[:n_pooled]
        )


@kernel
def _fill_pool(
    columns: np.ndarray,
    floors: np.ndarray,
    kept: np.ndarray,
    residual: np.ndarray,
    penalty: float,
    bounds: np.ndarray,
    heap: np.ndarray,
    pool: np.ndarray,
) -> int:
    """Pool the columns of highest bound and return their number: zero if none is a violator."""
    n_heaped = 0
    for column in range(len(bounds)):
        if bounds[column] > _POOL_SHARE * penalty:
            heap[n_heaped] = column
            n_heaped += 1
    for position in range(n_heaped // 2 - 1, -1, -1):
        _sift_down(heap, n_heaped, position, bounds)

    limit = penalty * (1 + TOLERANCE) + _NOISE
    n_pooled, has_violator = 0, False
    while n_heaped > 0 and (n_pooled < _POOL_SIZE if has_violator else bounds[heap[0]] > limit):
        column = heap[0]
        n_heaped -= 1
        heap[0] = heap[n_heaped]
        _sift_down(heap, n_heaped, np.int64(0), bounds)
        _, scaling = _standardise(columns[column], kept, floors[column])
        gradient = abs(dot(columns[column], residual)) * scaling
        if gradient > _POOL_SHARE * penalty:
            # Until a violator turns up, the last place in a full pool is given to each in turn.
            n_pooled = min(n_pooled + 1, _POOL_SIZE)
            pool[n_pooled - 1] = column
            has_violator |= gradient > limit
    return n_pooled if has_violator else 0


@kernel
def _sift_down(heap: np.ndarray, size: int, position: int, keys: np.ndarray) -> None:
    """Restore a binary heap of indices, with the largest key on top."""
    while 2 * position + 1 < size:
        child = 2 * position + 1
        if child + 1 < size and keys[heap[child + 1]] > keys[heap[child]]:
            child += 1
        if keys[heap[child]] <= keys[heap[position]]:
            break
        heap[position], heap[child] = heap[child], heap[position]
        position = child


@kernel
def _standardise(column: np.ndarray, kept: np.ndarray, floor: float) -> tuple[float, float]:
    """Return the mean over the kept rows, and the inverse centred length (zero if constant)."""
    count = total = squares = 0.0
    for row in range(len(column)):
        value = np.float64(column[row] * kept[row])
        count += kept[row]
        total += value
        squares += value * value
    centred = squares - total * total / count
    # The second term is what float32 storage cannot resolve.
    varies = centred > floor * floor * count + 1e-12 * squares
    return total / count, 1 / np.sqrt(centred) if varies else 0.0


@kernel
def refit(
    columns: np.ndarray,
    floors: np.ndarray,
    n_lags: int,
    fits: Fits,
    target: int,
    penalty: float,
    pool: np.ndarray,
) -> bool:
    """Solve the lasso over a target's support, its own lags and the `pool`.

    Pooled columns enter the Gram matrix only when they violate optimality, a few at a time.
    Return whether any did.
    """
    kept, response, residual = fits.kept[target], fits.responses[target], fits.residuals[target]
    own_start, n_supported = fits.own_start[target], fits.sizes[target]

    # `members[:n_loaded]` are in the Gram matrix, and the rest are watched.
    members = np.empty(n_lags + n_supported + len(pool), np.int64)
    capacity = len(members) + GRAM_TILE
    coefficients, penalties = np.empty(capacity), np.empty(capacity)
    for i in range(capacity):
        coefficients[i], penalties[i] = 0.0, 0.0 if i < n_lags else penalty
    for lag in range(n_lags):
        members[lag] = own_start + lag
    n_wanted = n_lags
    for i in range(n_supported):
        position = fits.support[target, i] - own_start
        if not 0 <= position < n_lags:
            position = n_wanted
            n_wanted += 1
        members[position], coefficients[position] = fits.support[target, i], fits.slopes[target, i]
    n_members = n_wanted + len(pool)
    for i in range(len(pool)):
        members[n_wanted + i] = pool[i]
    means, scalings = np.empty(capacity), np.empty(capacity)
    for i in range(n_members):
        means[i], scalings[i] = _standardise(columns[members[i]], kept, floors[members[i]])

    vectors, gram = np.empty((capacity, len(kept))), np.empty((capacity, capacity))
    linear, gradients = np.empty(capacity), np.empty(capacity)
    factor = np.empty((min(capacity, fits.support.shape[1]), capacity))
    active, candidates = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    n_loaded: int | np.int64 = np.int64(0)
    size = np.int64(0)
    n_initial = n_wanted
    while True:
        for i in range(n_wanted, n_members):
            gradients[i] = abs(dot(columns[members[i]], residual)) * scalings[i]
        for _ in range(min(_BATCH_SIZE, n_members - n_wanted)):
            worst = n_wanted
            for i in range(n_wanted, n_members):
                if gradients[i] > gradients[worst]:
                    worst = i
            if gradients[worst] <= penalty * (1 + TOLERANCE / 2):
                break
            members[n_wanted], members[worst] = members[worst], members[n_wanted]
            for entries in (gradients, means, scalings):
                entries[n_wanted], entries[worst] = entries[worst], entries[n_wanted]
            n_wanted += 1
        if n_wanted == n_loaded:
            break

        for i in range(n_loaded, n_wanted):
            column, vector, mean, scaling = columns[members[i]], vectors[i], means[i], scalings[i]
            for row in range(len(kept)):
                vector[row] = (column[row] - mean) * scaling * kept[row]
            linear[i], candidates[i] = dot(vector, response), i
        extend_gram(gram, vectors, n_loaded, n_wanted)
        for i in range(n_loaded, n_wanted):
            if coefficients[i] != 0:
                coefficients[i] /= scalings[i]
                size = admit(gram, i, active, size, factor)
        n_loaded = n_wanted
        size = solve_lasso(
            gram,
            linear,
            penalties,
            candidates[:n_loaded],
            _NOISE,
            coefficients,
            active,
            size,
            factor,
        )
        for row in range(len(kept)):
            residual[row] = response[row]
        for i in active[:size]:
            add_scaled(residual, -coefficients[i], vectors[i])

    fits.sizes[target] = size
    for i in range(size):
        fits.support[target, i] = members[active[i]]
        fits.slopes[target, i] = coefficients[active[i]] * scalings[active[i]]
    return n_wanted > n_initial
