"""The tables of scores: one for each benchmark, one across them, and the further views."""

from collections.abc import Sequence

import pandas as pd

from scintime_bench.report.findings import Benchmark, Findings, Line, known, outcome
from scintime_bench.report.tables.table import (
    Cell,
    Table,
    entry_cell,
    number_cell,
)
from scintime_bench.report.wording import (
    TITLES,
    decimals,
    format_seconds,
    in_sentence,
    listed,
)

MARKS = {
    "beats_random": ("*", "beats random"),
    "finds_targets": ("†", "finds targets beyond hub effects"),
    "beats_controls": ("‡", "beats every control"),
    "problems": ("§", "some seeds gave no network"),
}
VIEWS = {
    "n_edges": ("Edges", ",.0f"),
    "mean_regulator_average_precision": ("Per-regulator AP", ".3f"),
    "undirected_average_precision": ("Undirected AP", ".3f"),
    "sign_agreement": ("Sign agreement", ".3f"),
    "feed_forward_loop_ratio": ("Feed-forward loop ratio", ".2f"),
    "stability_jaccard": ("Stability (Jaccard)", ".3f"),
    "pseudotime_agreement": ("Pseudotime agreement", ".2f"),
}


def score_table(benchmark: Benchmark) -> Table:
    """List a benchmark's methods, then its controls, then the random level."""
    lines, metrics = benchmark.lines, benchmark.metrics
    columns = [score_cells(benchmark, metric) for metric in metrics]
    methods: list[list[Cell]] = []
    controls: list[list[Cell]] = []
    for line, *cells in zip(lines, *columns, strict=False):
        seconds = line["runtime_s"]
        runtime = Cell(format_seconds(seconds), None if pd.isna(seconds) else seconds)
        n_networks = f"{line['n']} ({line['problems']})" if line["problems"] else str(line["n"])
        (controls if line["control"] else methods).append(
            [
                entry_cell(line["entry"], is_control=line["control"]),
                *cells,
                runtime,
                Cell(n_networks, line["n"]),
            ]
        )
    level = [Cell("Random level"), *(column[-1] for column in columns), Cell(""), Cell("")]
    caption = (
        "Mean ± sd over n distinct networks; a deterministic method has only one. "
        f"The best is in bold. {_explain_marks(lines)}A dash marks a missing value."
    )
    header = ["Method", *(TITLES[metric] for metric in metrics), "Runtime (s)", "n"]
    stem, title = f"scores-{benchmark.stem}", f"Scores on {benchmark.name}"
    alignment = "l" * (1 + len(metrics)) + "rl"
    blocks = [methods, controls, [level]]
    return Table(stem, title, caption, header, alignment, blocks, _score_data([benchmark]))


def score_cells(benchmark: Benchmark, metric: str, *, with_sd: bool = True) -> list[Cell]:
    """Return a cell for each line of a benchmark, and last one for the random level."""
    level = benchmark.random_level(metric)
    values = [line[metric] for line in benchmark.lines if pd.notna(line[metric])]
    style = f".{decimals([level, *values])}f"
    best = format(max(values), style) if values else None

    def cell(line: Line) -> Cell:
        mean, sd = line[metric], line[f"{metric}_sd"]
        if pd.isna(mean):
            return Cell(outcome(line), tone="problem") if outcome(line) else number_cell(mean)
        text = format(mean, style)
        spread = f" ± {sd:{style}}" if with_sd and pd.notna(sd) else ""
        marks = _marks(line) if metric == benchmark.lead else ""
        return Cell(text + spread, mean, bold=text == best, marks=marks)

    return [*map(cell, benchmark.lines), number_cell(level, style)]


def _marks(line: Line) -> str:
    if not line["n"]:
        return ""
    return "".join(mark for key, (mark, _) in MARKS.items() if pd.notna(line[key]) and line[key])


def _explain_marks(lines: Sequence[Line]) -> str:
    used = "".join(map(_marks, lines))
    meanings = "; ".join(f"{mark} {meaning}" for mark, meaning in MARKS.values() if mark in used)
    return meanings and f"Marks: {meanings}. "


def _score_data(benchmarks: Sequence[Benchmark]) -> pd.DataFrame:
    metrics = dict.fromkeys(metric for benchmark in benchmarks for metric in benchmark.metrics)
    numbers = [name for metric in metrics for name in (metric, f"{metric}_sd", f"random_{metric}")]
    columns = ["benchmark", "entry", "control", "status", "n", *numbers, "runtime_s", "best"]
    lines = [
        {**line, "status": outcome(line) or "done", "best": cell.bold}
        for benchmark in benchmarks
        for line, cell in zip(benchmark.lines, score_cells(benchmark, benchmark.lead), strict=False)
    ]
    return pd.DataFrame(lines, columns=[*columns, *MARKS])


def overview_table(findings: Findings) -> Table:
    """Set each entry's lead metric on every benchmark side by side."""
    benchmarks, controls = findings.benchmarks, findings.controls
    columns = []
    for benchmark in benchmarks:
        entries = [*(line["entry"] for line in benchmark.lines), None]
        cells = score_cells(benchmark, benchmark.lead, with_sd=False)
        columns.append(dict(zip(entries, cells, strict=True)))

    def cells_of(entry: str | None) -> list[Cell]:
        name = entry_cell(entry, is_control=entry in controls) if entry else Cell("Random level")
        return [name, *(column.get(entry, Cell("not run", tone="quiet")) for column in columns)]

    blocks = [
        [cells_of(entry) for entry in findings.entries if entry not in controls],
        [cells_of(entry) for entry in findings.entries if entry in controls],
        [cells_of(None)],
    ]
    leads = listed(dict.fromkeys(in_sentence(benchmark.lead) for benchmark in benchmarks))
    marks = _explain_marks([line for benchmark in benchmarks for line in benchmark.lines])
    caption = f"Means of {leads} over seeds, with each column's best in bold. {marks}".strip()
    data = _score_data(benchmarks)
    names = [benchmark.name for benchmark in benchmarks]
    datasets = [benchmark.rows["dataset"].iloc[0] for benchmark in benchmarks]
    # A dataset's name is enough where it tells the columns apart, and fits a paper's page.
    header = ["Method", *(datasets if len(set(datasets)) == len(names) > 1 else names)]
    return Table("overview", "All benchmarks", caption, header, "l" * len(header), blocks, data)


def views_table(benchmark: Benchmark) -> Table | None:
    """List the means of the further views that some row has."""
    done = benchmark.rows[benchmark.rows["status"] == "done"]
    views = [name for name in VIEWS if len(known(done, name))]
    if len(views) < 2:
        return None
    means = done[views].astype(float).groupby(done["entry"]).mean()
    data = means.reindex([line["entry"] for line in benchmark.lines]).reset_index()
    data["status"] = [outcome(line) or "done" for line in benchmark.lines]
    cells = [
        [entry_cell(line["entry"], is_control=line["control"])]
        + [
            number_cell(values[name], VIEWS[name][1])
            if line["n"]
            else Cell(outcome(line), tone="problem")
            for name in views
        ]
        for line, values in zip(benchmark.lines, data.to_dict("records"), strict=True)
    ]
    caption = "Means over seeds. AP is average precision. A dash marks a view that does not apply."
    header = ["Method", *(VIEWS[name][0] for name in views)]
    stem, title = f"views-{benchmark.stem}", f"Further views of {benchmark.name}"
    return Table(stem, title, caption, header, "l" + "r" * len(views), [cells], data)
