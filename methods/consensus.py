"""The rank average of other methods' networks, which are reused from the cache."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from scintime_bench.core.network import Network


def infer(
    networks: Sequence[Network],
    expression: pd.DataFrame,
    regulators: pd.Index,
    *,
    methods: Sequence[str] = ("onidsc", "genie3", "pidc"),
) -> pd.DataFrame:
    """Average each edge's rank by |weight|, scaled so that an edge that none predicts gets 0.

    The engine reads `methods`, and passes their `networks`. The default has one method of each
    family: lagged regression, trees, and information theory.
    """
    genes = expression.columns
    is_pair = regulators.to_numpy()[:, np.newaxis] != genes.to_numpy()
    mean_rank = np.zeros(is_pair.shape)
    for network in networks:
        strengths = network.to_frame().loc[regulators, genes].abs().to_numpy()[is_pair]
        rank_of_zero = (np.count_nonzero(strengths == 0) + 1) / 2
        mean_rank[is_pair] += (rankdata(strengths) - rank_of_zero) / len(strengths) / len(methods)
    return pd.DataFrame(mean_rank, index=regulators, columns=genes)
