"""Plain-text tables for a terminal. They are never cut or wrapped, so they can be piped."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from scintime_bench.report.wording import entry_name
from scintime_bench.scoring.metrics import HEADLINES


def format_summary(summary: pd.DataFrame) -> str:
    """Lay out `summarize`'s lines as a table a benchmark, with the random level in its rank."""
    tables = []
    for benchmark, lines in summary.groupby("benchmark", sort=False):
        entries = lines.to_dict("records")
        metrics = HEADLINES[entries[0]["protocol"]]
        levels = [entries[0][f"random_{name}"] for name in metrics]
        rows = [_entry_cells(entry, metrics) for entry in entries]
        n_above = int((lines[metrics[0]] > levels[0]).sum())
        rows.insert(n_above, ["(random level)", *(f"{level:.3f}" for level in levels), "", "", ""])
        header = ["method", *metrics, "runtime_s", "n", ""]
        tables.append(f"{benchmark}\n{format_columns([header, *rows])}")
    if len(tables) > 1 and summary["protocol"].nunique() == 1:
        tables.append(_format_overview(summary))
    return "\n\n".join(tables) + "\n\nMean ± sd over n seeds; a deterministic method has n = 1."


def _format_overview(summary: pd.DataFrame) -> str:
    lead = HEADLINES[summary["protocol"].iloc[0]][0]
    means = summary.pivot(index="benchmark", columns="entry", values=lead)
    means = means.loc[summary["benchmark"].unique(), means.mean().sort_values().index[::-1]]
    rows = [
        [name, *(format_mean(mean, math.nan) for mean in own)] for name, *own in means.itertuples()
    ]
    return format_columns([[lead, *means.columns], *rows])


def _entry_cells(entry: Mapping[Any, Any], metrics: Sequence[str]) -> list[str]:
    return [
        entry_name(entry["entry"], is_control=entry["control"]),
        *(format_mean(entry[name], entry[f"{name}_sd"]) for name in metrics),
        "-" if pd.isna(entry["runtime_s"]) else f"{entry['runtime_s']:.2f}",
        str(entry["n"]),
        entry["problems"],
    ]


def format_mean(mean: float, sd: float) -> str:
    """Write a mean with its sd, if it has one."""
    if pd.isna(mean):
        return "-"
    return f"{mean:.3f}" if pd.isna(sd) else f"{mean:.3f} ± {sd:.3f}"


def format_columns(rows: Sequence[Sequence[str]]) -> str:
    """Pad cells so that their columns line up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )
