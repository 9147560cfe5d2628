"""Rank edges by an ensemble of kernel-smoothed lasso Granger regressions along pseudotime."""

from collections.abc import Sequence

import pandas as pd

from scintime_bench.algorithms.granger.ensemble import run_ensemble
from scintime_bench.algorithms.granger.members import plan_ensemble
from scintime_bench.core.network import Network
from scintime_bench.core.ranges import BelowOne, Count, NonNegative, Positive, Probability

CITATION = "Deshpande et al., Cell Reports 38:110333 (2022)"
DIRECTED = True
DIVISIBLE = True


def infer(
    expression: pd.DataFrame,
    branches: pd.DataFrame,
    regulators: pd.Index,
    seed: int,
    *,
    penalties: Sequence[NonNegative] = (0.1, 0.05, 0.02, 0.01, 0.0),
    lags: Sequence[tuple[Positive, Count]] = ((3, 5), (5, 9), (9, 5), (5, 15), (15, 5)),
    kernel_widths: Sequence[Positive] = (0.5, 1.0, 2.0, 4.0),
    replicates: Count = 10,
    drop_sample_probability: BelowOne = 0.2,
    drop_zero_probability: Probability = 0.0,
) -> Network:
    """Return Borda scores summed over every penalty, lag setting, kernel width and replicate.

    `lags` are pairs of a step and a number of lags, on a pseudotime scaled to 100. Penalty 0 is
    fitted as a small ridge, where the original returns wherever glmnet stops.
    """
    ensemble = plan_ensemble(
        expression,
        branches,
        regulators,
        seed,
        lags=lags,
        kernel_widths=kernel_widths,
        replicates=replicates,
        drop_sample_probability=drop_sample_probability,
        drop_zero_probability=drop_zero_probability,
    )
    return run_ensemble(ensemble, penalties)
