"""A table of plain text, which each format escapes in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from scintime_bench.report.wording import MISSING, entry_name, format_p

MAX_LINES = 300
"""Of a table that grows with the square of the entries. Its CSV has all."""


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """What the page sorts by, if not the text."""
    bold: bool = False
    marks: str = ""
    """Set as a superscript."""
    tone: Literal["", "yes", "no", "quiet", "problem"] = ""
    entry: str = ""
    """The entry whose colour the page shows beside the text."""


@dataclass(frozen=True, eq=False)
class Table:
    stem: str
    title: str
    caption: str
    header: Sequence[str]
    alignment: str
    """An `l` or `r` for each column."""
    blocks: Sequence[Sequence[Sequence[Cell]]]
    """Groups of lines, with a rule between them."""
    data: pd.DataFrame
    """What the CSV holds: numbers in full, and marks as columns of their own."""

    @property
    def lines(self) -> list[Sequence[Cell]]:
        return [line for block in self.blocks for line in block]


def entry_cell(entry: str, *, is_control: bool = False) -> Cell:
    """Name an entry."""
    return Cell(entry_name(entry, is_control=is_control), entry=entry)


def number_cell(value: float, style: str = ".3f") -> Cell:
    """Write a number, or a dash if it is missing."""
    if pd.isna(value):
        return Cell(MISSING, tone="quiet")
    return Cell(format(value, style).replace("-", "\N{MINUS SIGN}"), value)


def p_cell(p_value: float, *, is_significant: bool = False) -> Cell:
    """Write a p-value."""
    value = None if pd.isna(p_value) else p_value
    return Cell(format_p(p_value), value, marks="*" if is_significant else "")


def cut_note(data: pd.DataFrame) -> str:
    """Say that only the first lines are shown, if so."""
    if len(data) <= MAX_LINES:
        return ""
    return f" These are the first {MAX_LINES} of {len(data):,} lines; the CSV file has all."
