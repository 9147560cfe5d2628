"""Analytic Pearson residuals (Lause, Berens and Kobak, Genome Biology 22:258, 2021)."""

import numpy as np

CELLS_PER_BLOCK = 64


def pearson_residuals(
    counts: np.ndarray, *, library_sizes: np.ndarray | None = None, theta: float = 100.0
) -> np.ndarray:
    """Return (x - m) / sqrt(m + m^2 / theta) for cells x genes counts, as float32.

    m is the cell's total times the gene's over the grand total. As in scInTime, and unlike in the
    paper, nothing is clipped. An all-zero gene or cell gets zeros. `library_sizes` gives the cells'
    totals when `counts` has only some of the genes.
    """
    cell_totals = counts.sum(axis=1, dtype=np.float64) if library_sizes is None else library_sizes
    gene_shares = counts.sum(axis=0, dtype=np.float64) / (cell_totals.sum() or 1)
    residuals = np.zeros(counts.shape, dtype=np.float32)
    for start in range(0, len(counts), CELLS_PER_BLOCK):
        block = slice(start, start + CELLS_PER_BLOCK)
        expected = np.outer(cell_totals[block], gene_shares)
        deviation = np.sqrt(expected + expected**2 / theta)
        np.divide(counts[block] - expected, deviation, out=residuals[block], where=expected > 0)
    return residuals
