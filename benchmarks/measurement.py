"""One row of the speed table, and the clocks that the benchmark modules share."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

Result = TypeVar("Result")

ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OPENBLAS", "OMP", "MKL", "RAYON", "NUMBA")}


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """Our time and the peer's for the same work, both in `unit`, such as "ms per target"."""

    work: str
    ours: float
    unit: str = "s"
    peer: str = ""
    theirs: float | None = None
    target: float | None = None
    """The least speed-up that we accept."""
    limit: float | None = None
    """The most time that we accept, in `unit`."""
    agreement: str = ""
    note: str = ""
    peak_gb: float | None = None
    limit_gb: float | None = None

    @property
    def speedup(self) -> float | None:
        return None if self.theirs is None else self.theirs / self.ours

    @property
    def misses(self) -> bool:
        bounds = [
            (self.target, self.speedup),
            (self.ours, self.limit),
            (self.peak_gb, self.limit_gb),
        ]
        return any(low is not None and high is not None and low > high for low, high in bounds)


class MissingPeerError(Exception):
    """The peer is not installed, and cannot be installed for the run."""


def mean_of(rows: Sequence[Measurement], *, work: str, target: float) -> Measurement:
    """Return the geometric mean of rows that share a peer and a unit."""
    return Measurement(
        work=work,
        ours=geometric_mean(row.ours for row in rows),
        unit=rows[0].unit,
        peer=rows[0].peer,
        theirs=geometric_mean(row.theirs for row in rows),
        target=target,
    )


def best_of(
    function: Callable[[], Result],
    *,
    n_runs: int = 3,
    clock: Callable[[], float] = time.process_time,
) -> tuple[float, Result]:
    """Return the seconds of the fastest run, which leaves out compilation, and the last result."""
    seconds = []
    for _ in range(n_runs):
        start = clock()
        result = function()
        seconds.append(clock() - start)
    return min(seconds), result


def require_agreement(agrees: bool, work: str, evidence: str) -> str:
    """Return `evidence` for the table, or stop: a time means nothing if the answer is wrong."""
    if not agrees:
        raise SystemExit(f"{work}: the answers differ ({evidence}).")
    return evidence


def run_peer(
    script: str, *arguments: object, packages: Sequence[str], python: str = "3.11"
) -> None:
    """Run a script of this folder on one thread, in an environment that holds only `packages`."""
    command = ["uv", "run", "--quiet", "--no-project", "--isolated", "--python", python]
    command += [f"--with={package}" for package in packages]
    _run([*command, "python"], script, arguments)


def run_r(script: str, *arguments: object) -> None:
    """Run an R script of this folder on one thread, with the `Rscript` on the path."""
    _run(["Rscript"], script, arguments)


def _run(program: list[str], script: str, arguments: Sequence[object]) -> None:
    command = [*program, str(Path(__file__).with_name(script)), *map(str, arguments)]
    try:
        subprocess.run(command, check=True, env=os.environ | ONE_THREAD)
    except FileNotFoundError as error:
        raise MissingPeerError(f"{script} needs {program[0]} on the path.") from error


def peak_memory_gb() -> float:
    """Return the most memory that this process has held."""
    # macOS counts bytes, and Linux kibibytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9
