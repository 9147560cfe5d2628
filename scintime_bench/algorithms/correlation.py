"""Correlation between genes. Expression is cells x genes; a constant gene correlates with none."""

import numpy as np

from scintime_bench.core.parallel import map_threads

_ENTRIES_PER_BLOCK = 1 << 18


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
    step = max(1, _ENTRIES_PER_BLOCK // len(values))
    spans = [slice(start, start + step) for start in range(0, values.shape[1], step)]
    blocks = map_threads(_rank_rows, [values.T[span] for span in spans])
    for span, block in zip(spans, blocks, strict=True):
        ranks.T[span] = block
    return ranks


def _rank_rows(values: np.ndarray) -> np.ndarray:
    ranks = np.empty(values.shape)
    for row, row_ranks in zip(np.ascontiguousarray(values), ranks, strict=True):
        # Most counts are the lowest value, and sorting only the rest is several times as quick.
        above = np.flatnonzero(row > row.min())
        n_lowest = len(row) - len(above)
        _, level, counts = np.unique(row[above], return_inverse=True, return_counts=True)
        row_ranks[:] = (n_lowest + 1) / 2
        row_ranks[above] = (n_lowest + np.cumsum(counts) - (counts - 1) / 2)[level]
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
