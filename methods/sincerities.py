"""SINCERITIES: predict each target's shift in distribution from its regulators' previous shifts."""

from typing import Annotated

import pandas as pd

from scintime_bench.algorithms.sincerities import MIN_TIME_POINTS, signed_influences
from scintime_bench.core.ranges import Range

CITATION = "Papili Gao et al., Bioinformatics 34:258 (2018)"
DIVISIBLE = True


def infer(
    expression: pd.DataFrame,
    pseudotime: pd.Series,
    regulators: pd.Index,
    *,
    n_bins: Annotated[int, Range(ge=MIN_TIME_POINTS)] | None = 10,
    include_self: bool = True,
) -> pd.DataFrame:
    """Return regulators x targets ridge coefficients, signed by partial correlation.

    `include_self` lets a target that is also a regulator predict itself. `n_bins=None` with
    `include_self=False` reproduces the list in Deshpande et al. (2022), but is slow.
    """
    genes = expression.columns
    weights = signed_influences(
        expression.to_numpy(),
        pseudotime.to_numpy(),
        genes.get_indexer(regulators),
        n_bins=n_bins,
        include_self=include_self,
    )
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
