"""Scores as multiples of the random level: by benchmark, and by regulator."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scintime_bench.report.figures.canvas import GREY, INK, WIDTH_IN, Picture, finish, new_figure
from scintime_bench.report.figures.looks import (
    Looks,
    drawn_lines,
    row_height_in,
    short_label,
    short_labels,
)
from scintime_bench.report.figures.scores import TITLE_WIDTH
from scintime_bench.report.findings import Benchmark, Evidence, Findings, outcome
from scintime_bench.report.summary import distinct_networks
from scintime_bench.report.wording import decimals, in_sentence, listed

MAX_BENCHMARKS = 60
MAX_REGULATORS = 30
MAX_WORDED_COLUMNS = 10
MAX_LEVEL_LABELS = 4
SYMBOLS = {"failed": "x", "timed out": "+", "skipped": "_", "not run": "."}
CHARACTER_IN = 0.058


def benchmark_heat_map(findings: Findings, looks: Looks) -> Picture:
    """Draw methods x benchmarks; with many benchmarks, they go down the page instead."""
    controls, benchmarks = findings.controls, findings.benchmarks[:MAX_BENCHMARKS]
    lines, note = drawn_lines(
        [{"entry": one, "control": one in controls} for one in findings.entries]
    )
    entries = [line["entry"] for line in lines]
    ratios, words = {}, {}
    for benchmark, label in zip(benchmarks, _benchmark_labels(benchmarks), strict=True):
        level = benchmark.random_level(benchmark.lead)
        style = f".{decimals(line['score'] for line in benchmark.lines)}f"
        own = {line["entry"]: line for line in benchmark.lines}
        ratios[label] = {entry: line["score"] / level for entry, line in own.items()}
        words[label] = {
            entry: outcome(line).split(", ")[0] or format(line["score"], style)
            for entry, line in own.items()
        }
    labels = [looks[entry].label for entry in entries]
    colours = pd.DataFrame(ratios).reindex(entries).set_axis(labels)
    texts = pd.DataFrame(words).reindex(entries).set_axis(labels).fillna("not run")
    if len(benchmarks) > max(MAX_WORDED_COLUMNS, len(entries)):
        colours, texts = colours.T, texts.T
    leads = listed(dict.fromkeys(in_sentence(benchmark.lead) for benchmark in benchmarks))
    caption = f"Mean {leads} over seeds. Blue is above the benchmark's random level, and red below."
    if len(findings.benchmarks) > len(benchmarks):
        note += f" The first {MAX_BENCHMARKS} benchmarks are drawn; the tables have all."
    figure = _heat_map(colours, texts)
    return finish(figure, stem="heat-map", title="Methods by dataset", caption=caption + note)


def _benchmark_labels(benchmarks: Sequence[Benchmark]) -> list[str]:
    """Leave out a gold standard that all share."""
    truths = {benchmark.rows["gold_standard"].iloc[0] for benchmark in benchmarks}
    shared = f" against {truths.pop()}" if len(truths) == 1 else ""
    names = [benchmark.name.replace(shared, "", 1) for benchmark in benchmarks]
    width = 22 if len(benchmarks) <= MAX_LEVEL_LABELS else 34
    labels = short_labels(names, width=width)
    return [labels[name] for name in names]


def regulator_scores(benchmark: Benchmark, evidence: Evidence) -> pd.DataFrame | None:
    """Return each entry's per-regulator table, averaged over its networks."""
    tables = [
        table.assign(entry=entry)
        for entry, runs in benchmark.rows.groupby("entry", sort=False)
        for run_id in distinct_networks(runs)["run_id"]
        if (table := evidence.table(run_id, "per_regulator")) is not None
    ]
    if not tables:
        return None
    numbers = pd.concat([table.set_index(["entry", "regulator"]).astype(float) for table in tables])
    return numbers.groupby(level=[0, 1], sort=False).mean().reset_index()


def regulator_heat_map(benchmark: Benchmark, scores: pd.DataFrame, looks: Looks) -> Picture:
    """Draw methods x the regulators with the most true edges."""
    lines, note = drawn_lines(benchmark.lines)
    n_true = (
        scores.groupby("regulator")["n_true"].mean().sort_values(ascending=False, kind="stable")
    )
    if len(n_true) > MAX_REGULATORS:
        note += f" The {MAX_REGULATORS} with the most, of {len(n_true):,}, are drawn."
        n_true = n_true.head(MAX_REGULATORS)
    ratio = scores["average_precision"] * scores["n_candidates"] / scores["n_true"]
    grid = scores.assign(ratio=ratio).pivot(index="entry", columns="regulator", values="ratio")
    grid = grid.reindex(index=[line["entry"] for line in lines], columns=n_true.index)
    names = short_labels(n_true.index, width=18)
    grid.index = [looks[line["entry"]].label for line in lines]
    grid.columns = [
        f"{names[name]} ({count:.0f})".replace("\n", "") for name, count in n_true.items()
    ]
    reasons = [[outcome(line).split(", ")[0]] * len(n_true) for line in lines]
    figure = _heat_map(grid, pd.DataFrame(reasons), width_in=WIDTH_IN)
    figure.suptitle(short_label(benchmark.name, width=TITLE_WIDTH))
    caption = (
        "Average precision of each regulator's ranking of its own targets, over that regulator's "
        f"random level. Hubs cannot inflate it. In brackets are its true edges.{note}"
    )
    stem = f"regulators-{benchmark.stem}"
    return finish(figure, stem=stem, title="Scores by regulator", caption=caption)


def _heat_map(
    ratios: pd.DataFrame, texts: pd.DataFrame, *, width_in: float | None = None
) -> Figure:
    n_rows, n_columns = ratios.shape
    is_level = n_columns <= MAX_LEVEL_LABELS and _length_in(ratios.columns) * n_columns < 4.2
    cell_in = max(_length_in(ratios.columns) + 0.15, 0.8) if is_level else 0.55
    width_in = width_in or min(_length_in(ratios.index) + cell_in * n_columns + 1.1, WIDTH_IN)
    header_in = 0.3 if is_level else _length_in(ratios.columns)
    height_in = max(row_height_in(ratios.index) * n_rows, 1.3)
    figure = new_figure(height_in + header_in + 0.45, width_in=width_in)
    axes = figure.subplots()
    logarithms = np.log2(np.clip(ratios.to_numpy(dtype=float), 1e-6, None))
    # The scale follows the gains: one score near zero would otherwise wash all the others out.
    reach = max(np.ceil(np.nanmax(logarithms, initial=0)), 1)
    colours = colormaps["RdBu"].with_extremes(bad="#e9e9e9")
    mesh = axes.pcolormesh(
        logarithms, cmap=colours, vmin=-reach, vmax=reach, edgecolors="white", linewidth=0.6
    )
    axes.set_xticks(np.arange(n_columns) + 0.5, ratios.columns, rotation=0 if is_level else 90)
    axes.set_yticks(np.arange(n_rows) + 0.5, ratios.index)
    axes.tick_params(length=0)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    if n_columns <= MAX_WORDED_COLUMNS:
        _write_cells(axes, texts.to_numpy(), is_dark=abs(logarithms) > 0.6 * reach)
    else:
        _mark_cells(figure, axes, texts.to_numpy())
    shrink = min(1.8 / height_in, 1)
    bar = figure.colorbar(mesh, shrink=shrink, aspect=16, pad=0.03, label="Score / random level")
    ticks = [f"1/{2**reach:.0f}", "1", f"{2**reach:.0f}"]
    bar.set_ticks([-reach, 0, reach], labels=ticks)
    bar.outline.set_visible(False)
    return figure


def _length_in(labels: Iterable[str]) -> float:
    return CHARACTER_IN * max(len(line) for label in labels for line in label.split("\n"))


def _write_cells(axes: Axes, texts: np.ndarray, *, is_dark: np.ndarray) -> None:
    for (row, column), text in np.ndenumerate(texts):
        colour = GREY if text in SYMBOLS else "white" if is_dark[row, column] else INK
        size = 5.5 if text in SYMBOLS and texts.shape[1] > 6 else 6.5
        axes.text(
            column + 0.5,
            row + 0.52,
            text,
            ha="center",
            va="center",
            color=colour,
            size=size,
            in_layout=False,
        )


def _mark_cells(figure: Figure, axes: Axes, texts: np.ndarray) -> None:
    """Where cells are too narrow for words, mark those without a score with symbols."""
    for reason, symbol in SYMBOLS.items():
        rows, columns = np.nonzero(texts == reason)
        if len(rows):
            axes.plot(columns + 0.5, rows + 0.5, symbol, color=GREY, markersize=3.5, label=reason)
    if axes.lines:
        figure.legend(loc="outside lower center", ncols=len(SYMBOLS), handletextpad=0)
