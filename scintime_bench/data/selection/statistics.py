"""Each gene's dispersion, variance and trend, from sums over blocks of cells."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.blocks import cell_blocks
from scintime_bench.data.preprocess import size_factors

N_MEAN_BINS = 20
TREND_DEGREE = 3
# No log expression comes near this, even to base 2.
HIGHEST_LOG = 50


def normalized_dispersions(dataset: Dataset, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return ln(variance / mean), z-scored among genes of like mean; NaN for a constant gene.

    This is Seurat's rule (Satija et al., Nature Biotechnology 33:495, 2015), as scanpy has it.
    """
    if not dataset.is_counts and (
        dataset.has_negative_values or dataset.expression.max() > HIGHEST_LOG
    ):
        raise UnsuitableDataError(
            f"dataset.n_variable_genes needs counts or log expression, but {dataset.name!r} is "
            "scaled, or is not on a log scale. Choose another dataset.layer or, for values such "
            "as TPM, set dataset.counts=true."
        )
    means, variances = (values[columns] for values in moments(dataset, rows, log=False))
    varies = variances > 0
    dispersions = pd.Series(np.nan, index=range(len(means)))
    dispersions[varies] = np.log(variances[varies] / means[varies])
    bins = dispersions.groupby(pd.cut(np.log1p(means), N_MEAN_BINS, labels=False))
    centres, spreads = bins.transform("mean"), bins.transform("std")
    # A gene alone in its bin scores 1.
    scores = ((dispersions - centres) / spreads).where(spreads.notna(), 1.0).fillna(0)
    return scores.where(varies).to_numpy()


def moments(dataset: Dataset, rows: np.ndarray, *, log: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return every gene's mean and sample variance, on the log scale or off it."""
    sums, squares = np.zeros((2, len(dataset.genes)))
    for _, block in _normalized_blocks(dataset, rows, log=log):
        sums += np.bincount(block.indices, block.data, len(sums))
        squares += np.bincount(block.indices, block.data**2, len(sums))
    return sums / len(rows), _about_the_mean(squares, sums**2 / len(rows)) / (len(rows) - 1)


def trend_p_values(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """F-test every gene's log expression for a cubic in the rank of pseudotime, against a constant.

    A gene gets its lowest p-value over the branches, times their number.
    """
    from scipy import stats

    branches = pd.DataFrame() if dataset.pseudotime is None else dataset.pseudotime.iloc[rows]
    ranks = branches.loc[:, branches.nunique() > 1].rank(pct=True)
    ranks = ranks.loc[:, ranks.count() > TREND_DEGREE + 1]
    if ranks.empty:
        raise UnsuitableDataError(
            f"dataset.n_trend_genes needs p-values, but {dataset.name!r} has no pseudotime to test "
            "along. Give --pseudotime or dataset.gene_ordering, or use dataset.n_variable_genes."
        )
    bases = [_polynomial_basis(branch) for _, branch in ranks.items()]
    products = [np.zeros((len(dataset.genes), basis.shape[1])) for basis in bases]
    is_on, squares = ranks.notna().to_numpy(float), np.zeros((len(dataset.genes), len(bases)))
    for place, block in _normalized_blocks(dataset, rows, log=True):
        squares += block.power(2).T @ is_on[place]
        for product, basis in zip(products, bases, strict=True):
            product += block.T @ basis[place]
    lowest = np.ones(len(dataset.genes))
    for product, square, n_cells in zip(products, squares.T, ranks.count(), strict=True):
        total, degree = _about_the_mean(square, product[:, 0] ** 2), product.shape[1] - 1
        share = (product[:, 1:] ** 2).sum(axis=1) / np.where(total > 0, total, np.inf)
        # The F-test, by way of R squared, which stays finite for a perfect fit.
        lowest = np.minimum(lowest, stats.beta.sf(share, degree / 2, (n_cells - degree - 1) / 2))
    return np.minimum(lowest * len(bases), 1)


def _polynomial_basis(ranks: pd.Series) -> np.ndarray:
    """Return orthonormal columns, the constant first, that are 0 for cells off the branch."""
    is_on, width = ranks.notna().to_numpy(), min(TREND_DEGREE + 1, ranks.nunique())
    basis = np.zeros((len(ranks), width))
    basis[is_on] = np.linalg.qr(np.vander(ranks[is_on], width, increasing=True)).Q
    return basis


def _about_the_mean(squares: np.ndarray, of_mean: np.ndarray) -> np.ndarray:
    # What a constant gene leaves of this difference is rounding error.
    return np.where(squares - of_mean > 1e-12 * squares, squares - of_mean, 0)


def _normalized_blocks(
    dataset: Dataset, rows: np.ndarray, *, log: bool
) -> Iterator[tuple[slice, sparse.csr_array]]:
    """Counts are scaled for library size. Other data are taken to be on a log scale already."""
    factors = size_factors(dataset, rows) if dataset.is_counts else np.ones(len(rows))
    for place, block in cell_blocks(dataset.expression, rows):
        block.data /= np.repeat(factors[place], np.diff(block.indptr))
        if log == dataset.is_counts:
            block.data = np.log1p(block.data) if log else np.expm1(block.data)
        yield place, block
