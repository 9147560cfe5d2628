"""A benchmark's scores: beside the random level, and against runtime."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from scintime_bench.report.figures.canvas import (
    FAINT,
    GREY,
    INK,
    RANDOM_LINE,
    Picture,
    finish,
    new_figure,
)
from scintime_bench.report.figures.looks import (
    Looks,
    drawn_lines,
    row_height_in,
    set_title,
)
from scintime_bench.report.findings import Benchmark, Line, known, outcome
from scintime_bench.report.wording import TITLES


def score_figure(benchmark: Benchmark, looks: Looks) -> Picture:
    """Draw a panel for each headline metric, with a row for each entry."""
    lines, note = drawn_lines(benchmark.lines)
    labels = [looks[line["entry"]].label for line in lines]
    figure = new_figure(0.9 + row_height_in(labels) * len(lines))
    set_title(figure, benchmark.name)
    widths = [1.5] + [1.0] * (len(benchmark.metrics) - 1)
    panels = figure.subplots(1, len(widths), width_ratios=widths)
    for axes, metric in zip(panels, benchmark.metrics, strict=True):
        axes.hlines(
            range(len(lines)),
            0,
            1,
            FAINT,
            linewidth=0.5,
            transform=axes.get_yaxis_transform(),
            zorder=0,
        )
        axes.axvline(benchmark.random_level(metric), **RANDOM_LINE)
        for row, line in enumerate(lines):
            if pd.notna(mean := line[metric]):
                look, sd = looks[line["entry"]], line[f"{metric}_sd"]
                if pd.notna(sd):
                    axes.plot([mean - sd, mean + sd], [row, row], color=look.colour, linewidth=1)
                axes.plot(mean, row, look.marker, color=look.colour, markersize=4.2)
        axes.set(
            ylim=(len(lines) - 0.4, -0.6), yticks=[], xlabel=TITLES[metric].replace(" ", "\n", 1)
        )
        axes.xaxis.set_major_locator(MaxNLocator(3, min_n_ticks=2, steps=[1, 2, 5, 10]))
        axes.margins(x=0.12)
        axes.spines["left"].set_visible(False)
    panels[0].set_yticks(range(len(lines)), labels)
    panels[0].tick_params(axis="y", length=0)
    _mark_unscored(panels[0], lines)
    caption = "Mean ± sd over seeds. The dashed line is the random level"
    if len(low := known(benchmark.rows, "null_low")):
        high = known(benchmark.rows, "null_high")
        panels[0].axvspan(low.median(), high.median(), color=FAINT, linewidth=0, zorder=0)
        caption += ", and the band holds 95% of shuffled rankings (the median over the networks)"
    return finish(
        figure, stem=f"scores-{benchmark.stem}", title="Scores", caption=f"{caption}.{note}"
    )


def _mark_unscored(axes: Axes, lines: Sequence[Line]) -> None:
    for row, line in enumerate(lines):
        if not line["n"]:
            axes.text(
                0.97,
                row,
                outcome(line),
                transform=axes.get_yaxis_transform(),
                ha="right",
                va="center",
                color=GREY,
                size=7,
                bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
                in_layout=False,
            )


def runtime_figure(benchmark: Benchmark, looks: Looks) -> Picture | None:
    """Draw the lead metric against runtime, with each point led to its name."""
    lines, note = drawn_lines(benchmark.lines)
    if not any(line["runtime_s"] > 0 for line in lines):
        return None
    labels = [looks[line["entry"]].label + _absence(line) for line in lines]
    figure = new_figure(max(2.8, 0.7 + 1.1 * row_height_in(labels) * len(lines)))
    set_title(figure, benchmark.name)
    axes = figure.subplots()
    axes.axhline(benchmark.random_level(benchmark.lead), **RANDOM_LINE)
    axes.set(xscale="log", xlabel="Runtime (s)", ylabel=TITLES[benchmark.lead])
    axes.xaxis.set_major_locator(LogLocator(numticks=8))
    axes.xaxis.set_major_formatter(lambda seconds, _: f"{seconds:,g}")
    axes.xaxis.set_minor_locator(NullLocator())
    decades = np.log10([line["runtime_s"] for line in lines if line["runtime_s"] > 0])
    right = 10 ** np.ceil(decades.max() + 0.05)
    axes.set_xlim(10 ** np.floor(decades.min() - 0.05), right)
    for line in filter(lambda line: line["n"], lines):
        look, score, seconds = looks[line["entry"]], line["score"], line["runtime_s"]
        axes.update_datalim([(right, score)])
        if seconds > 0:
            if pd.notna(sd := line[f"{benchmark.lead}_sd"]):
                axes.plot([seconds] * 2, [score - sd, score + sd], color=look.colour, linewidth=1)
            axes.plot([seconds, right], [score] * 2, color=look.colour, linewidth=0.4, alpha=0.45)
            axes.plot(seconds, score, look.marker, color=look.colour, markersize=5, zorder=3)
    axes.autoscale_view(scalex=False)
    _label_margin(axes, lines, labels, looks)
    caption = (
        f"{TITLES[benchmark.lead]} (mean ± sd) against mean runtime, on a log scale. The dashed "
        f"line is the random level. A method with no measured runtime has no point.{note}"
    )
    title = "Accuracy against runtime"
    return finish(figure, stem=f"runtime-{benchmark.stem}", title=title, caption=caption)


def _absence(line: Line) -> str:
    if not line["n"]:
        return f" ({outcome(line)})"
    return "" if line["runtime_s"] > 0 else " (not timed)"


def _label_margin(axes: Axes, lines: Sequence[Line], labels: Sequence[str], looks: Looks) -> None:
    """Spread the names evenly down the right margin. They are in score order, so no leads cross."""
    low, high = axes.get_ylim()
    for place, (line, label) in enumerate(zip(lines, labels, strict=True)):
        look, height = looks[line["entry"]], 1 - (place + 0.5) / len(lines)
        margin: dict[str, Any] = {
            "transform": axes.transAxes,
            "clip_on": False,
            "color": look.colour,
        }
        if line["n"]:
            start = (line["score"] - low) / (high - low)
            axes.plot([1, 1.09], [start, height], linewidth=0.4, alpha=0.45, **margin)
            axes.plot(1.09, height, look.marker, markersize=4, **margin)
        axes.annotate(
            label,
            (1.09, height),
            (6, 0),
            xycoords="axes fraction",
            textcoords="offset points",
            va="center",
            size=7,
            color=INK if line["n"] else GREY,
        )
