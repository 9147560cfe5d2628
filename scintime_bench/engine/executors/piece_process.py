"""The process in which a Dask worker computes the pieces of one loop, so that it can be killed."""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import cloudpickle

from scintime_bench.core.errors import InputError, MethodError, describe_crash
from scintime_bench.core.parallel import map_threads, use_threads
from scintime_bench.engine.fingerprint import require_unchanged
from scintime_bench.engine.request import Request

POLL_INTERVAL_S = 0.2


def serve(worker: Connection) -> None:
    """Answer each list of items with their results and CPU time, or with an error."""
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    request, path = worker.recv()
    function = None
    while True:
        items = worker.recv()
        try:
            function = function or _load(request, path)
            answer: Any = _compute(function, items, request.limits.n_threads)
        except (InputError, MethodError) as error:
            answer = error
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            answer = MethodError(describe_crash(error))
        worker.send_bytes(cloudpickle.dumps(answer))


def _load(request: Request, path: Path) -> Callable[[Any], Any]:
    request.enter()
    require_unchanged(request.read_fingerprint())
    with path.open("rb") as file:
        return pickle.load(file)


def _compute(function: Callable[[Any], Any], items: Any, n_threads: int) -> tuple[list[Any], float]:
    started_s = time.process_time()
    with use_threads(n_threads):
        results = list(map_threads(function, items))
    sys.stdout.flush()
    return results, time.process_time() - started_s


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(POLL_INTERVAL_S)
    os.killpg(0, signal.SIGKILL)
