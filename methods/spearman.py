"""Spearman correlation between each pair of genes."""

import pandas as pd

from scintime_bench.algorithms.correlation import pearson_correlation, rank_columns


def infer(expression: pd.DataFrame, regulators: pd.Index) -> pd.DataFrame:
    """Return signed, symmetric correlations of ranks."""
    genes = expression.columns
    ranks = rank_columns(expression.to_numpy())
    weights = pearson_correlation(ranks, genes.get_indexer(regulators))
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
