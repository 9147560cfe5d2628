"""Heat maps of methods by benchmark, and by regulator."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from scintime_bench.report.figures.canvas import Picture, finish
from scintime_bench.report.figures.grid import MAX_LEVEL_LABELS, MAX_WORDED_COLUMNS, draw_grid
from scintime_bench.report.figures.looks import (
    Looks,
    drawn_lines,
    set_title,
    short_labels,
)
from scintime_bench.report.findings import Benchmark, Evidence, Findings, outcome
from scintime_bench.report.summary import distinct_networks, label
from scintime_bench.report.wording import decimals, in_sentence, listed

MAX_BENCHMARKS = 60
MAX_REGULATORS = 30


def benchmark_heat_map(findings: Findings, looks: Looks) -> Picture:
    """Draw methods x benchmarks; with many benchmarks, they go down the page instead."""
    controls = findings.controls
    everyone = [{"entry": entry, "control": entry in controls} for entry in findings.entries]
    lines, note = drawn_lines(everyone)
    entries = [line["entry"] for line in lines]
    groups = _group_benchmarks(findings.benchmarks)
    if len(groups) < len(findings.benchmarks):
        note += " A dataset's replicates and settings are averaged, over those with a score."
    if len(groups) > MAX_BENCHMARKS:
        note += f" The first {MAX_BENCHMARKS} datasets are drawn; the tables have all."
    names = short_labels(groups, width=22 if len(groups) <= MAX_LEVEL_LABELS else 34)
    cells = pd.concat(
        {names[name]: _cells(groups[name], entries) for name in islice(groups, MAX_BENCHMARKS)},
        axis=1,
    ).set_axis([looks[entry].label for entry in entries])
    colours, texts = (cells.xs(part, axis=1, level=1) for part in ("ratio", "text"))
    if colours.shape[1] > max(MAX_WORDED_COLUMNS, len(entries)):
        colours, texts = colours.T, texts.T
    leads = listed(dict.fromkeys(in_sentence(one.lead) for one in findings.benchmarks))
    caption = f"Means of {leads} over seeds. Blue is above the random level, and red below."
    logarithms = np.log2(colours.astype(float).clip(lower=1e-6))
    # The scale follows the gains: one score near zero would otherwise wash all the others out.
    reach = max(np.ceil(np.nanmax(logarithms.to_numpy(), initial=0)), 1)
    ticks = [f"1/{2**reach:.0f}", "1", f"{2**reach:.0f}"]
    figure = draw_grid(logarithms / reach, texts, scale="Score / random level", ticks=ticks)
    return finish(figure, stem="heat-map", title="Methods by dataset", caption=caption + note)


def _group_benchmarks(benchmarks: Sequence[Benchmark]) -> dict[str, list[Benchmark]]:
    """Name each benchmark without a gold standard that all share. Pool too many by dataset."""
    firsts = [benchmark.rows.iloc[0] for benchmark in benchmarks]
    truths = {row["gold_standard"] for row in firsts}
    shared = f" against {truths.pop()}" if len(truths) == 1 else ""
    has_protocols = len({row["protocol"] for row in firsts}) > 1
    groups: dict[str, list[Benchmark]] = {}
    for benchmark, row in zip(benchmarks, firsts, strict=True):
        protocol = {"protocol": row["protocol"]} if has_protocols else {}
        pool = label(f"{row['dataset']} against {row['gold_standard']}", protocol)
        name = pool if len(benchmarks) > MAX_BENCHMARKS else benchmark.name
        groups.setdefault(name.replace(shared, "", 1), []).append(benchmark)
    return groups


def _cells(benchmarks: Sequence[Benchmark], entries: Sequence[str]) -> pd.DataFrame:
    """Return each entry's mean `ratio` to the random level, and the `text` of its cell."""
    lines = pd.DataFrame(
        {
            "entry": line["entry"],
            "score": line["score"],
            "ratio": line["score"] / benchmark.random_level(benchmark.lead),
            "reason": outcome(line).split(", ")[0],
        }
        for benchmark in benchmarks
        for line in benchmark.lines
    )
    cells = lines.groupby("entry").agg({"score": "mean", "ratio": "mean", "reason": "first"})
    style = f".{decimals(cells['score'])}f"
    texts = {
        entry: reason if np.isnan(score) else format(score, style)
        for entry, score, _, reason in cells.itertuples()
    }
    return cells.reindex(entries).assign(text=[texts.get(entry, "not run") for entry in entries])


def regulator_scores(benchmark: Benchmark, evidence: Evidence) -> pd.DataFrame | None:
    """Return each entry's per-regulator table, averaged over its networks."""
    tables = [
        table.assign(entry=entry)
        for entry, rows in benchmark.rows.groupby("entry", sort=False)
        for run_id in distinct_networks(rows)["run_id"]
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
    grid = scores.pivot(index="entry", columns="regulator", values="auroc")
    grid = grid.reindex(index=[line["entry"] for line in lines], columns=n_true.index)
    names = short_labels(n_true.index, width=18)
    grid.index = [looks[line["entry"]].label for line in lines]
    grid.columns = [
        f"{names[name]} ({count:.0f})".replace("\n", " ") for name, count in n_true.items()
    ]
    texts = [
        [
            outcome(line).split(", ")[0] or ("" if np.isnan(area) else f"{area:.2f}")
            for area in areas
        ]
        for line, areas in zip(lines, grid.to_numpy(), strict=True)
    ]
    ticks = ["0", "0.5", "1"]
    figure = draw_grid(2 * grid - 1, pd.DataFrame(texts), scale="AUROC", ticks=ticks, is_wide=True)
    set_title(figure, benchmark.name)
    caption = (
        "AUROC of each regulator's ranking of its own targets, which hubs cannot inflate; 0.5 is "
        f"random. In brackets are its true edges.{note}"
    )
    stem = f"regulators-{benchmark.stem}"
    return finish(figure, stem=stem, title="Scores by regulator", caption=caption)
