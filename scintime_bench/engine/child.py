"""The life of the process that runs one job."""

import errno
import logging
import logging.handlers
import os
import pickle
import sys
import tempfile
import traceback
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

import joblib  # noqa: F401  Every job uses it, so the worker loads it once.

from scintime_bench.core.errors import InputError, MethodError, UnsuitableDataError, describe_crash
from scintime_bench.core.method import Job, Outcome
from scintime_bench.core.parallel import map_pieces, next_checkpoint, use_threads
from scintime_bench.engine.checkpoint import checkpoints
from scintime_bench.engine.fingerprint import require_unchanged
from scintime_bench.engine.infer import infer_network
from scintime_bench.engine.measure import Clock
from scintime_bench.engine.request import Request


class _PipeHandler(logging.handlers.QueueHandler):
    def __init__(self, connection: Connection) -> None:
        logging.Handler.__init__(self)
        self.connection = connection

    def enqueue(self, record: logging.LogRecord) -> None:
        self.connection.send(record)


def run_child(request: Request, parent: Connection, scratch: str) -> NoReturn:
    """Send log records, and then the job's outcome with the names of the modules it imported."""
    try:
        os.setpgid(0, 0)
        with suppress(OSError):
            # When memory runs out, Linux then kills the job and not the sweep.
            Path("/proc/self/oom_score_adj").write_text("1000")
        tempfile.tempdir = os.environ["TMPDIR"] = scratch
        logger = logging.getLogger("scintime_bench")
        logger.setLevel(logging.DEBUG)
        logger.addHandler(_PipeHandler(parent))
        logger.propagate = False
        known = set(sys.modules)
        outcome = _attempt(request)
        parent.send((outcome, [name for name in sys.modules if name not in known]))
    finally:
        os._exit(1)


def _attempt(request: Request) -> Outcome:
    try:
        _run_job(request)
    except UnsuitableDataError as error:
        return Outcome("skipped", str(error))
    except (InputError, MethodError) as error:
        return Outcome("failed", str(error))
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return Outcome("failed", "The disk is full. Make room, and run the same command again.")
        with suppress(OSError):
            traceback.print_exc()
        return Outcome("failed", describe_crash(error))
    return Outcome("done")


def _run_job(request: Request) -> None:
    request.enter()
    with request.job_file.open("rb") as file:
        require_unchanged(pickle.load(file))
        job: Job
        job, networks = pickle.load(file)
    n_threads = request.limits.n_threads
    with use_threads(n_threads), Clock(n_threads) as clock, ExitStack() as stack:
        next_checkpoint.set(checkpoints(request.store.workspace(job.key), clock))
        if request.helpers:
            map_pieces.set(stack.enter_context(request.helpers.connect(request, clock)))
        network = infer_network(job, networks)
        cost = clock.cost()
    request.store.save(job, network, cost if job.method.timed else None)
