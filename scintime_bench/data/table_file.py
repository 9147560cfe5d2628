"""Split a file into fields: the one reader behind every kind of input table."""

import csv
import gzip
import io
import logging
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from scintime_bench.core.errors import InputError, require
from scintime_bench.data.formats.graphml import graphml_columns
from scintime_bench.data.formats.sheets import parquet_columns, workbook_lines
from scintime_bench.data.layout import PADDING, Layout, find_layout, split_line
from scintime_bench.data.table import N_SAMPLED_LINES, Table

logger = logging.getLogger(__name__)

BINARY_SUFFIXES = {".h5", ".h5ad", ".loom", ".mat", ".ods", ".rdata", ".rds", ".xls", ".zip"}
MARKDOWN_FENCE = "```"
# Arrow pays a fixed cost per column per block, and expression tables have thousands of columns.
BLOCK_BYTES = 1 << 26


def read_table(path: str | Path, *, encoding: str, is_list: bool = False) -> Table:
    """Read a text, Excel or Parquet table, less its titles, empty rows and empty last columns.

    The header, if there is one, is the first row. One that is a field short, as R writes it,
    gains an empty first field.
    """
    path = Path(path)
    if path.suffix.lower() in (".parquet", ".pq"):
        return _from_columns(path, parquet_columns(path))
    if path.name.lower().removesuffix(".gz").endswith(".graphml"):
        return _from_columns(path, graphml_columns(path))
    lines, numbers = _read_lines(path, encoding)
    try:
        layout = find_layout(lines[:N_SAMPLED_LINES], is_list=is_list)
        first = split_line(lines[layout.n_titles], layout.separator)
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}). Check its quotes.") from error
    for line, number in zip(lines[: layout.n_titles], numbers, strict=False):
        logger.info("%s, row %d: skipped the title %r.", path, number, line.strip()[:60])
    first_number, start = numbers[layout.n_titles], layout.n_titles + 1
    columns, numbers = _split_lines(lines[start:], numbers[start:], layout, path)
    if len(first) == layout.width - 1:
        ends_in_separator = first[-1] and _is_empty(columns[-1])
        first = [*first, ""] if ends_in_separator else ["", *first]
    if len(first) > layout.width and not any(first[layout.width :]):
        first = first[: layout.width]
    _require_width(first, layout, path, first_number)
    while not first[-1] and _is_empty(columns[-1]) and len(first) > 1:
        del first[-1], columns[-1]
    columns = [
        pa.chunked_array([pa.array([field], pa.string()), *column.chunks])
        for field, column in zip(first, columns, strict=True)
    ]
    return Table(path, layout.separator, columns, np.append(first_number, numbers))


def _from_columns(path: Path, columns: list[pa.ChunkedArray]) -> Table:
    """Make a table of a file that has no lines. Its rows count from 1, below the header."""
    require(columns, f"{path} is empty. Export it again.")
    return Table(path, "\t", columns, np.arange(len(columns[0])))


def _read_lines(path: Path, encoding: str) -> tuple[list[str], np.ndarray]:
    """Return the lines that hold anything, and their numbers from 1."""
    require(
        path.suffix.lower() not in BINARY_SUFFIXES,
        f"{path} is not a text table. Export it as CSV, TSV or xlsx.",
    )
    not_text = (
        f"{path} is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or name its "
        "encoding, such as cp1252 or utf-16, with --encoding (encoding= in Python)."
    )
    try:
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
        lines = workbook_lines(path) if is_workbook else _text_lines(path, encoding)
    except UnicodeError as error:
        raise InputError(not_text) from error
    except LookupError as error:
        raise InputError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut short or damaged. Download or save it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    filler = PADDING + ",;"
    kept = [
        position
        for position, line in enumerate(lines)
        if line.lstrip(filler) and not line.startswith(MARKDOWN_FENCE)
    ]
    require(kept, f"{path} is empty. Export it again.")
    require("\0" not in lines[0], not_text)
    return [lines[position] for position in kept], np.array(kept) + 1


def _text_lines(path: Path, encoding: str) -> list[str]:
    with path.open("rb") as file:
        source = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        with io.TextIOWrapper(source, encoding=encoding) as text:
            return text.readlines()


def _split_lines(
    lines: list[str], numbers: np.ndarray, layout: Layout, path: Path
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Return the columns, and the line on which each row starts."""
    if not lines:
        return [pa.chunked_array([], pa.string())] * layout.width, numbers
    if layout.separator == " ":
        lines = [" ".join(line.split()) + "\n" for line in lines]
    names = [str(column) for column in range(layout.width)]
    content = io.BytesIO()
    content.writelines(map(str.encode, lines))
    try:
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(content.getvalue()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        if len(parsed) == len(lines):
            return parsed.columns, numbers
    except pa.ArrowInvalid:
        pass
    return _split_row_by_row(lines, numbers, layout, path)


def _split_row_by_row(
    lines: list[str], numbers: np.ndarray, layout: Layout, path: Path
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """The slow way, which knows each row's line and allows uneven trailing separators."""
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    rows, starts, start = [], [], 0
    try:
        for fields in reader:
            if not "".join(fields[layout.width :]).strip():
                fields = fields[: layout.width]
            if not fields[0].startswith("#") or len(fields) == layout.width:
                _require_width(fields, layout, path, numbers[start])
                rows.append(pa.array(fields, pa.large_string()))
                starts.append(start)
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, row {numbers[start]}: a quote is not closed. Close or delete it."
        ) from error
    flat = pa.chunked_array(rows, pa.large_string()).combine_chunks()
    first_fields = np.arange(len(rows)) * layout.width
    columns = [flat.take(first_fields + column).cast(pa.string()) for column in range(layout.width)]
    return [pa.chunked_array([column]) for column in columns], numbers[starts]


def _require_width(fields: Sequence[str], layout: Layout, path: Path, line: int) -> None:
    if len(fields) != layout.width:
        raise InputError(
            f"{path}, row {line}, column {min(len(fields), layout.width) + 1}: the row has "
            f"{len(fields):,} fields where the others have {layout.width:,}. "
            "Look for a stray or missing separator, or a file that was cut short."
        )


def _is_empty(column: pa.ChunkedArray) -> bool:
    return not any(field.as_py().strip(PADDING) for field in column)
