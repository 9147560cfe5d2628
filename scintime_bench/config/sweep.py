"""Compose a whole sweep, so that every row is known and every typo found before any work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from scintime_bench.config.compose import Composer
from scintime_bench.config.executors import make_backend
from scintime_bench.config.options import GROUPS, Options
from scintime_bench.config.overrides import Axes, expand, key_of, parse_overrides
from scintime_bench.core.errors import InputError, require, suggest
from scintime_bench.engine.executors.runner import Backend
from scintime_bench.engine.signature import check_settings, setting_parameters
from scintime_bench.workflows.rows import Row

MAX_ROWS = 100_000


@dataclass(frozen=True, kw_only=True)
class SweepSettings:
    """The top-level settings that hold for a whole sweep. conf/config.yaml has their defaults."""

    executor: Backend
    controls: Sequence[str]
    cache: bool
    report: bool
    n_threads: int | None
    time_limit_s: float | None
    memory_limit_gb: float | None
    memory_gb: float | None
    tracking_uri: str | None
    tracking_experiment: str


@dataclass(frozen=True)
class Sweep:
    """Rows in the order asked for, the controls last."""

    rows: list[Row]
    settings: SweepSettings


def compose_sweep(
    overrides: Iterable[str] = (),
    *,
    given: Axes | None = None,
    config_dir: str | PathLike[str] | None = None,
) -> Sweep:
    """Compose Hydra `overrides`, together with `given` values that need no parsing."""
    options = Options(config_dir)
    asked = parse_overrides(overrides, options)
    for key, values in (given or {}).items():
        require(key not in asked, f"{key} is given twice: as an argument, and as {key}=.")
        require(values, f"{key} has no values. Give at least one.")
        asked[key] = values
    composer = Composer(options)
    assignments = _assignments(asked, options)
    settings = _sweep_settings(assignments, options)
    rows = [composer.row(assignment, settings.controls) for assignment in assignments]
    _check_keys(assignments, asked, composer)
    rows += [
        composer.row(_for_control(assignment, control), settings.controls)
        for assignment in assignments
        for control in settings.controls
    ]
    # The composer returns one object for equal rows, as when a method ignores a swept key.
    return Sweep(list(dict.fromkeys(rows)), settings)


def compose_row(
    overrides: Sequence[str] = (), *, given: Axes, config_dir: str | PathLike[str] | None = None
) -> Sweep:
    """Compose for a verb that takes one value of each setting, and so has one row.

    With no method named, the row has a cheap one that stands for none.
    """
    fixed: Axes = {"controls": [[]]}
    if "method" not in given and not sets(overrides, "method"):
        fixed["method"] = ["random"]
    sweep = compose_sweep(overrides, given=fixed | given, config_dir=config_dir)
    require(
        len(sweep.rows) == 1,
        f"These settings make {len(sweep.rows)} rows, but only `run` sweeps. Give each one value.",
    )
    return sweep


def require_only(overrides: Sequence[str], keys: Sequence[str], *, verb: str) -> None:
    """Refuse a setting that a verb would ignore. `keys` are the top-level ones that it uses."""
    for override in overrides:
        key = key_of(override)
        require(
            "=" not in override or key.partition(".")[0] in keys,
            f"`{verb}` has no use for the setting {key!r}. {suggest(key, keys)}",
        )


def sets(overrides: Sequence[str], key: str) -> bool:
    """Tell whether an override gives `key` a value."""
    return any(override.lstrip("+").startswith(f"{key}=") for override in overrides)


def _assignments(asked: Axes, options: Options) -> list[dict[str, Any]]:
    assignments = []
    for assignment in expand(asked, options):
        assignments.append(assignment)
        require(len(assignments) <= MAX_ROWS, f"The sweep has over {MAX_ROWS:,} rows. Split it.")
    return assignments


def _sweep_settings(assignments: Sequence[Mapping[str, Any]], options: Options) -> SweepSettings:
    def only_value(key: str) -> Any:
        first, *others = (assignment.get(key, options.root.get(key)) for assignment in assignments)
        require(
            all(other == first for other in others),
            f"{key} holds for a whole sweep, so it takes one value. Write a list as '{key}=[a,b]'.",
        )
        return first

    parameters = setting_parameters(SweepSettings)
    del parameters["executor"]
    values = {key: only_value(key) for key in parameters}
    values = check_settings(parameters, values, owner="The sweep")
    for key in ("time_limit_s", "memory_limit_gb"):
        require(
            values[key] is None or values[key] > 0,
            f"{key}={values[key]} must be above 0, or null for no limit.",
        )
    keys = {key for assignment in assignments for key in assignment if _is_executors(key)}
    overrides = {key.removeprefix("executor."): only_value(key) for key in keys}
    return SweepSettings(
        executor=make_backend(str(only_value("executor")), overrides, options), **values
    )


def _is_executors(key: str) -> bool:
    return key.startswith("executor.")


def _check_keys(assignments: Sequence[Mapping[str, Any]], asked: Axes, composer: Composer) -> None:
    """A setting applies to the rows that have it. One that no row has is a typo."""
    keys = dict.fromkeys(key for one in assignments for key in one if not _is_executors(key))
    unknown = [key for key in keys if key not in composer.known_keys and key not in GROUPS]
    if unknown and not asked.keys() & set(unknown):
        # The experiment's own settings may be for a method or dataset that was left out.
        for assignment in expand({"experiment": asked.get("experiment", [])}, composer.options):
            composer.row(assignment, ())
        unknown = [key for key in unknown if key not in composer.known_keys]
    if unknown:
        key = min(unknown, key=lambda key: key not in asked)
        raise InputError(f"There is no setting {key!r} in this sweep. {_nearest(key, composer)}")


def _nearest(key: str, composer: Composer) -> str:
    if key in ("dataset.layer", "dataset.gene_names"):
        return "It is for files. For an AnnData, give it as a keyword of sb.load_dataset."
    known = sorted(composer.known_keys | set(GROUPS))
    prefix, _, name = key.rpartition(".")
    if same_name := [other for other in known if other.rpartition(".")[2] == name]:
        return f"Did you mean {same_name[0]!r}?"
    siblings = [
        other.removeprefix(f"{prefix}.") for other in known if other.startswith(f"{prefix}.")
    ]
    # A long shared prefix would make any two keys look alike.
    return suggest(name, siblings) if siblings else suggest(key, known)


def _for_control(assignment: Mapping[str, Any], control: str) -> dict[str, Any]:
    kept = {key: value for key, value in assignment.items() if not key.startswith("method.")}
    return kept | {"method": control}
