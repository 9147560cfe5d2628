"""Precision-recall curves, whole and in the early region."""

import math
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from scintime_bench.report.figures.canvas import RANDOM_LINE, Picture, finish, new_figure
from scintime_bench.report.figures.looks import Looks, drawn_lines, set_title
from scintime_bench.report.findings import Benchmark, Evidence, known
from scintime_bench.report.summary import distinct_networks
from scintime_bench.report.wording import listed

MAX_METHODS_IN_PANEL = 6
EARLY_SHADE = "#f8f5ea"


def curve_figure(benchmark: Benchmark, evidence: Evidence, looks: Looks) -> Picture | None:
    """Draw a few methods to a row of panels, best first, with the controls in every row."""
    lines, note = drawn_lines(benchmark.lines)
    found = {line["entry"]: _median_curve(benchmark, line["entry"], evidence) for line in lines}
    curves = {entry: curve for entry, curve in found.items() if curve is not None}
    if not curves:
        return None
    controls = [line["entry"] for line in lines if line["control"] and line["entry"] in curves]
    methods = [entry for entry in curves if entry not in controls]
    n_rows = max(math.ceil(len(methods) / MAX_METHODS_IN_PANEL), 1)
    size = math.ceil(len(methods) / n_rows)
    limit = known(benchmark.rows, "recall_limit").iloc[0]
    # Every curve ends with all the candidates called, at the share of them that is true.
    level = next(iter(curves.values()))["precision"].iloc[-1]
    top = _top(curves.values(), limit)
    note += " Precision is cut at the top of the axis." if top < 1 else ""
    figure = new_figure(0.55 + 2.15 * n_rows)
    set_title(figure, benchmark.name)
    for row, (whole, early) in enumerate(figure.subplots(n_rows, 2, squeeze=False)):
        entries = methods[row * size : (row + 1) * size] + controls
        own = {entry: curves[entry] for entry in entries}
        _draw(whole, own, looks, level=level, end=1, controls=controls)
        handles = _draw(early, own, looks, level=level, end=limit, controls=controls)
        whole.axvspan(0, limit, color=EARLY_SHADE, linewidth=0, zorder=0)
        whole.set(ylim=(0, top), ylabel="Precision")
        early.set(ylim=(0, top), facecolor=EARLY_SHADE)
        early.tick_params(labelleft=False)
        # Labels are set afterwards, as Matplotlib drops those that start with an underscore.
        labels = [*(looks[entry].label for entry in entries), "random level"]
        legend = early.legend(
            handles, ["-"] * len(labels), loc="center left", bbox_to_anchor=(1.03, 0.5)
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
    whole.set(xlabel="Recall")
    early.set(xlabel=f"Recall, up to {limit:g}")
    caption = (
        "The right panel enlarges the shaded early region. Of several seeds, the one with the "
        f"median score is drawn.{note}"
    )
    if absent := [entry for entry in found if entry not in curves]:
        caption += f" No curve for {listed(absent, limit=5)}."
    title = "Precision and recall"
    return finish(figure, stem=f"precision-recall-{benchmark.stem}", title=title, caption=caption)


def _median_curve(benchmark: Benchmark, entry: str, evidence: Evidence) -> pd.DataFrame | None:
    rows = distinct_networks(benchmark.rows[benchmark.rows["entry"] == entry])
    if rows.empty:
        return None
    run_id = rows.sort_values(benchmark.lead)["run_id"].iloc[(len(rows) - 1) // 2]
    return evidence.table(run_id, "precision_recall")


def _top(curves: Iterable[pd.DataFrame], limit: float) -> float:
    """Choose the axis's end: on a sparse truth, one lucky first edge would flatten every curve."""
    highest = max(curve["precision"][curve["recall"] >= limit / 10].max() for curve in curves)
    return 1.5 * highest if highest < 0.3 else 1.02


def _draw(
    axes: Axes,
    curves: Mapping[str, pd.DataFrame],
    looks: Looks,
    *,
    level: float,
    end: float,
    controls: Sequence[str],
) -> list[Line2D]:
    handles = []
    for entry, curve in curves.items():
        handles += axes.plot(
            curve["recall"].to_numpy(),
            curve["precision"].to_numpy(),
            drawstyle="steps-pre",
            color=looks[entry].colour,
            linestyle=looks[entry].dashes,
            linewidth=0.7 if entry in controls else 1.1,
            zorder=2 if entry in controls else 3,
        )
    axes.set(xlim=(0, end))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:g}")
    return [*handles, axes.axhline(level, **RANDOM_LINE)]
