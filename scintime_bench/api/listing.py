"""What can be chosen."""

from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from scintime_bench.core.errors import pick
from scintime_bench.data.catalogue import is_on_disk, public_files

if TYPE_CHECKING:
    from scintime_bench.config.options import Options

COLUMNS = ["group", "name", "description", "citation", "source", "download_bytes", "on_disk"]


def list_options(
    group: str | None = None, *, config_dir: str | PathLike[str] | None = None
) -> pd.DataFrame:
    """Return the `group`, `name`, `description` and `citation` of every option, the user's too.

    One that needs public files also has their `source`, `download_bytes` and `on_disk`. A
    dataset's last two cover all its replicates and its gold standard.
    """
    from scintime_bench.config.options import GROUPS, Options

    options = Options(config_dir)
    groups = (
        GROUPS
        if group is None
        else [pick("group", group.removesuffix("s"), {g: g for g in GROUPS})]
    )
    rows = [_row(options, kind, name) for kind in groups for name in options.names(kind)]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.astype({"download_bytes": "Int64", "on_disk": "boolean"})


def _row(options: "Options", group: str, name: str) -> dict[str, Any]:
    about = options.describe(group, name)
    own = public_files(about)
    row: dict[str, Any] = {
        "group": group,
        "name": name,
        "description": str(about.get("description", "")),
        "citation": str(about.get("citation", "")),
        "source": ", ".join(dict.fromkeys(file.repository for file in own)),
    }
    files = set(own)
    if options.has("gold_standard", truth := str(about.get("gold_standard"))):
        files.update(public_files(options.describe("gold_standard", truth)))
    if files:
        row |= {
            "download_bytes": sum(file.n_bytes for file in files),
            "on_disk": all(is_on_disk(file.name) for file in files),
        }
    return row
