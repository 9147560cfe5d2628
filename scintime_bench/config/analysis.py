"""Compose the one row of an analysis, together with the analysis's own settings."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import TypeVar

from scintime_bench.config.options import GROUPS, Options
from scintime_bench.config.overrides import Axes, key_of, parse_overrides
from scintime_bench.config.sweep import Sweep, compose_row
from scintime_bench.core.errors import require, suggest
from scintime_bench.engine.signature import check_settings, setting_parameters

Settings = TypeVar("Settings")

SHARED_KEYS = (
    *(group for group in GROUPS if group not in ("gold_standard", "experiment")),
    *("seed", "encoding", "cache", "report", "n_threads", "time_limit_s", "memory_limit_gb"),
    *("memory_gb", "tracking_uri", "tracking_experiment"),
)
"""The top-level settings that mean something where nothing is scored."""


def compose_analysis(
    overrides: Sequence[str],
    settings_class: Callable[..., Settings],
    *,
    given: Axes,
    config_dir: str | PathLike[str] | None = None,
) -> tuple[Sweep, Settings]:
    """Fill `settings_class` from the keys that are its fields, and compose a row from the rest."""
    parameters = setting_parameters(settings_class)
    keys = {text: key_of(text) for text in overrides}
    valid = [*parameters, *SHARED_KEYS]
    for key in (*(key for text, key in keys.items() if "=" in text), *given):
        require(
            key in parameters or key.partition(".")[0] in SHARED_KEYS,
            f"This analysis has no setting {key!r}. {suggest(key, valid)}",
        )
    own = parse_overrides([text for text in keys if keys[text] in parameters], Options(config_dir))
    for key in given.keys() & parameters.keys():
        require(key not in own, f"{key} is given twice: as an argument, and as {key}=.")
        own[key] = given[key]
    for key, values in own.items():
        require(len(values) == 1, f"{key} takes one value. Write a list as '{key}=[a,b]'.")
    chosen = {key: values[0] for key, values in own.items()}
    settings = settings_class(**check_settings(parameters, chosen, owner="The analysis"))
    sweep = compose_row(
        [text for text in overrides if keys[text] not in parameters],
        given={key: values for key, values in given.items() if key not in parameters},
        config_dir=config_dir,
    )
    return sweep, settings
