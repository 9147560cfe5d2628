"""What runs on a Dask worker, which may outlive many sweeps. It imports no method's code."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

from distributed import get_worker

from scintime_bench.core.errors import MethodError
from scintime_bench.core.method import Outcome
from scintime_bench.engine.isolate import POLL_INTERVAL_S, Workers, start_server
from scintime_bench.engine.processes import descendants_exceed, explain_exit
from scintime_bench.engine.request import Request


class _PieceProcess:
    """Holds one loop's function, with its data, from task to task."""

    def __init__(self, request: Request, path: Path) -> None:
        self.path = path
        self.memory_limit_gb = request.limits.memory_limit_gb
        self.connection, self.process = start_server(f"{__package__}.piece_process", request)
        self.connection.send((request, path))

    def compute(self, items: Sequence[Any], is_stopped: Callable[[], bool]) -> Any:
        try:
            self.connection.send(items)
            while not self.connection.poll(POLL_INTERVAL_S):
                if is_stopped():
                    raise CancelledError
                limit_gb = self.memory_limit_gb
                if limit_gb and descendants_exceed(limit_gb, root=self.process.pid):
                    raise MethodError(f"Stopped at the memory limit of {limit_gb:g} GB.")
            return self.connection.recv()
        except (EOFError, ConnectionError):
            raise MethodError(explain_exit(self.process.wait())) from None

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.connection.close()


_workers: dict[str, Workers] = {}
"""By sweep, so that none inherits code that an earlier one loaded."""
_idle_pieces: list[_PieceProcess] = []
_lock = threading.Lock()


def run_whole(request: Request, sweep: str) -> tuple[Outcome, list[logging.LogRecord]]:
    """Run a job in a process of its own, and return its outcome with its messages."""
    if not request.job_file.exists():
        return Outcome("failed", _not_shared(request.job_file)), []
    _take_idle(None)
    with _lock:
        # A driver that was killed could not say that its sweep had ended.
        for other in _workers.keys() - {sweep}:
            _workers[other].close()
        workers = _workers.setdefault(sweep, Workers())
    records: list[logging.LogRecord] = []

    def keep(record: logging.LogRecord) -> None:
        if record.levelno >= logging.INFO:
            records.append(record)

    return workers.run(request, keep, _watch_task()), records


def compute_pieces(path: Path, request: Request, items: Sequence[Any]) -> tuple[list[Any], float]:
    """Apply the function in a file to some items, and return the results with their CPU time."""
    if not path.exists():
        raise MethodError(_not_shared(path))
    process = _take_idle(path) or _PieceProcess(request, path)
    try:
        answer = process.compute(items, _watch_task())
    except BaseException:
        process.close()
        raise
    _idle_pieces.append(process)
    if isinstance(answer, Exception):
        raise answer
    return answer


def end_sweep(sweep: str) -> None:
    """Free the idle processes that a sweep has left on this worker."""
    if workers := _workers.get(sweep):
        workers.close()
    _take_idle(None)


def _take_idle(path: Path | None) -> _PieceProcess | None:
    """Return an idle process that holds the function in `path`, and end those of ended loops."""
    with _lock:
        for ended in [one for one in _idle_pieces if path is None or not one.path.exists()]:
            _idle_pieces.remove(ended)
            ended.close()
        found = next((one for one in _idle_pieces if one.path == path), None)
        if found:
            _idle_pieces.remove(found)
        return found


def _watch_task() -> Callable[[], bool]:
    """Dask interrupts no task. It only marks one that nobody waits for any longer."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled" or worker.status.name.startswith("clos")


def _not_shared(path: Path) -> str:
    return (
        f"A Dask worker cannot see {path.parents[2]}. "
        "Put the results folder on a file system that every worker shares."
    )
