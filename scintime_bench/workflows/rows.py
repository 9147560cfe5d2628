"""What a sweep asks for, row by row, before anything is loaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, TypeAlias, get_args

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import pick, require
from scintime_bench.core.method import Method
from scintime_bench.scoring import singe
from scintime_bench.scoring.align import RankBy
from scintime_bench.scoring.candidates import CandidateRule
from scintime_bench.scoring.metrics import check_recall_limit

Protocol: TypeAlias = Literal["default", "beeline", "singe"]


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
    rank_by: RankBy = None
    protocol: Protocol = "default"
    candidates: CandidateRule = "default"
    n_permutations: int = 1000
    views: bool = True

    def __post_init__(self) -> None:
        pick("protocol", self.protocol, dict.fromkeys(get_args(Protocol)))
        pick("candidate set", self.candidates, dict.fromkeys(get_args(CandidateRule)))
        require(
            isinstance(self.n_permutations, Integral) and self.n_permutations >= 0,
            f"n_permutations={self.n_permutations!r} must be a whole number, or 0 for no nulls.",
        )
        if self.recall_limit is not None:
            check_recall_limit(self.recall_limit)

    @property
    def follows_paper(self) -> bool:
        """Whether the protocol is a paper's, which takes an edge list's rows as they are."""
        return self.protocol != "default"

    def recall_limit_for(self, dataset: Dataset | None) -> float:
        """Return the limit that was set, or else the protocol's or the dataset's."""
        is_singe = self.protocol == "singe"
        default = singe.RECALL_LIMIT if is_singe else (dataset or Dataset).recall_limit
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
