"""List what a store holds, and remove entries from it."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import Timeout

from scintime_bench.engine.archive import read_archive
from scintime_bench.engine.store import ABOUT_FILE, Store

COLUMNS = ["key", "method", "dataset", "seed", "state", "size_bytes", "last_used", "recipe"]


def list_entries(store: Store, *, verify: bool) -> pd.DataFrame:
    """Return a line for each network and each unfinished job, the last used first.

    `state` is "stored", "unfinished", "damaged", or "outdated" when the same job has been used
    since with other code. To `verify` reads every byte, and so finds all damage.
    """
    lines = []
    for path in (*store.folder.glob("*.npz"), *store.unfinished.glob("*/")):
        # A sweep may be finishing or pruning meanwhile.
        with suppress(FileNotFoundError):
            lines.append(_unfinished(path) if path.is_dir() else _network(path, verify))
    entries = pd.DataFrame(lines, columns=COLUMNS).astype({"seed": "Int64", "size_bytes": int})
    entries["last_used"] = pd.to_datetime(entries["last_used"], unit="ns", utc=True)
    entries = entries.sort_values("last_used", ascending=False, ignore_index=True)
    # An unfinished job makes no finished one outdated.
    finished = entries[(entries["state"] == "stored") & entries["recipe"].notna()]
    entries.loc[finished.index[finished["recipe"].duplicated()], "state"] = "outdated"
    return entries.drop(columns="recipe")


def _network(path: Path, verify: bool) -> dict[str, Any]:
    stat, stored = path.stat(), read_archive(path, header_only=not verify)
    is_sound = stored is not None and not path.name.startswith(".")
    return (stored[0].get("about", {}) if stored else {}) | {
        "key": path.stem,
        "state": "stored" if is_sound else "damaged",
        "size_bytes": stat.st_size,
        "last_used": stat.st_mtime_ns,
    }


def _unfinished(workspace: Path) -> dict[str, Any]:
    about = {}
    with suppress(OSError, ValueError):
        about = json.loads((workspace / ABOUT_FILE).read_bytes())
    return about | {
        "key": workspace.name,
        "state": "unfinished",
        "size_bytes": sum(path.stat().st_size for path in workspace.iterdir()),
        "last_used": workspace.stat().st_mtime_ns,
    }


def remove_entry(store: Store, key: str, state: str) -> bool:
    """Delete an entry, unless a sweep is running its job. Tell whether it has gone."""
    try:
        with store.lock(key):
            if state == "unfinished":
                shutil.rmtree(store.workspace(key), ignore_errors=True)
            else:
                store.path(key).unlink(missing_ok=True)
    except Timeout:
        return False
    return True
