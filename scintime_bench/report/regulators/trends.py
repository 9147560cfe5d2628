"""Figures of chosen genes along pseudotime: their expression, and their regulators."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from scintime_bench.analysis.gene_trends import GeneTrends
from scintime_bench.report.figures.canvas import RANDOM_LINE, Picture, finish, new_figure
from scintime_bench.report.figures.graph import graph_figure
from scintime_bench.report.figures.looks import MARKERS, OKABE_ITO, row_height_in, short_label
from scintime_bench.report.regulators.overview import GENE_LABEL_WIDTH

PANELS_PER_ROW = 4
MAX_ROWS = 40
N_LINES = 5
N_REGULATORS_IN_GRAPH = 6


def expression_figure(trends: GeneTrends, genes: Sequence[str]) -> Picture:
    """Draw each gene's expression along pseudotime."""
    n_rows, n_columns = math.ceil(len(genes) / PANELS_PER_ROW), min(len(genes), PANELS_PER_ROW)
    figure = new_figure(0.5 + 1.2 * n_rows, width_in=0.6 + 1.6 * n_columns)
    for place, gene in enumerate(genes, start=1):
        axes = figure.add_subplot(n_rows, n_columns, place)
        position = trends.position(gene)
        values = trends.expression[position]
        axes.plot(trends.bin_times, values, "o-", color=OKABE_ITO[0], linewidth=0.8, markersize=2)
        axes.set_title(_label(str(trends.genes[position])))
    figure.supxlabel("Pseudotime", fontsize=7.5)
    figure.supylabel("Log expression", fontsize=7.5)
    caption = f"Means in {len(trends.bin_times)} bins of equally many cells."
    return finish(figure, stem="expression-trends", title="Expression trends", caption=caption)


def edge_figure(trends: GeneTrends, gene: str, *, stem: str) -> Picture | None:
    """Draw the weights of a gene's top regulators through the windows; None if it has none."""
    table = trends.top_regulators(gene).head(MAX_ROWS)
    if table.empty:
        return None
    gene = str(trends.genes[trends.position(gene)])
    strengths, names = table.filter(like="window_").to_numpy(), table["regulator"].tolist()
    figure = new_figure(max(2.4, heat_map_height_in(names)))
    heat, lines = figure.subplots(1, 2)
    draw_heat_map(heat, strengths, names, label="Edge weight")
    numbers = np.arange(0, strengths.shape[1], math.ceil(strengths.shape[1] / 10))
    heat.set_xticks(numbers, [str(number + 1) for number in numbers])
    heat.set(xlabel="Window", title=f"Regulators of {_label(gene)}")
    drawn = [
        lines.plot(trends.window_times, row, color=colour, marker=marker, markersize=3)[0]
        for row, colour, marker in zip(strengths[:N_LINES], OKABE_ITO, MARKERS, strict=False)
    ]
    lines.axhline(0, **RANDOM_LINE)
    lines.set(xlabel="Mean pseudotime of the window", title=f"The steepest {len(drawn)}")
    lines.legend(drawn, [_label(name) for name in names[:N_LINES]])
    caption = (
        f"The {len(table)} regulators whose edges have the steepest slopes, the steepest first. "
        "Each window's network is scaled to a largest magnitude of 1."
    )
    return finish(figure, stem=stem, title=f"Edges into {gene}", caption=caption)


def regulator_graph(trends: GeneTrends, genes: Sequence[str]) -> Picture | None:
    """Draw the genes with their steepest regulators."""
    edges = pd.concat(
        trends.top_regulators(gene).head(N_REGULATORS_IN_GRAPH).assign(target=gene)
        for gene in genes
    )
    # Genes differ far more in their slopes than one gene's regulators do.
    steepest = edges["slope"].abs().groupby(edges["target"]).transform("max")
    return graph_figure(
        edges.assign(weight=edges["slope"] / steepest),
        stem="regulator-graph",
        title="Regulator graph",
        caption=f"The shaded genes, each with its {N_REGULATORS_IN_GRAPH} steepest regulators. "
        "The sign is that of the slope, not activation or repression, and the width is relative "
        "to the gene's steepest edge.",
        signed=True,
        marked=genes,
    )


def draw_heat_map(axes: Axes, values: np.ndarray, genes: Sequence[str], *, label: str) -> None:
    """Draw a row a gene, in colours centred on zero."""
    limit = np.abs(values).max() or 1
    image = axes.imshow(
        values, aspect="auto", cmap="RdBu_r", vmin=-limit, vmax=limit, interpolation="nearest"
    )
    axes.set_yticks(range(len(genes)), [_label(gene) for gene in genes], fontsize=6)
    axes.figure.colorbar(image, ax=axes, label=label, shrink=0.7)


def heat_map_height_in(genes: Sequence[str]) -> float:
    return 0.7 + 0.55 * len(genes) * row_height_in(map(_label, genes))


def _label(gene: str) -> str:
    return short_label(gene, width=GENE_LABEL_WIDTH)
