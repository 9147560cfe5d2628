"""Turn a report into its files: the page, tables, figures and methods paragraph."""

import json
from pathlib import Path

import pandas as pd

from scintime_bench.report.contents import MAX_DRAWN, Contents, gather
from scintime_bench.report.findings import Evidence, find
from scintime_bench.report.folder import PAGE, publish
from scintime_bench.report.render import exhibit_files, render
from scintime_bench.report.tables.formats import to_csv


def write_files(evidence: Evidence, folder: Path) -> Path:
    """Write the page, tables, figures, methods paragraph and references; return the page's path."""
    publish(_files(gather(find(evidence))), folder)
    return folder / PAGE


def _files(contents: Contents) -> dict[str, bytes]:
    files: dict[str, str | bytes] = {
        "methods.tex": contents.paragraph.latex(),
        "methods.md": contents.paragraph.markdown(),
        "references.bib": contents.paragraph.bibtex(),
        "tables/rows.csv": to_csv(_plain_rows(contents.findings.rows)),
    }
    for exhibit in contents.exhibits:
        files |= exhibit_files(exhibit)
    for chapter in contents.chapters:
        if chapter.by_regulator is not None:
            files[f"tables/regulators-{chapter.benchmark.stem}.csv"] = to_csv(chapter.by_regulator)
    files[PAGE] = render("page.html", vars(contents) | {"max_drawn": MAX_DRAWN})
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


def _plain_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(**{key: rows[key].map(json.dumps) for key in ("overrides", "defaults")})
