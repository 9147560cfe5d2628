"""The verdict: who beats random, and who beats the controls."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from scintime_bench.report.findings import Benchmark, Findings, Line, outcome
from scintime_bench.report.tables.scores import score_cells
from scintime_bench.report.tables.table import Cell, Table, entry_cell
from scintime_bench.report.wording import (
    MISSING,
    TITLES,
    counted,
    decimals,
    format_p,
    in_sentence,
    listed,
)

QUESTIONS = {
    "beats_random": "Beats random",
    "finds_targets": "Finds targets",
    "beats_controls": "Beats the controls",
}
MEANINGS = (
    "Beats random: above the null that shuffles all candidates. Finds targets: above the null that "
    "shuffles each regulator's targets, which keeps hub effects. Both at a false discovery rate of "
    "5%. Beats the controls: above random, ahead of every control, and, where seeds allow a "
    "test, not within seed noise of the best."
)
MAX_NAMED = 4


def verdict_sentences(benchmark: Benchmark) -> list[str]:
    """Put a benchmark's verdict into words, the headline first."""
    scored = [line for line in benchmark.lines if line["n"]]
    methods = [line for line in scored if not line["control"]]
    lost = [f"{line['entry']} ({outcome(line)})" for line in benchmark.lines if not line["n"]]
    problems = [f"No score for {listed(lost, limit=MAX_NAMED)}."] if lost else []
    if not scored:
        return ["Nothing was scored.", *problems]
    best, level = scored[0], benchmark.random_level(benchmark.lead)
    style = f".{decimals([best['score'], level])}f"
    lead = (
        f"The highest {in_sentence(benchmark.lead)} is {best['score']:{style}}, from "
        f"{'the control ' if best['control'] else ''}{best['entry']}; "
        f"the random level is {level:{style}}."
    )
    if not methods:
        return ["Only controls were scored.", lead, *problems]
    headline = (
        f"{_who(methods, 'beats_random', 'random') or 'Not tested against random'}. "
        f"{_who(methods, 'beats_controls', 'the controls') or 'No control was scored'}."
    )
    return [headline, lead, *problems]


def _who(methods: Sequence[Line], question: str, rival: str) -> str:
    tested = [line for line in methods if pd.notna(line[question])]
    winners = [line["entry"] for line in tested if line[question]]
    if not tested:
        return ""
    if len(tested) == 1:
        return f"{tested[0]['entry']} {'beats' if winners else 'does not beat'} {rival}"
    if not winners:
        return f"No method beats {rival}"
    verb = "beats" if len(winners) == 1 else "beat"
    return f"{len(winners)} of {counted(len(tested), 'method')} {verb} {rival}"


def verdict_table(benchmark: Benchmark) -> Table:
    """Answer the three questions for each entry, best first."""
    scores = score_cells(benchmark, benchmark.lead)
    style = f"+.{decimals(line['score'] for line in benchmark.lines)}f"
    cells = [
        [
            entry_cell(line["entry"], is_control=line["control"]),
            replace(score, marks=score.marks.strip("*†‡")),
            _answer(line, "beats_random", format_p(line["p_random"], prefix=True)),
            _answer(line, "finds_targets", format_p(line["p_within_regulator"], prefix=True)),
            _answer(line, "beats_controls", _margin_text(line, style)),
        ]
        for line, score in zip(benchmark.lines, scores, strict=False)
    ]
    columns = ["benchmark", "entry", "control", "score", "problems", *QUESTIONS]
    columns += ["p_random", "p_within_regulator", "best_control", "margin", "p_control"]
    caption = f"{MEANINGS} The p-values are adjusted, and the margin is over the best control."
    if any(line[1].marks for line in cells):
        caption += " § Some seeds gave no network."
    header = ["Method", TITLES[benchmark.lead], *QUESTIONS.values()]
    stem, title = f"verdict-{benchmark.stem}", f"Verdict on {benchmark.name}"
    data = pd.DataFrame(benchmark.lines, columns=columns)
    return Table(stem, title, caption, header, "lllll", [cells], data)


def _margin_text(line: Line, style: str) -> str:
    text = format(line["margin"], style).replace("-", "\N{MINUS SIGN}")
    return f"{text}, within noise" if line["margin"] > 0 and not line["beats_controls"] else text


def _answer(line: Line, question: str, evidence: str) -> Cell:
    if not line["n"] or (line["control"] and question == "beats_controls"):
        return Cell(MISSING, tone="quiet")
    if pd.isna(line[question]):
        return Cell("not tested", tone="quiet")
    if line[question]:
        return Cell(f"yes ({evidence})", 1, tone="yes")
    return Cell(f"no ({evidence})", 0, tone="no")


def tally_table(findings: Findings) -> Table:
    """Count, for each entry, the benchmarks on which each answer is yes."""
    lines = pd.DataFrame([line for benchmark in findings.benchmarks for line in benchmark.lines])
    answers = lines[list(QUESTIONS)].astype(float).assign(no_score=lines["n"] == 0)
    by_entry, controls = answers.groupby(lines["entry"]), findings.controls
    n_yes = by_entry.sum().astype(int).loc[list(findings.entries)]
    n_tested = by_entry.count().loc[n_yes.index]
    cells = [
        [entry_cell(entry, is_control=entry in controls)]
        + [
            Cell(f"{yes} of {tested}", yes / tested) if tested else Cell(MISSING, tone="quiet")
            for yes, tested in zip(*counts, strict=True)
        ]
        for entry, *counts in zip(n_yes.index, n_yes.to_numpy(), n_tested.to_numpy(), strict=True)
    ]
    caption = f"The benchmarks with a yes, of those on which the method was tested. {MEANINGS}"
    data = n_yes.join(n_tested.add_suffix("_of")).sort_index(axis=1).reset_index()
    header = ["Method", *QUESTIONS.values(), "No score"]
    return Table("verdict", "Verdict over all benchmarks", caption, header, "lrrrr", [cells], data)
