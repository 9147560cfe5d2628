"""One subset's penalty search, in the form of a method, so that the engine runs and caches it."""

import pandas as pd
from scipy import sparse

from scintime_bench.algorithms.granger.penalty_search import search_penalty
from scintime_bench.core.network import Extra, Network

N_CURVES = 10


def search_subset(expression: pd.DataFrame, seed: int) -> Network:
    """Return the search as the extras of a network, whose one edge only lets it be stored."""
    search = search_penalty(expression, seed)
    genes = search.genes["gene"]
    drawn = genes.iloc[:: -(-len(genes) // N_CURVES)]
    extras: dict[str, Extra] = {
        "best_mode": search.best_mode,
        "one_se_mode": search.one_se_mode,
        "genes": search.genes,
        "curves": search.curves[search.curves["gene"].isin(drawn)],
    }
    names = expression.columns
    return Network(sparse.csr_array([[1.0]]), names[:1], names[1:2], extras)
