"""SCODE: the linear differential equations that best trace expression along pseudotime."""

from typing import Literal

import pandas as pd

from scintime_bench.algorithms.scode import mean_dynamics
from scintime_bench.core.errors import pick
from scintime_bench.core.ranges import Count

CITATION = "Matsumoto et al., Bioinformatics 33:2314 (2017)"
DIVISIBLE = True


def infer(
    expression: pd.DataFrame,
    pseudotime: pd.Series,
    regulators: pd.Index,
    seed: int,
    *,
    variant: Literal["optimised", "legacy"] = "optimised",
    n_dimensions: Count = 4,
    n_iterations: Count = 100,
    n_trials: Count = 1000,
) -> pd.DataFrame:
    """Return the signed effect of each regulator on each target's rate of change.

    `legacy` is the program that published benchmarks ran. It never kept a proposal, so
    `n_iterations` has no effect on it.
    """
    genes = expression.columns
    weights = mean_dynamics(
        expression.to_numpy(),
        pseudotime.to_numpy(),
        genes.get_indexer(regulators),
        n_dimensions=n_dimensions,
        n_iterations=pick("SCODE variant", variant, {"optimised": n_iterations, "legacy": 1}),
        n_trials=n_trials,
        seed=seed,
    )
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
