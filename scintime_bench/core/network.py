"""The result of inference, and the input of scoring."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

Extra: TypeAlias = bool | int | float | str | pd.DataFrame

BLOCK_SIZE = 1 << 16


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

    def _repr_html_(self) -> str:
        return f"<p>{self!r}, strongest first</p>{self.edges(10).to_html(index=False)}"

    def to_frame(self) -> pd.DataFrame:
        """Return the weights as a dense regulators x targets frame."""
        weights = self.weights if isinstance(self.weights, np.ndarray) else self.weights.toarray()
        return pd.DataFrame(weights, index=self.regulators, columns=self.targets)

    def edges(self, top: int | None = None) -> pd.DataFrame:
        """Return the non-zero edges as a `regulator, target, weight` table, strongest first."""
        if isinstance(self.weights, np.ndarray):
            weights = self.weights.ravel()
            kept = _strongest(weights, top)
            rows, columns = np.divmod(kept, max(len(self.targets), 1))
        else:
            entries = sparse.coo_array(self.weights)
            weights, kept = entries.data, _strongest(entries.data, top)
            rows, columns = entries.row[kept], entries.col[kept]
        return pd.DataFrame(
            {
                "regulator": self.regulators[rows],
                "target": self.targets[columns],
                "weight": weights[kept],
            }
        )


def _strongest(weights: np.ndarray, top: int | None) -> np.ndarray:
    """Return the positions of the non-zero weights by falling magnitude, ties in order."""
    if top is None:
        kept = np.flatnonzero(weights)
        return kept[np.argsort(-np.abs(weights[kept]), kind="stable")]
    kept = np.empty(0, dtype=np.intp)
    # A block at a time, as the weights may fill much of the memory.
    for start in range(0, len(weights), BLOCK_SIZE):
        floor = abs(weights[kept[-1]]) if 0 < top == len(kept) else 0
        block = np.abs(weights[start : start + BLOCK_SIZE])
        kept = np.append(kept, start + np.flatnonzero(block > floor))
        kept = kept[_strongest(weights[kept], None)[:top]]
    return kept
