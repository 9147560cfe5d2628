"""Control: rank each edge by its regulator's variance alone, whatever the target."""

import numpy as np
import pandas as pd


def infer(expression: pd.DataFrame, regulators: pd.Index) -> pd.DataFrame:
    """Return regulators x targets weights that are constant along each row."""
    genes = expression.columns
    variances = expression[regulators].var().to_numpy()
    weights = np.repeat(variances[:, np.newaxis], len(genes), axis=1)
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
