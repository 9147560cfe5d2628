"""Scores over seeds: a line for each method in each setting."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from scintime_bench.scoring.metrics import HEADLINE_METRICS

SUMMARIZED = (*HEADLINE_METRICS, "runtime_s")
METHOD_GROUPS = ("method.", "pseudotime.")


def with_labels(scores: pd.DataFrame) -> pd.DataFrame:
    """Add `benchmark`, naming what a row is scored on, and `entry`, naming what competes."""
    orderings = scores.groupby("method")["pseudotime"].transform("nunique")
    benchmarks, entries = [], []
    for row, n_orderings in zip(scores.to_dict("records"), orderings, strict=True):
        own = {
            key.removeprefix("method.params."): value
            for key, value in row["overrides"].items()
            if key.startswith(METHOD_GROUPS)
        }
        if pd.notna(row["pseudotime"]) and (row["pseudotime"] != "given" or n_orderings > 1):
            own = {"pseudotime": row["pseudotime"]} | own
        shared = {
            key.removeprefix("dataset."): value
            for key, value in row["overrides"].items()
            if not key.startswith(METHOD_GROUPS)
        }
        entries.append(_label(row["method"], own))
        benchmarks.append(_label(f"{row['dataset']} against {row['gold_standard']}", shared))
    return scores.assign(benchmark=benchmarks, entry=entries)


def _label(name: str, settings: Mapping[str, Any]) -> str:
    texts = [
        f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"
        for key, value in settings.items()
    ]
    return f"{name} ({', '.join(texts)})" if texts else name


def summarize(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the mean and `_sd` of the headline metrics over seeds, best first in each benchmark.

    `n` counts distinct networks, so a deterministic method has n = 1 and no sd.
    """
    lines = []
    for benchmark, rows in with_labels(scores).groupby("benchmark", sort=False):
        levels = rows.iloc[0][[f"random_{name}" for name in HEADLINE_METRICS]].to_dict()
        entries = [
            {"benchmark": benchmark, "entry": entry, **_summarize_entry(runs), **levels}
            for entry, runs in rows.groupby("entry", sort=False)
        ]
        lines.append(
            pd.DataFrame(entries).sort_values(HEADLINE_METRICS[0], ascending=False, kind="stable")
        )
    return pd.concat(lines, ignore_index=True)


def _summarize_entry(runs: pd.DataFrame) -> dict[str, Any]:
    is_done = runs["status"] == "done"
    values = runs[is_done].drop_duplicates("network")[list(SUMMARIZED)].astype(float)
    ended = runs.loc[~is_done, "status"].value_counts()
    return {
        "method": runs["method"].iloc[0],
        "control": bool(runs["control"].iloc[0]),
        "n": len(values),
        **values.mean().to_dict(),
        **values.std().add_suffix("_sd").to_dict(),
        "problems": ", ".join(f"{count} {status}" for status, count in ended.items()),
    }
