"""Compare entries over datasets: mean ranks, and the tests of Friedman and Wilcoxon-Holm."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare, rankdata, wilcoxon

from scintime_bench.report.statistics.holm import ALPHA, holm
from scintime_bench.report.summary import distinct_networks, lead_metric, with_labels

MAX_EXACT_DATASETS = 50


@dataclass(frozen=True, eq=False)
class Ranking:
    """Entries ranked over independent datasets."""

    metric: str
    mean_ranks: pd.Series
    """By entry, best (lowest) first."""
    n_datasets: int
    """Replicates of one model, and one dataset's several gold standards, count once."""
    friedman_p: float
    """NaN with fewer than three entries."""
    pairs: pd.DataFrame
    """Columns `better`, `worse`, `p_value` and `p_holm`."""
    groups: list[list[str]]
    """The longest runs of neighbours in rank that no test tells apart: the diagram's bars."""
    left_out: list[str]
    """Entries that were skipped, or not run, on some benchmark. A failed one ranks last there."""


def rank_over_datasets(scores: pd.DataFrame) -> Ranking | None:
    """Rank by the first protocol's lead metric; None without two datasets and two entries."""
    rows = with_labels(scores)
    rows = rows[rows["protocol"] == rows["protocol"].iloc[0]]
    metric = lead_metric(rows)
    means = {
        key: _mean_score(own, metric) for key, own in rows.groupby(["model", "benchmark", "entry"])
    }
    table = pd.Series(means).unstack()
    complete = table.dropna(axis=1).groupby(level=0).mean()
    if min(complete.shape) < 2:
        return None
    mean_ranks = complete.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    pairs = pd.DataFrame(combinations(mean_ranks.index, 2), columns=["better", "worse"])
    pairs["p_value"] = [
        _wilcoxon((complete[a] - complete[b]).to_numpy()) for a, b in pairs.to_numpy()
    ]
    pairs["p_holm"] = holm(pairs["p_value"])
    friedman_p = np.nan
    if complete.shape[1] > 2:
        all_tie = (complete.nunique(axis=1) == 1).all()
        friedman_p = 1.0 if all_tie else friedmanchisquare(*complete.to_numpy().T).pvalue
    apart = pairs[(pairs["p_holm"] < ALPHA) & (not friedman_p >= ALPHA)]
    groups = _groups(list(mean_ranks.index), set(zip(apart["better"], apart["worse"], strict=True)))
    left_out = list(table.columns.difference(complete.columns))
    return Ranking(metric, mean_ranks, len(complete), friedman_p, pairs, groups, left_out)


def _mean_score(rows: pd.DataFrame, metric: str) -> float:
    done = distinct_networks(rows)
    if done.empty:
        return np.nan if (rows["status"] == "skipped").all() else 0.0
    return done[metric].astype(float).mean()


def _wilcoxon(differences: np.ndarray) -> float:
    """Return the two-sided p-value of the signed ranks, leaving out the datasets that tie."""
    differences = differences[differences != 0]
    if len(differences) > MAX_EXACT_DATASETS:
        return wilcoxon(differences).pvalue
    # SciPy's exact form does not allow tied ranks, and its permutations are slow over many pairs.
    doubled_ranks = (2 * rankdata(abs(differences))).astype(int)
    chances = np.zeros(doubled_ranks.sum() + 1)
    chances[0] = 1
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum())
    return min(2 * chances[: smaller + 1].sum(), 1.0)


def _groups(ranked: list[str], apart: set[tuple[str, str]]) -> list[list[str]]:
    groups, last_end = [], 0
    for start in range(len(ranked)):
        end = max(last_end, start + 1)
        while end < len(ranked) and not any(
            (entry, ranked[end]) in apart for entry in ranked[start:end]
        ):
            end += 1
        if end > last_end and end - start > 1:
            groups.append(ranked[start:end])
        last_end = end
    return groups
