"""Partial correlation of ranks, as in ppcor (Kim, 2015)."""

import numpy as np
from scipy import linalg, special

from scintime_bench.algorithms.correlation import rank_columns

_EPSILON = np.finfo(np.float64).eps


def spearman_partial_correlation(expression: np.ndarray) -> np.ndarray:
    """Correlate the ranks of each pair of genes, given those of all the others.

    Cells x genes in, genes x genes out: -O[i, j] / sqrt(O[i, i] O[j, j]), where O is the inverse
    of the ranks' covariance, or its pseudo-inverse when it is singular. The diagonal is 1. A
    constant gene scores 0 throughout.
    """
    n_cells, n_genes = expression.shape
    ranks = rank_columns(expression)
    ranks -= (n_cells + 1) / 2
    varying = ranks.any(axis=0)
    result = np.zeros((n_genes, n_genes))
    if varying.any():
        root = _precision_root(ranks if varying.all() else ranks[:, varying])
        root /= np.linalg.norm(root, axis=0)
        result[np.ix_(varying, varying)] = np.clip(-(root.T @ root), -1, 1)
    np.fill_diagonal(result, varying)
    return result


def critical_correlation(p_value: float, *, n_cells: int, n_genes: int) -> float:
    """Return the magnitude at which a partial correlation has this two-sided p-value.

    The test is Student's, t = rho sqrt(d / (1 - rho^2)), with d = n_cells - n_genes > 0.
    """
    # Under the null hypothesis, rho^2 follows Beta(1/2, d/2).
    return float(np.sqrt(special.betainccinv(0.5, (n_cells - n_genes) / 2, p_value)))


def _precision_root(centred: np.ndarray) -> np.ndarray:
    """Return a matrix A such that A^T A is the (pseudo-)inverse of centred^T centred."""
    n_cells, n_genes = centred.shape
    if n_cells < n_genes:
        # The cells' smaller product has the same non-zero eigenvalues.
        values, vectors = _nonzero_eigenpairs(centred @ centred.T)
        return (vectors / values).T @ centred
    scatter = centred.T @ centred
    factor, failed = linalg.lapack.dpotrf(scatter, lower=True)
    if not failed and n_cells > n_genes:
        inverse_condition, _ = linalg.lapack.dpocon(factor, np.linalg.norm(scatter, 1), uplo="L")
        if inverse_condition > n_genes * _EPSILON:
            return linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    values, vectors = _nonzero_eigenpairs(scatter)
    return (vectors / np.sqrt(values)).T


def _nonzero_eigenpairs(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(symmetric)
    # The cut-off of R's MASS::ginv, which ppcor calls.
    kept = values > np.sqrt(_EPSILON) * values[-1]
    return values[kept], vectors[:, kept]
