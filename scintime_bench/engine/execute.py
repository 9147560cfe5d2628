"""Get each job's outcome: from the store if it is there, else from a process of its own."""

import logging
import pickle
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import cloudpickle
from filelock import Timeout

from scintime_bench.core.method import Cost, Job, Outcome
from scintime_bench.engine.executors.runner import Backend, Runner
from scintime_bench.engine.request import Limits, Request
from scintime_bench.engine.store import Store

logger = logging.getLogger(__name__)

LOG_LIMIT_BYTES = 100_000
LOCK_INTERVAL_S = 0.2


class Executor(ExitStack):
    """Runs each job at most once, where `backend` says. Use it in `with`."""

    def __init__(self, store: Store, backend: Backend, limits: Limits, *, use_cache: bool) -> None:
        super().__init__()
        self.store = store
        self.backend = backend
        self.limits = limits
        self.use_cache = use_cache
        # Networks are not kept here, so that memory stays flat over a long sweep.
        self._endings: dict[str, Future[Outcome]] = {}
        self._stopped = threading.Event()
        self._is_concurrent = False

    @cached_property
    def _runner(self) -> Runner:
        """Started on first use, so that a sweep that is all cached needs no cluster."""
        return self.enter_context(self.backend.start(self.store, self.limits.n_threads))

    def outcomes(self, jobs: Sequence[Job]) -> Iterator[Outcome]:
        """Yield the jobs' outcomes in order, running as many at once as the backend allows."""
        self.start(jobs)
        return map(self.outcome, jobs)

    def start(self, jobs: Sequence[Job]) -> None:
        """Set jobs going ahead of their turn, if several can run at once."""
        pending = [job for job in with_members(jobs) if not self._is_settled(job)]
        if not pending:
            return
        for job in self._runner.choose_divided(pending):
            # Each has the whole cluster to itself, so that its runtime means something.
            self._ending(job, divide=True)
        n_at_once = self._runner.count_at_once(pending)
        if n_at_once == 1:
            # A job then waits for its turn, and shares no core with the scoring of the last.
            return
        self._is_concurrent = True
        pool = ThreadPoolExecutor(n_at_once, thread_name_prefix="job")
        self.callback(pool.shutdown, cancel_futures=True)
        self.callback(self._stopped.set)
        for job in pending:
            # Members come first, so a job that waits for them cannot hold them up.
            if job.key not in self._endings:
                self._endings[job.key] = pool.submit(self._run, job)

    def outcome(self, job: Job) -> Outcome:
        """Return the job's outcome. Only the first to ask for a new network sees it as uncached."""
        outcome = self._load(job)
        if outcome.status == "done" and not outcome.cached:
            self._endings[job.key] = _settled(Outcome("done", cached=True))
        return outcome

    def _load(self, job: Job, *, may_rerun: bool = True) -> Outcome:
        if job.key not in self._endings and self.use_cache and (old := self.store.load(job.key)):
            return old
        if (ended := self._ending(job)).status != "done":
            return ended
        if stored := self.store.load(job.key):
            return replace(stored, cached=ended.cached, log=ended.log)
        if may_rerun:
            # It was pruned or damaged between its job's end and its turn.
            self._endings.pop(job.key, None)
            return self._load(job, may_rerun=False)
        return Outcome("failed", f"The network could not be read back from {self.store.folder}.")

    def _is_settled(self, job: Job) -> bool:
        return job.key in self._endings or (self.use_cache and self.store.path(job.key).exists())

    def _ending(self, job: Job, *, divide: bool = False) -> Outcome:
        if job.key not in self._endings:
            self._endings[job.key] = _settled(self._run(job, divide=divide))
        return self._endings[job.key].result()

    def _run(self, job: Job, *, divide: bool = False) -> Outcome:
        members = [self._load(member) for member in job.members]
        for member, outcome in zip(job.members, members, strict=True):
            if outcome.status != "done":
                return Outcome(outcome.status, f"Its member {member.method.name}: {outcome.reason}")
        with self._locked(job):
            # Another sweep may have stored it in the meantime.
            if self.use_cache and self.store.is_sound(job.key):
                return Outcome("done", cached=True)
            with self.store.attempt(job, resume=self.use_cache):
                ended = self._send(job, members, divide=divide)
                own = members and ended.status == "done" and self.store.load(job.key)
                if own and own.network:
                    costs = [own.cost, *(member.cost for member in members)]
                    self.store.save(job, own.network, _total(costs))
        return ended

    @contextmanager
    def _locked(self, job: Job) -> Iterator[None]:
        """Wait for any other sweep that is running the same job."""
        with ExitStack() as stack:
            has_said = False
            while True:
                try:
                    stack.enter_context(self.store.lock(job.key))
                    break
                except Timeout:
                    if not has_said:
                        logger.info("Waiting for another sweep's run of %s.", job.method.name)
                    has_said = True
                    if self._stopped.wait(LOCK_INTERVAL_S):
                        raise CancelledError from None
            yield

    def _send(self, job: Job, members: Sequence[Outcome], *, divide: bool) -> Outcome:
        fingerprint = job.method.fingerprint
        request = Request(
            job.key, fingerprint.digest, self.store, self.limits, Path.cwd(), list(sys.path)
        )
        with request.job_file.open("wb") as file:
            # First and apart, so that changed code is found before it is imported.
            pickle.dump(fingerprint, file)
            cloudpickle.dump((job, [member.network for member in members]), file)
        request.log_file.write_bytes(b"")
        ended = self._runner.run(request, self._show, self._stopped.is_set, divide=divide)
        with request.log_file.open("rb") as log:
            log.seek(max(request.log_file.stat().st_size - LOG_LIMIT_BYTES, 0))
            return replace(ended, log=log.read().decode(errors="replace"))

    def _show(self, record: logging.LogRecord) -> None:
        source = logging.getLogger(record.name)
        # The progress of several jobs would fight over one bar.
        is_hidden = self._is_concurrent and hasattr(record, "progress")
        if source.isEnabledFor(record.levelno) and not is_hidden:
            source.handle(record)


def with_members(jobs: Iterable[Job]) -> list[Job]:
    """List distinct jobs, each after those whose networks it takes."""
    found: dict[str, Job] = {}
    for job in jobs:
        for one in (*with_members(job.members), job):
            found.setdefault(one.key, one)
    return list(found.values())


def _settled(outcome: Outcome) -> Future[Outcome]:
    future: Future[Outcome] = Future()
    future.set_result(outcome)
    return future


def _total(costs: list[Cost | None]) -> Cost | None:
    """Add the members' costs to a job's own: it could not have run without them."""
    known = [cost for cost in costs if cost is not None]
    if len(known) < len(costs):
        return None
    return replace(
        known[0],
        runtime_s=sum(cost.runtime_s for cost in known),
        cpu_time_s=sum(cost.cpu_time_s for cost in known),
        peak_memory_mb=max(cost.peak_memory_mb for cost in known),
    )
