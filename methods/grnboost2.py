"""GRNBoost2: how much each regulator matters to boosted trees that predict the target."""

from typing import Literal

import pandas as pd

from scintime_bench.algorithms.trees.importances import tree_importances
from scintime_bench.core.network import Network
from scintime_bench.core.ranges import Count

CITATION = "Moerman et al., Bioinformatics 35:2159 (2019)"
DIVISIBLE = True


def infer(
    expression: pd.DataFrame,
    regulators: pd.Index,
    seed: int,
    *,
    max_trees: Count = 5000,
    paired_stop: bool = False,
    engine: Literal["numba", "arboreto"] = "numba",
) -> Network:
    """Return regulators x targets importances, which sum to each target's number of trees.

    Boosting stops once the last 25 trees have, on average, worsened the fit of unseen cells.
    `paired_stop` measures that on the same cells before and after a tree, as arboreto did with the
    scikit-learn of 2019. Today it compares different cells, and so stops earlier, by chance.
    """
    return tree_importances(
        expression[regulators],
        expression,
        ensemble="paired GBM" if paired_stop else "GBM",
        engine=engine,
        n_trees=max_trees,
        seed=seed,
    )
