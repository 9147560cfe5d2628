"""Overlapping windows of cells along pseudotime, and slopes through them (scInTime)."""

import numpy as np

from scintime_bench.core.errors import UnsuitableDataError, require


def sliding_windows(
    pseudotime: np.ndarray, *, n_windows: int, window_size: int | None = None
) -> np.ndarray:
    """Return n_windows x width cell positions, evenly spaced from the first cell to the last.

    For n cells the default width is max(round(2 n / (n_windows + 1)), min(500, n // 2)). From
    1,000 cells up that is the authors' rule apart from rounding; theirs fails on small data.
    """
    require(n_windows >= 1, f"n_windows={n_windows} must be 1 or more.")
    require(
        window_size is None or window_size >= 2, f"window_size={window_size} must be 2 or more."
    )
    n_cells = len(pseudotime)
    width = window_size or max(round(2 * n_cells / (n_windows + 1)), min(500, n_cells // 2))
    if width > n_cells:
        raise UnsuitableDataError(
            f"window_size={width} is more than the {n_cells:,} cells. Lower it, or leave it unset."
        )
    starts = np.rint(np.linspace(0, n_cells - width, n_windows)).astype(np.intp)
    return np.argsort(pseudotime, kind="stable")[starts[:, np.newaxis] + np.arange(width)]


def window_times(pseudotime: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """Return each window's mean pseudotime over the largest such mean.

    The largest is taken by magnitude, so that a negative pseudotime keeps its direction.
    """
    means = pseudotime[windows].mean(axis=1)
    return means / (np.abs(means).max() or 1)


def slope_factors(times: np.ndarray) -> np.ndarray:
    """Return f such that sum_i f[i] y[i] is the least-squares slope of any y over `times`."""
    if np.ptp(times) == 0:
        raise UnsuitableDataError(
            "Every window has the same mean pseudotime, so there is no slope. Use a pseudotime "
            "that varies and windows smaller than the data, or set summary=mean."
        )
    centred = times - times.mean()
    return centred / (centred @ centred)
