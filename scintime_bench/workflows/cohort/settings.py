"""The settings of a cohort analysis. docs/cohort.md explains them."""

from collections.abc import Sequence
from dataclasses import dataclass

from scintime_bench.core.errors import require

INTERFERON_GENES = (
    *(f"IFNA{number}" for number in (1, 2, 4, 5, 6, 7, 8, 10, 13, 14, 16, 17, 21)),
    *("IFNB1", "IFNG", "IFNL1", "IFNL2", "IFNL3", "IFNL4", "IFNE", "IFNW1", "IFNK"),
    *("ISG15", "ISG20"),
)


@dataclass(frozen=True, kw_only=True)
class CohortSettings:
    """In the order in which they apply. A column left at None is used if it has its own name."""

    patient: str = "patient"
    group: str | None = None
    case: str | bool = "case"
    control: str | bool | None = None
    cell_type: str | None = None
    panel: str | None = None
    lineage: str | None = None
    cell_types: Sequence[str] | None = None
    min_subset_cells: int = 20
    max_genes: int | None = None
    min_gene_cells: int = 10
    min_gene_share: float = 0.05
    min_score: float = 1e-5
    relations_per_gene: float | None = 5.0
    threshold: float | None = None
    consensus_genes: tuple[int, int] = (60, 105)
    adjust: bool = True
    n_permutations: int = 1000
    fdr: float = 0.05

    def __post_init__(self) -> None:
        for name, lowest in (
            ("min_subset_cells", 10),
            ("min_gene_cells", 1),
            ("min_score", 0),
            ("n_permutations", 100),
        ):
            value = getattr(self, name)
            require(value >= lowest, f"{name}={value} must be {lowest} or more.")
        require(
            self.max_genes is None or self.max_genes >= 2,
            f"max_genes={self.max_genes} must be 2 or more, or null for all.",
        )
        require(
            0 <= self.min_gene_share <= 1,
            f"min_gene_share={self.min_gene_share} must be a share of the cells, from 0 to 1.",
        )
        require(
            self.cell_type is None or self.panel is None,
            "cell_type and panel both give the cell types. Set only one.",
        )
        require(
            self.relations_per_gene is None or self.relations_per_gene > 0,
            f"relations_per_gene={self.relations_per_gene} must be above 0, or null for all.",
        )
        threshold = 1 if self.threshold is None else self.threshold
        require(
            0 < threshold < 1 or (threshold >= 1 and threshold % 1 == 0),
            f"threshold={threshold} must be a number of patients, or a share of them below 1.",
        )
        require(
            2 <= self.consensus_genes[0] <= self.consensus_genes[1],
            f"consensus_genes={list(self.consensus_genes)} must be a range, such as [60,105].",
        )
        require(0 < self.fdr < 1, f"fdr={self.fdr} must be between 0 and 1.")
