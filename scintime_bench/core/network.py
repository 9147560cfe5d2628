"""The result of inference, and the input of scoring."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

Extra: TypeAlias = bool | int | float | str | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Edge weights, ranked by magnitude. Zero means that the edge is not predicted."""

    weights: np.ndarray | sparse.csr_array
    """Regulators x targets."""
    regulators: pd.Index
    targets: pd.Index
    extras: Mapping[str, Extra] = field(default_factory=dict)
    """Named by-products, such as the chosen penalty."""

    def __repr__(self) -> str:
        return f"Network({len(self.regulators)} regulators x {len(self.targets)} targets)"

    def to_frame(self) -> pd.DataFrame:
        """Return the weights as a dense regulators x targets frame."""
        weights = self.weights if isinstance(self.weights, np.ndarray) else self.weights.toarray()
        return pd.DataFrame(weights, index=self.regulators, columns=self.targets)

    def edges(self, top: int | None = None) -> pd.DataFrame:
        """Return the non-zero edges as a `regulator, target, weight` table, strongest first."""
        is_dense = isinstance(self.weights, np.ndarray)
        entries = None if is_dense else sparse.coo_array(self.weights)
        weights = self.weights.ravel() if entries is None else entries.data
        strength = np.abs(weights)
        floor = np.partition(strength, -top)[-top] if top and top < len(strength) else 0
        kept = np.flatnonzero(strength >= floor if floor else strength)
        kept = kept[np.argsort(-strength[kept], kind="stable")[:top]]
        rows, columns = (
            np.divmod(kept, len(self.targets))
            if entries is None
            else (entries.row[kept], entries.col[kept])
        )
        return pd.DataFrame(
            {
                "regulator": self.regulators[rows],
                "target": self.targets[columns],
                "weight": weights[kept],
            }
        )
