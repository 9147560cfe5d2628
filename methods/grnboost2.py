"""GRNBoost2: how much each regulator matters to boosted trees that predict the target."""

import pandas as pd

from scintime_bench.algorithms.trees import tree_importances

CITATION = "Moerman et al., Bioinformatics 35:2159 (2019)"


def infer(
    expression: pd.DataFrame, regulators: pd.Index, seed: int, *, max_trees: int = 5000
) -> pd.DataFrame:
    """Return regulators x targets importances, which sum to each target's number of trees.

    Boosting stops once the last 25 trees have, on average, worsened the fit of unseen cells.
    """
    return tree_importances(
        expression[regulators], expression, ensemble="GBM", n_trees=max_trees, seed=seed
    )
