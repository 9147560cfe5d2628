"""Split a cohort by patient and cell type, and order each subset's cells."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.algorithms.granger.design import has_enough_rows, scale_pseudotime
from scintime_bench.core.dataset import Dataset, Matrix
from scintime_bench.core.errors import UnsuitableDataError, quote_some, require
from scintime_bench.core.names import locate
from scintime_bench.data.orderings.features import principal_components
from scintime_bench.data.orderings.markers import marker_sum
from scintime_bench.data.preprocess import log1p, size_factors, subset, varying_genes
from scintime_bench.data.selection.statistics import normalized_dispersions
from scintime_bench.workflows.cohort.labels import CellType, Sample
from scintime_bench.workflows.cohort.settings import INTERFERON_GENES, CohortSettings
from scintime_bench.workflows.rows import Choice

logger = logging.getLogger(__name__)

MAX_DRAWN_CELLS = 300
Lags = tuple[tuple[float, int], ...]


@dataclass(frozen=True, eq=False)
class Subset:
    """A sample's cells of one type. It holds positions in the cohort, and no expression."""

    sample: Sample
    cell_type: CellType
    rows: np.ndarray
    is_measured: np.ndarray
    """Marks the cohort's genes that are in its network."""
    pseudotime: pd.DataFrame
    lags: Lags
    """The lag settings that it has enough late cells for."""
    marker_level: float
    depth: float
    """The median of its cells' library sizes over the cohort's, or of their numbers of genes."""


@dataclass(frozen=True, eq=False)
class Splitter:
    """Cuts subsets out of a cohort that is sorted by name, all on one scale."""

    cohort: Dataset
    ordering: Choice
    settings: CohortSettings

    @cached_property
    def markers(self) -> tuple[str, ...]:
        """The user's markers or else the interferon genes, as far as the cohort has them."""
        wanted, genes = self.cohort.markers or INTERFERON_GENES, self.cohort.genes
        positions = locate(wanted, genes)
        require(
            (positions >= 0).any() or self.ordering.name != "markers",
            f"None of the genes that order the cells ({quote_some(wanted, limit=3)}) is in "
            f"{self.cohort.name!r}, whose genes look like {genes[0]!r}. "
            "Name others with 'dataset.markers=[A,B]'.",
        )
        if self.cohort.markers and (positions < 0).any():
            absent = quote_some(np.array(wanted, dtype=object)[positions < 0])
            logger.warning("These markers are not in %s: %s.", self.cohort.name, absent)
        return tuple(genes[np.unique(positions[positions >= 0])])

    @cached_property
    def _size_factors(self) -> np.ndarray | None:
        return size_factors(self.cohort) if self.cohort.is_counts else None

    def data(self, rows: np.ndarray, columns: np.ndarray) -> Dataset:
        """Return these cells and genes, with counts scaled to the cohort's median, and logged."""
        part = subset(self.cohort, rows, columns)
        # Other orderings would take the interferon genes to mark the start.
        if self.ordering.name == "markers":
            part = replace(part, markers=self.markers)
        if self._size_factors is None or part.normalize is not True:
            return part
        scaled = sparse.diags_array(1 / self._size_factors[rows]) @ part.expression
        return replace(part, expression=log1p(scaled), is_counts=False, library_sizes=None)

    def data_of(self, own: Subset) -> Dataset:
        """Return what a subset's jobs see."""
        return self.data(own.rows, np.flatnonzero(own.is_measured))

    def candidates(self, cell_type: CellType) -> np.ndarray:
        """Mark the genes that a type's networks may hold: all, or its most variable ones."""
        rows, columns = np.flatnonzero(cell_type.has_cell), np.arange(len(self.cohort.genes))
        if self.settings.max_genes is None or len(rows) < self.settings.min_subset_cells:
            return np.ones(len(columns), dtype=bool)
        # Rare genes look the most variable, and would take the places only to be dropped.
        common = columns[self._is_common(self.cohort.expression[rows])]
        if len(common) > self.settings.max_genes:
            scores = pd.Series(normalized_dispersions(self.cohort, rows, common), index=common)
            common = scores.nlargest(self.settings.max_genes).index.to_numpy()
        return np.isin(columns, common)

    def _is_common(self, expression: Matrix) -> np.ndarray:
        """A rare gene has almost flat lags, whose huge weights would take the top ranks."""
        share = self.settings.min_gene_share * expression.shape[0]
        return (expression != 0).sum(axis=0) >= max(self.settings.min_gene_cells, share)

    def cut(
        self,
        sample: Sample,
        cell_type: CellType,
        candidates: np.ndarray,
        lags: Sequence[Sequence[float]],
    ) -> Subset:
        """Return the subset, or raise `UnsuitableDataError` with the reason to skip it."""
        rows, settings = sample.rows[cell_type.has_cell[sample.rows]], self.settings
        if not len(rows):
            raise UnsuitableDataError(cell_type.problem or "It has no cells of this type.")
        if len(rows) < settings.min_subset_cells:
            raise UnsuitableDataError(
                f"It has fewer cells than min_subset_cells={settings.min_subset_cells}."
            )
        raw = self.cohort.expression[rows]
        is_measured = candidates & varying_genes(raw) & self._is_common(raw)
        if is_measured.sum() < 2:
            raise UnsuitableDataError(
                f"Fewer than 2 genes vary and pass min_gene_cells={settings.min_gene_cells} and "
                f"min_gene_share={settings.min_gene_share:g}."
            )
        whole = self.data(rows, np.arange(len(is_measured)))
        levels = marker_sum(whole, self.markers) if self.markers else np.zeros(1)
        if self.ordering.name == "markers" and not levels.any():
            raise UnsuitableDataError("No cell expresses a gene that orders the cells.")
        has_times = self.cohort.pseudotime is not None
        if self.ordering.name == "given" and has_times and whole.pseudotime is None:
            raise UnsuitableDataError("None of its cells has a pseudotime.")
        pseudotime = self.ordering.make(whole)
        depths = (raw != 0).sum(axis=1) if self._size_factors is None else self._size_factors[rows]
        fitting = _fitting_lags(pseudotime, lags)
        level, depth = float(levels.mean()), float(np.median(depths[depths > 0]))
        return Subset(sample, cell_type, rows, is_measured, pseudotime, fitting, level, depth)

    def embed(self, own: Subset) -> np.ndarray:
        """Return two principal components and the scaled order, for up to 300 of the cells."""
        components = principal_components(self.data_of(own), 2)
        times = scale_pseudotime(own.pseudotime.mean(axis=1).to_numpy())
        ranked = np.argsort(times, kind="stable")
        drawn = np.linspace(0, len(times) - 1, min(len(times), MAX_DRAWN_CELLS)).astype(int)
        return np.column_stack([components, times])[ranked[drawn]]


def _fitting_lags(pseudotime: pd.DataFrame, lags: Sequence[Sequence[float]]) -> Lags:
    if not (pseudotime.max() > pseudotime.min()).any():
        raise UnsuitableDataError("All its cells have the same place in the order.")
    branches = scale_pseudotime(pseudotime.to_numpy(dtype=np.float64).T)
    fitting = tuple(
        (float(step), int(n_lags))
        for step, n_lags in lags
        if any(has_enough_rows(times, step=step, n_lags=int(n_lags)) for times in branches)
    )
    if not fitting:
        raise UnsuitableDataError("Too few cells come late enough in the order for any lag.")
    return fitting
