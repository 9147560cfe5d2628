"""An analysis as one self-contained page, in a folder of its own with its tables and figures."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from scintime_bench.core.errors import InputError, require
from scintime_bench.engine.fingerprint import digest
from scintime_bench.report.escape import file_stems
from scintime_bench.report.figures.canvas import Picture
from scintime_bench.report.folder import PAGE, publish
from scintime_bench.report.render import exhibit_files, render
from scintime_bench.report.tables.table import MAX_LINES, Cell, Table, number_cell
from scintime_bench.report.wording import MISSING

FORMAT_VERSION = 1
RECORD = "analysis.json"


@dataclass(frozen=True, eq=False)
class Download:
    """A file that the page links to, but does not show."""

    path: str
    """Within the folder. Make it of `escape.file_stems`, never of a user's text."""
    content: str | bytes
    description: str = ""


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    items: Sequence[str | Table | Picture | Download | None]
    """In order. A string is a paragraph of plain text, and None is left out."""


@dataclass(frozen=True, eq=False)
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]
    findings: Sequence[str] = ()
    """Sentences for the box at the top. The first is its headline."""
    caveats: Sequence[str] = ()


def frame_table(
    data: pd.DataFrame,
    *,
    stem: str,
    title: str,
    caption: str,
    max_lines: int = MAX_LINES,
    shown: Sequence[str] | None = None,
) -> Table:
    """Show a frame's first lines, in the columns `shown` or in all. Its CSV file has everything."""
    head = data.head(max_lines) if shown is None else data.head(max_lines)[list(shown)]
    columns = [_cells(column) for _, column in head.items()]
    if len(data) > max_lines:
        caption += f" These are the first {max_lines} of {len(data):,} lines; the CSV file has all."
    return Table(
        stem=stem,
        title=title,
        caption=caption,
        header=[str(name) for name in head.columns],
        alignment="".join("r" if kind.kind in "iuf" else "l" for kind in head.dtypes),
        blocks=[list(zip(*columns, strict=True))],
        data=data,
    )


def _cells(column: pd.Series) -> list[Cell]:
    if column.dtype.kind in "iu":
        return [number_cell(value, ",d") for value in column]
    if column.dtype.kind == "f":
        return [number_cell(value, ",.0f" if abs(value) >= 1000 else ".3g") for value in column]
    if column.dtype.kind == "b":
        return [Cell("yes", tone="yes") if value else Cell("no", tone="no") for value in column]
    return [Cell(MISSING, tone="quiet") if pd.isna(text) else Cell(str(text)) for text in column]


def write_analysis(
    page: Page, results_folder: Path, *, kind: str, name: str, record: Mapping[str, Any]
) -> Path:
    """Write the page and its files to `results_folder/kind/name-hash`, and return that folder.

    `record` holds the settings, and is saved as JSON. The hash is of it and of the tables, so only
    an equal analysis is ever written over, and a file that the user has edited never is.
    """
    files = _exhibit_files(page)
    saved = {"format_version": FORMAT_VERSION, "kind": kind, "name": name, **record}
    files[RECORD] = json.dumps(saved, indent=2, default=str).encode()
    key = digest(*(files[path] for path in sorted(files) if path.endswith((".csv", RECORD))))
    folder = results_folder / kind / f"{file_stems([name])[name]}-{key[:8]}"
    publish(files | {PAGE: render("analysis.html", {"page": page})}, folder)
    return folder


def read_record(folder: Path, *, kind: str) -> dict[str, Any]:
    """Return what `write_analysis` recorded, if this release can read the folder."""
    try:
        record = dict(json.loads((folder / RECORD).read_bytes()))
        version, found = int(record["format_version"]), record["kind"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} has no readable {RECORD}. Give the folder that `{kind}` wrote."
        ) from error
    require(found == kind, f"{folder} holds a {found!r} analysis. Give one that `{kind}` wrote.")
    require(
        version <= FORMAT_VERSION,
        f"{folder} has format {version}, but this release reads up to {FORMAT_VERSION}. "
        "Upgrade scintime-bench.",
    )
    return record


def _exhibit_files(page: Page) -> dict[str, bytes]:
    files: dict[str, str | bytes] = {}
    for item in (item for section in page.sections for item in section.items):
        if isinstance(item, Table | Picture):
            files |= exhibit_files(item)
        elif isinstance(item, Download):
            files[item.path] = item.content
    return {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
