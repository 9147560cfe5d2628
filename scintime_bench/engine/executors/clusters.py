"""The settings of the executors that use Dask, which is imported only when one starts."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, TypeAlias

from scintime_bench.core.errors import require
from scintime_bench.core.parallel import count_threads
from scintime_bench.engine.executors.local import check_n_jobs, fit_to_cores, share_cores
from scintime_bench.engine.executors.runner import Runner
from scintime_bench.engine.store import Store

Divide: TypeAlias = Literal["auto"] | bool


@dataclass(frozen=True, kw_only=True)
class Dask:
    """The scheduler at `address` or, with none, `n_jobs` workers on this machine's loopback."""

    address: str | None = None
    n_jobs: int | None = None
    divide: Divide = "auto"

    def __post_init__(self) -> None:
        check_n_jobs(self.n_jobs)

    @property
    def is_local(self) -> bool:
        return self.address is None

    def threads_per_job(self, n_threads: int | None) -> int:
        return share_cores(self.n_jobs if self.is_local else None, n_threads)

    @contextmanager
    def start(self, store: Store, n_threads: int) -> Iterator[Runner]:
        from scintime_bench.engine.executors.dask_runner import DaskRunner
        from scintime_bench.engine.executors.launch import existing_cluster, local_cluster

        n_jobs = fit_to_cores(self.n_jobs, n_threads) if self.is_local else self.n_jobs
        cluster = (
            existing_cluster(self.address)
            if self.address
            else local_cluster(n_jobs or 1, n_threads)
        )
        with (
            cluster as client,
            DaskRunner(client, n_jobs=n_jobs, divide=self.divide, is_local=self.is_local) as runner,
        ):
            yield runner


@dataclass(frozen=True, kw_only=True)
class Slurm:
    """`n_jobs` Slurm jobs, each a Dask worker with `n_threads` cores and `memory_gb`."""

    n_jobs: int = 4
    memory_gb: float = 8
    walltime: str = "12:00:00"
    queue: str | None = None
    account: str | None = None
    interface: str | None = None
    directives: Sequence[str] = ()
    prologue: Sequence[str] = ()
    divide: Divide = "auto"
    is_local = False

    def __post_init__(self) -> None:
        check_n_jobs(self.n_jobs)
        require(self.memory_gb > 0, f"executor.memory_gb={self.memory_gb} must be above 0.")
        # YAML reads a bare 48:00:00 as 172800, which Slurm would take for minutes.
        require(
            not self.walltime.isdecimal(),
            f"executor.walltime={self.walltime} has no unit. Write it as 48:00:00, and in a YAML "
            "file put quotes around it.",
        )
        for key in ("walltime", "queue", "account", "interface"):
            value = getattr(self, key)
            # They are written into a shell script.
            require(
                value is None or re.fullmatch(r"[\w.,:+@-]+", value),
                f"executor.{key}={value!r} must be one word. Other options of sbatch go in "
                "executor.directives.",
            )

    def threads_per_job(self, n_threads: int | None) -> int:
        return count_threads(1 if n_threads is None else n_threads)

    @contextmanager
    def start(self, store: Store, n_threads: int) -> Iterator[Runner]:
        from scintime_bench.engine.executors.dask_runner import DaskRunner
        from scintime_bench.engine.executors.slurm import slurm_cluster

        with (
            slurm_cluster(self, store.folder.with_name("slurm"), n_threads) as client,
            DaskRunner(client, n_jobs=self.n_jobs, divide=self.divide, is_local=False) as runner,
        ):
            yield runner
