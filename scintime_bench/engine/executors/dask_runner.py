"""The driver's end of a Dask cluster."""

import logging
import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from dataclasses import replace

from distributed import Client, KilledWorker

from scintime_bench.core.errors import InputError
from scintime_bench.core.method import Job, Outcome
from scintime_bench.engine.estimate import estimate_job
from scintime_bench.engine.executors.clusters import Divide
from scintime_bench.engine.executors.dask_tasks import end_sweep, run_whole
from scintime_bench.engine.executors.local import fit_to_memory
from scintime_bench.engine.executors.pieces import ClusterHelpers, count_slots
from scintime_bench.engine.isolate import OnRecord, Workers
from scintime_bench.engine.request import Request

logger = logging.getLogger(__name__)

WORTH_DIVIDING_S = 2
MOST_AT_ONCE = 256
"""Jobs sent to a scheduler of unknown size, which may grow. Each holds a thread and a lock."""
POLL_INTERVAL_S = 0.2


class DaskRunner(ExitStack):
    """Sends whole jobs to workers, or runs a job here and sends them its pieces."""

    def __init__(
        self, client: Client, *, n_jobs: int | None, divide: Divide, is_local: bool
    ) -> None:
        super().__init__()
        self.client = client
        self.n_jobs = n_jobs
        self.divide = divide
        self.is_local = is_local
        self._sweep = uuid.uuid4().hex
        self._own_workers = Workers()
        self.callback(self._own_workers.close)
        self.callback(self._release_workers)
        if not count_slots(client):
            logger.info("Waiting for the cluster's first worker.")
            client.wait_for_workers(1)

    def _count_slots(self) -> int:
        return self.n_jobs or max(count_slots(self.client), 1)

    def count_at_once(self, jobs: Sequence[Job]) -> int:
        n_at_once = self.n_jobs or min(4 * self._count_slots(), MOST_AT_ONCE)
        return fit_to_memory(n_at_once, jobs) if self.is_local else n_at_once

    def choose_divided(self, jobs: Sequence[Job]) -> list[Job]:
        """Pick those that would still be running after the others had all finished."""
        divisible = [job for job in jobs if job.method.divisible and not job.members]
        if self.divide != "auto":
            return divisible if self.divide else []
        costs_s = {job.key: estimate_job(job).cpu_time_s or 0 for job in jobs}
        # A user's method has no estimate, so it is divided if its jobs would leave workers idle.
        unknown = [job for job in divisible if not costs_s[job.key]]
        too_few = unknown if len(unknown) < self._count_slots() else []
        # Two like jobs on two workers are better left whole, so a share is a little more than even.
        share_s = max(1.2 * sum(costs_s.values()) / self._count_slots(), WORTH_DIVIDING_S)
        return [job for job in divisible if costs_s[job.key] > share_s] + too_few

    def run(
        self, request: Request, on_record: OnRecord, is_stopped: Callable[[], bool], *, divide: bool
    ) -> Outcome:
        if divide:
            helpers = ClusterHelpers(self.client.scheduler.address, self.client.security)
            return self._own_workers.run(replace(request, helpers=helpers), on_record, is_stopped)
        future = self.client.submit(run_whole, request, self._sweep, pure=False)
        has_ended = threading.Event()
        future.add_done_callback(lambda _: has_ended.set())
        try:
            while not has_ended.wait(POLL_INTERVAL_S):
                if is_stopped():
                    raise CancelledError
            outcome, records = future.result()
        except KilledWorker:
            return Outcome("failed", "Every worker that took the job was lost, perhaps to memory.")
        except (CancelledError, OSError, ImportError) as error:
            if is_stopped():
                raise
            raise InputError(
                f"The Dask cluster could not run a job: {error!r}. Check that it is up, with the "
                "same installation. The same command then resumes."
            ) from error
        finally:
            future.release()
        for record in records:
            on_record(record)
        return outcome

    def _release_workers(self) -> None:
        if self.client.status == "running":
            with suppress(OSError):
                self.client.run(end_sweep, self._sweep, on_error="ignore")
