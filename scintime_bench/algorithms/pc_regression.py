"""pcNet: regress each gene on the leading principal components of the other regulators.

With U diag(s) V^T the truncated SVD of the regulators other than target y, its coefficients are
V diag(1/s) U^T y, with no centring and no intercept (Osorio et al., Patterns 1:100139, 2020).
Leaving one gene out is a rank-one change of the Gram matrix, so one eigendecomposition serves
every target, exactly. Components beyond the rank are left out, as in a pseudo-inverse.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np

from scintime_bench.algorithms.secular import EPSILON, solve_downdated
from scintime_bench.algorithms.secular_series import solve_by_series
from scintime_bench.core.parallel import spread

Result = TypeVar("Result")

GENES_PER_BLOCK = 512
"""Fixed, so that the number of threads cannot change the rounding."""
GENES_PER_SOLVE = 64
"""Few enough for the root finder's arrays to stay in the cache."""
GENES_PER_GATHER = 8
NEGLIGIBLE_WEIGHT = 1e-12
"""A network with nothing larger is rounding noise, which scaling must not blow up."""


@dataclass(frozen=True, eq=False)
class FactoredNetwork:
    """The weights `loadings @ coefficients.T`, apart from self-edges, which are zero."""

    loadings: np.ndarray
    """Regulators x rank, float32."""
    coefficients: np.ndarray
    """Genes x rank, float32."""
    regulators: np.ndarray
    """Each regulator's position among the genes."""
    basis: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    """Of a single fit, cells x rank: the loadings are the regulators' expression times this."""


def fit_network(
    expression: np.ndarray, regulators: np.ndarray, *, n_components: int, threaded: bool = True
) -> FactoredNetwork:
    """Fit pcNet to cells x genes `expression`, scaled so that the largest magnitude is 1.

    `regulators` holds column positions; the components come from those genes alone. A caller
    that has already shared out the threads turns `threaded` off.
    """
    cutoff = 16 * EPSILON * max(len(expression), len(regulators))
    n_genes = expression.shape[1]
    chosen = as_selection(regulators, n_genes)
    spectrum, basis = _decompose(np.asarray(expression[:, chosen], dtype=np.float64), cutoff)
    is_regulator = np.isin(np.arange(n_genes), regulators)
    # Data that came in single precision lose nothing by a product in it, at twice the speed.
    narrow = basis.astype(np.result_type(expression, np.float32), copy=False)
    fit_block = partial(
        _fit_block, expression, is_regulator, spectrum, basis, narrow, n_components, cutoff
    )
    loadings, coefficients = np.empty((2, n_genes, len(spectrum)), dtype=np.float32)
    for block, result in _map_blocks(fit_block, n_genes, threaded=threaded):
        loadings[block], coefficients[block] = result
    network = FactoredNetwork(loadings[chosen], coefficients, regulators, basis)
    largest = _largest_weight(network, n_leading=4 * n_components, threaded=threaded)
    coefficients *= 1 / largest if largest > NEGLIGIBLE_WEIGHT else 0
    return network


def as_selection(regulators: np.ndarray, n_genes: int) -> np.ndarray | slice:
    """Return an index of the regulators that copies nothing when they are all the genes."""
    return slice(None) if np.array_equal(regulators, np.arange(n_genes)) else regulators


def add_network(total: np.ndarray, network: FactoredNetwork, *, factor: float = 1.0) -> None:
    """Add `factor` times the weights to the regulators x genes accumulator `total`, in place."""

    def add(block: slice) -> None:
        total[block] += _weight_rows(network, factor, block)

    list(_map_blocks(add, len(total)))


def edge_weights(network: FactoredNetwork, rows: np.ndarray) -> np.ndarray:
    """Return the weight of the edge from regulator `rows[j, k]` to gene j, for every j and k."""
    weights = np.empty(rows.shape, dtype=np.float32)
    for start in range(0, len(rows), GENES_PER_GATHER):
        block = slice(start, start + GENES_PER_GATHER)
        products = network.loadings[rows[block]] @ network.coefficients[block, :, np.newaxis]
        weights[block] = products[..., 0]
    weights[network.regulators[rows] == np.arange(len(rows))[:, np.newaxis]] = 0
    return weights


def _decompose(predictors: np.ndarray, cutoff: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the non-zero squared singular values, and the cells x rank left singular vectors.

    Both are scaled as if the predictors had been divided by their largest singular value.
    """
    is_wide = predictors.shape[0] <= predictors.shape[1]
    gram = predictors @ predictors.T if is_wide else predictors.T @ predictors
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > cutoff * values[-1])[::-1]
    values, vectors = values[kept], vectors[:, kept]
    basis = vectors if is_wide else predictors @ (vectors / np.sqrt(values))
    largest = values.max(initial=0)
    return values / largest, basis / np.sqrt(largest)


def _fit_block(
    expression: np.ndarray,
    is_regulator: np.ndarray,
    spectrum: np.ndarray,
    basis: np.ndarray,
    narrow_basis: np.ndarray,
    n_components: int,
    cutoff: float,
    block: slice,
) -> tuple[np.ndarray, np.ndarray]:
    genes = expression[:, block].T
    loadings = genes @ narrow_basis
    left_out = is_regulator[block] & loadings.any(axis=1)
    if left_out.any():
        coefficients, is_solved = solve_by_series(spectrum, loadings, n_components=n_components)
        left_out &= ~is_solved
    else:
        coefficients = np.empty_like(loadings)
    # A target that is no regulator leaves the components as they are.
    plain = np.flatnonzero(~is_regulator[block] | ~loadings.any(axis=1))
    coefficients[plain] = 0
    coefficients[plain, :n_components] = loadings[plain, :n_components] / spectrum[:n_components]
    unsolved = np.flatnonzero(left_out)
    for start in range(0, len(unsolved), GENES_PER_SOLVE):
        rows = unsolved[start : start + GENES_PER_SOLVE]
        # These genes may make up a whole component, and only double precision can tell.
        coefficients[rows] = solve_downdated(
            spectrum, genes[rows] @ basis, n_components=n_components, cutoff=cutoff
        )
    return loadings, coefficients


def _weight_rows(network: FactoredNetwork, factor: float, rows: slice | np.ndarray) -> np.ndarray:
    weights = (network.loadings[rows] * np.float32(factor)) @ network.coefficients.T
    weights[np.arange(len(weights)), network.regulators[rows]] = 0
    return weights


def _row_maxima(network: FactoredNetwork, rows: slice | np.ndarray) -> np.ndarray:
    weights = _weight_rows(network, 1.0, rows)
    return np.maximum(weights.max(axis=1), -weights.min(axis=1))


def _largest_weight(network: FactoredNetwork, *, n_leading: int, threaded: bool) -> float:
    """Return the largest magnitude, computing in full only the rows that could hold it.

    Coefficients lie almost wholly in the leading components. Their part of each weight is cheap
    to compute, and Cauchy-Schwarz bounds the rest.
    """
    loadings, coefficients = network.loadings, network.coefficients
    leading = replace(
        network,
        loadings=loadings[:, :n_leading].copy(),
        coefficients=coefficients[:, :n_leading].copy(),
    )
    bounds = _lengths(coefficients[:, n_leading:]).max() * _lengths(loadings[:, n_leading:])
    for block, maxima in _map_blocks(partial(_row_maxima, leading), len(bounds), threaded=threaded):
        bounds[block] += maxima
    order = np.argsort(-bounds, kind="stable")
    largest = 0.0
    for start in range(0, len(order), GENES_PER_SOLVE):
        rows = order[start : start + GENES_PER_SOLVE]
        if bounds[rows[0]] <= largest:
            break
        largest = max(largest, float(_row_maxima(network, rows).max()))
    return largest


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def _map_blocks(
    function: Callable[[slice], Result], n_genes: int, *, threaded: bool = True
) -> Iterator[tuple[slice, Result]]:
    blocks = [slice(start, start + GENES_PER_BLOCK) for start in range(0, n_genes, GENES_PER_BLOCK)]
    # Starting threads for a single block would cost more than the block.
    is_spread = threaded and len(blocks) > 1
    results = spread(function, blocks, unit="blocks") if is_spread else map(function, blocks)
    return zip(blocks, results, strict=True)
