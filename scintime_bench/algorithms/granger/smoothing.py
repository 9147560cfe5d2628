"""Average each gene's kept cells under a Gaussian kernel, in time linear in the cells.

A Gaussian is the convolution of two narrower ones:

    exp(-(q - t)^2 / w)  is proportional to  sum_u exp(-2 (q - u)^2 / w) exp(-2 (u - t)^2 / w)

over an even grid of nodes u. Cells are summed onto the nodes and the nodes onto the queries, so
no cell ever meets a query. All terms are positive, which keeps the relative error near 1e-12 even
far out in the tails.
"""

from itertools import pairwise

import numpy as np

# These three are in units of the square root of the kernel width.
_NODE_SPACING = 0.3
_REACH = 13.0
_BLOCK_SPAN = 5.0

_SMALLEST_EXPONENT = -2 * _REACH**2
"""Smaller factors count as zero, so that a product of two is never a slow subnormal number."""
_UNDERFLOW = 1e-200
"""A total weight below this has lost terms to that cut."""


class Smoother:
    """The kernel exp(-(query - time)^2 / width) between sorted `times` and any `queries`."""

    def __init__(self, times: np.ndarray, queries: np.ndarray, *, width: float) -> None:
        self._times, self._queries = times, queries
        order = np.argsort(queries, kind="stable")
        self._unsort = np.argsort(order)
        unit = np.sqrt(width)
        sources, points = times / unit, queries[order] / unit
        margin = 3.0
        first, last = min(sources[0], points[0]), max(sources[-1], points[-1])
        nodes = np.arange(first - margin, last + margin, _NODE_SPACING)
        self._stages = _BandedKernel(sources, nodes), _BandedKernel(nodes, points)

    def average(self, values: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """Return (n_genes, n_queries) weighted means of `values` (n_genes, n_cells) under `mask`.

        Where the weights underflow, the mean is its limit: the value at the nearest kept time.
        A gene with no kept cell gives zeros.
        """
        sums = np.concatenate([values * mask, mask])
        for stage in self._stages:
            sums = stage.apply(sums)
        totals, weights = np.split(sums, 2)
        has_gap = np.flatnonzero(weights.min(axis=1) < _UNDERFLOW)
        totals /= np.maximum(weights, _UNDERFLOW) if len(has_gap) else weights
        means = totals.take(self._unsort, axis=1)
        for gene in has_gap:
            gap, kept = weights[gene, self._unsort] < _UNDERFLOW, mask[gene]
            if kept.any():
                times, queries = self._times[kept], self._queries[gap]
                means[gene, gap] = _nearest(times, values[gene, kept], queries)
        return means


class _BandedKernel:
    """The matrix exp(-2 (source - point)^2) between two sorted vectors, in dense blocks."""

    def __init__(self, sources: np.ndarray, points: np.ndarray) -> None:
        self._n_points = len(points)
        self._blocks = []
        starts = np.flatnonzero(np.diff(points // _BLOCK_SPAN, prepend=-np.inf))
        for start, stop in pairwise([*starts, len(points)]):
            band = slice(
                *np.searchsorted(sources, [points[start] - _REACH, points[stop - 1] + _REACH])
            )
            exponents = -2 * (sources[band, np.newaxis] - points[start:stop]) ** 2
            block = np.exp(np.maximum(exponents, _SMALLEST_EXPONENT))
            block *= exponents > _SMALLEST_EXPONENT
            self._blocks.append((band, slice(start, stop), block))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Map (n, n_sources) to (n, n_points)."""
        sums = np.empty((len(values), self._n_points))
        for band, points, block in self._blocks:
            np.matmul(values[:, band], block, out=sums[:, points])
        return sums


def _nearest(times: np.ndarray, values: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Return the mean of the values at the time nearest to each query."""
    distinct, starts, counts = np.unique(times, return_index=True, return_counts=True)
    means = np.add.reduceat(values, starts) / counts
    return means[np.searchsorted((distinct[:-1] + distinct[1:]) / 2, queries)]
