"""Figures of the subsets: their cells by the order, and the search for one penalty."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from scintime_bench.report.figures.canvas import FAINT, INK, WIDTH_IN, Picture, finish, new_figure
from scintime_bench.report.figures.looks import OKABE_ITO, set_title, short_label
from scintime_bench.report.figures.penalty import draw_all_curves, draw_histogram, draw_one_curve
from scintime_bench.workflows.cohort.jobs import SharedPenalty
from scintime_bench.workflows.cohort.subsets import MAX_DRAWN_CELLS, Subset

MAX_COLUMNS = 7


def order_figure(embeddings: Mapping[Subset, np.ndarray], *, stem: str, cell_type: str) -> Picture:
    """Draw each subset's cells in its own two principal components."""
    n_rows = math.ceil(len(embeddings) / MAX_COLUMNS)
    n_columns = math.ceil(len(embeddings) / n_rows)
    side_in = min(1.4, (WIDTH_IN - 0.7) / n_columns)
    figure = new_figure(0.4 + n_rows * (side_in + 0.3), width_in=0.7 + n_columns * side_in)
    panels = figure.subplots(n_rows, n_columns, squeeze=False).ravel()
    for axes in panels[len(embeddings) :]:
        axes.set_axis_off()
    for axes, (own, points) in zip(panels, embeddings.items(), strict=False):
        x, y, times = points.T
        dots = axes.scatter(x, y, c=times, s=4, vmin=0, vmax=100, linewidths=0, rasterized=True)
        about = f"{'case' if own.sample.is_case else 'control'}, {len(own.rows):,} cells"
        axes.set_title(f"{short_label(own.sample.patient, width=17)}\n{about}", fontsize=6, pad=2)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color=FAINT)
    figure.colorbar(dots, ax=panels.tolist(), label="Order, scaled to 100", aspect=15 * n_rows)
    set_title(figure, cell_type)
    caption = (
        f"Up to {MAX_DRAWN_CELLS} cells of each subset, in its first two principal components. "
        "If the order follows a single path, the colour changes smoothly."
    )
    return finish(figure, stem=f"order-{stem}", title=f"Order in {cell_type}", caption=caption)


def search_figure(search: SharedPenalty) -> Picture:
    """Draw the subsets' modes, and the error curves of some genes."""
    figure, colour = new_figure(4.3), OKABE_ITO[0]
    (best, one_se), (every, single) = figure.subplots(2, 2)
    modes = pd.DataFrame(search.modes.values())
    draw_histogram(best, modes[0], colour, mode=search.best_mode)
    draw_histogram(one_se, modes[1], colour, mode=search.one_se_mode)
    best.set(xlabel="Penalty of least error", ylabel="Subsets")
    one_se.set(xlabel="Largest penalty within one standard error", ylabel="Subsets")
    curves = search.curves
    drawn = search.genes[search.genes["gene"].isin(curves["gene"])]
    typical = drawn.sort_values("best_penalty").iloc[len(drawn) // 2]
    draw_all_curves(every, curves, colour)
    draw_one_curve(single, curves[curves["gene"] == typical["gene"]], typical, colour)
    for axes in (every, single):
        axes.set(xscale="log", xlabel="Penalty")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    every.axvline(search.penalty, color=INK, linewidth=0.9, label=f"used: {search.penalty:g}")
    every.legend(loc="best")
    caption = (
        f"Above, the modes over genes of two cross-validated penalties, in {len(modes):,} subsets. "
        "Below, the held-out error of some genes from several subsets, relative to that at the "
        "largest penalty, and of the one with the median penalty, ± one standard error."
    )
    return finish(figure, stem="penalty", title="Penalty search", caption=caption)
