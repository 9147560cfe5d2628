"""Correlation between genes. Expression is cells x genes; a constant gene correlates with none."""

import numpy as np


def unit_columns(values: np.ndarray) -> np.ndarray:
    """Centre each column and scale it to length 1, so that dot products are correlations."""
    # Shifting by the first row makes a constant column exactly zero, which its mean may not.
    centred = np.subtract(values, values[0], dtype=np.float64)
    centred -= centred.mean(axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= np.where(lengths > 0, lengths, 1)
    return centred


def rank_columns(values: np.ndarray) -> np.ndarray:
    """Rank each column from 1, giving tied values their mean rank."""
    ranks = np.empty(values.shape, order="F")
    for index, column in enumerate(values.T):
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranks[:, index] = (np.cumsum(counts) - (counts - 1) / 2)[level]
    return ranks


def pearson_correlation(expression: np.ndarray, regulators: np.ndarray) -> np.ndarray:
    """Return regulators x genes correlations; `regulators` holds column numbers."""
    unit = unit_columns(expression)
    if np.array_equal(regulators, np.arange(unit.shape[1])):
        # BLAS halves the work for a matrix times its own transpose.
        correlation = unit.T @ unit
    else:
        correlation = unit[:, regulators].T @ unit
        # Rounding must not break the tie between A -> B and B -> A.
        among = correlation[:, regulators]
        correlation[:, regulators] = (among + among.T) / 2
    return np.clip(correlation, -1, 1, out=correlation)
