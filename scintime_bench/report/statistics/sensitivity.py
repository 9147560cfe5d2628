"""Which orderings of methods survive a change of gold standard, candidate set or pseudotime."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from scintime_bench.report.summary import label
from scintime_bench.scoring.metrics import HEADLINES

AXES = ("gold standard", "candidate set", "pseudotime")
COLUMNS = [
    "dataset",
    "axis",
    "reference",
    "better",
    "worse",
    "n_settings",
    "n_held",
    "survives",
    "reversed_under",
]


def sensitivity(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a line for each dataset, swept axis and pair of methods; the columns are `COLUMNS`.

    `better` leads `worse` in the mean lead metric under the axis's first setting, the `reference`,
    and does so in `n_held` of `n_settings`. The other axes stay at their first setting. A method
    with a single pseudotime, or none, keeps its score under all of them.
    """
    done = scores[scores["status"] == "done"].to_dict("records")
    rows = pd.DataFrame(map(_place, done), columns=["dataset", "method", "network", "score", *AXES])
    lines = [
        {"dataset": dataset, "axis": axis, **line}
        for dataset, own in rows.drop_duplicates().groupby("dataset", sort=False)
        for axis in AXES
        if own[axis].nunique() > 1
        for line in _compare_pairs(_along(own, axis), spread_single=axis == "pseudotime")
    ]
    return pd.DataFrame(lines, columns=COLUMNS)


def _place(row: Mapping[Any, Any]) -> tuple[Any, ...]:
    overrides = dict(row["overrides"])
    candidates = overrides.pop("candidates", "default")

    def named(name: object, prefix: str) -> str:
        own = [key for key in overrides if key.startswith(prefix)]
        return label(str(name), {key: overrides.pop(key) for key in own})

    method, truth = named(row["method"], "method."), named(row["gold_standard"], "gold_standard.")
    pseudotime = named(row["pseudotime"], "pseudotime.") if pd.notna(row["pseudotime"]) else ""
    if (file := overrides.pop("dataset.pseudotime", None)) and pseudotime == "given":
        pseudotime = str(file)
    score = row[HEADLINES[row["protocol"]][0]]
    return named(row["dataset"], ""), method, row["network"], score, truth, candidates, pseudotime


def _along(rows: pd.DataFrame, axis: str) -> pd.DataFrame:
    """Return methods x the axis's settings."""
    for other in AXES[:2]:
        if other != axis:
            rows = rows[rows[other] == rows[other].iloc[0]]
    if axis != "pseudotime":
        # Each method has its own first pseudotime.
        rows = rows[rows["pseudotime"] == rows.groupby("method")["pseudotime"].transform("first")]
    return rows.pivot_table("score", "method", axis, sort=False)


def _compare_pairs(table: pd.DataFrame, *, spread_single: bool) -> Iterator[dict[str, Any]]:
    def scores_of(method: str) -> pd.Series | float:
        known = table.loc[method].dropna()
        return known.iloc[0] if spread_single and len(known) == 1 else table.loc[method]

    by_method = {method: scores_of(method) for method in table.index}
    for first, second in combinations(by_method, 2):
        gaps = pd.Series(by_method[first] - by_method[second]).dropna()
        if len(gaps) < 2 or gaps.iloc[0] == 0:
            continue
        holds = gaps * gaps.iloc[0] > 0
        better, worse = (first, second) if gaps.iloc[0] > 0 else (second, first)
        yield {
            "reference": gaps.index[0],
            "better": better,
            "worse": worse,
            "n_settings": len(gaps),
            "n_held": int(holds.sum()),
            "survives": bool(holds.all()),
            "reversed_under": ", ".join(gaps.index[~holds]),
        }
