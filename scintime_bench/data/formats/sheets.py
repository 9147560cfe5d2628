"""Turn Excel workbooks and Parquet files into text, so that one set of rules reads every table."""

import csv
import io
import logging
import warnings
import zlib
from pathlib import Path
from zipfile import BadZipFile

import pyarrow as pa

from scintime_bench.core.errors import InputError, quote_some

logger = logging.getLogger(__name__)


def workbook_lines(path: Path) -> list[str]:
    """Return the first visible sheet that holds anything, as a tab-separated line a row."""
    import openpyxl

    try:
        # openpyxl warns of styles and extensions, which hold no data.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                # Some programs record a wrong size, which would cut the table short.
                sheet.reset_dimensions()
                rows = [list(map(_cell_text, row)) for row in sheet.iter_rows(values_only=True)]
                if any(map(any, rows)):
                    if others := [other.title for other in sheets if other is not sheet]:
                        message = "%s: read the sheet %r, not %s. To read another, move it first."
                        logger.warning(message, path, sheet.title, quote_some(others))
                    return _as_lines(rows)
    except (BadZipFile, KeyError, SyntaxError, zlib.error) as error:
        raise InputError(f"{path} is not a whole Excel workbook. Save it again.") from error
    return []


def parquet_columns(path: Path) -> list[pa.ChunkedArray]:
    """Return columns of text, each starting with its name. pandas' index comes first."""
    from pyarrow import parquet

    try:
        table = parquet.read_table(path)
        stored = (table.schema.pandas_metadata or {}).get("index_columns", [])
        index = [name for name in stored if isinstance(name, str)]
        named = zip(table.column_names, table.columns, strict=True)
        return [
            pa.chunked_array(
                [
                    pa.array(["" if name.startswith("__index_level_") else name]),
                    *column.cast(pa.string()).fill_null("").chunks,
                ]
            )
            for name, column in sorted(named, key=lambda pair: pair[0] not in index)
        ]
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}. Check the path.") from error
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{path} is not a whole Parquet table of names and numbers. Save it again."
        ) from error


def _cell_text(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())


def _as_lines(rows: list[list[str]]) -> list[str]:
    """Write the rows at one width, without the empty columns that frame a table."""
    filled = {column for row in rows for column, text in enumerate(row) if text}
    columns = sorted(filled)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [row[column] if column < len(row) else "" for column in columns] for row in rows
    )
    return text.getvalue().splitlines(keepends=True)
