"""What runs on a Dask worker, which may outlive many sweeps."""

import logging
import pickle
import threading
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from distributed import get_worker
from joblib import parallel_config

from scintime_bench.core.errors import MethodError
from scintime_bench.core.method import Fingerprint, Outcome
from scintime_bench.core.parallel import map_threads
from scintime_bench.engine.fingerprint import digest, is_package_file
from scintime_bench.engine.isolate import Workers
from scintime_bench.engine.request import Request

_workers: dict[str, Workers] = {}
"""By sweep, so that none inherits code that an earlier one loaded."""
_loaded: dict[Path, str] = {}
"""The digest of each file of the package that this process may have imported to compute pieces."""
_lock = threading.Lock()


def run_whole(request: Request, sweep: str) -> tuple[Outcome, list[logging.LogRecord]]:
    """Run a job in a process of its own, and return its outcome with its messages."""
    if not request.job_file.exists():
        return Outcome("failed", _not_shared(request.job_file)), []
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    with _lock:
        # A driver that was killed could not say that its sweep had ended.
        for other in _workers.keys() - {sweep}:
            _workers[other].close()
        workers = _workers.setdefault(sweep, Workers())
    records: list[logging.LogRecord] = []

    def keep(record: logging.LogRecord) -> None:
        if record.levelno >= logging.INFO:
            records.append(record)

    def is_stopped() -> bool:
        # Dask interrupts no task. It only marks one that nobody waits for any longer.
        return task.state == "cancelled" or worker.status.name.startswith("clos")

    return workers.run(request, keep, is_stopped), records


def end_sweep(sweep: str) -> None:
    """Free the idle processes and the data that a sweep has left on this worker."""
    if workers := _workers.get(sweep):
        workers.close()
    _load_function.cache_clear()


def compute_pieces(path: Path, request: Request, items: Sequence[Any]) -> tuple[list[Any], float]:
    """Apply the function in a file to some items, and return the results with their CPU time."""
    with _lock:
        if not path.exists():
            raise MethodError(_not_shared(path))
        _require_same_package(request.read_fingerprint())
        function = _load_function(path)

    def timed(item: Any) -> tuple[Any, float]:
        started_s = time.thread_time()
        return function(item), time.thread_time() - started_s

    with parallel_config(backend="threading", n_jobs=request.limits.n_threads):
        results, times_s = zip(*map_threads(timed, items), strict=True)
    return list(results), sum(times_s)


def _require_same_package(planned: Fingerprint) -> None:
    for path, code in planned.files.items():
        if is_package_file(path):
            if path not in _loaded:
                _loaded[path] = digest(path.read_bytes()) if path.is_file() else ""
            if _loaded[path] != code:
                raise MethodError(f"{path} has changed since a Dask worker read it. Restart them.")


@lru_cache(maxsize=1)
def _load_function(path: Path) -> Callable[[Any], Any]:
    with path.open("rb") as file:
        return pickle.load(file)


def _not_shared(path: Path) -> str:
    return (
        f"A Dask worker cannot see {path.parents[2]}. "
        "Put the results folder on a file system that every worker shares."
    )
