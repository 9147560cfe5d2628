"""Whether two entries differ by more than seed noise. This says nothing about other data."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from scintime_bench.report.statistics.holm import holm
from scintime_bench.report.summary import distinct_networks, lead_metric, with_labels

COLUMNS = ["benchmark", "better", "worse", "difference", "p_value", "p_holm"]


def compare_entries(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a two-sided Welch test of the lead metric for each pair of entries in each benchmark.

    The columns are `COLUMNS`, and Holm's correction runs over one benchmark's pairs. An entry that
    gave one network for several seeds is a constant. The p-values are NaN where there is no noise
    to measure: between two constants, or with an entry that ran on a single seed.
    """
    groups = with_labels(scores).groupby("benchmark", sort=False)
    tables = [_compare(rows).assign(benchmark=benchmark) for benchmark, rows in groups]
    return pd.concat(tables, ignore_index=True)[COLUMNS]


def _compare(rows: pd.DataFrame) -> pd.DataFrame:
    metric = lead_metric(rows)
    moments = {}
    for entry, own in rows[rows["status"] == "done"].groupby("entry", sort=False):
        values = distinct_networks(own)[metric].astype(float)
        is_constant = len(values) == 1 and own["seed"].nunique() > 1
        error = 0 if is_constant else values.var() / len(values)
        moments[entry] = (values.mean(), error, max(len(values) - 1, 1))
    names = np.array(sorted(moments, key=lambda entry: -moments[entry][0]), dtype=object)
    mean, error, freedom = np.reshape([moments[name] for name in names], (-1, 3)).T
    better, worse = np.triu_indices(len(names), k=1)
    difference, total = mean[better] - mean[worse], error[better] + error[worse]
    total[total == 0] = np.nan
    share = error**2 / freedom
    p_values = 2 * stdtr(total**2 / (share[better] + share[worse]), -difference / np.sqrt(total))
    return pd.DataFrame(
        {
            "better": names[better],
            "worse": names[worse],
            "difference": difference,
            "p_value": p_values,
            "p_holm": holm(p_values),
        }
    )
