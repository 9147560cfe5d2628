"""The look that all figures share, and saving them."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from scintime_bench.core.errors import require

WIDTH_IN = 7.0
"""Two columns of most journals."""
PNG_DPI = 200
INK, GREY, FAINT = "#1f2328", "#6a737d", "#e3e6ea"
RANDOM_LINE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": (0, (4, 2))}
SETTINGS: dict[str, Any] = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "figure.titlesize": 9,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    # A fixed place spares Matplotlib from measuring every label to find one.
    "axes.titley": 1.0,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    # Names stay text, whatever dollars they hold.
    "text.parse_math": False,
    # Journals refuse the default, Type 3. Each face takes long to embed, so only one is used.
    "pdf.fonttype": 42,
}


@dataclass(frozen=True, eq=False)
class Picture:
    """A finished figure, which shows itself in a notebook."""

    stem: str
    title: str
    caption: str
    png: bytes = field(repr=False)
    pdf: bytes = field(repr=False)
    width_in: float

    @property
    def width_px(self) -> int:
        """On a screen. The PNG has twice as many, for print."""
        return round(100 * self.width_in)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .png or .pdf file."""
        formats, suffix = {".png": self.png, ".pdf": self.pdf}, Path(path).suffix.lower()
        require(suffix in formats, f"Cannot write a figure as {path}. End it in .png or .pdf.")
        Path(path).write_bytes(formats[suffix])

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png, {"width": self.width_px}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw with the report's settings and none of the user's, which are restored afterwards."""
    # Embedding a font logs dozens of lines.
    fonts = logging.getLogger("fontTools")
    level = fonts.level
    fonts.setLevel(logging.ERROR)
    try:
        with matplotlib.style.context(["default", SETTINGS]):
            yield
    finally:
        fonts.setLevel(level)


def new_figure(height_in: float, *, width_in: float = WIDTH_IN) -> Figure:
    """Return a figure that makes room for its own labels."""
    return Figure(figsize=(width_in, height_in), dpi=PNG_DPI, layout="constrained")


def finish(figure: Figure, *, stem: str, title: str, caption: str) -> Picture:
    """Render both formats, laying the figure out once."""
    png, pdf = io.BytesIO(), io.BytesIO()
    FigureCanvasAgg(figure).print_png(png, pil_kwargs={"compress_level": 3})
    figure.set_layout_engine(None)
    # With no date, equal figures are equal files.
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(stem, title, caption, png.getvalue(), pdf.getvalue(), figure.get_figwidth())
