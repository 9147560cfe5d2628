"""The driver's end of the workers: run a job in a process of its own."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from scintime_bench.core.method import Outcome
from scintime_bench.engine.request import Request

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)
START_SERVER = """
import importlib, sys
from multiprocessing.connection import Connection
driver = Connection(int(sys.argv[1]))
sys.path[:] = driver.recv()
importlib.import_module(sys.argv[2]).serve(driver)
"""
POLL_INTERVAL_S = 0.1

OnRecord = Callable[[logging.LogRecord], None]


def thread_environment(n_threads: int) -> dict[str, str]:
    """Return an environment whose cap reaches libraries loaded later, and external commands."""
    return os.environ | dict.fromkeys(THREAD_VARIABLES, str(n_threads))


def start_server(module: str, request: Request) -> tuple[Connection, subprocess.Popen[bytes]]:
    """Call a module's `serve` in a new process, with the other end of the returned connection."""
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            # -P: a random.py in the current folder must not hide the standard library's.
            [sys.executable, "-P", "-u", "-c", START_SERVER, str(theirs.fileno()), module],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env=thread_environment(request.limits.n_threads),
            # Ctrl-C reaches the driver alone, which then closes the connection.
            start_new_session=True,
        )
    ours.send(request.search_path)
    return ours, process


class _Worker:
    """A worker process. It stops, with any job it is running, when the connection closes."""

    def __init__(self, request: Request) -> None:
        self.code = request.code
        self.connection, self.process = start_server("scintime_bench.engine.worker", request)

    def run(self, request: Request, on_record: OnRecord, is_stopped: Callable[[], bool]) -> Outcome:
        if request.code != self.code:
            self.connection.send(None)
            self.code = request.code
        self.connection.send(request)
        while not is_stopped():
            if self.connection.poll(POLL_INTERVAL_S):
                if isinstance(message := self.connection.recv(), Outcome):
                    return message
                on_record(message)
        raise CancelledError

    def close(self) -> None:
        self.connection.close()
        self.process.wait()


class Workers:
    """The workers of one sweep on one machine: as many as it has had jobs there at once."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []

    def run(self, request: Request, on_record: OnRecord, is_stopped: Callable[[], bool]) -> Outcome:
        """Run a job, which stores its own network. Raise `CancelledError` once `is_stopped`."""
        worker = self._take() or _Worker(request)
        try:
            outcome = worker.run(request, on_record, is_stopped)
        except (EOFError, ConnectionError):
            worker.close()
            return Outcome("failed", "The process that watched over the method was killed.")
        except BaseException:
            worker.close()
            raise
        self._idle.append(worker)
        return outcome

    def _take(self) -> _Worker | None:
        with suppress(IndexError):
            while (worker := self._idle.pop()).process.poll() is not None:
                worker.close()
            return worker
        return None

    def close(self) -> None:
        while worker := self._take():
            worker.close()
