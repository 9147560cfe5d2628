"""Check that a method keeps the contract of an adapter."""

from collections.abc import Callable
from os import PathLike
from typing import Any

import pandas as pd


def verify(
    method: str | PathLike[str] | Callable[..., Any],
    *overrides: str,
    config_dir: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """Run a method on planted data, and return each `check`, if it `passed`, and its `finding`.

    `overrides` are written as on the command line, as in "method.params.n_trees=50".
    """
    from scintime_bench.config.sweep import compose_row, require_only
    from scintime_bench.workflows.contract.checks import check_contract

    require_only(overrides, ["method"], verb="verify")
    given: dict[str, list[Any]] = {"method": [method], "pseudotime": ["given"]}
    sweep = compose_row(overrides, given=given, config_dir=config_dir)
    return pd.DataFrame(list(check_contract(sweep.rows[0].inference)))
