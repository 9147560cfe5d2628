"""Run a sweep and log it."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.api.loading import dataset_choice, gold_standard_choice
from scintime_bench.api.reporting import write_report
from scintime_bench.api.running import check_costs, job_limits, open_executor
from scintime_bench.config.sweep import Sweep, SweepSettings, compose_sweep
from scintime_bench.core.errors import require
from scintime_bench.engine.store import open_results
from scintime_bench.workflows.benchmark import plan_benchmark, run_benchmark
from scintime_bench.workflows.preview import preview_jobs

logger = logging.getLogger(__name__)

SWEPT = ("dataset", "method", "pseudotime", "gold_standard", "seed", "experiment")
"""The keywords for which a list is a sweep."""


def benchmark(
    *overrides: str,
    dataset: Any = None,
    method: Any = None,
    pseudotime: str | Sequence[str] | None = None,
    gold_standard: Any = None,
    seed: int | Sequence[int] | None = None,
    experiment: str | None = None,
    settings: Mapping[str, Any] | None = None,
    results: str | PathLike[str] = "results",
    config_dir: str | PathLike[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Infer, score and log a sweep, as `scintime-bench run` does, and return a line per row.

    `overrides` are written as on the command line. The keywords named after config groups take a
    name, a path or an object, or a list of them to sweep. Further keywords give a setting one
    value, as in `report=False`, and `settings` takes those with a dot in their name.
    """
    # Imported here so that a dry run starts without MLflow.
    from scintime_bench.tracking.sweep_log import log_sweep

    axes = {"dataset": dataset, "method": method, "pseudotime": pseudotime, "seed": seed}
    axes |= {"gold_standard": gold_standard, "experiment": experiment}
    sweep = _compose(overrides, settings=settings, config_dir=config_dir, **axes, **options)
    plan = plan_benchmark(sweep.rows)
    check_costs([planned.job for planned in plan if planned.job], sweep.settings)
    folder = Path(results).resolve()
    executor = open_executor(folder, sweep.settings)
    with (
        log_sweep(
            folder,
            sweep.rows,
            uri=sweep.settings.tracking_uri,
            experiment=sweep.settings.tracking_experiment,
        ) as log,
        executor,
    ):
        scores = pd.DataFrame(
            {**result.labels, **result.metrics, **log(result)}
            for result in run_benchmark(plan, executor)
        )
    if sweep.settings.report:
        _write_report(results, scores["sweep_id"][0], sweep.settings)
    return scores


def dry_run(
    *overrides: str, results: str | PathLike[str] = "results", **choices: Any
) -> pd.DataFrame:
    """List the jobs that `benchmark` would run with the same arguments, and run and write nothing.

    A line says whether the job is cached, and what it is expected to cost.
    """
    sweep = _compose(overrides, **choices)
    store = open_results(Path(results).resolve(), create=False)
    return preview_jobs(
        plan_benchmark(sweep.rows),
        store if sweep.settings.cache else None,
        n_threads=job_limits(sweep.settings).n_threads,
    )


def _compose(
    overrides: Sequence[str],
    *,
    dataset: Any = None,
    method: Any = None,
    pseudotime: Any = None,
    gold_standard: Any = None,
    seed: Any = None,
    experiment: Any = None,
    settings: Mapping[str, Any] | None = None,
    config_dir: str | PathLike[str] | None = None,
    **options: Any,
) -> Sweep:
    require(
        all(isinstance(name, str) for name in as_list(pseudotime)),
        "Here pseudotime= names orderings. Put values in the dataset, with sb.make_dataset.",
    )
    axes = {
        "dataset": [dataset_choice(value) for value in as_list(dataset)],
        "method": as_list(method),
        "pseudotime": as_list(pseudotime),
        "gold_standard": [gold_standard_choice(value) for value in as_list(gold_standard)],
        "seed": as_list(seed),
        "experiment": as_list(experiment),
    }
    given = {key: values for key, values in axes.items() if values}
    given |= {key: [value] for key, value in {**(settings or {}), **options}.items()}
    return compose_sweep(overrides, given=given, config_dir=config_dir)


def _write_report(results: str | PathLike[str], sweep_id: str, settings: SweepSettings) -> None:
    try:
        page = write_report(
            results,
            sweeps=[sweep_id],
            tracking_uri=settings.tracking_uri,
            tracking_experiment=settings.tracking_experiment,
        )
    except Exception as error:
        # The scores may have taken days, and must reach the caller whatever happens here.
        logger.warning("The scores are logged, but their report failed: %r", error)
    else:
        logger.info("Report: %s", page)


def as_list(value: Any) -> list[Any]:
    """Return the values that a keyword sweeps over."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
