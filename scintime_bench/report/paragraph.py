"""The methods paragraph: what was run and how it was scored, with its references."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from scintime_bench.report import escape
from scintime_bench.report.citations import (
    BEELINE,
    SCANPY,
    SINGE,
    Reference,
    note_reference,
    references_for,
)
from scintime_bench.report.findings import Findings, known
from scintime_bench.report.wording import counted, in_sentence, listed
from scintime_bench.scoring.metrics import HEADLINES

Piece = str | Sequence[Reference]
"""Text, or the references to cite at that place."""
PROTOCOLS = {"beeline": ("BEELINE", BEELINE), "singe": ("the SINGE paper", SINGE)}
ORDERING_LIBRARIES = {"dpt": SCANPY}


@dataclass(frozen=True, eq=False)
class Paragraph:
    pieces: Sequence[Piece]

    @property
    def references(self) -> list[Reference]:
        """In the order in which they are first cited."""
        cited = (piece for piece in self.pieces if not isinstance(piece, str))
        return list(dict.fromkeys(reference for piece in cited for reference in piece))

    def latex(self) -> str:
        return self._written(escape.latex, "~\\cite{{{}}}", ",")

    def markdown(self) -> str:
        """With citations as Pandoc reads them."""
        return self._written(escape.markdown, " [@{}]", "; @")

    def bibtex(self) -> str:
        return "\n\n".join(reference.bibtex for reference in self.references) + "\n"

    def _written(self, text: Callable[[str], str], citation: str, separator: str) -> str:
        parts = [
            text(piece)
            if isinstance(piece, str)
            else citation.format(separator.join(reference.key for reference in piece))
            for piece in self.pieces
        ]
        return "".join(parts).rstrip() + "\n"


def methods_paragraph(findings: Findings) -> Paragraph:
    """Describe only what these rows used."""
    pieces = [*_what_ran(findings), *_scoring(findings.rows), *_tests(findings)]
    return Paragraph([piece for piece in pieces if piece])


def _what_ran(findings: Findings) -> Iterator[Piece]:
    rows, details = findings.rows, findings.evidence.details
    versions = dict.fromkeys(details[run_id]["version.scintime-bench"] for run_id in rows["run_id"])
    software = f"scintime-bench {listed(versions)}"
    yield from (f"We used {software}", [note_reference("scintimebench", software)])
    methods, controls = rows[~rows["control"]], rows[rows["control"]]
    if len(methods):
        yield " to compare " if rows["method"].nunique() > 1 else " to score "
        yield from _cited(methods, "method", details)
    if len(controls):
        yield f" {'with' if len(methods) else 'to score'} the control"
        yield "s " if controls["method"].nunique() > 1 else " "
        yield from _cited(controls, "method", details)
    yield ". The data were "
    yield from _cited(rows, "dataset", details)
    yield f", scored against the gold standard{'s' * (rows['gold_standard'].nunique() > 1)} "
    yield from _cited(rows, "gold_standard", details)
    if len(ordered := rows[rows["pseudotime"].notna()]):
        yield ". Methods that take a pseudotime used the ordering"
        yield "s " if ordered["pseudotime"].nunique() > 1 else " "
        yield from _cited(ordered, "pseudotime", details)
    yield ". "
    if (n_seeds := rows["seed"].nunique()) > 1:
        yield f"Scores are means over the distinct networks from up to {n_seeds} seeds. "
    else:
        yield "Each method ran on one seed. "
    if n_lost := int((rows["status"] != "done").sum()):
        yield f"Of {counted(len(rows), 'run')}, {n_lost:,} gave no score. "


def _cited(
    rows: pd.DataFrame, group: str, details: Mapping[str, Mapping[str, str]]
) -> Iterator[Piece]:
    """List a group's names as "a, b and c", each with its references."""
    tag = "citation" if group == "method" else f"{group}.citation"
    names = list(rows.groupby(group, sort=False)["run_id"])
    for place, (name, run_ids) in enumerate(names):
        citations = [details[run_id].get(tag, "") for run_id in run_ids]
        if group == "pseudotime":
            citations.append(ORDERING_LIBRARIES.get(name, ""))
        yield ("" if place == 0 else " and " if place == len(names) - 1 else ", ") + name
        yield list(
            dict.fromkeys(one for text in dict.fromkeys(citations) for one in references_for(text))
        )


def _scoring(rows: pd.DataFrame) -> Iterator[Piece]:
    for protocol, own in rows.groupby("protocol", sort=False):
        metrics = listed(map(in_sentence, HEADLINES[protocol]))
        if protocol in PROTOCOLS:
            name, citation = PROTOCOLS[protocol]
            yield from (f"Under the protocol of {name}", references_for(citation))
            yield f", we report {metrics}. "
            continue
        limits = listed(f"{limit:g}" for limit in sorted(set(known(own, "recall_limit"))))
        yield (
            "All methods were judged on the same candidate pairs, taken from the dataset and the "
            f"gold standard, without self-pairs. We report {metrics}, where k is the number of "
            f"true edges and the early region ends at recall {limits.replace(' and ', ' or ')}. "
        )


def _tests(findings: Findings) -> Iterator[str]:
    if len(counts := known(findings.rows, "n_permutations")):
        yield (
            f"Average precision was tested against {'up to ' * (counts.nunique() > 1)}"
            f"{counts.max():,.0f} permutations of all candidates, and as many of each regulator's "
            "targets, at a false discovery rate of 5% over the methods. "
        )
    if any(line["n"] > 1 for benchmark in findings.benchmarks for line in benchmark.lines):
        yield (
            "Pairs of methods were compared over seeds by Welch's test with Holm's correction, "
            "which measures seed noise only. "
        )
    if (ranking := findings.ranking) is not None:
        friedman = "Friedman's test and " * pd.notna(ranking.friedman_p)
        yield (
            f"Methods were ranked over {ranking.n_datasets} datasets, with the replicates of one "
            f"model counted once, and compared by {friedman}Wilcoxon's signed-rank test with "
            "Holm's correction."
        )
