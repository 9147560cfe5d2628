"""Each entry's colour, marker, dashes and label, which are the same in every figure."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from scintime_bench.report.escape import code_point, one_line
from scintime_bench.report.findings import Findings, Line
from scintime_bench.report.wording import entry_name

OKABE_ITO = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
COLOURS = (*OKABE_ITO, "#332288", "#882255", "#999933", "#117733")
"""The last four are Paul Tol's. Not every eye tells them from the first six, so shapes differ."""
CONTROL_COLOURS = ("#555555", "#aaaaaa", "#000000")
MARKERS = "o^Dv<>ph"
CONTROL_MARKERS = "sXP"
CONTROL_DASHES: tuple[Any, ...] = ((0, (1.5, 1)), "-", "-")
DASHES: tuple[Any, ...] = (
    "-",
    (0, (5, 1.5)),
    (0, (1, 1)),
    (0, (5, 1, 1, 1)),
    (0, (2.5, 2.5)),
    (0, (8, 1, 1, 1, 1, 1)),
)
MAX_ENTRIES = 30
LABEL_WIDTH = 34
TITLE_WIDTH = 80
CHARACTER_IN = 0.058


@dataclass(frozen=True)
class Look:
    label: str
    colour: str
    marker: str
    dashes: Any


Looks: TypeAlias = Mapping[str, Look]


def choose_looks(findings: Findings) -> Looks:
    """Give each method a colour, and the controls greys. Its variants differ in marker and dashes.

    The order is by name, so colours do not change when scores do.
    """
    entries = findings.rows.drop_duplicates("entry").sort_values(["method", "entry"])
    names = {
        entry: entry_name(entry, is_control=is_control)
        for entry, is_control in zip(entries["entry"], entries["control"], strict=True)
    }
    labels = short_labels(names.values())
    looks = {}
    for is_control, own in entries.groupby("control"):
        n_seen: Counter[int] = Counter()
        for entry, place in zip(own["entry"], own["method"].factorize()[0], strict=True):
            if is_control:
                slot = place % len(CONTROL_COLOURS)
                style = CONTROL_COLOURS[slot], CONTROL_MARKERS[slot], CONTROL_DASHES[slot]
            else:
                slot = place % len(COLOURS)
                shape = n_seen[slot] + (slot >= len(OKABE_ITO))
                style = COLOURS[slot], MARKERS[shape % len(MARKERS)], DASHES[shape % len(DASHES)]
            n_seen[slot] += 1
            looks[entry] = Look(labels[names[entry]], *style)
    return looks


def short_labels(names: Iterable[str], *, width: int = LABEL_WIDTH) -> dict[str, str]:
    """Fit each name on two lines, and number those that would then look alike."""
    labels = {name: short_label(name, width=width) for name in names}
    n_alike = Counter(labels.values())
    n_seen: Counter[str] = Counter()
    for name, label in labels.items():
        if n_alike[label] > 1:
            n_seen[label] += 1
            labels[name] = f"{label} #{n_seen[label]}"
    return labels


def short_label(name: str, *, width: int = LABEL_WIDTH) -> str:
    """Fit a name on two lines. A longer one keeps both ends, as settings come last."""
    drawable = _drawable()
    text = "".join(c if ord(c) in drawable else code_point(c) for c in one_line(name))
    # textwrap breaks only at spaces and hyphens, so a tab marks the other places.
    marked = (
        re.sub(r"(?<=\w[_/])(?=\w)", "\t", text) if max(map(len, text.split(" "))) > width else text
    )
    lines = [
        line.replace("\t", "")
        for line in textwrap.wrap(marked, width, expand_tabs=False, replace_whitespace=False)
    ]
    if len(lines) <= 2:
        return "\n".join(lines)
    if len(text) <= 2 * width:
        return f"{text[:width]}\n{text[width:]}"
    return f"{text[: width - 1]}…\n{text[-width:]}"


def set_title(figure: Figure, title: str) -> None:
    """Name what a figure shows."""
    figure.suptitle(short_label(title, width=TITLE_WIDTH))


@cache
def _drawable() -> frozenset[int]:
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    return frozenset(FT2Font(str(font)).get_charmap())


def row_height_in(labels: Iterable[str]) -> float:
    """Return the height that a row needs for the tallest of these labels."""
    return 0.25 if any("\n" in label for label in labels) else 0.19


def length_in(labels: Iterable[str]) -> float:
    """Estimate the length of the longest of these labels."""
    return CHARACTER_IN * max(len(line) for label in labels for line in label.split("\n"))


def drawn_lines(lines: Sequence[Line]) -> tuple[list[Line], str]:
    """Keep the controls and as many of the best methods as can be read; and say so if need be."""
    kept = [line for place, line in enumerate(lines) if place < MAX_ENTRIES or line["control"]]
    if len(kept) == len(lines):
        return kept, ""
    return kept, f" The best {MAX_ENTRIES} of {len(lines):,} are drawn; the tables have all."
