"""Get each job's outcome: from the store if it is there, else from a process of its own."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from multiprocessing.connection import Connection

from scintime_bench.core.method import Cost, Job, Outcome
from scintime_bench.engine.fingerprint import changed_files
from scintime_bench.engine.isolate import run_isolated, start_worker
from scintime_bench.engine.store import Store


class Executor(ExitStack):
    """Runs one job at a time on all its threads, so that runtimes compare. Use it in `with`."""

    def __init__(
        self, store: Store, *, n_threads: int, time_limit_s: float | None, use_cache: bool
    ) -> None:
        super().__init__()
        self.store = store
        self.n_threads = n_threads
        self.time_limit_s = time_limit_s
        self.use_cache = use_cache
        self._ended: dict[str, Outcome] = {}

    @cached_property
    def _worker(self) -> Connection:
        return self.enter_context(start_worker(self.n_threads))

    def outcome(self, job: Job) -> Outcome:
        """Return the job's outcome, running it and its members at most once."""
        ended = self._ended.get(job.key)
        if ended is not None and ended.status != "done":
            return ended
        if (ended or self.use_cache) and (stored := self.store.load(job.key)):
            return stored
        # Networks are not kept here, so that memory stays flat over a long sweep.
        ended = self._ended[job.key] = self._run(job)
        if ended.status != "done":
            return ended
        if (stored := self.store.load(job.key)) is None:
            return Outcome(
                "failed", f"The network could not be read back from {self.store.folder}."
            )
        return replace(stored, cached=False, log=ended.log)

    def _run(self, job: Job) -> Outcome:
        members = [self.outcome(member) for member in job.members]
        for member, outcome in zip(job.members, members, strict=True):
            if outcome.status != "done":
                return Outcome(outcome.status, f"Its member {member.method.name}: {outcome.reason}")
        if changed := changed_files(job.method.fingerprint):
            # The new code's network would be stored under the old code's key.
            return Outcome(
                "failed", f"{changed[0]} has changed since the sweep began. Run it again."
            )
        networks = [outcome.network for outcome in members if outcome.network is not None]
        ended = run_isolated(
            self._worker,
            job,
            networks,
            self.store,
            n_threads=self.n_threads,
            time_limit_s=self.time_limit_s,
        )
        if members and ended.status == "done" and (own := self.store.load(job.key)) and own.network:
            self.store.save(job.key, own.network, _total([own.cost, *(m.cost for m in members)]))
        return ended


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
