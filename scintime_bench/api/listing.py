"""What can be chosen."""

from os import PathLike

import pandas as pd

from scintime_bench.core.errors import pick


def list_options(
    group: str | None = None, *, config_dir: str | PathLike[str] | None = None
) -> pd.DataFrame:
    """Return the `group`, `name` and `description` of every option, the user's own included."""
    from scintime_bench.config.options import GROUPS, Options

    options = Options(config_dir)
    groups = (
        GROUPS
        if group is None
        else [pick("group", group.removesuffix("s"), {g: g for g in GROUPS})]
    )
    rows = [
        (kind, name, options.describe(kind, name))
        for kind in groups
        for name in options.names(kind)
    ]
    return pd.DataFrame(rows, columns=["group", "name", "description"])
