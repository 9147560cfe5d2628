"""Run a sweep and log it."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from scintime_bench.api.loading import dataset_choice, gold_standard_choice
from scintime_bench.api.reporting import write_report
from scintime_bench.core.errors import require
from scintime_bench.core.parallel import count_threads

if TYPE_CHECKING:
    from scintime_bench.config.sweep import SweepSettings

logger = logging.getLogger(__name__)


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
) -> pd.DataFrame:
    """Infer, score and log a sweep, as `scintime-bench run` does, and return a line per row.

    `overrides` are written as on the command line. The keywords named after config groups take a
    name, a path or an object, or a list of them to sweep. `settings` gives other keys one value.
    """
    # Imported here so that the other functions start without them.
    from scintime_bench.config.sweep import compose_sweep
    from scintime_bench.engine.estimate import announce_costs
    from scintime_bench.engine.execute import Executor
    from scintime_bench.engine.store import open_results
    from scintime_bench.tracking.sweep_log import log_sweep
    from scintime_bench.workflows.benchmark import plan_benchmark, run_benchmark

    require(
        all(isinstance(name, str) for name in _listed(pseudotime)),
        "Here pseudotime= names orderings. Put values in the dataset, with sb.make_dataset.",
    )
    axes = {
        "dataset": [dataset_choice(value) for value in _listed(dataset)],
        "method": _listed(method),
        "pseudotime": _listed(pseudotime),
        "gold_standard": [gold_standard_choice(value) for value in _listed(gold_standard)],
        "seed": _listed(seed),
        "experiment": _listed(experiment),
    }
    given = {key: values for key, values in axes.items() if values}
    given |= {key: [value] for key, value in (settings or {}).items()}
    sweep = compose_sweep(overrides, given=given, config_dir=config_dir)
    n_threads = count_threads(sweep.settings.n_threads)
    plan = plan_benchmark(sweep.rows)
    announce_costs(
        [planned.job for planned in plan if planned.job],
        n_threads=n_threads,
        memory_gb=sweep.settings.memory_gb,
    )
    folder = Path(results).resolve()
    executor = Executor(
        open_results(folder),
        n_threads=n_threads,
        time_limit_s=sweep.settings.time_limit_s,
        use_cache=sweep.settings.cache,
    )
    with (
        executor,
        log_sweep(
            folder,
            sweep.rows,
            uri=sweep.settings.tracking_uri,
            experiment=sweep.settings.tracking_experiment,
        ) as log,
    ):
        scores = pd.DataFrame(
            {**result.labels, **result.metrics, **log(result)}
            for result in run_benchmark(plan, executor)
        )
    if sweep.settings.report:
        _write_report(results, scores["sweep_id"][0], sweep.settings)
    return scores


def _write_report(results: str | PathLike[str], sweep_id: str, settings: "SweepSettings") -> None:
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


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
