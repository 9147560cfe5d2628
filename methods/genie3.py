"""GENIE3: how much each regulator matters to a random forest that predicts the target."""

import pandas as pd

from scintime_bench.algorithms.trees import forest_importances

CITATION = "Huynh-Thu et al., PLoS ONE 5:e12776 (2010)"


def infer(
    expression: pd.DataFrame, regulators: pd.Index, seed: int, *, n_trees: int = 1000
) -> pd.DataFrame:
    """Return regulators x targets importances, which sum to 1 for each target."""
    genes = expression.columns
    importances = forest_importances(
        expression.to_numpy(),
        genes.get_indexer(regulators),
        {gene: position for position, gene in enumerate(genes)},
        n_trees=n_trees,
        seed=seed,
    )
    return pd.DataFrame(importances, index=regulators, columns=genes, copy=False)
