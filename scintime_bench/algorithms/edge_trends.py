"""scInTime's summary of pcNet networks along pseudotime (Xu et al., Genes 13:371, 2022)."""

from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from scintime_bench.algorithms.correlation import unit_columns
from scintime_bench.algorithms.pc_regression import add_network, fit_network
from scintime_bench.algorithms.windows import sliding_windows, slope_factors, window_times
from scintime_bench.core.errors import UnsuitableDataError, require


def summarize_windows(
    expression: np.ndarray,
    pseudotime: np.ndarray,
    regulators: np.ndarray,
    *,
    n_windows: int,
    n_components: int,
    standardize: bool,
    window_size: int | None,
    summary: Literal["slope", "mean"],
) -> np.ndarray:
    """Return each edge's slope or mean over the windows, as regulators x genes float32.

    `expression` is cells x genes residuals or z-scores, and `regulators` holds column positions.
    Each window's network is scaled by its largest weight. Unlike the authors', it is not rounded.
    """
    require(summary in ("slope", "mean"), f"summary={summary} is unknown. Use slope or mean.")
    require(n_components >= 1, f"n_components={n_components} must be 1 or more.")
    require(
        summary == "mean" or n_windows >= 2, f"n_windows={n_windows} must be 2 or more for a slope."
    )
    windows = sliding_windows(pseudotime, n_windows=n_windows, window_size=window_size)
    if windows.shape[1] <= n_components:
        raise UnsuitableDataError(
            f"Windows of {windows.shape[1]} of the {len(pseudotime):,} cells are too small for "
            f"n_components={n_components}. Use more cells, or fewer components."
        )
    factors = (
        slope_factors(window_times(pseudotime, windows))
        if summary == "slope"
        else np.full(n_windows, 1 / n_windows)
    )
    total = np.zeros((len(regulators), expression.shape[1]), dtype=np.float32)
    # Threads inside BLAS would let their number change the rounding.
    with threadpool_limits(1, user_api="blas"):
        for cells, factor in zip(windows, factors, strict=True):
            # pcNet ignores a scale that all genes share, so unit length is as good as z-scores.
            window = unit_columns(expression[cells]) if standardize else expression[cells]
            network = fit_network(window, regulators, n_components=n_components)
            add_network(total, network, factor=factor)
    return total
