"""What a method may see. A dataset never holds a gold standard."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_array
Normalization: TypeAlias = bool | Literal["pearson"]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Checked expression data. Gene and cell names are unique strings, in any order."""

    name: str
    expression: Matrix
    """Cells x genes, finite, as read: counts are not yet normalised."""
    cells: pd.Index
    genes: pd.Index
    is_counts: bool
    pseudotime: pd.DataFrame | None = None
    """Indexed by `cells`, a float column per branch, NaN for a cell that is off the branch."""
    regulators: pd.Index | None = None
    """The genes that may regulate; None allows all."""
    markers: tuple[str, ...] = ()
    """Genes whose summed expression orders the cells. Some may be absent from `genes`."""
    metadata: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Indexed by `cells`, or empty."""
    normalize: Normalization = True
    """What methods see of counts: logs after scaling for library size, residuals, or the counts."""
    recall_limit: float = 0.1
    """Where the early metrics stop."""
    library_sizes: np.ndarray | None = None
    """Each cell's counts before genes were dropped; None if `expression` still has them all."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The name in `genes` of each identifier, such as Ensembl's, that the file also gave."""

    @property
    def has_negative_values(self) -> bool:
        matrix = self.expression
        return bool((matrix if isinstance(matrix, np.ndarray) else matrix.data).min(initial=0) < 0)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {len(self.cells)} cells x {len(self.genes)} genes)"
