"""LEAP: the strongest correlation of a regulator with its target later in pseudotime."""

import numpy as np
import pandas as pd

from scintime_bench.algorithms.lagged_correlation import strongest_lagged_correlation
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.core.ranges import BelowOne

DIRECTED = True
CITATION = "Specht and Li, Bioinformatics 33:764 (2017)"
DIVISIBLE = True


def infer(
    expression: pd.DataFrame,
    pseudotime: pd.Series,
    regulators: pd.Index,
    *,
    max_lag_fraction: BelowOne = 0.33,
) -> pd.DataFrame:
    """Return signed correlations, over lags of up to `max_lag_fraction` of the cells."""
    require(
        0 <= max_lag_fraction < 1,
        f"max_lag_fraction={max_lag_fraction} must be at least 0 and below 1.",
    )
    n_cells, genes = len(expression), expression.columns
    max_lag = int(max_lag_fraction * n_cells)
    if n_cells - max_lag < 3:
        raise UnsuitableDataError(
            f"LEAP needs windows of 3 cells, but max_lag_fraction={max_lag_fraction} leaves "
            f"{n_cells - max_lag} of {n_cells}. Lower it, or use more cells."
        )
    ordered = expression.to_numpy()[np.argsort(pseudotime.to_numpy(), kind="stable")]
    weights = strongest_lagged_correlation(ordered, genes.get_indexer(regulators), max_lag=max_lag)
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
