"""Spread independent pieces of work over whatever joblib has been pointed at."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from scintime_bench.core.errors import require
from scintime_bench.core.progress import report_progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def count_threads(n_threads: int | None) -> int:
    """Return `n_threads`, or for None the number of cores that this process may use."""
    require(n_threads is None or n_threads >= 1, f"n_threads={n_threads} must be 1 or more.")
    return n_threads or cpu_count()


@contextmanager
def use_threads(n_threads: int) -> Iterator[None]:
    """Point joblib at that many threads, and cap BLAS and OpenMP at the same."""
    with parallel_config(backend="threading", n_jobs=n_threads), threadpool_limits(n_threads):
        yield


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], *, unit: str
) -> Iterator[Result]:
    """Yield `function(item)` in the order of `items`, and report progress counted in `unit`.

    The engine points joblib at threads, so `function` should spend its time outside the GIL.
    BLAS is held to one thread: more would oversubscribe the cores, and would let the thread
    count change the rounding.
    """
    report_progress(unit, 0, len(items))
    with threadpool_limits(1, user_api="blas"):
        results = Parallel(return_as="generator", batch_size=1)(
            delayed(function)(item) for item in items
        )
        for n_done, result in enumerate(results, start=1):
            report_progress(unit, n_done, len(items))
            yield result
