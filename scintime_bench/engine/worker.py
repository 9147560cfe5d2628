"""The process that forks once a job. Jobs start in milliseconds, and share nothing.

It is started as a module, and not by multiprocessing, which would run the user's script again.
"""

import faulthandler
import logging
import logging.handlers
import os
import pickle
import signal
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import NoReturn

from scintime_bench.core.errors import InputError, MethodError, UnsuitableDataError
from scintime_bench.core.method import Job, Outcome
from scintime_bench.core.parallel import use_threads
from scintime_bench.engine.infer import infer_network
from scintime_bench.engine.measure import measure
from scintime_bench.engine.store import Store


@dataclass(frozen=True)
class Request:
    """What the driver sends. The job stays in its file until after the fork, as it imports code."""

    job_file: Path
    log_file: Path
    store: Store
    n_threads: int
    time_limit_s: float | None


def serve(driver: Connection) -> None:
    """Answer each request with log records and then an outcome, until the driver has gone."""
    with suppress(EOFError, ConnectionError):
        while True:
            driver.send(_supervise(driver.recv(), driver))


def _supervise(request: Request, driver: Connection) -> Outcome:
    reader, writer = Pipe(duplex=False)
    if (pid := os.fork()) == 0:
        driver.close()
        reader.close()
        _run_child(request, writer)
    writer.close()
    with suppress(OSError):
        os.setpgid(pid, pid)
    try:
        outcome = _relay(pid, reader, driver, request.time_limit_s)
    finally:
        reader.close()
        # The whole group, so that nothing the method started outlives it.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if outcome is not None:
        return outcome
    if status >= 0:
        return Outcome("failed", f"The method ended its process, with exit code {status}.")
    hint = ", which usually means that memory ran out" if status == -signal.SIGKILL else ""
    return Outcome("failed", f"The method was killed by {signal.Signals(-status).name}{hint}.")


def _relay(
    pid: int, child: Connection, driver: Connection, time_limit_s: float | None
) -> Outcome | None:
    """Pass on the child's log records until it reports an outcome; None if it dies first."""
    started = time.monotonic()
    while time_limit_s is None or time.monotonic() - started < time_limit_s:
        ready = wait([child, driver], timeout=0.1)
        if driver in ready:
            raise EOFError("The driver sends nothing during a job, so it has gone.")
        if child in ready:
            try:
                message = child.recv()
            except (EOFError, OSError):
                return None
            if isinstance(message, Outcome):
                return message
            driver.send(message)
        elif _has_exited(pid) and not child.poll():
            # A process that the method forked can hold the pipe open after a crash.
            return None
    return Outcome("timed_out", f"Stopped at the time limit of {time_limit_s:g} s.")


def _has_exited(pid: int) -> bool:
    # macOS has no waitid before Python 3.13.
    waitid = getattr(os, "waitid", None)
    return bool(waitid and waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))


class _PipeHandler(logging.handlers.QueueHandler):
    def __init__(self, connection: Connection) -> None:
        logging.Handler.__init__(self)
        self.connection = connection

    def enqueue(self, record: logging.LogRecord) -> None:
        self.connection.send(record)


def _run_child(request: Request, parent: Connection) -> NoReturn:
    try:
        os.setpgid(0, 0)
        # What a method prints goes to its log, and never into `--json` output.
        log = os.open(request.log_file, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(log, 1)
        os.dup2(log, 2)
        faulthandler.enable()
        logger = logging.getLogger("scintime_bench")
        logger.setLevel(logging.DEBUG)
        logger.addHandler(_PipeHandler(parent))
        logger.propagate = False
        parent.send(_run_job(request))
    finally:
        os._exit(1)


def _run_job(request: Request) -> Outcome:
    try:
        with request.job_file.open("rb") as file:
            job: Job
            job, networks = pickle.load(file)
        with use_threads(request.n_threads):
            network, cost = measure(
                lambda: infer_network(job, networks), n_threads=request.n_threads
            )
        request.store.save(job.key, network, cost if job.method.timed else None)
    except UnsuitableDataError as error:
        return Outcome("skipped", str(error))
    except (InputError, MethodError) as error:
        return Outcome("failed", str(error))
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return Outcome("failed", f"{type(error).__name__}: {error}")
    return Outcome("done")
