"""A saved `regulators` analysis, which is what running one also returns."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from scintime_bench.analysis.gene_trends import GeneTrends, read_trends
from scintime_bench.core.errors import InputError
from scintime_bench.report.analysis_page import read_record
from scintime_bench.report.figures.canvas import PNG_DPI, Picture, house_style
from scintime_bench.report.folder import PAGE
from scintime_bench.report.notebook import notebook_html
from scintime_bench.report.regulators.page import TABLE_FILE, TRENDS_FILE
from scintime_bench.report.regulators.trends import edge_figure, expression_figure

KIND = "regulators"
PNG_WIDTH = slice(16, 20)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RegulatorAnalysis:
    """Ranked genes, enriched gene sets, and every gene's top regulators."""

    folder: Path
    record: Mapping[str, Any]
    """The settings, metrics, findings and caveats."""
    trends: GeneTrends
    genes: pd.DataFrame
    """A line a gene, best first."""
    cells: pd.DataFrame
    windows: pd.DataFrame
    gsea: pd.DataFrame | None = None
    cluster_enrichment: pd.DataFrame | None = None
    """These two are None if no gene set was tested."""

    @property
    def report(self) -> Path:
        return self.folder / PAGE

    @property
    def figures(self) -> dict[str, Picture]:
        """The report's figures, by name. There are none after `report=false`."""
        return {
            path.stem: _read_picture(path) for path in sorted(self.folder.glob("figures/*.png"))
        }

    def top_regulators(self, gene: str) -> pd.DataFrame:
        """Return a gene's regulators, steepest first, with their weights in each window."""
        return self.trends.top_regulators(self._name(gene))

    def plot_regulators(self, gene: str) -> Picture:
        """Draw what `top_regulators` returns."""
        with house_style():
            picture = edge_figure(self.trends, self._name(gene), stem="edges")
        if picture is None:
            raise InputError(f"No edge into {gene!r} changes, so there is nothing to draw.")
        return picture

    def plot_expression(self, gene: str, *others: str) -> Picture:
        """Draw the genes' expression along pseudotime."""
        with house_style():
            return expression_figure(self.trends, [*map(self._name, (gene, *others))])

    def _name(self, gene: str) -> str:
        """Take a gene's identifier, where the data also gave its symbol."""
        names = dict(zip(self.genes.get("identifier", ()), self.genes["gene"], strict=False))
        return names.get(gene, gene)

    def __repr__(self) -> str:
        sizes = f"{len(self.genes)} genes, {len(self.cells)} cells"
        return f"RegulatorAnalysis({self.record['name']!r}, {sizes}, in {self.folder})"

    def _repr_html_(self) -> str:
        sentences = [*self.record["findings"], *self.record["caveats"], f"Report: {self.report}"]
        tables = {
            "genes": self.genes.drop(columns=["x", "y"]),
            "gsea": None if self.gsea is None else self.gsea.drop(columns="leading_edge"),
        }
        return notebook_html(sentences, tables, self.figures, shown=["gene-embedding"])


def _read_picture(path: Path) -> Picture:
    png, pdf = path.read_bytes(), path.with_suffix(".pdf").read_bytes()
    width_in = int.from_bytes(png[PNG_WIDTH], "big") / PNG_DPI
    return Picture(path.stem, path.stem.replace("-", " "), "", png, pdf, width_in)


def load_regulators(folder: str | PathLike[str]) -> RegulatorAnalysis:
    """Open the folder that `regulators` wrote. It needs neither the data nor the cache."""
    path = Path(folder).resolve()
    record = read_record(path, kind=KIND)
    try:
        tables = {
            name: pd.read_parquet(path / TABLE_FILE.format(name=name)) for name in record["tables"]
        }
        trends = read_trends(path / TRENDS_FILE)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path / 'data'} is incomplete or damaged. Copy the whole folder, or run it again."
        ) from error
    return RegulatorAnalysis(folder=path, record=record, trends=trends, **tables)
