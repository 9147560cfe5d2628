"""Inside a divided job: send its ensemble members, or its targets, to a Dask cluster."""

import sys
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Client, Future, Security

from scintime_bench.engine.discover import PLUGIN_PREFIX
from scintime_bench.engine.executors.dask_tasks import compute_pieces
from scintime_bench.engine.fingerprint import is_package_file
from scintime_bench.engine.measure import Clock
from scintime_bench.engine.request import Request

TASKS_AHEAD = 3
"""For each worker thread. More would hold more results while an earlier one is awaited."""
MOST_TASKS_A_SLOT = 100
"""Beyond this, items travel in batches, as each task costs some milliseconds."""


@dataclass(frozen=True)
class ClusterHelpers:
    """How a job's process reaches the cluster."""

    address: str
    security: Security

    @contextmanager
    def connect(
        self, request: Request, clock: Clock
    ) -> Iterator[Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]]:
        with closing(Client(self.address, security=self.security)) as client:
            yield partial(_map_pieces, client, request, clock)


def count_slots(client: Client) -> int:
    """Count the tasks that the cluster can run at once."""
    return sum(client.nthreads().values())


def _write_function(function: Callable[[Any], Any], path: Path, request: Request) -> None:
    """Pickle the user's code whole: another process cannot import an adapter by its name."""
    files = request.read_fingerprint().files
    for name, module in list(sys.modules.items()):
        source = Path(getattr(module, "__dict__", {}).get("__file__") or "").resolve()
        if name.startswith(PLUGIN_PREFIX) or (source in files and not is_package_file(source)):
            cloudpickle.register_pickle_by_value(module)
    with path.open("wb") as file:
        cloudpickle.dump(function, file)


def _map_pieces(
    client: Client,
    request: Request,
    clock: Clock,
    function: Callable[[Any], Any],
    items: Sequence[Any],
) -> Iterator[Any]:
    # The function holds the data. Unlike scattered data, a file survives the loss of a worker.
    path = request.job_file.with_name(f"{uuid.uuid4().hex}.pickle")
    _write_function(function, path, request)
    n_threads, n_slots = request.limits.n_threads, max(count_slots(client), 1)
    size = n_threads * max(len(items) // (n_threads * n_slots * MOST_TASKS_A_SLOT), 1)
    waiting = deque(items[start : start + size] for start in range(0, len(items), size))
    running: deque[Future] = deque()
    while waiting or running:
        # Counted each time, as workers come and go.
        n_slots = max(count_slots(client), 1)
        clock.n_threads = max(clock.n_threads, n_slots * n_threads)
        while waiting and len(running) < TASKS_AHEAD * n_slots:
            task = (compute_pieces, path, request, waiting.popleft())
            running.append(client.submit(*task, pure=False))
        results, cpu_time_s = running.popleft().result()
        clock.add(cpu_time_s=cpu_time_s)
        yield from results
    path.unlink()
