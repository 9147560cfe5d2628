"""A saved `regulators` analysis, which is what running one also returns."""

import base64
import html
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from scintime_bench.analysis.gene_trends import GeneTrends, read_trends
from scintime_bench.core.errors import InputError, require
from scintime_bench.report.analysis_page import read_record
from scintime_bench.report.figures.canvas import house_style
from scintime_bench.report.folder import PAGE
from scintime_bench.report.regulators.page import TABLE_FILE, TRENDS_FILE
from scintime_bench.report.regulators.trends import edge_figure, expression_figure

KIND = "regulators"
N_SHOWN = 10
IMAGE_WIDTH_PX = 640
PNG_WIDTH = slice(16, 20)


@dataclass(frozen=True, repr=False)
class Figure:
    """A figure that shows itself in a notebook."""

    png: bytes
    pdf: bytes

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .png or .pdf file."""
        formats, suffix = {".png": self.png, ".pdf": self.pdf}, Path(path).suffix.lower()
        require(suffix in formats, f"Cannot write a figure as {path}. End it in .png or .pdf.")
        Path(path).write_bytes(formats[suffix])

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Show it at half its pixels, which are meant for print."""
        return self.png, {"width": int.from_bytes(self.png[PNG_WIDTH], "big") // 2}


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
    def figures(self) -> dict[str, Figure]:
        """The report's figures, by name. There are none after `report=false`."""
        return {
            path.stem: Figure(path.read_bytes(), path.with_suffix(".pdf").read_bytes())
            for path in sorted(self.folder.glob("figures/*.png"))
        }

    def top_regulators(self, gene: str) -> pd.DataFrame:
        """Return a gene's regulators, steepest first, with their weights in each window."""
        return self.trends.top_regulators(gene)

    def plot_regulators(self, gene: str) -> Figure:
        """Draw what `top_regulators` returns."""
        with house_style():
            picture = edge_figure(self.trends, gene, stem="edges")
        if picture is None:
            raise InputError(f"No edge into {gene!r} changes, so there is nothing to draw.")
        return Figure(picture.png, picture.pdf)

    def plot_expression(self, gene: str, *others: str) -> Figure:
        """Draw the genes' expression along pseudotime."""
        with house_style():
            picture = expression_figure(self.trends, [gene, *others])
        return Figure(picture.png, picture.pdf)

    def __repr__(self) -> str:
        sizes = f"{len(self.genes)} genes, {len(self.cells)} cells"
        return f"RegulatorAnalysis({self.record['name']!r}, {sizes}, in {self.folder})"

    def _repr_html_(self) -> str:
        sentences = [*self.record["findings"], *self.record["caveats"], f"Report: {self.report}"]
        tables = [self.genes.drop(columns=["x", "y"])]
        if self.gsea is not None:
            tables.append(self.gsea.drop(columns="leading_edge"))
        images = [
            f'<img alt="The gene embedding" width="{IMAGE_WIDTH_PX}" '
            f'src="data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}">'
            for path in self.folder.glob("figures/gene-embedding.png")
        ]
        return "\n".join(
            [
                f"<h4>Master regulators in {html.escape(self.record['name'])}</h4>",
                *(f"<p>{html.escape(sentence)}</p>" for sentence in sentences),
                *(
                    table.head(N_SHOWN).to_html(index=False, float_format="{:.4g}".format)
                    for table in tables
                ),
                *images,
            ]
        )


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
