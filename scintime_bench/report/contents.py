"""Choose the report's tables and figures, within bounds that keep a large sweep quick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from scintime_bench.report.escape import file_stems
from scintime_bench.report.figures.canvas import Picture, house_style
from scintime_bench.report.figures.curves import curve_figure
from scintime_bench.report.figures.heat_maps import (
    benchmark_heat_map,
    regulator_heat_map,
    regulator_scores,
)
from scintime_bench.report.figures.looks import Looks, choose_looks
from scintime_bench.report.figures.penalty import penalty_figure
from scintime_bench.report.figures.ranks import critical_difference
from scintime_bench.report.figures.scores import runtime_figure, score_figure
from scintime_bench.report.findings import Benchmark, Findings, known
from scintime_bench.report.paragraph import Paragraph, methods_paragraph
from scintime_bench.report.tables import comparisons, record, scores, verdict
from scintime_bench.report.tables.table import Table

MAX_DRAWN = 4
"""Benchmarks, and penalty searches, with figures of their own."""

Exhibit = Table | Picture


@dataclass(frozen=True, eq=False)
class Chapter:
    """All that is shown of one benchmark."""

    benchmark: Benchmark
    sentences: Sequence[str]
    verdict: Table
    exhibits: Sequence[Exhibit]
    by_regulator: pd.DataFrame | None


@dataclass(frozen=True, eq=False)
class Contents:
    findings: Findings
    looks: Looks
    caveats: Sequence[str]
    chapters: Sequence[Chapter]
    sections: Mapping[str, Sequence[Exhibit]]
    paragraph: Paragraph

    @property
    def exhibits(self) -> list[Exhibit]:
        own = [one for chapter in self.chapters for one in (chapter.verdict, *chapter.exhibits)]
        return own + [one for section in self.sections.values() for one in section]


def gather(findings: Findings) -> Contents:
    """Make every table and figure that these rows allow."""
    looks, drawn = choose_looks(findings), _drawn_benchmarks(findings.benchmarks)
    has_several = len(findings.benchmarks) > 1
    with house_style():
        chapters = [
            _chapter(one, findings, looks, is_drawn=one in drawn) for one in findings.benchmarks
        ]
        sections: dict[str, Sequence[Exhibit | None]] = {
            "verdict": [verdict.tally_table(findings)] if has_several else [],
            "overview": [benchmark_heat_map(findings, looks), scores.overview_table(findings)],
            "penalties": _penalty_figures(findings, looks),
            "statistics": [
                critical_difference(findings.ranking, looks) if findings.ranking else None,
                *comparisons.rank_tables(findings),
                comparisons.tuning_table(findings),
                comparisons.sensitivity_table(findings),
                comparisons.seed_table(findings),
            ],
            "failures": [record.failure_table(findings)],
            "provenance": record.provenance_tables(findings),
        }
    made = {name: list(filter(None, exhibits)) for name, exhibits in sections.items()}
    caveats, paragraph = record.caveats(findings), methods_paragraph(findings)
    return Contents(findings, looks, caveats, chapters, made, paragraph)


def _drawn_benchmarks(benchmarks: Sequence[Benchmark]) -> list[Benchmark]:
    """Take one benchmark of each model before a second of any."""
    models = pd.Series([benchmark.rows["model"].iloc[0] for benchmark in benchmarks])
    turns = models.groupby(models).cumcount().sort_values(kind="stable")
    return [benchmarks[place] for place in turns.index[:MAX_DRAWN]]


def _chapter(benchmark: Benchmark, findings: Findings, looks: Looks, *, is_drawn: bool) -> Chapter:
    exhibits: list[Exhibit | None] = [scores.score_table(benchmark)]
    by_regulator = regulator_scores(benchmark, findings.evidence) if is_drawn else None
    if is_drawn and benchmark.lines[0]["n"]:
        exhibits += [
            score_figure(benchmark, looks),
            curve_figure(benchmark, findings.evidence, looks),
            runtime_figure(benchmark, looks),
            None if by_regulator is None else regulator_heat_map(benchmark, by_regulator, looks),
        ]
    exhibits.append(scores.views_table(benchmark))
    sentences, table = verdict.verdict_sentences(benchmark), verdict.verdict_table(benchmark)
    return Chapter(benchmark, sentences, table, list(filter(None, exhibits)), by_regulator)


def _penalty_figures(findings: Findings, looks: Looks) -> list[Picture | None]:
    """Draw one search for each dataset and method: its other rows differ only by the folds."""
    searched = findings.rows.loc[known(findings.rows, "extras/penalty_best_mode").index]
    rows = searched.drop_duplicates(["dataset", "method"]).head(MAX_DRAWN).to_dict("records")
    names = [f"{row['method']} {row['dataset']}" for row in rows]
    stems = file_stems(names)
    return [
        penalty_figure(row, findings.evidence, looks, stem=stems[name])
        for row, name in zip(rows, names, strict=True)
    ]
