"""What a driver asks of the process that runs a job."""

import faulthandler
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from scintime_bench.core.method import Fingerprint
from scintime_bench.engine.measure import Clock
from scintime_bench.engine.store import Store


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one job may use."""

    n_threads: int
    time_limit_s: float | None = None
    memory_limit_gb: float | None = None


class Helpers(Protocol):
    """Other machines, which compute the pieces of one job."""

    def connect(
        self, request: "Request", clock: Clock
    ) -> AbstractContextManager[Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]]:
        """Give a function that maps over items, in order."""


@dataclass(frozen=True)
class Request:
    """The job itself stays in its file until after the fork, as reading it imports code."""

    key: str
    code: str
    """The digest of the method's code."""
    store: Store
    limits: Limits
    folder: Path
    """The driver's current folder, from which the method's relative paths start."""
    search_path: Sequence[str]
    """The driver's `sys.path`."""
    helpers: Helpers | None = None

    @property
    def job_file(self) -> Path:
        return self.store.workspace(self.key) / "job.pickle"

    def enter(self) -> None:
        """Give this process the driver's folder and imports, and send its output to the log."""
        # What a method prints must never reach `--json` output.
        log = os.open(self.log_file, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(log, 1)
        os.dup2(log, 2)
        faulthandler.enable()
        os.chdir(self.folder)
        sys.path[:] = self.search_path

    def read_fingerprint(self) -> Fingerprint:
        """Return what the method's code was when the job was planned, and import none of it."""
        with self.job_file.open("rb") as file:
            return pickle.load(file)

    @property
    def log_file(self) -> Path:
        return self.store.workspace(self.key) / "log.txt"
