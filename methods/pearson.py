"""Control: Pearson's correlation between regulator and target, with its sign."""

import pandas as pd

from scintime_bench.algorithms.correlation import pearson_correlation


def infer(expression: pd.DataFrame, regulators: pd.Index) -> pd.DataFrame:
    """Return regulators x targets correlations. A -> B and B -> A tie."""
    genes = expression.columns
    weights = pearson_correlation(expression.to_numpy(), genes.get_indexer(regulators))
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
