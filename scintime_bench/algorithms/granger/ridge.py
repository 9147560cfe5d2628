"""Fit one member at penalty 0, which we define by a small ridge.

Plain least squares has no unique solution with more columns than rows, and is ill-conditioned
otherwise; the original returns wherever glmnet stops. With Z a target's P columns scaled over all
rows and centred over its kept ones, own lags included:

    b = Z^T (Z Z^T + RIDGE P I)^-1 (y - mean y)

The inverse times y is the ridge's residual over RIDGE P. The residual is found in the design's
low-rank basis, and then multiplied by the exact Z.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from scintime_bench.algorithms.granger.cholesky import (
    factor_difference,
    substitute_back,
    substitute_forward,
)
from scintime_bench.algorithms.granger.dense import dot, multiply, subtract_rows, to_panels
from scintime_bench.algorithms.granger.design import Design
from scintime_bench.algorithms.granger.low_rank import find_basis, principal_directions
from scintime_bench.algorithms.granger.simd import (
    LANES,
    kernel,
    load,
    padded,
    padded_zeros,
    skewed_zeros,
    store,
    subroutine,
)

RIDGE = 1e-3

_CUT = 3e-3
"""Directions whose sum of squares is below this share of the ridge are left out of the basis."""
_TARGETS_AT_ONCE = 256


class _System(NamedTuple):
    """A target's features: those that all share, then its own lags if it is no regulator."""

    n_shared: int
    features: np.ndarray
    by_row: np.ndarray
    """Their transpose."""
    gram: np.ndarray
    """Their products over all rows."""
    numbers: np.ndarray
    stack: np.ndarray
    """Room for the dropped rows, and below them the Cholesky factor."""
    scratch: np.ndarray


def fit_ridge(design: Design) -> sparse.coo_array:
    """Return genes x targets weights: coefficients on the original scale, summed over lags."""
    n_genes, n_regulators = len(design.responses), design.n_regulators
    lags = design.padded_columns.reshape(n_genes, design.n_lags, -1)
    # Summing over lags commutes with the product, and makes it n_lags times smaller.
    summed = np.einsum("glr,gl->gr", lags, 1 / design.scales.reshape(n_genes, -1))
    system = _build_system(design)

    # A target that is no regulator has no row, but its own weight takes part in the ranking.
    n_pairs = n_regulators * n_genes
    entries = np.empty(n_pairs + n_genes)
    weights, own_weights = entries[:n_pairs].reshape(n_regulators, n_genes), entries[n_pairs:]
    for start in range(0, n_genes, _TARGETS_AT_ONCE):
        part = slice(start, start + _TARGETS_AT_ONCE)
        targets = np.arange(n_genes)[part]
        ridges = RIDGE * design.count_columns(targets)
        duals = padded(design.centred_responses(targets))
        _subtract_fits(system, lags, n_regulators, design.kept, targets, ridges, duals)
        duals /= ridges[:, np.newaxis]
        weights[:, part] = summed[:n_regulators] @ duals.T
        own_weights[part] = np.vecdot(summed[part], duals) * (targets >= n_regulators)

    genes = np.arange(n_genes, dtype=np.int32)
    rows = np.append(np.repeat(genes[:n_regulators], n_genes), genes)
    columns = np.tile(genes, n_regulators + 1)
    return sparse.coo_array((entries, (rows, columns)), shape=(n_genes, n_genes))


def _build_system(design: Design) -> _System:
    """Share a row of ones, then orthogonal mixtures of the regulators' columns that span them."""
    columns, n_rows = design.regulator_columns, design.kept.shape[1]
    cut = _CUT * RIDGE * len(columns)
    basis = find_basis(columns, cut=cut)
    coordinates = multiply(columns, to_panels(basis.T))[:, : basis.shape[1]]
    mixtures = principal_directions(coordinates.T, cut=cut).astype(np.float32)
    n_shared = 1 + mixtures.shape[1]
    room = n_shared + design.n_lags + LANES
    features = padded_zeros(room, n_rows)
    features[0, :n_rows], features[1:n_shared] = 1, mixtures.T @ columns
    return _System(
        n_shared=n_shared,
        features=features,
        by_row=padded(features.T),
        gram=padded(features @ features.T),
        numbers=np.arange(room),
        stack=skewed_zeros(n_rows + room, room),
        scratch=padded_zeros(3, room),
    )


@kernel
def _subtract_fits(
    system: _System,
    lags: np.ndarray,
    n_regulators: int,
    kept: np.ndarray,
    targets: np.ndarray,
    ridges: np.ndarray,
    responses: np.ndarray,
) -> None:
    """Turn each centred response into its ridge residual, in place. Feature 0 is not penalised."""
    features, stack, n_rows = system.features, system.stack, kept.shape[1]
    diagonal, products, slopes = system.scratch[0], system.scratch[1], system.scratch[2]
    for position, target in enumerate(targets):
        response = responses[position]
        if dot(response, response) == 0:
            continue
        size = system.n_shared if target < n_regulators else _add_own_lags(system, lags[target])

        # Fewer rows are dropped than kept, so their share is taken out of the whole Gram matrix.
        first = n_rows
        for row in range(n_rows):
            if not kept[target, row]:
                first -= 1
                for i in range(0, size, LANES):
                    store(stack[first], i, load(system.by_row[row], i, LANES))
        diagonal[1:size] = ridges[position]
        factor_difference(system.gram, diagonal, stack[first:], n_rows - first, size)

        for i in range(size):
            products[i] = dot(features[i], response)
        substitute_forward(stack[n_rows:], size, products)
        substitute_back(stack[n_rows:], size, products, slopes)
        subtract_rows(response, features, system.numbers[:size], slopes, response)
        for row in range(n_rows):
            response[row] *= kept[target, row]


@subroutine
def _add_own_lags(system: _System, lags: np.ndarray) -> int:
    """Put a target's own lags after the shared features, and return the number of features."""
    for lag in range(len(lags)):
        column, place = lags[lag], system.n_shared + lag
        for row, value in enumerate(column):
            system.features[place, row] = system.by_row[row, place] = value
        for i in range(place + 1):
            system.gram[i, place] = dot(system.features[i], column)
    return system.n_shared + len(lags)
