"""A method, one run of it, and how that run ended."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.network import Network

INPUTS = (
    "expression",
    "counts",
    "pseudotime",
    "branches",
    "regulators",
    "metadata",
    "seed",
    "networks",
)
"""All that a method can ask for. A gold standard is not among them."""


@dataclass(frozen=True)
class Fingerprint:
    """What a method's code was when its jobs were planned."""

    digest: str
    files: Mapping[Path, str]
    """The digest of each file that went into it."""


@dataclass(frozen=True, eq=False)
class Method:
    """A function, command or file that gives a network."""

    name: str
    function: Callable[..., Any]
    """Picklable, and called with the inputs and `params` as keywords."""
    inputs: Mapping[str, bool]
    """The names it asks for, each mapped to whether it cannot do without."""
    params: Mapping[str, Any]
    fingerprint: Fingerprint
    directed: bool | None = None
    """Whether it claims to tell A -> B from B -> A; None if it does not say."""
    preferred_pseudotime: str = "given"
    citation: str = ""
    built_in: str = ""
    """The name of the package's own adapter that it runs, if any."""
    timed: bool = True
    """False when the edges were computed elsewhere, so that their cost is unknown."""
    divisible: bool = False
    """Whether its long loop is one of `accumulate`, which a cluster's workers can share."""
    datasets: Sequence[str] | None = None
    """The only datasets that it applies to; None allows all."""

    @property
    def uses_pseudotime(self) -> bool:
        return "pseudotime" in self.inputs or "branches" in self.inputs


@dataclass(frozen=True, eq=False)
class Job:
    """One inference. Jobs with the same `key` give the same network."""

    method: Method
    dataset: Dataset
    seed: int
    key: str
    digests: Mapping[str, str]
    """Of the inputs that the method asked for."""
    members: tuple["Job", ...] = ()
    """The jobs whose networks it takes as input."""


@dataclass(frozen=True)
class Cost:
    """What a method took, compilation aside, and where."""

    runtime_s: float
    cpu_time_s: float
    peak_memory_mb: float
    n_threads: int
    host: str


@dataclass(frozen=True, eq=False)
class Outcome:
    """How a job ended. It has a network exactly when it is done."""

    status: Literal["done", "skipped", "failed", "timed_out"]
    reason: str = ""
    network: Network | None = None
    cost: Cost | None = None
    cached: bool = False
    log: str = field(default="", repr=False)
