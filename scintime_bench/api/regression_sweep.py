"""Compose and run the sweep of a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from scintime_bench.api.running import check_costs, open_executor
from scintime_bench.config.overrides import key_of
from scintime_bench.config.sweep import Sweep, SweepSettings, compose_sweep
from scintime_bench.core.errors import require
from scintime_bench.workflows.benchmark import PlannedRow
from scintime_bench.workflows.regression.baseline import (
    Entry,
    Recipe,
)
from scintime_bench.workflows.regression.measure import (
    measure_entries,
)

N_SEEDS = 8
RUN_KEYS = [field.name for field in fields(SweepSettings) if field.name != "controls"]
"""The settings that say how to run on this machine. They change no score, and are not recorded."""


def is_run_key(override: str) -> bool:
    """Tell whether an override, or a key, is one of `RUN_KEYS`."""
    return key_of(override).partition(".")[0] in RUN_KEYS


def sweep_folder(path: Path, recipe: Recipe) -> Path:
    """Return the folder in which the sweep of the baseline at `path` runs."""
    folder = (path.resolve().parent / recipe.folder).resolve()
    require(folder.is_dir(), f"{path} reruns in {folder}, which is gone. Correct its `folder`.")
    return folder


def with_gate_defaults(recipe: Recipe) -> Recipe:
    """Leave out the controls, and take several seeds, unless the user says otherwise."""
    keys = {*map(key_of, recipe.overrides), *recipe.given}
    added = [] if "controls" in keys else ["controls=[]"]
    # An experiment may have its own seeds.
    if "seed" not in keys and {row.seed for row in compose_recipe(recipe, added).rows} == {0}:
        added.append(f"seed=range({N_SEEDS})")
    return replace(recipe, overrides=[*recipe.overrides, *added])


def overridden(recipe: Recipe, overrides: Sequence[str]) -> Recipe:
    """Put `overrides` in place of a recipe's own values for the same keys."""
    keys = set(map(key_of, overrides))
    return replace(
        recipe,
        overrides=[*(text for text in recipe.overrides if key_of(text) not in keys), *overrides],
        given={key: values for key, values in recipe.given.items() if key not in keys},
    )


def compose_recipe(recipe: Recipe, overrides: Sequence[str]) -> Sweep:
    """Compose a recipe's sweep, changed by `overrides`."""
    recipe = overridden(recipe, overrides)
    return compose_sweep(recipe.overrides, given=recipe.given, config_dir=recipe.config_dir)


def measure_uncached(
    plans: Mapping[str, Sequence[PlannedRow]], settings: SweepSettings, metrics: Sequence[str]
) -> dict[str, Entry]:
    """Run in an empty store, so that nothing is cached and nothing is left behind."""
    check_costs([row.job for plan in plans.values() for row in plan if row.job], settings)
    # A cluster's workers share the current folder, but not this machine's temporary one.
    parent = None if settings.executor.is_local else Path.cwd()
    with (
        TemporaryDirectory(prefix=".scintime-check-", dir=parent) as results,
        open_executor(results, settings) as executor,
    ):
        return measure_entries(plans, executor, metrics=metrics)
