"""Analytic Pearson residuals (Lause, Berens and Kobak, Genome Biology 22:258, 2021)."""

import numpy as np

from scintime_bench.core.parallel import map_threads

CELLS_PER_BLOCK = 64
THREADED_ENTRIES = 1 << 22
"""Starting threads for fewer would cost more than it saves."""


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

    def fill(start: int) -> None:
        block = slice(start, start + CELLS_PER_BLOCK)
        expected = np.outer(cell_totals[block], gene_shares)
        deviation = np.sqrt(expected + expected**2 / theta)
        np.divide(counts[block] - expected, deviation, out=residuals[block], where=expected > 0)

    starts = range(0, len(counts), CELLS_PER_BLOCK)
    list(map_threads(fill, starts) if counts.size >= THREADED_ENTRIES else map(fill, starts))
    return residuals
