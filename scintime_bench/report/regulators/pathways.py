"""Figures of the gene sets at the top of the ranking."""

import math

import numpy as np
import pandas as pd

from scintime_bench.analysis.enrichment import SEPARATOR, GeneSets, running_score
from scintime_bench.analysis.gene_trends import GeneTrends
from scintime_bench.report.figures.canvas import GREY, RANDOM_LINE, Picture, finish, new_figure
from scintime_bench.report.figures.looks import OKABE_ITO, short_label
from scintime_bench.report.regulators.trends import MAX_ROWS, draw_heat_map, heat_map_height_in
from scintime_bench.report.wording import counted

N_SETS, SETS_PER_ROW = 6, 3


def gsea_figure(table: pd.DataFrame, ranked: pd.Series, members: GeneSets) -> Picture:
    """Draw the running enrichment score of the first distinct sets in `table`."""
    best = distinct_sets(table, N_SETS)
    n_rows, n_columns = math.ceil(len(best) / SETS_PER_ROW), min(len(best), SETS_PER_ROW)
    figure = new_figure(0.3 + 1.9 * n_rows, width_in=0.4 + 2.2 * n_columns)
    ranks = np.arange(1, len(ranked) + 1)
    for place, line in enumerate(best.to_dict("records"), start=1):
        axes = figure.add_subplot(n_rows, n_columns, place)
        own = members[line["gene_set"]]
        running = running_score(ranked, own)
        axes.plot(ranks, running, color=OKABE_ITO[2], linewidth=1.1)
        axes.axhline(0, **RANDOM_LINE)
        hits = ranks[ranked.index.isin(own)]
        axes.vlines(hits, 0, 0.08, transform=axes.get_xaxis_transform(), color=GREY, linewidth=0.3)
        axes.set_ylim(running.min() - 0.18 * np.ptp(running), None)
        scores = f"NES {line['nes']:.2f}, FDR {line['fdr']:.2g}"
        axes.set_title(f"{short_label(line['gene_set'])}\n{scores}", fontsize=7)
    figure.supxlabel("Rank", fontsize=7.5)
    figure.supylabel("Enrichment score", fontsize=7.5)
    caption = (
        "The running score of the sets that come first, passing over any whose leading edge is "
        "mostly the same as an earlier one's. Ticks mark each set's genes."
    )
    return finish(figure, stem="gsea", title="Enrichment along the ranking", caption=caption)


def distinct_sets(table: pd.DataFrame, n_sets: int) -> pd.DataFrame:
    """Return the first sets whose leading edges have Jaccard indices below a half."""
    edges: dict[int, set[str]] = {}
    for row, text in enumerate(table["leading_edge"]):
        edge = set(text.split(SEPARATOR))
        if all(2 * len(edge & earlier) < len(edge | earlier) for earlier in edges.values()):
            edges[row] = edge
        if len(edges) == n_sets:
            break
    return table.iloc[list(edges)]


def leading_edge_figure(table: pd.DataFrame, trends: GeneTrends) -> Picture | None:
    """Draw the expression of the first set's leading edge, if that set is at the top."""
    best = table.iloc[0]
    known = set(trends.genes.tolist())
    edge = [gene for gene in best["leading_edge"].split(SEPARATOR) if gene in known]
    if best["es"] <= 0 or not edge:
        return None
    values = trends.expression[[trends.position(gene) for gene in edge[:MAX_ROWS]]]
    values = values - values.mean(axis=1, keepdims=True)
    values /= np.maximum(values.std(axis=1, keepdims=True), 1e-9)
    order = np.argsort(values @ np.arange(values.shape[1]), kind="stable")
    genes = [edge[row] for row in order]
    figure = new_figure(max(2, heat_map_height_in(genes)), width_in=5)
    axes = figure.add_subplot()
    draw_heat_map(axes, values[order], genes, label="Log expression, z-scored")
    ticks = np.unique(np.linspace(0, values.shape[1] - 1, 5).round().astype(int))
    axes.set_xticks(ticks, [f"{time:.3g}" for time in trends.bin_times[ticks]])
    axes.set(xlabel="Pseudotime", title=short_label(best["gene_set"], width=55))
    caption = (
        f"The leading edge of the first set, whose FDR is {best['fdr']:.2g}: {len(genes)} of its "
        f"{counted(len(edge), 'gene')}, from falling to rising. Each column is the mean of equally "
        "many cells."
    )
    return finish(figure, stem="leading-edge", title="Leading-edge genes", caption=caption)
