"""Run SINGE's ensemble on cells ordered by marker genes, at one cross-validated penalty."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from scintime_bench.algorithms.granger.ensemble import run_ensemble
from scintime_bench.algorithms.granger.members import plan_ensemble
from scintime_bench.algorithms.granger.penalty_search import search_penalty
from scintime_bench.core.network import Extra, Network
from scintime_bench.core.ranges import BelowOne, Count, NonNegative, Positive, Probability

CITATION = "Frontiers in Immunology (2025), doi 10.3389/fimmu.2025.1597862"
DIRECTED = True
DIVISIBLE = True
PSEUDOTIME = "markers"


def infer(
    expression: pd.DataFrame,
    branches: pd.DataFrame,
    regulators: pd.Index,
    seed: int,
    *,
    penalties: Sequence[NonNegative] | None = None,
    lags: Sequence[tuple[Positive, Count]] = ((3, 5), (5, 9), (9, 5), (5, 15), (15, 5)),
    kernel_widths: Sequence[Positive] = (0.5, 1.0, 2.0, 4.0),
    replicates: Count = 10,
    drop_sample_probability: BelowOne = 0.2,
    drop_zero_probability: Probability = 0.2,
) -> Network:
    """Return Borda scores summed over every lag setting, kernel width and replicate.

    With `penalties=None` the penalty is searched for, and the extras show the search. `lags` are
    pairs of a step and a number of lags, on a pseudotime scaled to 100.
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
    extras: dict[str, Extra] = {}
    if penalties is None:
        search = search_penalty(expression, seed)
        penalties = [search.penalty]
        extras = {
            "penalty_best_mode": search.best_mode,
            "penalty_one_se_mode": search.one_se_mode,
            "penalty_search": search.genes,
            "penalty_curves": search.curves,
        }
    network = run_ensemble(ensemble, penalties)
    if len(penalties) == 1:
        extras["penalty"] = float(penalties[0])
    return replace(network, extras={**network.extras, **extras})
