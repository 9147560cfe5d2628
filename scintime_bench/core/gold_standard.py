"""The truth that networks are scored against."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class GoldStandard:
    """True edges, and the pairs that they can judge.

    With `false_edges`, it judges the listed pairs alone. If `complete`, it judges every ordered
    pair. Otherwise it is experimental, and judges only the regulators that it has an edge for.
    """

    name: str
    edges: pd.DataFrame
    """Columns `regulator`, `target` and `sign` (1, -1, or 0 for unknown)."""
    complete: bool = False
    false_edges: pd.DataFrame | None = None
    """Columns `regulator` and `target`: the rows labelled 0 in a table of 0/1 labels."""
    source: str = ""
    regulators: tuple[str, ...] = ()
    """Regulators that an experimental one judges even if they have no edge."""
    genes: pd.Index | None = None
    """All that the source names, even without an edge: in a matrix's order, or else sorted.

    Only the papers' protocols use them.
    """

    def __repr__(self) -> str:
        return f"GoldStandard({self.name!r}, {len(self.edges)} edges)"
