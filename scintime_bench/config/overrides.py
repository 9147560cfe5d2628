"""Read Hydra overrides and saved experiments, and expand them into every combination."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, QuotedString
from hydra.errors import HydraException

from scintime_bench.config.options import GROUPS, Node, Options
from scintime_bench.core.errors import InputError, require, suggest

Axes = dict[str, list[Any]]
"""For each key, the values that it takes."""
EXPERIMENT_KEYS = ("description", "sweep", "arms", "datasets")


def key_of(override: str) -> str:
    """Return the key that an override sets, without Hydra's prefixes."""
    return override.lstrip("+~").partition("=")[0]


def parse_overrides(overrides: Iterable[str], options: Options) -> Axes:
    """Parse `key=value` strings, where a value may be `a,b`, `range(...)` or `glob(...)`."""
    axes: Axes = {}
    for text in overrides:
        require("=" in text, f"{text!r} is not a setting. Write settings as key=value.")
        try:
            override = OverridesParser.create().parse_overrides([text])[0]
        except HydraException as error:
            raise InputError(
                f"Cannot read the setting {text!r}: {str(error).splitlines()[0]}. Quote a value "
                "that holds accents, brackets or `=`, as in \"key='value'\"."
            ) from error
        key = override.key_or_group
        require(
            not override.is_delete() and override.package is None,
            f"{text!r} is not supported. Set a value, as in {key}=null.",
        )
        require(key not in axes, f"{key} is set twice. Sweep its values as {key}=a,b.")
        axes[key] = _values(override, options)
        require(axes[key], f"{text!r} matches nothing. See `scintime-bench list`.")
    return axes


def _values(override: Override, options: Options) -> list[Any]:
    key, value = override.key_or_group, override.value()
    if isinstance(value, Glob):
        require(key in GROUPS, f"glob() chooses among a group's options, but {key} is no group.")
        return list(value.filter(options.names(key)))
    if not override.is_sweep_override():
        return [value]
    require(override.is_discrete_sweep(), f"List the values of {key}, or use range().")
    return list(override.sweep_iterator(transformer=_plain))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.text if isinstance(value, QuotedString) else value


def expand(asked: Axes, options: Options) -> Iterator[dict[str, Any]]:
    """Yield a `key: value` assignment for each row of the experiments, changed by `asked`.

    An experiment's `sweep` holds for every row, each of its `arms` adds rows, and `datasets` has
    the settings for one dataset. Later ones win, and the command line wins over all.
    """
    asked = dict(asked)
    defaults = {group: [name] for group, name in options.defaults.items() if name}
    for name in asked.pop("experiment", defaults.pop("experiment")):
        experiment = _read_experiment(str(name), options)
        base = defaults | _axes(experiment.get("sweep"), options)
        arms = _arms(experiment, base, asked, options)
        for arm in arms:
            require("method" in arm, f"Experiment {name!r} names no method. Add method=NAME.")
            for dataset in _datasets(arm, arms, asked):
                own = _axes((experiment.get("datasets") or {}).get(str(dataset)), options)
                chosen = {"dataset": [dataset], "method": arm["method"]}
                axes = chosen | arm | own | asked | chosen
                for values in itertools.product(*axes.values()):
                    yield dict(zip(axes, values, strict=True))


def _arms(experiment: Node, base: Axes, asked: Axes, options: Options) -> list[Axes]:
    """List the arms. A method that was asked for keeps its own, or else gets the plain ones."""
    written = [_axes(arm, options) for arm in experiment.get("arms") or [{}]]
    arms = [base | arm for arm in written]
    if "method" not in asked:
        return arms
    plain = [base | arm for arm in written if "method" not in arm] or [base]
    return [
        arm | {"method": [method]}
        for method in asked["method"]
        for arm in [arm for arm in arms if method in arm.get("method", ())] or plain
    ]


def _datasets(arm: Axes, arms: list[Axes], asked: Axes) -> list[Any]:
    """List an arm's datasets. One that was asked for keeps its own arms, or else joins them all."""
    peers = [other for other in arms if "method" not in asked or other["method"] == arm["method"]]
    return [
        dataset
        for dataset in asked.get("dataset", arm["dataset"])
        if dataset in arm["dataset"] or not any(dataset in other["dataset"] for other in peers)
    ]


def _read_experiment(name: str, options: Options) -> Node:
    experiment = options.read("experiment", name)
    for key in experiment:
        require(
            key in EXPERIMENT_KEYS,
            f"Experiment {name!r} has the unknown key {key!r}. Settings go under `sweep`. "
            f"{suggest(key, EXPERIMENT_KEYS)}",
        )
    require(
        isinstance(experiment.get("datasets") or {}, Mapping),
        f"In experiment {name!r}, `datasets` holds settings by dataset. List them under `sweep`.",
    )
    for dataset in experiment.get("datasets") or {}:
        require(
            options.has("dataset", dataset) or Path(dataset).exists(),
            f"Experiment {name!r} has settings for the unknown dataset {dataset!r}. "
            f"{suggest(dataset, options.names('dataset'))}",
        )
    return experiment


def _axes(settings: Mapping[str, Any] | None, options: Options) -> Axes:
    """Read an experiment's `key: value` lines as the overrides `key=value`."""
    require(isinstance(settings or {}, Mapping), f"Write {settings!r} as `key: value` lines.")
    axes: Axes = {}
    for key, value in (settings or {}).items():
        if isinstance(value, str):
            axes |= parse_overrides([f"{key}={value}"], options)
        elif isinstance(value, list) and key in (*GROUPS, "seed"):
            axes[key] = value
        else:
            axes[key] = [value]
    return axes
