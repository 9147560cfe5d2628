"""The driver's end of the worker: run a job in a process of its own."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import cloudpickle

from scintime_bench.core.method import Job, Outcome
from scintime_bench.core.network import Network
from scintime_bench.engine.store import Store
from scintime_bench.engine.worker import Request

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
LOG_LIMIT_BYTES = 100_000
START_WORKER = """
import sys
from multiprocessing.connection import Connection
driver = Connection(int(sys.argv[1]))
sys.path[:] = driver.recv()
from scintime_bench.engine.worker import serve
serve(driver)
"""


@contextmanager
def start_worker(n_threads: int) -> Iterator[Connection]:
    """Start a worker. It stops, with any job it is running, when the connection closes."""
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            # -P: a random.py in the current folder must not hide the standard library's.
            [sys.executable, "-P", "-u", "-c", START_WORKER, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            # The variables also reach libraries loaded later, and external commands.
            env=os.environ | dict.fromkeys(THREAD_VARIABLES, str(n_threads)),
            # Ctrl-C reaches the driver alone, which then closes the connection.
            start_new_session=True,
        )
    try:
        with ours:
            ours.send(sys.path)
            yield ours
    finally:
        process.wait()


def run_isolated(
    worker: Connection,
    job: Job,
    networks: Sequence[Network],
    store: Store,
    *,
    n_threads: int,
    time_limit_s: float | None,
) -> Outcome:
    """Run a job, which stores its own network, and return how it ended with what it printed."""
    with tempfile.TemporaryDirectory(prefix="scintime-bench-") as folder:
        request = Request(Path(folder, "job"), Path(folder, "log"), store, n_threads, time_limit_s)
        with request.job_file.open("wb") as file:
            cloudpickle.dump((replace(job, members=()), networks), file)
        request.log_file.touch()
        worker.send(request)
        while isinstance(message := worker.recv(), logging.LogRecord):
            logger = logging.getLogger(message.name)
            if logger.isEnabledFor(message.levelno):
                logger.handle(message)
        with request.log_file.open("rb") as log:
            log.seek(max(request.log_file.stat().st_size - LOG_LIMIT_BYTES, 0))
            return replace(message, log=log.read().decode(errors="replace"))
