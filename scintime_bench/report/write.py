"""Turn a report into its files: the page, tables, figures and methods paragraph."""

import base64
import json
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from scintime_bench.core.errors import InputError
from scintime_bench.report.contents import MAX_DRAWN, Contents, gather
from scintime_bench.report.findings import Evidence, find
from scintime_bench.report.folder import PAGE, publish
from scintime_bench.report.tables.formats import to_csv, to_latex, to_markdown
from scintime_bench.report.tables.table import Table
from scintime_bench.report.wording import counted, listed


def write_files(evidence: Evidence, folder: Path) -> Path:
    """Write the page, tables, figures, methods paragraph and references; return the page's path."""
    files = _files(gather(find(evidence)))
    try:
        publish(files, folder)
    except OSError as error:
        raise InputError(
            f"Cannot write the report to {folder}: {error.strerror}. Choose another folder."
        ) from error
    return folder / PAGE


def _files(contents: Contents) -> dict[str, bytes]:
    files: dict[str, str | bytes] = {
        "methods.tex": contents.paragraph.latex(),
        "methods.md": contents.paragraph.markdown(),
        "references.bib": contents.paragraph.bibtex(),
        "tables/rows.csv": to_csv(_plain_rows(contents.findings.rows)),
    }
    for exhibit in contents.exhibits:
        if isinstance(exhibit, Table):
            files[f"tables/{exhibit.stem}.tex"] = to_latex(exhibit)
            files[f"tables/{exhibit.stem}.md"] = to_markdown(exhibit)
            files[f"tables/{exhibit.stem}.csv"] = to_csv(exhibit.data)
        else:
            files[f"figures/{exhibit.stem}.pdf"] = exhibit.pdf
            files[f"figures/{exhibit.stem}.png"] = exhibit.png
    for chapter in contents.chapters:
        if chapter.by_regulator is not None:
            files[f"tables/regulators-{chapter.benchmark.stem}.csv"] = to_csv(chapter.by_regulator)
    files[PAGE] = _page(contents)
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


def _plain_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(**{key: rows[key].map(json.dumps) for key in ("overrides", "defaults")})


def _page(contents: Contents) -> str:
    templates = Environment(
        loader=PackageLoader("scintime_bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "base64": lambda data: base64.b64encode(data).decode(),
        "counted": counted,
        "listed": listed,
    }
    templates.tests["table"] = lambda exhibit: isinstance(exhibit, Table)
    return templates.get_template("page.html").render(**vars(contents), max_drawn=MAX_DRAWN)
