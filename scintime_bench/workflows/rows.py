"""What a sweep asks for, row by row, before anything is loaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.method import Method


@dataclass(frozen=True, eq=False)
class Choice:
    """A dataset, ordering or gold standard, as the function that makes it.

    Rows that ask for the same thing share one `Choice`, so it is made once.
    """

    name: str
    make: Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Inference:
    """A method, with the ordering that it gets and the methods whose networks it takes."""

    method: Method
    pseudotime: Choice | None
    members: tuple["Inference", ...] = ()

    @property
    def orderings(self) -> list[str]:
        """The names of the orderings that it or its members use."""
        own = [self.pseudotime.name] if self.pseudotime else []
        return sorted({*own, *(name for member in self.members for name in member.orderings)})


@dataclass(frozen=True)
class Scoring:
    """How a network is scored. The fields are top-level settings."""

    recall_limit: float | None = None
    rank_by: Literal["magnitude", "value"] | None = None

    def recall_limit_for(self, dataset: Dataset | None) -> float:
        """Return the limit that was set, or else the dataset's."""
        default = (dataset or Dataset).recall_limit
        return default if self.recall_limit is None else self.recall_limit


@dataclass(frozen=True, eq=False)
class Row:
    """One line of the results."""

    dataset: Choice
    inference: Inference
    gold_standard: Choice | None
    seed: int
    scoring: Scoring
    is_control: bool = False
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """The settings that were changed for this row, such as `method.params.replicates`."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """What the hyperparameters among them would have been."""
    config: Mapping[str, Any] = field(default_factory=dict)
    """Every setting, resolved."""
