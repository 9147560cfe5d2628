"""The critical-difference diagram."""

import math

from matplotlib.ticker import MaxNLocator

from scintime_bench.report.figures.canvas import INK, WIDTH_IN, Picture, finish, new_figure
from scintime_bench.report.figures.looks import MAX_ENTRIES, Looks, length_in, row_height_in
from scintime_bench.report.statistics.ranks import Ranking
from scintime_bench.report.tables.comparisons import describe_ranking

BAR_STEP_IN = 0.07


def critical_difference(ranking: Ranking, looks: Looks) -> Picture:
    """Lead each name to its mean rank, under bars that join what the tests do not tell apart."""
    ranks = ranking.mean_ranks.head(MAX_ENTRIES)
    last = max(math.ceil(ranks.max()) if len(ranking.mean_ranks) > len(ranks) else len(ranks), 2)
    groups = [own for group in ranking.groups if len(own := ranks[ranks.index.isin(group)]) > 1]
    labels = [looks[entry].label for entry in ranks.index]
    step_in = row_height_in(labels)
    n_left, top_in = math.ceil(len(ranks) / 2), BAR_STEP_IN * (len(groups) + 1) + 0.16
    depth_in = top_in + step_in * (n_left - 0.4)
    figure = new_figure(depth_in + 0.5, width_in=max(WIDTH_IN, 2 * length_in(labels) + 4.5))
    axes = figure.subplots()
    axes.set(xlim=(1, last), ylim=(depth_in, 0), yticks=[], xlabel="Mean rank")
    axes.xaxis.set(ticks_position="top", label_position="top")
    ticks = MaxNLocator(10, integer=True).tick_values(1, last)
    axes.set_xticks([1, *(tick for tick in ticks if 1 < tick <= last)])
    axes.spines[:].set_visible(False)
    axes.spines["top"].set_visible(True)
    overhang = 0.03 * (last - 1)
    for place, (entry, rank) in enumerate(ranks.items()):
        look, is_left = looks[entry], place < n_left
        depth = top_in + step_in * (place if is_left else len(ranks) - 1 - place)
        end = 1 - overhang if is_left else last + overhang
        axes.plot(
            [rank, rank, end], [0, depth, depth], color=look.colour, linewidth=0.9, clip_on=False
        )
        axes.plot(rank, 0, look.marker, color=look.colour, markersize=4, clip_on=False, zorder=4)
        axes.annotate(
            f"{look.label}  {rank:.2f}" if is_left else f"{rank:.2f}  {look.label}",
            (end, depth),
            (-3 if is_left else 3, 0),
            textcoords="offset points",
            ha="right" if is_left else "left",
            va="center",
            size=7,
            annotation_clip=False,
        )
    for place, group in enumerate(groups):
        span, depth = (
            [group.min() - overhang / 3, group.max() + overhang / 3],
            BAR_STEP_IN * (place + 1.5),
        )
        axes.plot(
            span, [depth] * 2, color=INK, linewidth=2.2, solid_capstyle="round", clip_on=False
        )
    caption = (
        f"{describe_ranking(ranking)} A bar joins methods that Wilcoxon's test with Holm's "
        "correction does not tell apart."
    )
    if len(ranks) < len(ranking.mean_ranks):
        caption += f" The best {len(ranks)} are drawn."
    return finish(figure, stem="critical-difference", title="Critical difference", caption=caption)
