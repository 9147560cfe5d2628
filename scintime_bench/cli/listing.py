"""Lay out options, jobs and cache entries for a terminal."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from scintime_bench.report.text import format_columns


def format_options(options: pd.DataFrame) -> str:
    """Write a table a group. An option that downloads has its files and citation below it."""
    tables = []
    for group, rows in options.groupby("group", sort=False):
        lines = [line for option in rows.to_dict("records") for line in _lines(option)]
        tables.append(f"{group}=\n{format_columns(lines)}")
    return "\n\n".join(tables)


def _lines(option: Mapping[Any, Any]) -> list[list[str]]:
    details = [option["citation"]]
    if not pd.isna(option["on_disk"]):
        state = "on disk" if option["on_disk"] else "not on disk"
        size = f"{max(option['download_bytes'] / 1e6, 0.1):.1f} MB"
        details.append(f"[{state}] {size}" + (option["source"] and f" from {option['source']}"))
    first = ["", option["name"], option["description"]]
    return [first, *(["", "", f"  {detail}"] for detail in details if detail)]


def format_jobs(jobs: pd.DataFrame) -> str:
    """Write a line for each job of a dry run, and then the totals."""
    from scintime_bench.engine.estimate import format_duration

    lines = [["dataset", "method", "seed", "rows", "state", "time", "memory", ""]]
    for job in jobs.to_dict("records"):
        settings = ", ".join(f"{key}={value}" for key, value in job["overrides"].items())
        ordering = "" if pd.isna(job["pseudotime"]) else f"pseudotime={job['pseudotime']}"
        lines.append(
            [
                job["dataset"],
                job["method"],
                _text(job["seed"]),
                str(job["n_rows"]),
                job["state"],
                "-" if pd.isna(job["runtime_s"]) else format_duration(job["runtime_s"]),
                "-" if pd.isna(job["memory_gb"]) else f"{max(job['memory_gb'], 0.1):.1f} GB",
                job["reason"] or ", ".join(filter(None, (ordering, settings))),
            ]
        )
    counts = ", ".join(f"{n:,} {state}" for state, n in jobs["state"].value_counts().items())
    left = jobs.loc[jobs["state"].isin(["to run", "to resume"]), "runtime_s"]
    total = f" One after another they take roughly {format_duration(left.sum())}"
    unknown = f", plus {left.isna().sum():,} of unknown cost" if left.isna().any() else ""
    return f"{format_columns(lines)}\n\nJobs: {counts}." + (
        f"{total}{unknown}." if len(left) else ""
    )


def format_cache(entries: pd.DataFrame) -> str:
    """Write a line for each entry of the cache."""
    lines = [["key", "method", "dataset", "seed", "state", "size", "last used"]]
    lines += [
        [
            entry["key"][:8],
            *(_text(entry[name]) for name in ("method", "dataset", "seed", "state")),
            f"{entry['size_bytes'] / 1e6:,.1f} MB",
            f"{entry['last_used']:%Y-%m-%d %H:%M} UTC",
        ]
        for entry in entries.to_dict("records")
    ]
    return format_columns(lines)


def _text(value: object) -> str:
    return "-" if pd.isna(value) else str(value)
