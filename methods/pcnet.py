"""pcNet: regress each gene on the leading principal components of the others."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scintime_bench.algorithms.correlation import unit_columns
from scintime_bench.algorithms.pc_regression import add_network, fit_network
from scintime_bench.core.errors import require
from scintime_bench.core.ranges import Count

CITATION = "Osorio et al., Patterns 1:100139 (2020)"


def infer(
    expression: pd.DataFrame, regulators: pd.Index, *, n_components: Count = 3
) -> pd.DataFrame:
    """Return scTenifoldNet's network of z-scored genes, scaled to a largest magnitude of 1."""
    require(n_components >= 1, f"n_components={n_components} must be 1 or more.")
    genes = expression.columns
    weights = np.zeros((len(regulators), len(genes)), dtype=np.float32)
    # Unit length is a z-score up to a factor that all genes share, and that pcNet ignores.
    values = unit_columns(expression.to_numpy())
    # Threads inside BLAS would let their number change the rounding.
    with threadpool_limits(1, user_api="blas"):
        add_network(
            weights, fit_network(values, genes.get_indexer(regulators), n_components=n_components)
        )
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
