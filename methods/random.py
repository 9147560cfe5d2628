"""Control: rank the edges at random."""

import numpy as np
import pandas as pd


def infer(expression: pd.DataFrame, regulators: pd.Index, seed: int) -> pd.DataFrame:
    """Return regulators x targets weights, uniform on (0, 1] so that every edge is predicted."""
    genes = expression.columns
    weights = 1 - np.random.default_rng(seed).random((len(regulators), len(genes)))
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
