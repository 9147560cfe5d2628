"""Figures of all the cells, and of all the genes."""

from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from scintime_bench.report.figures.canvas import GREY, INK, Picture, finish, new_figure
from scintime_bench.report.figures.looks import OKABE_ITO, row_height_in, short_label

N_RANGES = 25
MAX_NUMBERED_CLUSTERS = 60
AXIS_NAMES = {"tsne": "t-SNE", "phate": "PHATE"}
GENE_LABEL_WIDTH = 20


def cells_figure(cells: pd.DataFrame, windows: pd.DataFrame) -> Picture:
    """Draw the cells by pseudotime, and the windows that they fall in."""
    figure = new_figure(2.9)
    panels = figure.subplot_mosaic("ab;ac", width_ratios=(1.15, 1), height_ratios=(1, 1.4))
    dots = panels["a"].scatter(
        cells["pc_1"], cells["pc_2"], c=cells["pseudotime"], **_dots(len(cells))
    )
    panels["a"].set(xlabel="PC 1", ylabel="PC 2", xticks=[], yticks=[])
    figure.colorbar(dots, ax=panels["a"], label="Pseudotime", shrink=0.8)
    panels["b"].hist(cells["pseudotime"], bins=40, color=GREY)
    panels["b"].set_ylabel("Cells")
    spans = panels["c"]
    spans.sharex(panels["b"])
    spans.hlines(windows["window"], windows["start"], windows["end"], color=OKABE_ITO[0])
    spans.plot(windows["mean"], windows["window"], "o", color=OKABE_ITO[0], markersize=3)
    spans.set(xlabel="Pseudotime", ylabel="Window")
    spans.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    caption = (
        "Left: the principal components of variable genes, which only draw the cells. Right: "
        f"the pseudotime that each window of {windows['n_cells'].iloc[0]:,} cells spans, with a "
        "dot at its mean."
    )
    return finish(figure, stem="cells", title="Cells by pseudotime", caption=caption)


def embedding_figure(genes: pd.DataFrame, *, method: str, score: str) -> Picture:
    """Draw the genes by cluster, by distance, by the norm of their slopes and by variability."""
    figure = new_figure(6.2)
    clusters, distances, norms, variable = panels = figure.subplots(2, 2).ravel()
    dots = _dots(len(genes))
    # The best are drawn last, so that nothing hides them.
    drawn = genes.iloc[::-1]
    colours = matplotlib.colormaps["tab20"]((7 * drawn["cluster"].to_numpy()) % 20)
    clusters.scatter(drawn["x"], drawn["y"], c=colours, **dots)
    centres = genes.groupby("cluster")[["x", "y"]].median().head(MAX_NUMBERED_CLUSTERS)
    for number, x, y in centres.itertuples():
        halo = [withStroke(linewidth=1.5, foreground="white")]
        clusters.text(x, y, str(number), ha="center", va="center", fontsize=6, path_effects=halo)
    clusters.set_title("By cluster")
    _colour_by(distances, drawn, drawn["mahalanobis"], "By squared Mahalanobis distance")
    shares = 100 * drawn["norm"].rank(pct=True)
    _colour_by(norms, drawn, shares, "By norm of slopes (percentile)")
    variable.scatter(drawn["x"], drawn["y"], color="#c9ced4", **dots)
    marked = drawn[drawn["is_variable"]]
    variable.scatter(marked["x"], marked["y"], color=OKABE_ITO[1], **dots)
    variable.set_title(f"Variable genes ({len(marked):,})")
    name = AXIS_NAMES[method]
    for axes in panels:
        axes.set(xlabel=f"{name} 1", ylabel=f"{name} 2", xticks=[], yticks=[])
    ranked_by = "distance from the centre" if score == "mahalanobis" else "norm of their slopes"
    caption = (
        f"Genes whose edges change alike lie together. They are ranked by the {ranked_by}. The "
        "variable genes, in orange, are the tenth with the highest normalised dispersion; scaled "
        "data have none."
    )
    return finish(figure, stem="gene-embedding", title="The gene embedding", caption=caption)


def stability_figure(genes: pd.DataFrame, *, n_seeds: int) -> Picture | None:
    """Draw the ranks that the top genes get with other seeds; None if there was one."""
    if "median_rank" not in genes:
        return None
    top = genes.head(N_RANGES)
    labels = [short_label(gene, width=GENE_LABEL_WIDTH) for gene in top["gene"]]
    figure = new_figure(0.8 + 0.7 * len(top) * row_height_in(labels), width_in=4.6)
    axes, places = figure.add_subplot(), np.arange(len(top))
    axes.hlines(places, top["best_rank"], top["worst_rank"], color=GREY, linewidth=1, label="range")
    axes.plot(top["median_rank"], places, "o", color=OKABE_ITO[0], markersize=4, label="median")
    axes.plot(top["rank"], places, "|", color=INK, markersize=6, label="reported")
    axes.set(xscale="log", xlim=(0.85, 1.15 * len(genes)), xlabel="Rank")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.set_yticks(places, labels)
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=3)
    caption = f"The top genes' ranks over {n_seeds} seeds of the embedding, on the same slopes."
    return finish(figure, stem="rank-stability", title="Rank stability", caption=caption)


def _colour_by(axes: Axes, genes: pd.DataFrame, values: pd.Series, title: str) -> None:
    dots = axes.scatter(genes["x"], genes["y"], c=values, **_dots(len(genes)))
    axes.figure.colorbar(dots, ax=axes, shrink=0.7)
    axes.set_title(title)


def _dots(n_points: int) -> dict[str, Any]:
    size = float(np.clip(12_000 / n_points, 2, 30))
    return {"s": size, "linewidths": 0, "rasterized": n_points > 1000}
