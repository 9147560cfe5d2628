"""Get ready to run jobs as a sweep's settings say."""

import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from scintime_bench.config.sweep import SweepSettings
from scintime_bench.core.method import Job
from scintime_bench.engine.estimate import announce_costs
from scintime_bench.engine.execute import Executor
from scintime_bench.engine.request import Limits
from scintime_bench.engine.store import open_results


def job_limits(settings: SweepSettings) -> Limits:
    return Limits(
        n_threads=settings.executor.threads_per_job(settings.n_threads),
        time_limit_s=settings.time_limit_s,
        memory_limit_gb=settings.memory_limit_gb,
    )


def check_costs(jobs: Iterable[Job], settings: SweepSettings) -> None:
    """Announce large jobs, and refuse any that cannot fit. A cluster's memory is not known here."""
    unknown = None if settings.executor.is_local else math.inf
    memory_gb = unknown if settings.memory_gb is None else settings.memory_gb
    announce_costs(jobs, n_threads=job_limits(settings).n_threads, memory_gb=memory_gb)


def open_executor(results: str | PathLike[str], settings: SweepSettings) -> Executor:
    """Open a results folder, and return an executor for use in `with`."""
    store = open_results(Path(results).resolve())
    return Executor(store, settings.executor, job_limits(settings), use_cache=settings.cache)
