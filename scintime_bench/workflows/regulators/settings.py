"""The settings of the `regulators` analysis. docs/regulators.md explains them."""

from collections.abc import Sequence
from dataclasses import dataclass

from scintime_bench.analysis.embedding import Embedding, require_installed
from scintime_bench.analysis.gene_ranking import Profile, Score
from scintime_bench.core.errors import require

_LOWEST = {
    "svd_rank": 2,
    "perplexity": 1,
    "n_seeds": 1,
    "n_clusters": 1,
    "n_top_regulators": 1,
    "min_set_size": 1,
}


@dataclass(frozen=True, kw_only=True)
class RegulatorSettings:
    """The defaults are the paper's, apart from `n_seeds`, which does not change the ranking."""

    quality_control: bool = True
    branch: str | None = None
    profile: Profile = "incoming"
    score: Score = "mahalanobis"
    svd_rank: int = 50
    embedding: Embedding = "tsne"
    perplexity: float = 30.0
    n_seeds: int = 5
    n_clusters: int = 50
    n_top_regulators: int = 30
    min_set_size: int = 15
    max_set_size: int = 500
    drop_ribosomal: bool = False
    genes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, lowest in (_LOWEST | {"max_set_size": self.min_set_size}).items():
            value = getattr(self, name)
            require(value >= lowest, f"{name}={value} must be {lowest} or more.")
        require_installed(self.embedding)
