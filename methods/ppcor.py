"""PPCOR: Spearman correlation between each pair of genes, given all the others."""

import logging
from typing import Annotated

import numpy as np
import pandas as pd

from scintime_bench.algorithms.partial_correlation import (
    critical_correlation,
    spearman_partial_correlation,
)
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.core.ranges import Range

CITATION = "Kim (2015), the R package ppcor"

logger = logging.getLogger("scintime_bench.methods.ppcor")


def infer(
    expression: pd.DataFrame, *, max_p_value: Annotated[float, Range(gt=0, le=1)] | None = None
) -> pd.DataFrame:
    """Return signed, symmetric weights; 0 where the p-value is over `max_p_value`, if given."""
    require(
        max_p_value is None or 0 < max_p_value <= 1,
        f"max_p_value={max_p_value} must be above 0 and at most 1.",
    )
    n_cells, n_genes = expression.shape
    if n_cells <= n_genes:
        problem = f"There are {n_cells:,} cells for {n_genes:,} genes"
        if max_p_value is not None:
            raise UnsuitableDataError(
                f"{problem}, but PPCOR's test needs more cells than genes. Leave max_p_value out."
            )
        logger.warning("%s, so PPCOR uses a pseudo-inverse, and its signs may mislead.", problem)
    weights = spearman_partial_correlation(expression.to_numpy())
    if max_p_value is not None:
        least = critical_correlation(max_p_value, n_cells=n_cells, n_genes=n_genes)
        weights[np.abs(weights) < least] = 0
    return pd.DataFrame(weights, index=expression.columns, columns=expression.columns, copy=False)
