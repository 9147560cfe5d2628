"""Fit one member at penalty 0, which we define by a small ridge.

Plain least squares has no unique solution with more columns than rows, and is ill-conditioned
otherwise; the original returns wherever glmnet stops. With Z a target's P columns scaled over all
rows and centred over its kept ones, own lags included:

    b = Z^T (Z Z^T + RIDGE P I)^-1 (y - mean y)

The inverse times y is the ridge's residual over RIDGE P. The residual is found in the design's
low-rank basis, and then multiplied by the exact Z.
"""

import numpy as np
from scipy import sparse

from scintime_bench.algorithms.granger.dense import (
    GRAM_TILE,
    add_scaled,
    dot,
    extend_gram,
    grow_factor,
    kernel,
    solve_factored,
)
from scintime_bench.algorithms.granger.design import Design
from scintime_bench.algorithms.granger.low_rank import find_basis, principal_directions

RIDGE = 1e-3

_CUT = 3e-3
"""Directions whose sum of squares is below this share of the ridge are left out of the basis."""
_TARGETS_AT_ONCE = 256


def fit_ridge(design: Design) -> sparse.coo_array:
    """Return genes x targets weights: coefficients on the original scale, summed over lags."""
    n_genes, n_rows = design.responses.shape
    n_regulators = design.n_regulators
    lags = design.columns.reshape(n_genes, design.n_lags, n_rows)
    # Summing over lags commutes with the product, and makes it n_lags times smaller.
    summed = np.einsum("glr,gl->gr", lags, 1 / design.scales.reshape(n_genes, -1))
    features = _compress_regulators(design)

    weights = np.empty((n_regulators, n_genes))
    own_weights = np.empty(n_genes)
    for start in range(0, n_genes, _TARGETS_AT_ONCE):
        targets = np.arange(start, min(start + _TARGETS_AT_ONCE, n_genes))
        ridges = RIDGE * design.count_columns(targets)
        duals = design.centred_responses(targets)
        _subtract_fits(features, lags, n_regulators, design.kept, targets, ridges, duals)
        duals /= ridges[:, np.newaxis]
        weights[:, targets] = summed[:n_regulators] @ duals.T
        own_weights[targets] = np.vecdot(summed[targets], duals)

    # A target that is no regulator has no row, but its own weight takes part in the ranking.
    others = np.arange(n_regulators, n_genes)
    genes, targets = np.divmod(np.arange(weights.size), n_genes)
    places = np.append(genes, others), np.append(targets, others)
    return sparse.coo_array(
        (np.append(weights, own_weights[others]), places), shape=(n_genes, n_genes)
    )


def _compress_regulators(design: Design) -> np.ndarray:
    """Return a row of ones, then orthogonal mixtures of the regulators' columns that span them."""
    columns = design.regulator_columns
    cut = _CUT * RIDGE * len(columns)
    basis = find_basis(columns, cut=cut).astype(np.float32)
    mixtures = principal_directions((columns @ basis).T, cut=cut).astype(np.float32)
    return np.vstack([np.ones(columns.shape[1]), mixtures.T @ columns])


@kernel
def _subtract_fits(
    features: np.ndarray,
    lags: np.ndarray,
    n_regulators: int,
    kept: np.ndarray,
    targets: np.ndarray,
    ridges: np.ndarray,
    responses: np.ndarray,
) -> None:
    """Turn each centred response into its ridge residual, in place. Feature 0 is not penalised."""
    n_shared, n_rows = features.shape
    n_lags = lags.shape[1]
    capacity = n_shared + n_lags + GRAM_TILE
    vectors, factor = np.zeros((capacity, n_rows)), np.empty((capacity, capacity))
    whole, removed = np.empty((capacity, capacity)), np.empty((capacity, capacity))
    products, dropped = np.empty(capacity), np.empty(n_rows, np.uint64)
    for i in range(n_shared):
        add_scaled(vectors[i], 1.0, features[i])
    start = np.int64(0)
    extend_gram(whole, vectors, start, n_shared)

    for position in range(len(targets)):
        target, response = targets[position], responses[position]
        if dot(response, response) == 0:
            continue
        size = n_shared
        if target >= n_regulators:
            size += n_lags
            for lag in range(n_lags):
                for row in range(n_rows):
                    vectors[n_shared + lag, row] = lags[target, lag, row]
            extend_gram(whole, vectors, n_shared, size)

        # Fewer rows are dropped than kept, so their share is taken out of the whole Gram matrix.
        n_dropped = 0
        for row in range(n_rows):
            if not kept[target, row]:
                dropped[n_dropped] = row
                n_dropped += 1
        gathered = np.empty((capacity, n_dropped))
        for i in range(size):
            for j in range(n_dropped):
                gathered[i, j] = vectors[i, dropped[j]]
        extend_gram(removed, gathered, start, size)
        for i in range(size):
            for j in range(i + 1):
                products[j] = whole[i, j] - removed[i, j]
            if i > 0:
                products[i] += ridges[position]
            grow_factor(factor, i, products)

        for i in range(size):
            products[i] = dot(vectors[i], response)
        solve_factored(factor, size, products)
        for i in range(size):
            add_scaled(response, -products[i], vectors[i])
        for j in range(n_dropped):
            response[dropped[j]] = 0.0
