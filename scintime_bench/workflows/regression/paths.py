"""Write a sweep's paths so that they hold in any clone of the repository."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from scintime_bench.core.errors import require
from scintime_bench.workflows.regression.baseline import Recipe

logger = logging.getLogger(__name__)

FILE_GROUPS = ("dataset", "method", "gold_standard")
"""The keys that take an option's name or a file, and so need ./ to tell the two apart."""
OUTWARD_PATH = re.compile(r"""(?<=['"])(?:\.\.)?/[^'"]+|(?<=[=,\[ ])(?:\.\.)?/[^,\]'"]+""")
"""A value in an override, quoted or not, that starts at the root or above the current folder."""


def portable_recipe(
    baseline: Path,
    overrides: Sequence[str],
    given: Mapping[str, Sequence[Any]],
    config_dir: str | PathLike[str] | None,
) -> Recipe:
    """Describe a sweep that runs in the current folder, with every path relative to it."""
    home = baseline.resolve().parent
    here = Path.cwd()
    root = next((folder for folder in (home, *home.parents) if (folder / ".git").exists()), here)

    def relative(path: str | PathLike[str]) -> str:
        whole = Path(os.path.normpath(here / path))
        if not whole.is_relative_to(root):
            # It may reach the repository through a link. A link that leaves it is kept as it is.
            whole = whole.resolve()
        if not whole.is_relative_to(root):
            logger.warning("%s is outside %s, so other clones may not find it.", whole, root)
        return os.path.relpath(whole, here)

    def in_override(found: re.Match[str]) -> str:
        return f"./{relative(found[0])}" if Path(found[0]).exists() else found[0]

    def portable(key: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [portable(key, item) for item in value]
        if isinstance(value, PathLike) or (
            isinstance(value, str) and value.startswith(("/", "../")) and Path(value).exists()
        ):
            return f"./{relative(value)}" if key in FILE_GROUPS else relative(value)
        value = value.item() if isinstance(value, np.generic) else value
        require(
            isinstance(value, str | int | float | None),
            f"A baseline cannot hold the {type(value).__name__} given as {key}. "
            "Save it in a file, and give its path.",
        )
        return value

    if not (here.is_relative_to(root) and home.is_relative_to(root)):
        logger.warning("The baseline reruns in %s, so the two must move together.", here)
    return Recipe(
        folder=os.path.relpath(here, home),
        overrides=[OUTWARD_PATH.sub(in_override, text) for text in overrides],
        given={key: portable(key, values) for key, values in given.items()},
        config_dir=None if config_dir is None else relative(config_dir),
    )
