"""The process that forks once a job. Jobs start in milliseconds, and share nothing.

It is started as a module, and not by multiprocessing, which would run the user's script again.
Between it and the jobs stands a process for each run of one method's jobs, which holds the
libraries that this method imports. So a job's peak memory does not depend on other methods.
"""

import os
import signal
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe, wait
from typing import NoReturn

from scintime_bench.core.method import Outcome
from scintime_bench.engine.checkpoint import earlier_runtime_s
from scintime_bench.engine.child import run_child
from scintime_bench.engine.processes import (
    adopt_orphans,
    descendants_exceed,
    explain_exit,
    kill_descendants,
)
from scintime_bench.engine.request import Limits, Request

SAFE_TO_SHARE = ("llvmlite", "numba", "numpy", "pandas", "scipy", "sklearn")
"""Libraries that start no thread and draw no seed when they are imported."""
POLL_INTERVAL_S = 0.1


def serve(driver: Connection) -> None:
    """Answer each request with log records and then an outcome, until the driver has gone."""
    adopt_orphans()
    status = 0
    with _scratch_folder(None) as folder:
        while status == 0:
            if (pid := os.fork()) == 0:
                _serve_one_method(driver, folder)
            status = os.waitpid(pid, 0)[1]
        kill_descendants()


def _scratch_folder(parent: str | None) -> tempfile.TemporaryDirectory[str]:
    prefix = "job-" if parent else "scintime-bench-"
    return tempfile.TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True)


def _serve_one_method(driver: Connection, folder: str) -> NoReturn:
    """Exit with 0 when the driver sends None, which it does before another method's job."""
    try:
        adopt_orphans()
        imported: Sequence[str] = ()
        while (request := driver.recv()) is not None:
            for name in imported:
                if name.partition(".")[0] in SAFE_TO_SHARE:
                    with suppress(Exception):
                        import_module(name)
            with _scratch_folder(folder) as scratch:
                outcome, imported = _supervise(request, driver, scratch)
            driver.send(outcome)
        os._exit(0)
    finally:
        os._exit(1)


def _supervise(request: Request, driver: Connection, scratch: str) -> tuple[Outcome, Sequence[str]]:
    # Otherwise a method that resumes could outlast the time limit by being run again.
    started_s = time.monotonic() - earlier_runtime_s(request.store.workspace(request.key))
    reader, writer = Pipe(duplex=False)
    if (pid := os.fork()) == 0:
        driver.close()
        reader.close()
        run_child(request, writer, scratch)
    writer.close()
    with suppress(OSError):
        os.setpgid(pid, pid)
    try:
        ending = _relay(pid, reader, driver, request.limits, started_s)
    finally:
        reader.close()
        # The whole group, and then any that left it, so that nothing outlives the method.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        kill_descendants()
    return ending or (Outcome("failed", explain_exit(status)), ())


def _relay(
    pid: int, child: Connection, driver: Connection, limits: Limits, started_s: float
) -> tuple[Outcome, Sequence[str]] | None:
    """Pass on the child's log records until it ends or passes a limit; None if it dies."""
    checked_s = time.monotonic()
    while True:
        ready = wait([child, driver], timeout=POLL_INTERVAL_S)
        if driver in ready:
            raise EOFError("The driver sends nothing during a job, so it has gone.")
        if child in ready:
            try:
                message = child.recv()
            except (EOFError, OSError):
                return None
            if isinstance(message, tuple):
                return message
            driver.send(message)
        elif _has_exited(pid) and not child.poll():
            # A process that the method forked can hold the pipe open after a crash.
            return None
        if time.monotonic() - checked_s >= POLL_INTERVAL_S:
            checked_s = time.monotonic()
            if stopped := _past_limit(limits, checked_s - started_s):
                return stopped, ()


def _past_limit(limits: Limits, elapsed_s: float) -> Outcome | None:
    if limits.time_limit_s is not None and elapsed_s >= limits.time_limit_s:
        return Outcome("timed_out", f"Stopped at the time limit of {limits.time_limit_s:g} s.")
    if limits.memory_limit_gb is not None and descendants_exceed(limits.memory_limit_gb):
        return Outcome("failed", f"Stopped at the memory limit of {limits.memory_limit_gb:g} GB.")
    return None


def _has_exited(pid: int) -> bool:
    # macOS has no waitid before Python 3.13.
    waitid = getattr(os, "waitid", None)
    return bool(waitid and waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
