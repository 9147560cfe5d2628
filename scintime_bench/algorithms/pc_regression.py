"""pcNet: regress each gene on the leading principal components of the other regulators.

With U diag(s) V^T the truncated SVD of the regulators other than target y, its coefficients are
V diag(1/s) U^T y, with no centring and no intercept (Osorio et al., Patterns 1:100139, 2020).
Leaving one gene out is a rank-one change of the Gram matrix, so one eigendecomposition serves
every target, exactly. Components beyond the rank are left out, as in a pseudo-inverse.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from scintime_bench.algorithms.secular import EPSILON, solve_downdated
from scintime_bench.core.parallel import spread

Result = TypeVar("Result")

GENES_PER_BLOCK = 512
"""Fixed, so that the number of threads cannot change the rounding."""
GENES_PER_SOLVE = 64
"""Few enough for the root finder's arrays to stay in the cache."""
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


def fit_network(
    expression: np.ndarray, regulators: np.ndarray, *, n_components: int
) -> FactoredNetwork:
    """Fit pcNet to cells x genes `expression`, scaled so that the largest magnitude is 1.

    `regulators` holds column positions; the components come from those genes alone.
    """
    expression = np.asarray(expression, dtype=np.float64)
    cutoff = 16 * EPSILON * max(len(expression), len(regulators))
    spectrum, basis = _decompose(expression.take(regulators, axis=1), cutoff)
    n_genes = expression.shape[1]
    is_regulator = np.isin(np.arange(n_genes), regulators)
    fit_block = partial(_fit_block, expression, is_regulator, spectrum, basis, n_components, cutoff)
    loadings, coefficients = np.empty((2, n_genes, len(spectrum)), dtype=np.float32)
    for block, result in _map_blocks(fit_block, n_genes):
        loadings[block], coefficients[block] = result
    network = FactoredNetwork(loadings[regulators], coefficients, regulators)
    largest = _largest_weight(network, n_leading=4 * n_components)
    coefficients *= 1 / largest if largest > NEGLIGIBLE_WEIGHT else 0
    return network


def add_network(total: np.ndarray, network: FactoredNetwork, *, factor: float = 1.0) -> None:
    """Add `factor` times the weights to the regulators x genes accumulator `total`, in place."""
    for block, weights in _map_blocks(partial(_weight_rows, network, factor), len(total)):
        total[block] += weights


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
    n_components: int,
    cutoff: float,
    block: slice,
) -> tuple[np.ndarray, np.ndarray]:
    loadings = expression[:, block].T @ basis
    coefficients = np.zeros_like(loadings)
    # A target that is no regulator leaves the components as they are.
    coefficients[:, :n_components] = loadings[:, :n_components] / spectrum[:n_components]
    left_out = np.flatnonzero(is_regulator[block] & loadings.any(axis=1))
    for start in range(0, len(left_out), GENES_PER_SOLVE):
        rows = left_out[start : start + GENES_PER_SOLVE]
        coefficients[rows] = solve_downdated(
            spectrum, loadings[rows], n_components=n_components, cutoff=cutoff
        )
    return loadings, coefficients


def _weight_rows(network: FactoredNetwork, factor: float, rows: slice | np.ndarray) -> np.ndarray:
    weights = (network.loadings[rows] * np.float32(factor)) @ network.coefficients.T
    weights[np.arange(len(weights)), network.regulators[rows]] = 0
    return weights


def _row_maxima(network: FactoredNetwork, rows: slice | np.ndarray) -> np.ndarray:
    weights = _weight_rows(network, 1.0, rows)
    return np.maximum(weights.max(axis=1), -weights.min(axis=1))


def _largest_weight(network: FactoredNetwork, *, n_leading: int) -> float:
    """Return the largest magnitude, computing in full only the rows that could hold it.

    Coefficients lie almost wholly in the leading components. Their part of each weight is cheap
    to compute, and Cauchy-Schwarz bounds the rest.
    """
    loadings, coefficients = network.loadings, network.coefficients
    leading = FactoredNetwork(
        loadings[:, :n_leading].copy(), coefficients[:, :n_leading].copy(), network.regulators
    )
    longest = np.linalg.norm(coefficients[:, n_leading:], axis=1).max()
    bounds = longest * np.linalg.norm(loadings[:, n_leading:], axis=1)
    for block, maxima in _map_blocks(partial(_row_maxima, leading), len(bounds)):
        bounds[block] += maxima
    order = np.argsort(-bounds, kind="stable")
    largest = 0.0
    for start in range(0, len(order), GENES_PER_SOLVE):
        rows = order[start : start + GENES_PER_SOLVE]
        if bounds[rows[0]] <= largest:
            break
        largest = max(largest, float(_row_maxima(network, rows).max()))
    return largest


def _map_blocks(
    function: Callable[[slice], Result], n_genes: int
) -> Iterator[tuple[slice, Result]]:
    blocks = [slice(start, start + GENES_PER_BLOCK) for start in range(0, n_genes, GENES_PER_BLOCK)]
    # Starting threads for a single block would cost more than the block.
    results = spread(function, blocks, unit="blocks") if blocks[1:] else map(function, blocks)
    return zip(blocks, results, strict=True)
