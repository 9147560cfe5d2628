"""Lay a graph of cells out in the plane, by UMAP's stochastic descent (McInnes et al., 2018)."""

import numba
import numpy as np
from scipy import sparse
from scipy.optimize import curve_fit
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from scintime_bench.data.orderings.neighbours import normalise_degrees

# umap-learn's defaults.
_N_REPELLED = 5
_LONGEST_STEP = 4.0
_EXTENT = 10
_MANY_CELLS = 10_000


def umap_layout(
    points: np.ndarray, weights: sparse.csr_array, *, min_distance: float, seed: int
) -> np.ndarray:
    """Return cells x 2, in which cells at distance d have the similarity 1 / (1 + a d^2b).

    The start is the graph's spectral layout or, if it is in pieces, the first two of the `points`'
    columns, which are principal components.
    """
    rng = np.random.default_rng(seed)
    n_epochs = 500 if len(points) <= _MANY_CELLS else 200
    if connected_components(weights, return_labels=False) == 1:
        symmetric = normalise_degrees(weights, power=0.5)
        start = eigsh(symmetric, 3, which="LA", v0=rng.normal(size=len(points)), tol=1e-6)[1][:, :2]
    else:
        start = points[:, :2]
    start = start / np.abs(start).max() + rng.normal(0, 1e-5, start.shape)
    layout = np.ascontiguousarray(_EXTENT * (start - start.min(axis=0)) / np.ptp(start, axis=0))
    a, b = similarity_curve(min_distance)
    edges = weights.tocoo()
    rates = edges.data / edges.data.max()
    for epoch in range(n_epochs):
        # An edge is used in a share of the epochs that equals its weight.
        due = np.flatnonzero(np.floor((epoch + 1) * rates) > np.floor(epoch * rates))
        repelled = rng.integers(len(points), size=(len(due), _N_REPELLED), dtype=np.int32)
        _descend(layout, edges.row[due], edges.col[due], repelled, a, b, 1 - epoch / n_epochs)
    return layout


def similarity_curve(min_distance: float) -> tuple[float, float]:
    """Fit a and b to a curve that is 1 up to `min_distance`, and then falls exponentially."""
    distances = np.linspace(0, 3, 300)
    wanted = np.exp(-np.maximum(distances - min_distance, 0))
    a, b = curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), distances, wanted)[0]
    return float(a), float(b)


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _descend(
    layout: np.ndarray,
    heads: np.ndarray,
    tails: np.ndarray,
    repelled: np.ndarray,
    a: float,
    b: float,
    rate: float,
) -> None:
    """Draw each edge's ends together, and push its head away from a few random cells."""
    for edge in range(len(heads)):
        head, tail = heads[edge], tails[edge]
        x, y = layout[head, 0], layout[head, 1]
        dx, dy = x - layout[tail, 0], y - layout[tail, 1]
        squared = dx * dx + dy * dy
        if squared > 0:
            power = a * _power(squared, b)
            pull = 2 * b * power / (squared * (1 + power))
            dx, dy = rate * _clip(pull * dx), rate * _clip(pull * dy)
            x, y = x - dx, y - dy
            layout[tail, 0] += dx
            layout[tail, 1] += dy
        for other in repelled[edge]:
            if other != head:
                dx, dy = x - layout[other, 0], y - layout[other, 1]
                squared = dx * dx + dy * dy
                push = 2 * b / ((0.001 + squared) * (1 + a * _power(squared, b)))
                x, y = x + rate * _clip(push * dx), y + rate * _clip(push * dy)
        layout[head, 0], layout[head, 1] = x, y


@numba.njit(cache=True)
def _power(base: float, exponent: float) -> float:
    # Single precision, which the original has throughout, halves the time.
    return float(np.float32(base) ** np.float32(exponent))


@numba.njit(cache=True)
def _clip(step: float) -> float:
    return min(max(step, -_LONGEST_STEP), _LONGEST_STEP)
