"""Record a sweep's scores as a baseline, and check later code against it."""

import logging
import secrets
from collections.abc import Mapping, Sequence
from contextlib import chdir
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from scintime_bench.api.regression_sweep import (
    N_SEEDS,
    RUN_KEYS,
    compose_recipe,
    is_run_key,
    measure_uncached,
    overridden,
    sweep_folder,
    with_gate_defaults,
)
from scintime_bench.api.sweeps import SWEPT, as_list
from scintime_bench.config.overrides import key_of
from scintime_bench.config.sweep import compose_sweep, require_only, sets
from scintime_bench.core.errors import InputError, MethodError, pick, quote_some, require
from scintime_bench.report.regression import format_verdict, junit_verdict, markdown_verdict
from scintime_bench.workflows.regression.baseline import (
    Baseline,
    Entry,
    read_baseline,
    write_baseline,
)
from scintime_bench.workflows.regression.compare import (
    Finding,
    Verdict,
    compare_runtimes,
    compare_scores,
)
from scintime_bench.workflows.regression.limits import Tolerance, check_timing, merge_tolerances
from scintime_bench.workflows.regression.measure import (
    METRICS,
    plan_entries,
    random_seeds,
)
from scintime_bench.workflows.regression.noise import MIN_SEEDS
from scintime_bench.workflows.regression.paths import portable_recipe

logger = logging.getLogger(__name__)


def record_baseline(
    path: str | PathLike[str],
    *overrides: str,
    settings: Mapping[str, Any] | None = None,
    config_dir: str | PathLike[str] | None = None,
    metrics: Sequence[str] = (),
    tolerance: Tolerance = None,
    **choices: Any,
) -> Baseline:
    """Run a sweep uncached, and write its scores and how to rerun it to `path`.

    The sweep is given as to `benchmark`, in names and paths. With none, or only seeds, the one in
    `path` is recorded again. `tolerance` replaces the seed noise, for all metrics or by metric.
    """
    path = Path(path)
    given = {key: [value] for key, value in (settings or {}).items()}
    for key, value in choices.items():
        if values := as_list(value) if key in SWEPT else [value]:
            given[key] = values
    if "seed" in given:
        overrides = (*overrides, f"seed={','.join(map(str, given.pop('seed')))}")
    local = [text for text in overrides if is_run_key(text)]
    local_given = {key: given.pop(key) for key in list(given) if is_run_key(key)}
    overrides = tuple(text for text in overrides if text not in local)
    is_new_sweep = bool({*map(key_of, overrides)} - {"seed"} or given or config_dir)
    # Reading it also keeps any other kind of file from being overwritten.
    old = read_baseline(path) if path.exists() or not (is_new_sweep or overrides) else None
    tolerances = merge_tolerances(old.tolerances if old else {}, tolerance)
    if old and not is_new_sweep:
        recipe, metrics = overridden(old.sweep, overrides), metrics or old.metrics
    else:
        recipe = with_gate_defaults(portable_recipe(path, overrides, given, config_dir))
    for metric in metrics:
        pick("metric to gate", metric, dict.fromkeys(METRICS))
    with chdir(sweep_folder(path, recipe)):
        sweep = compose_recipe(replace(recipe, given=recipe.given | local_given), local)
        plans = plan_entries(sweep.rows)
        for name, plan in plans.items():
            require(
                "all" in tolerances or not 0 < len(random_seeds(plan)) < MIN_SEEDS,
                f"{name} is random, and its noise cannot be told from under {MIN_SEEDS} seeds. "
                f"Record with 'seed=range({N_SEEDS})', or set a tolerance.",
            )
        rows = measure_uncached(plans, sweep.settings, metrics)
    _require_scores(rows, metrics)
    baseline = Baseline(sweep=recipe, metrics=list(metrics), tolerances=tolerances, rows=rows)
    write_baseline(baseline, path)
    if old and (lost := [name for name in old.rows if name not in rows]):
        logger.warning("%s no longer gates %s.", path, quote_some(lost))
    return baseline


def check(
    path: str | PathLike[str],
    *overrides: str,
    fresh_seeds: bool = False,
    tolerance: Tolerance = None,
    reference: str | None = None,
    max_slowdown: float | None = None,
    junit: str | PathLike[str] | None = None,
    markdown: str | PathLike[str] | None = None,
) -> Verdict:
    """Rerun a baseline's sweep uncached, and return the findings and whether it `passed`.

    `overrides` may set the seeds, and how jobs run. With a `reference` method, a row also fails
    if it has become over `max_slowdown` times slower (2 by default) relative to that method.
    """
    path = Path(path)
    baseline = read_baseline(path)
    require_only(overrides, ["seed", *RUN_KEYS], verb="check")
    tolerances = merge_tolerances(baseline.tolerances, tolerance)
    check_timing(baseline, reference, max_slowdown)
    writers = [(junit, junit_verdict), (markdown, markdown_verdict)]
    outputs = {Path(file).resolve(): write for file, write in writers if file}
    require(path.resolve() not in outputs, f"{path} is the baseline. Write the report elsewhere.")
    if fresh_seeds:
        require(not sets(overrides, "seed"), "Give either fresh seeds or seed=, not both.")
        n_seeds = max(1, *(len(entry.seeds) for entry in baseline.rows.values()))
        first = 1000 + secrets.randbelow(1_000_000)
        overrides = (*overrides, f"seed=range({first},{first + n_seeds})")
    # A mistake in these arguments is bad input, whereas a sweep that no longer starts is a finding.
    asked = compose_sweep([*overrides, "method=random", "controls=[]"])
    seeds = [row.seed for row in asked.rows] if sets(overrides, "seed") else []
    try:
        with chdir(sweep_folder(path, baseline.sweep)):
            sweep = compose_recipe(baseline.sweep, overrides)
            now = measure_uncached(plan_entries(sweep.rows), sweep.settings, baseline.metrics)
    except InputError as error:
        findings = [Finding(name, "status", "missing", detail=str(error)) for name in baseline.rows]
    else:
        findings = list(compare_scores(baseline.rows, now, tolerances))
        if reference:
            findings += compare_runtimes(
                baseline.rows, now, reference=reference, max_slowdown=max_slowdown or 2
            )
    verdict = Verdict(str(path), findings, seeds)
    for file, write in outputs.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(write(verdict), encoding="utf-8")
    return verdict


def assert_no_regression(path: str | PathLike[str], *overrides: str, **options: Any) -> None:
    """Raise `AssertionError`, with what moved, unless `check` passes with the same arguments."""
    __tracebackhide__ = True
    if not (verdict := check(path, *overrides, **options)):
        raise AssertionError(
            f"Regression against {path}\n{format_verdict(verdict)}\n"
            f"If this is intended, run: scintime-bench check {path} --record"
        )


def _require_scores(rows: Mapping[str, Entry], metrics: Sequence[str]) -> None:
    for name, entry in rows.items():
        if entry.status == "failed":
            raise MethodError(f"Nothing was recorded, as {name} failed. {entry.reason}")
        require(
            entry.scores or entry.status == "skipped",
            f"{name} has none of the metrics {', '.join(metrics)}. Add one of its protocol's.",
        )
    require(any(entry.scores for entry in rows.values()), "Every row was skipped. Use other data.")
