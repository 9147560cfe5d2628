"""A penalty search: the histograms of the genes' penalties, and their error curves."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, NullLocator

from scintime_bench.report.figures.canvas import (
    INK,
    Picture,
    finish,
    new_figure,
)
from scintime_bench.report.figures.looks import Looks, set_title, short_label
from scintime_bench.report.findings import Evidence

GENE_COLUMNS = ["gene", "best_penalty", "one_se_penalty"]
CURVE_COLUMNS = ["gene", "penalty", "error", "standard_error"]
N_BINS = 30
MAX_CURVES = 100


def penalty_figure(
    row: Mapping[Any, Any], evidence: Evidence, looks: Looks, *, stem: str
) -> Picture | None:
    """Draw the search of one row, if it logged one."""
    genes = evidence.table(row["run_id"], "extras/penalty_search")
    curves = evidence.table(row["run_id"], "extras/penalty_curves")
    if genes is None or curves is None:
        return None
    if not (set(GENE_COLUMNS) <= set(genes) and set(CURVE_COLUMNS) <= set(curves)):
        return None
    colour, used = looks[row["entry"]].colour, row.get("extras/penalty", np.nan)
    figure = new_figure(4.3)
    title = f"{row['method']} on {row['dataset']}, seed {row['seed']}"
    set_title(figure, title)
    (best, one_se), (every, single) = figure.subplots(2, 2)
    draw_histogram(best, genes["best_penalty"], colour, mode=row["extras/penalty_best_mode"])
    draw_histogram(
        one_se, genes["one_se_penalty"], colour, mode=row.get("extras/penalty_one_se_mode")
    )
    best.set(xlabel="Penalty of least error")
    one_se.set(xlabel="Largest penalty within one standard error")
    draw_all_curves(every, curves, colour)
    typical = genes.sort_values("best_penalty").iloc[len(genes) // 2]
    draw_one_curve(single, curves[curves["gene"] == typical["gene"]], typical, colour)
    for axes in (every, single):
        axes.set(xscale="log", xlabel="Penalty")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_locator(NullLocator())
    if pd.notna(used):
        every.axvline(used, color=INK, linewidth=0.9, label=f"used: {used:.3g}")
        every.legend(loc="best")
    caption = (
        f"Above, the cross-validated penalties of {len(genes):,} genes, without those over three "
        f"times the 90th percentile. Below, the held-out error of up to {MAX_CURVES} genes, "
        "relative to that at the largest penalty, and "
        "of the gene with the median penalty, ± one standard error."
    )
    return finish(figure, stem=f"penalty-{stem}", title="Penalty search", caption=caption)


def draw_histogram(axes: Axes, penalties: pd.Series, colour: str, *, mode: float | None) -> None:
    typical = penalties[penalties <= 3 * penalties.quantile(0.9)].to_numpy(dtype=float)
    low, high = typical.min(), typical.max()
    span = (low, high) if high - low > 1e-9 * high else (0.5 * low, 1.5 * high)
    axes.stairs(*np.histogram(typical, N_BINS, span), fill=True, color=colour, alpha=0.75)
    axes.set(ylabel="Genes")
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    if mode is not None and pd.notna(mode):
        axes.axvline(mode, color=INK, linewidth=0.9, linestyle="--", label=f"mode: {mode:.3g}")
        axes.legend(loc="upper right")


def draw_all_curves(axes: Axes, curves: pd.DataFrame, colour: str) -> None:
    paths = []
    for _, curve in islice(curves.groupby("gene"), MAX_CURVES):
        penalties, errors = curve["penalty"].to_numpy(), curve["error"].to_numpy()
        paths.append(np.column_stack([penalties, errors / (errors[penalties.argmax()] or 1)]))
    axes.add_collection(LineCollection(paths, colors=colour, linewidths=0.5, alpha=0.35))
    axes.set(ylabel="Relative error", ylim=(0, 1.4))


def draw_one_curve(axes: Axes, curve: pd.DataFrame, gene: pd.Series, colour: str) -> None:
    penalties, errors, spread = curve[CURVE_COLUMNS[1:]].to_numpy(dtype=float).T
    axes.fill_between(
        penalties, errors - spread, errors + spread, color=colour, alpha=0.25, linewidth=0
    )
    axes.plot(penalties, errors, color=colour, linewidth=1.1)
    mark: dict[str, Any] = {"color": INK, "linewidth": 0.8}
    axes.axvline(gene["best_penalty"], linestyle="--", label="least error", **mark)
    axes.axvline(gene["one_se_penalty"], linestyle=":", label="one standard error", **mark)
    axes.set(ylabel=short_label(f"Error of {gene['gene']}", width=24))
    axes.legend(loc="best")
