"""Work out a text table's separator, width and first row from the top of the file."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

NUMBER = r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf|infinity)"
MISSING = ("", "na", "nan", "n/a", "#n/a", "<na>", "null", "none")
PADDING = ' \t\n\xa0\ufeff"'


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    n_titles: int
    """How many lines stand above the table."""


def is_number(field: str) -> bool:
    """Tell whether a field is a number, with a decimal point or comma."""
    return re.fullmatch(NUMBER, field, re.IGNORECASE) is not None


def is_text(field: str) -> bool:
    """Tell whether a field is neither a number nor a missing value."""
    return field.casefold() not in MISSING and not is_number(field)


def split_line(line: str, separator: str) -> list[str]:
    """Return one line's fields, without quotes or padding."""
    line = line.strip() if separator == " " else line
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [field.strip(PADDING) for field in fields]


def find_layout(lines: list[str], *, is_list: bool) -> Layout:
    """Return the layout of a table that starts with these non-empty lines.

    In a list, one filled field makes a whole row. In any other table it is a title.
    """
    uncommented = [line for line in lines if not _is_comment(line)] or lines
    separator = _find_separator(uncommented)
    widths = Counter(len(split_line(line, separator)) for line in uncommented)
    width = max(widths, key=lambda width: (widths[width], width))
    n_titles = 0
    for line, next_line in pairwise(lines):
        is_entry = is_list and not _is_comment(line) and len(split_line(line, separator)) == width
        if is_entry or not _is_title(line, next_line, separator, width):
            break
        n_titles += 1
    return Layout(separator, width, n_titles)


def _find_separator(lines: list[str]) -> str:
    # A comma may be a decimal mark, so it loses a tie. A space may be padding, so it comes last.
    for separators in ("\t;,", " "):
        n_split = {
            separator: sum(_is_split_by(line, separator) for line in lines)
            for separator in separators
        }
        best = max(n_split, key=n_split.__getitem__)
        if 2 * n_split[best] > len(lines):
            return best
    return ","


def _is_split_by(line: str, separator: str) -> bool:
    unquoted = re.sub(r'"[^"]*"', "_", line)
    return separator in unquoted.strip(" \n")


def _is_comment(line: str) -> bool:
    return line.lstrip(PADDING).startswith(("#", "sep="))


def _is_title(line: str, next_line: str, separator: str, width: int) -> bool:
    fields = split_line(line, separator)
    is_above_numbers = any(map(is_number, split_line(next_line, separator)[1:]))
    if _is_comment(line):
        # numpy and many command-line tools write their header as a comment.
        is_header = len(fields) == width > 1 and all(fields[1:]) and is_above_numbers
        return not is_header or _is_comment(next_line) or any(map(is_number, fields))
    if width == 1:
        return False
    if len(fields) == 1 or not fields[1]:
        return not any(map(is_number, fields[1:]))
    return not width - 1 <= len(fields) <= width and not is_above_numbers
