"""How a result shows itself in a notebook."""

import base64
import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from scintime_bench.report.contents import Contents
from scintime_bench.report.figures.canvas import Picture
from scintime_bench.report.tables.table import Table

N_SHOWN = 20


def notebook_html(
    sentences: Sequence[str],
    tables: Mapping[str, pd.DataFrame | None],
    figures: Mapping[str, Picture],
    *,
    shown: Iterable[str],
) -> str:
    """Write the findings, the start of each table under its attribute's name, and some figures."""
    parts = [f"<p>{html.escape(sentence)}</p>" for sentence in sentences]
    for name, table in tables.items():
        if table is not None and len(table):
            cut = f", the first {N_SHOWN} of {len(table):,} lines" if len(table) > N_SHOWN else ""
            parts.append(f"<p><code>.{html.escape(name)}</code>{cut}</p>")
            parts.append(table.head(N_SHOWN).to_html(index=False, float_format="{:.3g}".format))
    for picture in filter(None, map(figures.get, shown)):
        source = f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"
        title = html.escape(picture.title)
        parts.append(f'<img src="{source}" width="{picture.width_px}" alt="{title}">')
    if figures:
        parts.append(f"<p><code>.figures</code>: {html.escape(', '.join(figures))}</p>")
    return "\n".join(parts)


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A report's verdicts, tables and figures, the last two by the names of their files."""

    findings: Sequence[str]
    tables: Mapping[str, pd.DataFrame]
    figures: Mapping[str, Picture]
    _summary: pd.DataFrame
    """The scores, or with several benchmarks the overview, as the page shows it."""

    def __repr__(self) -> str:
        return f"Report({len(self.tables)} tables, {len(self.figures)} figures)"

    def _repr_html_(self) -> str:
        shown = ["heat-map", *(_first(self.figures, kind) for kind in ("scores-", "precision-"))]
        page = notebook_html(self.findings, {}, self.figures, shown=shown)
        table, names = self._summary.to_html(index=False), html.escape(", ".join(self.tables))
        return f"{table}\n{page}\n<p><code>.tables</code>: {names}</p>"


def as_report(contents: Contents) -> Report:
    sentences = [
        f"{chapter.benchmark.name}: {' '.join(chapter.sentences)}" for chapter in contents.chapters
    ]
    tables = {one.stem: one for one in contents.exhibits if isinstance(one, Table)}
    main = tables["overview" if len(contents.chapters) > 1 else _first(tables, "scores-")]
    cells = [[cell.text + cell.marks for cell in line] for line in main.lines]
    return Report(
        [main.caption, *sentences, *contents.caveats],
        {stem: table.data for stem, table in tables.items()},
        {one.stem: one for one in contents.exhibits if isinstance(one, Picture)},
        pd.DataFrame(cells, columns=main.header),
    )


def _first(names: Iterable[str], prefix: str) -> str:
    return next((name for name in names if name.startswith(prefix)), "")
