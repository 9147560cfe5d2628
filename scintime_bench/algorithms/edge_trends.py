"""scInTime's summary of pcNet networks along pseudotime (Xu et al., Genes 13:371, 2022)."""

from functools import partial
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from scintime_bench.algorithms.correlation import unit_columns
from scintime_bench.algorithms.pc_regression import (
    FactoredNetwork,
    add_network,
    as_selection,
    edge_weights,
    fit_network,
)
from scintime_bench.algorithms.windows import sliding_windows, slope_factors, window_times
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.core.parallel import spread
from scintime_bench.core.residuals import pearson_residuals


def scale_expression(values: np.ndarray, *, is_counts: bool) -> np.ndarray:
    """Turn cells x genes counts into Pearson residuals, and other data into z-scores."""
    # Unit length is a z-score up to a factor that all genes share, and that pcNet ignores.
    return pearson_residuals(values) if is_counts else unit_columns(values)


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
        if not standardize and _is_cheaper_by_cell(windows, len(expression), len(regulators)):
            add_network(total, _sum_by_cell(expression, regulators, windows, factors, n_components))
            return total
        for cells, factor in zip(windows, factors, strict=True):
            window = _window(expression, cells, standardize)
            network = fit_network(window, regulators, n_components=n_components)
            add_network(total, network, factor=factor)
    return total


def trace_edges(
    expression: np.ndarray,
    windows: np.ndarray,
    regulators: np.ndarray,
    rows: np.ndarray,
    *,
    n_components: int,
    standardize: bool,
) -> np.ndarray:
    """Return genes x k x windows weights, of the edge from regulator `rows[j, k]` to gene j.

    No window's whole network is ever formed.
    """
    trace = partial(_trace_window, expression, regulators, rows, n_components, standardize)
    return np.stack(list(spread(trace, list(windows), unit="windows")), axis=-1)


def _window(expression: np.ndarray, cells: np.ndarray, standardize: bool) -> np.ndarray:
    return unit_columns(expression[cells]) if standardize else expression[cells]


def _trace_window(
    expression: np.ndarray,
    regulators: np.ndarray,
    rows: np.ndarray,
    n_components: int,
    standardize: bool,
    cells: np.ndarray,
) -> np.ndarray:
    window = _window(expression, cells, standardize)
    network = fit_network(window, regulators, n_components=n_components, threaded=False)
    return edge_weights(network, rows)


def _is_cheaper_by_cell(windows: np.ndarray, n_cells: int, n_regulators: int) -> bool:
    """Compare the multiplications that each target costs."""
    rank = min(windows.shape[1], n_regulators)
    return windows.size * rank + n_cells * n_regulators < len(windows) * rank * n_regulators


def _sum_by_cell(
    expression: np.ndarray,
    regulators: np.ndarray,
    windows: np.ndarray,
    factors: np.ndarray,
    n_components: int,
) -> FactoredNetwork:
    """Return the weighted sum of the windows' networks, as one network with a factor a cell.

    A window's network is its cells' expression, transposed, times a cells x genes matrix. Summing
    those matrices first pays for each cell once, however many windows it is in.
    """
    summed = np.zeros(expression.shape, dtype=np.float32)
    fit = partial(_cell_coefficients, expression, regulators, n_components)
    pieces = spread(fit, list(zip(windows, factors, strict=True)), unit="windows")
    for cells, piece in zip(windows, pieces, strict=True):
        for cell, row in zip(cells, piece, strict=True):
            summed[cell] += row
    predictors = expression[:, as_selection(regulators, expression.shape[1])]
    return FactoredNetwork(predictors.astype(np.float32, copy=False).T, summed.T, regulators)


def _cell_coefficients(
    expression: np.ndarray,
    regulators: np.ndarray,
    n_components: int,
    window: tuple[np.ndarray, float],
) -> np.ndarray:
    cells, factor = window
    network = fit_network(expression[cells], regulators, n_components=n_components, threaded=False)
    return (factor * network.basis).astype(np.float32) @ network.coefficients.T
