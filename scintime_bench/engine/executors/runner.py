"""What the engine needs of a place where jobs run."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from scintime_bench.core.method import Job, Outcome
from scintime_bench.engine.isolate import OnRecord
from scintime_bench.engine.request import Request
from scintime_bench.engine.store import Store


class Runner(Protocol):
    """A backend that has been started."""

    def count_at_once(self, jobs: Sequence[Job]) -> int:
        """Say how many of these jobs may run at the same time."""

    def choose_divided(self, jobs: Sequence[Job]) -> list[Job]:
        """Pick the jobs that should each be spread over all the workers."""

    def run(
        self, request: Request, on_record: OnRecord, is_stopped: Callable[[], bool], *, divide: bool
    ) -> Outcome:
        """Run a job, which stores its own network. Raise `CancelledError` once `is_stopped`."""


class Backend(Protocol):
    """An option of the `executor` group. Its fields are its settings."""

    @property
    def is_local(self) -> bool:
        """Whether jobs use this machine's memory."""

    def threads_per_job(self, n_threads: int | None) -> int:
        """Resolve the setting `n_threads`. Every whole job of a sweep gets the same."""

    def start(self, store: Store, n_threads: int) -> AbstractContextManager[Runner]:
        """Start what is needed, and stop it afterwards."""
