"""Each entry's colour, marker, dashes and label, which are the same in every figure."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib
from matplotlib.ft2font import FT2Font

from scintime_bench.report.escape import code_point, one_line
from scintime_bench.report.findings import Findings, Line

COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733"),
)
"""Okabe and Ito's, then four of Paul Tol's. Markers and dashes tell repeats apart."""
CONTROL_COLOURS = ("#555555", "#aaaaaa", "#000000")
MARKERS = "o^Dv<>ph"
CONTROL_MARKERS = "sXP"
DASHES = (
    "-",
    (0, (5, 1.5)),
    (0, (1, 1)),
    (0, (5, 1, 1, 1)),
    (0, (2.5, 2.5)),
    (0, (8, 1, 1, 1, 1, 1)),
)
MAX_ENTRIES = 30
LABEL_WIDTH = 34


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
    labels = short_labels(entries["entry"])
    looks = {}
    for is_control, own in entries.groupby("control"):
        colours = CONTROL_COLOURS if is_control else COLOURS
        n_seen: Counter[str] = Counter()
        for entry, place in zip(own["entry"], own["method"].factorize()[0], strict=True):
            colour = colours[place % len(colours)]
            repeat = n_seen[colour]
            n_seen[colour] += 1
            marker = CONTROL_MARKERS[place % 3] if is_control else MARKERS[repeat % len(MARKERS)]
            looks[entry] = Look(labels[entry], colour, marker, DASHES[repeat % len(DASHES)])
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
    lines = textwrap.wrap(text, width)
    if len(lines) <= 2:
        return "\n".join(lines)
    if len(text) <= 2 * width:
        return f"{text[:width]}\n{text[width:]}"
    return f"{text[: width - 1]}…\n{text[-width:]}"


@cache
def _drawable() -> frozenset[int]:
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    faces = [FT2Font(str(fonts / name)) for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")]
    return frozenset(faces[0].get_charmap()).intersection(faces[1].get_charmap())


def row_height_in(labels: Iterable[str]) -> float:
    """Return the height that a row needs for the tallest of these labels."""
    return 0.27 if any("\n" in label for label in labels) else 0.19


def drawn_lines(lines: Sequence[Line]) -> tuple[list[Line], str]:
    """Keep the controls and as many of the best methods as can be read; and say so if need be."""
    kept = [line for place, line in enumerate(lines) if place < MAX_ENTRIES or line["control"]]
    if len(kept) == len(lines):
        return kept, ""
    return kept, f" The best {MAX_ENTRIES} of {len(lines):,} are drawn; the tables have all."
