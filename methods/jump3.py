"""Jump3: trees that switch each target's promoter on and off to fit its course over pseudotime."""

from typing import Literal

import pandas as pd

from scintime_bench.algorithms.jump3 import jump_tree_importances
from scintime_bench.core.errors import pick
from scintime_bench.core.ranges import Count, NonNegative, Positive

CITATION = "Huynh-Thu and Sanguinetti, Bioinformatics 31:1614 (2015)"
DIRECTED = True
DIVISIBLE = True


def infer(
    expression: pd.DataFrame,
    pseudotime: pd.Series,
    regulators: pd.Index,
    seed: int,
    *,
    n_trees: Count = 100,
    max_candidates: Count | None = 100,
    intrinsic_variance: NonNegative = 1e-4,
    observation_variance: Positive = 0.1,
    ties: Literal["random", "first"] = "random",
) -> pd.DataFrame:
    """Return regulators x targets importances, which sum to at most 1 for each target.

    `max_candidates` regulators are tried for each leaf at each split; None tries all. The
    variances are those that Deshpande et al. (2022) used for single cells. When regulators split
    a leaf alike, the original credits the `first`, which makes its scores depend on gene order.
    """
    genes = expression.columns
    importances = jump_tree_importances(
        expression.to_numpy()[pseudotime.to_numpy().argsort(kind="stable")],
        list(genes),
        genes.get_indexer(regulators),
        n_trees=n_trees,
        max_candidates=max_candidates,
        intrinsic_variance=intrinsic_variance,
        observation_variance=observation_variance,
        first_wins=pick("rule for ties", ties, {"random": False, "first": True}),
        seed=seed,
    )
    return pd.DataFrame(importances, index=regulators, columns=genes, copy=False)
