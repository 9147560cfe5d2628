"""Spread independent pieces of work over threads, or over a cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from scintime_bench.core.errors import require
from scintime_bench.core.progress import report_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

SCHEDULER_VARIABLES = (
    "SLURM_CPUS_PER_TASK",
    "SLURM_CPUS_ON_NODE",
    "NCPUS",
    "NSLOTS",
    "LSB_DJOB_NUMPROC",
)
"""Where Slurm, PBS, Grid Engine and LSF say how many cores a batch job was given."""


class Checkpoint(Protocol):
    """Where the totals of one call of `accumulate` are kept, should the job be killed."""

    def restore(self, totals: np.ndarray) -> int:
        """Fill in the saved totals, if there are any, and return how many items they hold."""

    def update(self, totals: np.ndarray, n_done: int) -> None:
        """Save the totals of the first `n_done` items, if that is worth its time."""


def count_cores() -> int:
    """Count the cores that CPU affinity, a container's quota and a batch scheduler allow."""
    from joblib import cpu_count

    granted = [os.getenv(name, "") for name in SCHEDULER_VARIABLES]
    return min([cpu_count(), *(int(text) for text in granted if text.isdecimal() and int(text))])


def count_threads(n_threads: int | None) -> int:
    """Return `n_threads`, or for None the number of cores that this process may use."""
    require(n_threads is None or n_threads >= 1, f"n_threads={n_threads} must be 1 or more.")
    return n_threads or count_cores()


@contextmanager
def use_threads(n_threads: int) -> Iterator[None]:
    """Point joblib at that many threads, and cap BLAS and OpenMP at the same."""
    from joblib import parallel_config

    with parallel_config(backend="threading", n_jobs=n_threads), threadpool_limits(n_threads):
        yield


def map_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield `function(item)` in the order of `items`, from joblib's threads.

    BLAS is held to one thread: more would oversubscribe the cores, and would let the thread
    count change the rounding.
    """
    from joblib import Parallel, delayed

    with threadpool_limits(1, user_api="blas"):
        yield from Parallel(return_as="generator", batch_size=1)(
            delayed(function)(item) for item in items
        )


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], *, unit: str
) -> Iterator[Result]:
    """Yield `function(item)` in the order of `items`, and report progress counted in `unit`.

    The work runs on threads, so `function` should spend its time outside the GIL.
    """
    report_progress(unit, 0, len(items))
    for n_done, result in enumerate(map_threads(function, items), start=1):
        report_progress(unit, n_done, len(items))
        yield result


# The engine sets these two inside a job's own process, so that algorithms need not know of it.
map_pieces: ContextVar[Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]] = ContextVar(
    "map_pieces", default=map_threads
)
next_checkpoint: ContextVar[Callable[[], Checkpoint | None]] = ContextVar(
    "next_checkpoint", default=lambda: None
)


@dataclass(frozen=True)
class Division(Generic[Item, Result]):
    """A way to compute an item's result in parts, which gives a cluster more pieces to share."""

    function: Callable[[tuple[Item, Any]], Any]
    """Takes an item with one of the `parts`."""
    parts: Sequence[Any]
    join: Callable[[Item, list[Any]], Result]
    """Must give exactly the result of the undivided item."""

    def map(self, items: Sequence[Item]) -> Iterator[Result]:
        results = map_pieces.get()(self.function, list(product(items, self.parts)))
        for item in items:
            yield self.join(item, list(islice(results, len(self.parts))))
        # Running off the end lets the cluster's map clean up.
        next(results, None)


def accumulate(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    totals: np.ndarray,
    add: Callable[[np.ndarray, int, Result], object],
    *,
    unit: str,
    division: Division[Item, Result] | None = None,
) -> np.ndarray:
    """Call `add(totals, index, function(item))` in the order of `items`, and return `totals`.

    This is a method's long loop, run on the job's threads. A killed job resumes from its saved
    totals, so `add` must change nothing else. On a cluster `function` runs on other machines, so it
    must be picklable and have no side effect. Only a cluster uses the `division`.
    """
    checkpoint = next_checkpoint.get()()
    n_restored = checkpoint.restore(totals) if checkpoint else 0
    report_progress(unit, n_restored, len(items))
    if division and map_pieces.get() is not map_threads:
        results = division.map(items[n_restored:])
    else:
        results = map_pieces.get()(function, items[n_restored:])
    # Checkpoints go by the order of loops, which an inner loop would shift on resuming.
    outermost = next_checkpoint.set(lambda: None)
    try:
        for index, result in enumerate(results, n_restored):
            add(totals, index, result)
            if checkpoint:
                checkpoint.update(totals, index + 1)
            report_progress(unit, index + 1, len(items))
    finally:
        next_checkpoint.reset(outermost)
    return totals
