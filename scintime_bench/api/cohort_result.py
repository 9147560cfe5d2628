"""What `cohort` returns, and how it shows in a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scintime_bench.report.cohort.findings import caveats, findings
from scintime_bench.report.figures.canvas import Picture
from scintime_bench.report.folder import PAGE
from scintime_bench.report.notebook import notebook_html
from scintime_bench.workflows.cohort.analyse import CohortTables

SHOWN_FIGURES = ("comparison", "counts")


@dataclass(frozen=True, eq=False, repr=False)
class Cohort(CohortTables):
    """The tables and figures of a cohort analysis, and where it was written and logged."""

    figures: Mapping[str, Picture]
    """By the names of their files. Each shows itself in a notebook."""
    folder: Path
    run_id: str

    @property
    def report(self) -> Path:
        return self.folder / PAGE

    def __repr__(self) -> str:
        return f"Cohort({self.name!r}, {len(self.summary)} cell types, in {str(self.folder)!r})"

    def _repr_html_(self) -> str:
        sentences = [*findings(self), *caveats(self), f"Report: {self.report}"]
        tables = {name: getattr(self, name) for name in ("summary", "significant", "skipped")}
        return notebook_html(sentences, tables, self.figures, shown=SHOWN_FIGURES)
