"""Keep a swept hyperparameter honest: its default, a held-out choice, and the best in hindsight."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.report.summary import (
    METHOD_GROUPS,
    distinct_networks,
    format_settings,
    label,
    with_labels,
)

COLUMNS = ["benchmark", "method", "choice", "setting", "score"]


def tuning(scores: pd.DataFrame, per_regulator: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return three lines for each method whose hyperparameters vary; the columns are `COLUMNS`.

    `per_regulator` holds each row's table by `run_id`; only the tables of such methods are read.
    `score` is the mean over regulators of their average precision. The `choice` is one of:

    - "default": NaN if the sweep left the default out;
    - "held-out": each regulator is scored under the setting that is best on all the others, and
      `setting` is the one chosen most often; NaN with a single regulator;
    - "best in hindsight": chosen on the scores it is reported on, so too good to be true.
    """
    rows = with_labels(scores)
    rows["setting"] = [
        format_settings({key: row["overrides"][key] for key in row["defaults"]})
        for row in rows.to_dict("records")
    ]
    rows["variant"] = [_variant(row) for row in rows.to_dict("records")]
    lines = [
        {"benchmark": benchmark, "method": method, **line}
        for (benchmark, method), own in rows.groupby(["benchmark", "variant"], sort=False)
        if own["setting"].nunique() > 1
        for line in _choices(own, per_regulator)
    ]
    return pd.DataFrame(lines, columns=COLUMNS)


def _variant(row: Mapping[Any, Any]) -> str:
    """Name a method with all that sets it apart other than its own hyperparameters."""
    others = {
        key: value
        for key, value in row["overrides"].items()
        if key.startswith(METHOD_GROUPS) and key not in row["defaults"]
    }
    has_ordering = pd.notna(row["pseudotime"]) and row["pseudotime"] != "given"
    return label(
        row["method"], ({"pseudotime": row["pseudotime"]} if has_ordering else {}) | others
    )


def _choices(
    rows: pd.DataFrame, per_regulator: Mapping[str, pd.DataFrame]
) -> Iterator[dict[str, Any]]:
    by_setting = {}
    for setting, seeds in rows.groupby("setting", sort=False):
        tables = [per_regulator.get(run_id) for run_id in distinct_networks(seeds)["run_id"]]
        if found := [table for table in tables if table is not None]:
            by_setting[setting] = pd.concat(found).groupby("regulator")["average_precision"].mean()
    table = pd.DataFrame(by_setting).dropna()
    if table.empty:
        return
    defaults = {key: value for own in rows["defaults"] for key, value in own.items()}
    is_default = [
        all(_same(row["overrides"][key], value) for key, value in row["defaults"].items())
        for row in rows.to_dict("records")
    ]
    means = table.mean()
    yield {
        "choice": "default",
        "setting": format_settings(defaults),
        "score": means[means.index.isin(rows.loc[is_default, "setting"])].mean(),
    }
    chosen = (table.sum() - table).idxmax(axis=1)
    held_out = np.mean([table.at[regulator, setting] for regulator, setting in chosen.items()])
    can_hold_out = len(table) > 1
    yield {
        "choice": "held-out",
        "setting": chosen.mode().iloc[0] if can_hold_out else "",
        "score": held_out if can_hold_out else np.nan,
    }
    yield {"choice": "best in hindsight", "setting": means.idxmax(), "score": means.max()}


def _same(value: Any, default: Any) -> bool:
    # One value stands for a list of one.
    return default in (value, [value])
