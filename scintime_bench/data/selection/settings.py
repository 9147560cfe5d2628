"""The `dataset.*` settings that choose cells and genes. docs/preprocessing.md explains them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scintime_bench.core.errors import require

_RANGES: dict[str, tuple[float, float | None]] = {
    "min_umis": (0, None),
    "max_umis": (0, None),
    "min_genes": (0, None),
    "max_mito_share": (0, 1),
    "min_cells": (0, None),
    "min_cell_share": (0, 1),
    "n_variable_genes": (2, None),
    "n_trend_genes": (0, None),
    "max_p_value": (0, 1),
    "max_cells": (2, None),
    "added_dropout": (0, 0.99),
    "sampling_seed": (0, None),
}


@dataclass(frozen=True, kw_only=True)
class Selection:
    """In the order in which they apply. The defaults keep every cell, gene and value."""

    min_umis: float | None = None
    max_umis: float | None = None
    min_genes: int | None = None
    max_mito_share: float | None = None
    mito_prefix: str = "MT-"
    min_cells: int | None = None
    min_cell_share: float | None = None
    n_variable_genes: int | None = None
    n_trend_genes: int | None = None
    tfs: str | Sequence[str] | None = None
    gene_ordering: str | None = None
    max_p_value: float | None = 0.01
    bonferroni: bool = True
    trend_genes_by: Literal["variance", "p_value"] = "variance"
    added_dropout: float = 0.0
    max_cells: int | None = None
    sampling_seed: int = 0

    def __post_init__(self) -> None:
        for name, (lowest, highest) in _RANGES.items():
            value = getattr(self, name)
            allowed = f"{lowest} or more" if highest is None else f"{lowest} to {highest}"
            require(
                value is None or lowest <= value <= (highest or value),
                f"dataset.{name}={value} is out of range. Use {allowed}.",
            )
        require(
            self.n_variable_genes is None or self.n_trend_genes is None,
            "dataset.n_variable_genes and n_trend_genes both choose the genes. Set only one.",
        )
