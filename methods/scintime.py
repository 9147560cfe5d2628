"""scInTime: how each edge of a principal-component regression changes along pseudotime."""

from typing import Annotated, Literal

import pandas as pd

from scintime_bench.algorithms.edge_trends import scale_expression, summarize_windows
from scintime_bench.core.ranges import Count, Range

CITATION = "Xu et al., Genes 13:371 (2022)"


def infer(
    expression: pd.DataFrame,
    pseudotime: pd.Series,
    regulators: pd.Index,
    counts: pd.DataFrame | None = None,
    *,
    n_windows: Count = 10,
    n_components: Count = 5,
    standardize: bool = False,
    window_size: Annotated[int, Range(ge=2)] | None = None,
    summary: Literal["slope", "mean"] = "slope",
) -> pd.DataFrame:
    """Return regulators x targets slopes, whose sign is a trend and not activation or repression.

    Counts become Pearson residuals, and other data z-scores, once over all cells. `standardize`
    also z-scores within each window, as scTenifoldNet does. `summary="mean"` averages the windows'
    networks instead. A regulator list restricts the predictors, as it does in GENIE3: components
    come from the listed genes alone, so the result is not a subset of the full network's rows.
    """
    source = expression if counts is None else counts
    genes, times = source.columns, pseudotime.loc[source.index].to_numpy()
    if counts is None:
        values = scale_expression(expression.to_numpy(), is_counts=False)
    else:
        values = scale_expression(counts.to_numpy(), is_counts=True)
        if not (has_counts := counts.to_numpy().any(axis=1)).all():
            values, times = values[has_counts], times[has_counts]
    weights = summarize_windows(
        values,
        times,
        genes.get_indexer(regulators),
        n_windows=n_windows,
        n_components=n_components,
        standardize=standardize,
        window_size=window_size,
        summary=summary,
    )
    return pd.DataFrame(weights, index=regulators, columns=genes, copy=False)
