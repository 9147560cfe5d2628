"""What was logged, and what the report's parts all need to know about it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from scintime_bench.report.escape import file_stems
from scintime_bench.report.statistics.ranks import Ranking, rank_over_datasets
from scintime_bench.report.statistics.verdict import verdicts
from scintime_bench.report.summary import summarize, with_labels
from scintime_bench.scoring.metrics import HEADLINES

Line: TypeAlias = Mapping[Any, Any]
"""An entry on a benchmark: the columns of `summarize` and of `verdicts`."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a report is made from."""

    scores: pd.DataFrame
    sweeps: pd.DataFrame
    """`sweep_id`, `name`, `started`, `n_planned` and `n_logged`."""
    details: Mapping[str, Mapping[str, str]]
    """By `run_id`: the row's config under dotted keys, its citation, digests, versions and host."""
    table: Callable[[str, str], pd.DataFrame | None]
    """Takes a `run_id` and a name, and reads that table of the row, if it has one."""


@dataclass(frozen=True, eq=False)
class Benchmark:
    """One dataset against one gold standard."""

    name: str
    stem: str
    """Its part of a file's name."""
    rows: pd.DataFrame
    lines: Sequence[Line]
    """Best first."""

    @property
    def metrics(self) -> tuple[str, ...]:
        return HEADLINES[self.lines[0]["protocol"]]

    @property
    def lead(self) -> str:
        return self.metrics[0]

    def random_level(self, metric: str) -> float:
        return self.lines[0][f"random_{metric}"]


@dataclass(frozen=True, eq=False)
class Findings:
    """The evidence, summarised once."""

    evidence: Evidence
    rows: pd.DataFrame
    """The scores with `benchmark` and `entry`."""
    benchmarks: Sequence[Benchmark]
    entries: Sequence[str]
    """Best first, by their mean place in the benchmarks."""
    ranking: Ranking | None

    @property
    def controls(self) -> set[str]:
        return set(self.rows.loc[self.rows["control"], "entry"])


def find(evidence: Evidence) -> Findings:
    """Summarise the scores over seeds, test them, and split them by benchmark."""
    scores = evidence.scores
    rows = with_labels(scores)
    lines = summarize(scores).merge(
        verdicts(scores).drop(columns="control"), on=["benchmark", "entry"]
    )
    lines["problems"] = lines["problems"].str.replace("_", " ")
    stems = file_stems(rows["benchmark"])
    by_benchmark = dict(list(lines.groupby("benchmark")))
    benchmarks = [
        Benchmark(name, stems[name], own, by_benchmark[name].to_dict("records"))
        for name, own in rows.groupby("benchmark", sort=False)
    ]
    places = lines.groupby("benchmark")["score"].rank(ascending=False, na_option="bottom", pct=True)
    entries = places.groupby(lines["entry"], sort=False).mean().sort_values(kind="stable").index
    return Findings(evidence, rows, benchmarks, list(entries), rank_over_datasets(scores))


def outcome(line: Line) -> str:
    """Say why an entry has no score, as in "timed out"; "" if it has one."""
    if line["n"]:
        return ""
    return ", ".join(problem.partition(" ")[2] for problem in line["problems"].split(", "))


def known(rows: pd.DataFrame, column: str) -> pd.Series:
    """Return the values of a column that some rows lack, or all."""
    return rows[column].dropna() if column in rows else pd.Series(dtype=float)
