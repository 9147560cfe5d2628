"""GENIE3: how much each regulator matters to a random forest that predicts the target."""

from typing import Literal

import pandas as pd

from scintime_bench.algorithms.trees.importances import tree_importances
from scintime_bench.core.network import Network
from scintime_bench.core.ranges import Count

CITATION = "Huynh-Thu et al., PLoS ONE 5:e12776 (2010)"
DIVISIBLE = True


def infer(
    expression: pd.DataFrame,
    regulators: pd.Index,
    seed: int,
    *,
    n_trees: Count = 1000,
    engine: Literal["numba", "arboreto"] = "numba",
) -> Network:
    """Return regulators x targets importances, which sum to 1 for each target.

    Trees are fully grown on bootstrap samples, trying sqrt(regulators) candidates at each split.
    """
    return tree_importances(
        expression[regulators], expression, ensemble="RF", engine=engine, n_trees=n_trees, seed=seed
    )
