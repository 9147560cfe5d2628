"""A table of text that knows where each field came from."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from scintime_bench.core.errors import InputError
from scintime_bench.data.layout import PADDING, is_number, is_text

N_SAMPLED_LINES = 40


@dataclass(frozen=True)
class Table:
    """Columns of text, with each row's line in the file for error messages."""

    path: Path
    separator: str
    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    header: Sequence[str] = ()
    """Empty until `with_header` is called."""

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: int) -> list[str]:
        return [_tidy(column[row].as_py()) for column in self.columns]

    def with_header(self, row: int = 0) -> "Table":
        """Take a row as the header, and keep the rows below it."""
        header = [field.lstrip("# ") for field in self.row(row)]
        columns = [column[row + 1 :] for column in self.columns]
        return replace(self, header=header, columns=columns, lines=self.lines[row + 1 :])

    def head(self, n_rows: int) -> "Table":
        columns = [column[:n_rows] for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[:n_rows])

    def where(self, row: int, column: int) -> str:
        name = f" ({self.header[column]!r})" if self.header and self.header[column] else ""
        return f"{self.path}, row {self.lines[row]}, column {column + 1}{name}"

    def texts(self, column: int, *, limit: int | None = None) -> np.ndarray:
        """Return a column as strings. `NA` and `1` stay as they are."""
        encoded = self.columns[column][:limit].combine_chunks().dictionary_encode()
        distinct = np.array([_tidy(text) for text in encoded.dictionary.to_pylist()], dtype=object)
        return distinct[encoded.indices.to_numpy()]

    def names(self, column: int) -> np.ndarray:
        """Return a column of gene or cell names, none of which may be empty."""
        names = self.texts(column)
        if len(empty := np.flatnonzero(names == "")):
            raise InputError(
                f"{self.where(empty[0], column)}: the name is empty. Fill it in or delete the row."
            )
        sample = names[:N_SAMPLED_LINES]
        if all(map(is_number, sample)) and not all(map(str.isalnum, sample)):
            raise InputError(
                f"{self.where(0, column)}: found values where names should be. "
                "Add a column of names, or a header that says which column has them."
            )
        return names

    def holds_text(self, column: int) -> bool:
        """Tell whether a column has words and no numbers, as an annotation does."""
        has_words = False
        for field in self.columns[column][:N_SAMPLED_LINES]:
            text = _tidy(field.as_py())
            if is_number(text):
                return False
            has_words |= is_text(text)
        return has_words


def _tidy(field: str) -> str:
    return unicodedata.normalize("NFC", field.strip(PADDING))
