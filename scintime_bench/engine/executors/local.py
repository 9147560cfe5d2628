"""Run jobs on this machine."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from scintime_bench.core.errors import require
from scintime_bench.core.method import Job, Outcome
from scintime_bench.core.parallel import count_cores, count_threads
from scintime_bench.engine.estimate import estimate_job, machine_memory_gb
from scintime_bench.engine.isolate import OnRecord, Workers
from scintime_bench.engine.request import Request
from scintime_bench.engine.store import Store

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Local:
    """`n_jobs` at once, which share the cores equally. None runs as many as the cores hold."""

    n_jobs: int | None = 1
    is_local = True

    def __post_init__(self) -> None:
        check_n_jobs(self.n_jobs)

    def threads_per_job(self, n_threads: int | None) -> int:
        return share_cores(self.n_jobs, n_threads)

    @contextmanager
    def start(self, store: Store, n_threads: int) -> Iterator["_LocalRunner"]:
        with closing(Workers()) as workers:
            yield _LocalRunner(workers, fit_to_cores(self.n_jobs, n_threads))


@dataclass(frozen=True)
class _LocalRunner:
    workers: Workers
    n_jobs: int

    def count_at_once(self, jobs: Sequence[Job]) -> int:
        return fit_to_memory(self.n_jobs, jobs)

    def choose_divided(self, jobs: Sequence[Job]) -> list[Job]:
        return []

    def run(
        self, request: Request, on_record: OnRecord, is_stopped: Callable[[], bool], *, divide: bool
    ) -> Outcome:
        return self.workers.run(request, on_record, is_stopped)


def check_n_jobs(n_jobs: int | None) -> None:
    require(n_jobs is None or n_jobs >= 1, f"executor.n_jobs={n_jobs} must be 1 or more.")


def share_cores(n_jobs: int | None, n_threads: int | None) -> int:
    """Return the threads of each job: those asked for, or else its share of the cores."""
    if n_threads is not None:
        return count_threads(n_threads)
    return 1 if n_jobs is None else max(count_cores() // n_jobs, 1)


def fit_to_cores(n_jobs: int | None, n_threads: int) -> int:
    """Return how many jobs can run at once with no core shared."""
    n_fitting = max(count_cores() // n_threads, 1)
    if n_jobs is not None and n_jobs > n_fitting:
        logger.info(
            "Running %d jobs at once, not %d: each has %d of %d cores.",
            *(n_fitting, n_jobs, n_threads, count_cores()),
        )
    return min(n_jobs or n_fitting, n_fitting)


def fit_to_memory(n_jobs: int, jobs: Sequence[Job]) -> int:
    """Return how many of the largest jobs are expected to fit in memory, up to `n_jobs`."""
    if n_jobs == 1:
        return 1
    needs_gb = sorted((estimate_job(job).memory_gb for job in jobs), reverse=True)
    n_fitting = n_jobs
    while n_fitting > 1 and sum(needs_gb[:n_fitting]) > machine_memory_gb():
        n_fitting -= 1
    if n_fitting < n_jobs:
        logger.info("Running %d jobs at once, not %d, to fit in memory.", n_fitting, n_jobs)
    return n_fitting
