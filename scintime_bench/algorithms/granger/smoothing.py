"""Average each gene's kept cells under a Gaussian kernel, in time linear in the cells.

A Gaussian is the convolution of two narrower ones:

    exp(-(q - t)^2 / w)  is proportional to  sum_u exp(-2 (q - u)^2 / w) exp(-2 (u - t)^2 / w)

over an even grid of nodes u. Cells are summed onto the nodes and the nodes onto the queries, so
no cell ever meets a query. All terms are positive, which keeps the relative error near 1e-12 even
far out in the tails.
"""

import numpy as np

from scintime_bench.algorithms.granger.dense import ROW_TILE, TILE_WIDTH, multiply_tile
from scintime_bench.algorithms.granger.simd import kernel, pad, padded_zeros, store

# These two are in units of the square root of the kernel width.
_NODE_SPACING = 0.3
_REACH = 13.0

_SMALLEST_EXPONENT = -2 * _REACH**2
"""Smaller factors count as zero, so that a product of two is never a slow subnormal number."""
_UNDERFLOW = 1e-200
"""A total weight below this has lost terms to that cut."""


class Smoother:
    """The kernel exp(-(query - time)^2 / width) between sorted `times` and any `queries`."""

    def __init__(self, times: np.ndarray, queries: np.ndarray, *, width: float) -> None:
        self._times, self._queries = times, queries
        unit = np.sqrt(width)
        sources, points = times / unit, queries / unit
        margin = 3.0
        first, last = min(sources[0], points.min()), max(sources[-1], points.max())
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
        means, weights = np.split(sums[:, : len(self._queries)], 2)
        has_gap = np.empty(len(means), dtype=bool)
        _divide(sums, len(self._queries), has_gap)
        for gene in np.flatnonzero(has_gap):
            gap, kept = weights[gene] < _UNDERFLOW, mask[gene]
            if kept.any():
                times, queries = self._times[kept], self._queries[gap]
                means[gene, gap] = _nearest(times, values[gene, kept], queries)
        return means


class _BandedKernel:
    """The matrix exp(-2 (source - point)^2), as a band of sorted sources for every few points."""

    def __init__(self, sources: np.ndarray, points: np.ndarray) -> None:
        groups = np.pad(points, (0, pad(len(points)) - len(points)), "edge").reshape(-1, TILE_WIDTH)
        self._firsts = np.searchsorted(sources, groups.min(axis=1) - _REACH)
        stops = np.searchsorted(sources, groups.max(axis=1) + _REACH)
        self._offsets = np.append(0, np.cumsum(stops - self._firsts))
        self._bands = padded_zeros(self._offsets[-1] * TILE_WIDTH).reshape(-1, TILE_WIDTH)
        _fill_bands(sources, groups, self._firsts, self._offsets, self._bands)

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Map (n, n_sources) to padded (n, n_points)."""
        sums = np.empty((len(values), len(self._firsts) * TILE_WIDTH))
        _apply_bands(np.ascontiguousarray(values), self._firsts, self._offsets, self._bands, sums)
        return sums


@kernel
def _fill_bands(
    sources: np.ndarray,
    groups: np.ndarray,
    firsts: np.ndarray,
    offsets: np.ndarray,
    bands: np.ndarray,
) -> None:
    for group, first in enumerate(firsts):
        band = bands[offsets[group] : offsets[group + 1]]
        for i in range(len(band)):
            for j in range(TILE_WIDTH):
                exponent = -2 * (sources[first + i] - groups[group, j]) ** 2
                if exponent > _SMALLEST_EXPONENT:
                    band[i, j] = np.exp(exponent)


@kernel
def _apply_bands(
    values: np.ndarray, firsts: np.ndarray, offsets: np.ndarray, bands: np.ndarray, out: np.ndarray
) -> None:
    for group, first in enumerate(firsts):
        band = bands[offsets[group] : offsets[group + 1]]
        for row in range(0, len(values), ROW_TILE):
            sums = multiply_tile(values[:, first:], row, band, 0, TILE_WIDTH)
            for i in range(min(ROW_TILE, len(values) - row)):
                store(out[row + i], group * TILE_WIDTH, sums[i])


@kernel
def _divide(sums: np.ndarray, n_queries: int, has_gap: np.ndarray) -> None:
    """Divide the upper half of `sums` by the lower, and mark the genes where that underflows."""
    for gene in range(len(has_gap)):
        totals, weights, n_gaps = sums[gene], sums[len(has_gap) + gene], 0
        for i in range(n_queries):
            n_gaps += weights[i] < _UNDERFLOW
            totals[i] /= max(weights[i], _UNDERFLOW)
        has_gap[gene] = n_gaps > 0


def _nearest(times: np.ndarray, values: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Return the mean of the values at the time nearest to each query."""
    distinct, starts, counts = np.unique(times, return_index=True, return_counts=True)
    means = np.add.reduceat(values, starts) / counts
    return means[np.searchsorted((distinct[:-1] + distinct[1:]) / 2, queries)]
