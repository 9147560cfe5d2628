"""Figures of the relations: across cell types, and between the groups."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from scintime_bench.report.figures.canvas import (
    FAINT,
    GREY,
    INK,
    RANDOM_LINE,
    WIDTH_IN,
    Picture,
    finish,
    new_figure,
)
from scintime_bench.report.figures.looks import (
    OKABE_ITO,
    length_in,
    row_height_in,
    short_label,
    short_labels,
)

MAX_NAMED_RELATIONS = 60
MAX_COMBINATIONS = 20
ARROW = " \N{RIGHTWARDS ARROW} "


def counts_figure(counts: pd.DataFrame) -> Picture | None:
    """Draw the clustered relations x cell types counts of cases."""
    if counts.empty:
        return None
    is_named = len(counts) <= MAX_NAMED_RELATIONS
    types = list(short_labels(counts.columns, width=20).values())
    height_in = max(0.115 * len(counts), 1) if is_named else 4.5
    width_in = min(WIDTH_IN, 2.6 + 0.5 * len(types))
    figure = new_figure(0.4 + height_in + 0.7 * length_in(types), width_in=width_in)
    axes = figure.subplots()
    image = axes.imshow(counts, aspect="auto", cmap="Blues", vmin=0, interpolation="nearest")
    figure.colorbar(image, label="Cases with the relation", ticks=MaxNLocator(5, integer=True))
    axes.set_xticks(range(len(types)), types, rotation=40, ha="right", rotation_mode="anchor")
    clusters = counts.index.get_level_values("cluster")
    starts = np.flatnonzero(np.diff(clusters, prepend=0))
    for start in starts[1:]:
        axes.axhline(start - 0.5, color=OKABE_ITO[1], linewidth=0.7)
    if is_named:
        names = [short_label(ARROW.join(names[:2]), width=40) for names in counts.index]
        axes.set_yticks(range(len(counts)), names, fontsize=6)
    else:
        axes.set_yticks((starts + np.append(starts[1:], len(counts)) - 1) / 2, clusters[starts])
        axes.set_ylabel(f"{len(counts):,} relations, by cluster")
    caption = (
        f"{len(counts):,} relations that are in the consensus of some cell type, clustered by "
        "Ward's method on their numbers of cases. Lines divide the clusters."
    )
    return finish(figure, stem="counts", title="Relations across cell types", caption=caption)


def overlap_figure(overlaps: pd.DataFrame, *, between: str) -> Picture | None:
    """Draw an UpSet plot for each kind of item, if there are two sets to compare."""
    own = overlaps[overlaps["between"] == between]
    labels = short_labels(sorted({name for members in own["members"] for name in members}))
    if len(labels) < 2:
        return None
    kinds = list(own.groupby("kind", sort=False))
    heights = [0.9, 0.8 * row_height_in(labels.values()) * len(labels)] * len(kinds)
    n_columns = min(max(len(lines) for _, lines in kinds), MAX_COMBINATIONS)
    width_in = min(WIDTH_IN, 1.5 + length_in(labels.values()) + 0.35 * n_columns)
    figure = new_figure(sum(heights) + 0.4 * len(kinds), width_in=width_in)
    panels = figure.subplots(len(heights), height_ratios=heights, sharex=True).reshape(-1, 2)
    for (bars, dots), (kind, lines) in zip(panels, kinds, strict=True):
        _upset(bars, dots, lines.head(MAX_COMBINATIONS), labels)
        bars.set(title=str(kind).capitalize(), xlim=(-0.6, n_columns - 0.4))
    caption = (
        f"A bar counts what is in exactly the {between} marked below it, for up to "
        f"{MAX_COMBINATIONS} combinations. A gene is expressed if as many cases as the threshold "
        "measured it."
    )
    stem = f"overlaps-{between.replace(' ', '-')}"
    return finish(figure, stem=stem, title=f"Overlaps between {between}", caption=caption)


def _upset(bars: Axes, dots: Axes, lines: pd.DataFrame, labels: dict[str, str]) -> None:
    names, places = list(labels), np.arange(len(lines))
    bars.bar_label(bars.bar(places, lines["count"], color=OKABE_ITO[0], width=0.7), fontsize=6)
    bars.set(yticks=[], ylim=(0, 1.2 * lines["count"].max()))
    dots.scatter(*np.meshgrid(places, np.arange(len(names))), s=16, color=FAINT)
    for place, members in enumerate(lines["members"]):
        rows = sorted(map(names.index, members))
        dots.plot([place] * len(rows), rows, "o-", color=INK, markersize=4, linewidth=1)
    dots.set_yticks(range(len(names)), list(labels.values()))
    dots.set(xticks=[], ylim=(len(names) - 0.5, -0.5))
    dots.tick_params(length=0)
    for spine in (bars.spines["left"], *dots.spines.values()):
        spine.set_visible(False)


def comparison_figure(comparison: pd.DataFrame, *, fdr: float) -> Picture | None:
    """Draw the tested relations' shares in the two groups, and their p-values against chance."""
    if comparison.empty:
        return None
    figure = new_figure(3.2)
    shares, quantiles = figure.subplots(1, 2)
    is_found = (comparison["fdr"] <= fdr).to_numpy()
    points = pd.DataFrame(
        {
            group: comparison[f"n_{group}"] / comparison[f"n_{group}_measured"]
            for group in ("controls", "cases")
        }
    )
    for chosen, colour, label in (
        (~is_found, GREY, "other relations"),
        (is_found, OKABE_ITO[1], f"FDR of {fdr:g} or less"),
    ):
        if len(piles := points[chosen].value_counts().reset_index()):
            sizes = 8 + 12 * np.log2(piles["count"])
            shares.scatter(
                "controls", "cases", sizes, colour, data=piles, alpha=0.7, lw=0, label=label
            )
    shares.axline((0, 0), slope=1, **RANDOM_LINE)
    shares.set(xlabel="Share of controls", ylabel="Share of cases")
    shares.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    ranks = np.unique(np.geomspace(1, len(comparison), 2000).round().astype(int))
    observed = -np.log10(comparison["p_value"].to_numpy()[ranks - 1])
    colours = np.where(is_found[ranks - 1], OKABE_ITO[1], GREY)
    quantiles.scatter(-np.log10(ranks / (len(comparison) + 1)), observed, 8, colours, lw=0)
    quantiles.axline((0, 0), slope=1, **RANDOM_LINE)
    quantiles.set_xlabel("\N{MINUS SIGN}log10 p, by chance")
    quantiles.set_ylabel("\N{MINUS SIGN}log10 p, observed")
    figure.legend(loc="outside lower center", ncols=2)
    caption = (
        f"The {len(comparison):,} tested relations. Left, the share of patients that have each, of "
        "those that measured both genes; a larger dot is more relations. Right, their p-values."
    )
    return finish(figure, stem="comparison", title="Cases against controls", caption=caption)
