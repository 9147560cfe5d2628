"""List and prune the stored networks. Logged scores and reports do not depend on them."""

from os import PathLike
from pathlib import Path

import pandas as pd

from scintime_bench.core.errors import pick, require
from scintime_bench.engine.inventory import list_entries, remove_entry
from scintime_bench.engine.store import Store, open_results


def list_cache(
    results: str | PathLike[str] = "results",
    *,
    method: str | None = None,
    dataset: str | None = None,
    unused_days: float | None = None,
) -> pd.DataFrame:
    """Return the `key`, `method`, `dataset`, `seed`, `state`, `size_bytes` and `last_used` of the
    entries that match every filter."""
    return _matching(list_entries(_open(results), verify=False), method, dataset, unused_days)


def _matching(
    entries: pd.DataFrame, method: str | None, dataset: str | None, unused_days: float | None
) -> pd.DataFrame:
    chosen = pd.Series(True, index=entries.index)
    for column, name in {"method": method, "dataset": dataset}.items():
        if name is not None:
            pick(f"cached {column}", name, dict.fromkeys(entries[column].dropna()))
            chosen &= entries[column] == name
    if unused_days is not None:
        require(unused_days >= 0, f"{unused_days} days is no age. Give 0 or more.")
        age_days = (pd.Timestamp.now("UTC") - entries["last_used"]) / pd.Timedelta(days=1)
        chosen &= age_days >= unused_days
    return entries[chosen].reset_index(drop=True)


def prune_cache(
    results: str | PathLike[str] = "results",
    *,
    method: str | None = None,
    dataset: str | None = None,
    unused_days: float | None = None,
) -> pd.DataFrame:
    """Delete the entries that match every filter or, with none, the outdated and damaged ones.

    Returns their lines of `list_cache`. A job that a sweep is running is left alone.
    """
    store = _open(results)
    if (method, dataset, unused_days) == (None, None, None):
        entries = list_entries(store, verify=True)
        entries = entries[entries["state"].isin(["outdated", "damaged"])]
    else:
        entries = list_cache(results, method=method, dataset=dataset, unused_days=unused_days)
    gone = [remove_entry(store, *entry) for entry in entries[["key", "state"]].to_numpy()]
    return entries.loc[gone].reset_index(drop=True)


def _open(results: str | PathLike[str]) -> Store:
    require(
        Path(results, "format.json").is_file(),
        f"{results} is no results folder. Run a sweep first, or name its folder with --results.",
    )
    return open_results(Path(results).resolve())
