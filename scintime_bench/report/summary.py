"""Scores over seeds: a line for each method in each setting."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from scintime_bench.scoring.metrics import HEADLINES

METHOD_GROUPS = ("method.", "pseudotime.")
FILE_KEYS = ["dataset.pseudotime", "dataset.regulators", "dataset.metadata"]


def with_labels(scores: pd.DataFrame) -> pd.DataFrame:
    """Add `benchmark`, naming what a row is scored on, and `entry`, naming what competes.

    An entry's name holds the method's changed settings, apart from those that one sweep sets by
    dataset, as an experiment does: there it must be the same name on every dataset.
    """
    rows = scores.to_dict("records")
    files = pd.DataFrame([row["overrides"] for row in rows], columns=FILE_KEYS).astype(str)
    n_files = files.groupby(scores["dataset"].to_numpy()).nunique(dropna=False)
    benchmarks = [
        label(
            f"{row['dataset']} against {row['gold_standard']}",
            _shared_settings(row, n_files.loc[row["dataset"]]),
        )
        for row in rows
    ]
    own = [_own_settings(row) for row in rows]
    texts = pd.DataFrame([{key: _text(value) for key, value in one.items()} for one in own])
    texts = texts.assign(
        _on=benchmarks, _method=list(scores["method"]), _sweep=list(scores["sweep_id"])
    )
    unsaid = {
        (method, sweep): keys
        for method, settings in texts.groupby("_method")
        for sweep, keys in _unsaid_settings(settings)
    }
    entries = [
        label(
            row["method"],
            {key: one[key] for key in one if key not in unsaid[row["method"], row["sweep_id"]]},
        )
        for row, one in zip(rows, own, strict=True)
    ]
    return scores.assign(benchmark=benchmarks, entry=entries)


def _unsaid_settings(settings: pd.DataFrame) -> Iterator[tuple[Any, set[str]]]:
    """Yield, for each sweep of one method, the settings that its name leaves out."""
    is_swept = settings.groupby("_on").nunique(dropna=False).max() > 1
    for sweep, own in settings.groupby("_sweep"):
        n_values = own.drop(columns="_on").nunique(dropna=False)
        keys = set(n_values.index[(n_values > 1) & ~is_swept])
        if not is_swept.get("pseudotime", True) and own["pseudotime"].eq("given").all():
            keys.add("pseudotime")
        yield sweep, keys


def _own_settings(row: Mapping[Any, Any]) -> dict[str, Any]:
    ordering = {"pseudotime": row["pseudotime"]} if pd.notna(row["pseudotime"]) else {}
    return ordering | {
        key: value for key, value in row["overrides"].items() if key.startswith(METHOD_GROUPS)
    }


def _shared_settings(row: Mapping[Any, Any], n_files: pd.Series) -> dict[str, Any]:
    """A dataset's own files are named only where they differ between its rows."""
    return {
        key: value
        for key, value in row["overrides"].items()
        if not key.startswith(METHOD_GROUPS) and n_files.get(key) != 1
    }


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def format_settings(settings: Mapping[str, Any]) -> str:
    """Write settings as `key=value, key=value`, without the prefixes that go without saying."""
    return ", ".join(
        f"{key.removeprefix('method.params.').removeprefix('dataset.')}={_text(value)}"
        for key, value in settings.items()
    )


def label(name: str, settings: Mapping[str, Any]) -> str:
    """Write a name with its settings, if it has any."""
    return f"{name} ({format_settings(settings)})" if settings else name


def summarize(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the mean and `_sd` of the headline metrics over seeds, best first in each benchmark.

    `n` counts distinct networks, so a deterministic method has n = 1 and no sd.
    """
    lines = []
    for benchmark, rows in with_labels(scores).groupby("benchmark", sort=False):
        protocol = rows["protocol"].iloc[0]
        metrics = HEADLINES[protocol]
        shared = {"protocol": protocol} | {
            f"random_{name}": rows.groupby("seed")[f"random_{name}"].first().mean()
            for name in metrics
        }
        entries = [
            {"benchmark": benchmark, "entry": entry, **_summarize_entry(own, metrics), **shared}
            for entry, own in rows.groupby("entry", sort=False)
        ]
        lines.append(pd.DataFrame(entries).sort_values(metrics[0], ascending=False, kind="stable"))
    return pd.concat(lines, ignore_index=True)


def _summarize_entry(rows: pd.DataFrame, metrics: tuple[str, ...]) -> dict[str, Any]:
    values = distinct_networks(rows)[[*metrics, "runtime_s"]].astype(float)
    ended = rows.loc[rows["status"] != "done", "status"].value_counts()
    return {
        "method": rows["method"].iloc[0],
        "control": bool(rows["control"].iloc[0]),
        "n": len(values),
        **values.mean().to_dict(),
        **values.std().add_suffix("_sd").to_dict(),
        "problems": ", ".join(f"{count} {status}" for status, count in ended.items()),
    }


def distinct_networks(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep one finished row for each network of an entry: a repeat is no new evidence."""
    return rows[rows["status"] == "done"].drop_duplicates("network")


def lead_metric(rows: pd.DataFrame) -> str:
    """Name the metric that rows of one protocol are ranked by."""
    return HEADLINES[rows["protocol"].iloc[0]][0]
