"""Lay out the options for a terminal."""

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
    return jobs.to_string()
