"""What is kept of every gene: its expression along pseudotime, and its top regulators' edges."""

import io
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd

from scintime_bench.core.errors import InputError, suggest
from scintime_bench.core.names import locate


@dataclass(frozen=True, eq=False, repr=False)
class GeneTrends:
    """Its size grows with the genes, where the windows' networks grow with their square."""

    genes: np.ndarray
    regulators: np.ndarray
    """Genes x k positions in `genes`, by falling magnitude of slope."""
    slopes: np.ndarray
    """Genes x k. Zero marks a place that no regulator fills."""
    strengths: np.ndarray
    """Genes x k x windows."""
    window_times: np.ndarray
    """Each window's mean pseudotime."""
    expression: np.ndarray
    """Genes x bins: the mean log expression in bins of equally many cells."""
    bin_times: np.ndarray

    def position(self, gene: str) -> int:
        """Find a gene, in any letter case."""
        (position,) = locate([str(gene)], pd.Index(self.genes.tolist()))
        if position < 0:
            raise InputError(
                f"{gene!r} is not among the {len(self.genes):,} genes that passed quality control. "
                + suggest(str(gene), self.genes.tolist())
            )
        return int(position)

    def top_regulators(self, gene: str) -> pd.DataFrame:
        """Return a line a regulator: its edge's slope, and its weight in each window."""
        position = self.position(gene)
        table = pd.DataFrame(
            self.strengths[position],
            columns=[f"window_{number + 1}" for number in range(len(self.window_times))],
        )
        table.insert(0, "regulator", self.genes[self.regulators[position]].tolist())
        table.insert(1, "slope", self.slopes[position])
        return table[table["slope"] != 0].reset_index(drop=True)

    def to_bytes(self) -> bytes:
        """Return an .npz file that holds no pickles."""
        np.savez(file := io.BytesIO(), **vars(self))
        return file.getvalue()


def read_trends(path: Path) -> GeneTrends:
    """Read what `GeneTrends.to_bytes` gave."""
    with path.open("rb") as file, np.load(file) as archive:
        return GeneTrends(**{field.name: archive[field.name] for field in fields(GeneTrends)})
