"""LEAP's lagged correlation (Specht and Li, 2017), for all lags at once by Fourier transform."""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from scintime_bench.algorithms.correlation import pearson_correlation, unit_columns
from scintime_bench.algorithms.totals import set_rows
from scintime_bench.core.parallel import accumulate, map_threads

# Genes a side. A tile's correlations at every lag should stay in the processor's cache.
_TILE = 12


def strongest_lagged_correlation(
    ordered: np.ndarray, regulators: np.ndarray, *, max_lag: int
) -> np.ndarray:
    """Return, for regulators x genes, the correlation of largest magnitude over the lags.

    `ordered` is cells x genes, in time order, and `regulators` holds column numbers. With
    w = n_cells - max_lag, lag l correlates the regulator's cells [0, w) with the target's cells
    [l, l + w). A constant window has correlation 0.
    """
    width = len(ordered) - max_lag
    # Lag 0 is taken directly, as the transform's rounding would split its ties of A -> B, B -> A.
    unlagged = pearson_correlation(ordered[:width], regulators)
    if max_lag == 0:
        return unlagged
    # Cutting the window into pieces shortens the inverse transform, which every pair needs.
    length = fft.next_fast_len(max_lag + width // 8, real=True)
    step = length - max_lag + 1
    n_pieces = -(-width // step)
    spectra = partial(_piece_spectra, length=length, step=step, n_pieces=n_pieces)
    prepare = partial(_prepare_targets, spectra=partial(spectra, span=length), width=width)
    targets = list(map_threads(prepare, _tiles(ordered[1:])))
    correlate = partial(
        _strongest, spectra=partial(spectra, span=step), targets=targets, length=length
    )
    sources = _tiles(ordered[:width, regulators])
    lagged, fill = np.zeros_like(unlagged), partial(set_rows, size=_TILE)
    accumulate(correlate, sources, lagged, fill, unit="blocks of regulators")
    for best, row in zip(unlagged, lagged, strict=True):
        np.copyto(best, row.clip(-1, 1), where=np.abs(row) > np.abs(best))
    return unlagged


def _tiles(values: np.ndarray) -> list[np.ndarray]:
    return [values[:, start : start + _TILE] for start in range(0, values.shape[1], _TILE)]


def _piece_spectra(
    values: np.ndarray, *, span: int, length: int, step: int, n_pieces: int
) -> np.ndarray:
    """Transform runs of `span` cells that start `step` apart: frequencies x genes x pieces."""
    padded = np.pad(values, ((0, n_pieces * step + span), (0, 0)))
    pieces = sliding_window_view(padded, span, axis=0)[: n_pieces * step : step]
    return np.ascontiguousarray(fft.rfft(pieces, length).T)


def _prepare_targets(
    tile: np.ndarray, *, spectra: Callable[[np.ndarray], np.ndarray], width: int
) -> tuple[np.ndarray, np.ndarray]:
    unit = unit_columns(tile)
    return spectra(unit).transpose(0, 2, 1).copy(), _inverse_lengths(unit, width)


def _inverse_lengths(unit: np.ndarray, width: int) -> np.ndarray:
    """Return 1 / the length of each centred window, or 0 for a constant one: lags x genes."""

    def window_sums(values: np.ndarray) -> np.ndarray:
        totals = np.pad(values, ((1, 0), (0, 0))).cumsum(axis=0)
        return totals[width:] - totals[:-width]

    squared = window_sums(unit**2) - window_sums(unit) ** 2 / width
    # A whole column has length 1, so what is left below this is rounding.
    return 1 / np.sqrt(np.where(squared > 1e-11, squared, np.inf))


def _strongest(
    leading: np.ndarray,
    *,
    spectra: Callable[[np.ndarray], np.ndarray],
    targets: list[tuple[np.ndarray, np.ndarray]],
    length: int,
) -> np.ndarray:
    """Return one tile of regulators x all genes, over the lags from 1."""
    sources, tiles = spectra(unit_columns(leading)).conj(), []
    for trailing, scales in targets:
        # The regulator's window sums to 0, so the target's needs scaling but no centring.
        correlations = fft.irfft(sources @ trailing, length, axis=0)
        tiles.append(_scaled_extremes(correlations, scales))
    return np.hstack(tiles)


@numba.njit(nogil=True, cache=True)
def _scaled_extremes(correlations: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Return each pair's value of largest magnitude over the lags, the positive one in a tie."""
    _, n_sources, n_targets = correlations.shape
    highest, lowest = np.zeros((n_sources, n_targets)), np.zeros((n_sources, n_targets))
    for lag in range(len(scales)):
        for source in range(n_sources):
            for target in range(n_targets):
                value = correlations[lag, source, target] * scales[lag, target]
                highest[source, target] = max(highest[source, target], value)
                lowest[source, target] = min(lowest[source, target], value)
    return np.where(highest >= -lowest, highest, lowest)
