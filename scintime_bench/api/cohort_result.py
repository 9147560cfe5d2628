"""What `cohort` returns, and how it shows in a notebook."""

import base64
import html
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scintime_bench.report.cohort.findings import caveats, findings
from scintime_bench.report.figures.canvas import Picture
from scintime_bench.report.folder import PAGE
from scintime_bench.workflows.cohort.analyse import CohortTables

N_SHOWN = 10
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
        verdict, *rest = map(html.escape, [*findings(self), *caveats(self)])
        parts = [f"<p><b>{verdict}</b> {' '.join(rest)}</p>"]
        for name in ("summary", "significant", "skipped"):
            if len(table := getattr(self, name)):
                shown = table if name == "summary" else table.head(N_SHOWN)
                parts.append(f"<p><code>.{name}</code>, {len(shown)} of {len(table):,} lines</p>")
                parts.append(shown.to_html(index=False, float_format="{:.3g}".format))
        for picture in filter(None, map(self.figures.get, SHOWN_FIGURES)):
            source = f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"
            width, title = round(100 * picture.width_in), html.escape(picture.title)
            parts.append(f'<img src="{source}" width="{width}" alt="{title}">')
        if self.figures:
            parts.append(f"<p><code>.figures</code>: {html.escape(', '.join(self.figures))}</p>")
        return "\n".join([*parts, f"<p>Report: <code>{html.escape(str(self.report))}</code></p>"])
