"""Draw a heat map whose middle is the random level, and say why a cell has no score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scintime_bench.report.figures.canvas import GREY, INK, WIDTH_IN, new_figure
from scintime_bench.report.figures.looks import (
    length_in,
    row_height_in,
)

MAX_WORDED_COLUMNS = 10
MAX_LEVEL_LABELS = 4
SYMBOLS = {"failed": "x", "timed out": "+", "skipped": "_", "not run": "."}


def draw_grid(
    shades: pd.DataFrame,
    texts: pd.DataFrame,
    *,
    scale: str,
    ticks: Sequence[str],
    is_wide: bool = False,
) -> Figure:
    """Draw `shades` from -1 to 1, with 0 as random. `ticks` name those three on the `scale`."""
    n_rows, n_columns = shades.shape
    is_level = n_columns <= MAX_LEVEL_LABELS and length_in(shades.columns) * n_columns < 3.6
    cell_in = max(length_in(shades.columns) + 0.15, 0.8) if is_level else 0.55
    width_in = length_in(shades.index) + cell_in * n_columns + 1.1
    width_in = WIDTH_IN if is_wide else min(width_in, WIDTH_IN)
    header_in = 0.3 if is_level else length_in(shades.columns)
    height_in = max(row_height_in(shades.index) * n_rows, 1.3)
    figure = new_figure(height_in + header_in + 0.45, width_in=width_in)
    axes = figure.subplots()
    values = shades.to_numpy(dtype=float)
    colours = colormaps["RdBu"].with_extremes(bad="#e9e9e9")
    mesh = axes.pcolormesh(values, cmap=colours, vmin=-1, vmax=1, edgecolors="white", linewidth=0.6)
    axes.set_xticks(np.arange(n_columns) + 0.5, shades.columns, rotation=0 if is_level else 90)
    axes.set_yticks(np.arange(n_rows) + 0.5, shades.index)
    axes.tick_params(length=0)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    if n_columns <= MAX_WORDED_COLUMNS:
        _write_cells(axes, texts.to_numpy(), is_dark=abs(values) > 0.6)
    else:
        _mark_cells(figure, axes, texts.to_numpy())
    shrink = min(1.8 / height_in, 1)
    bar = figure.colorbar(mesh, shrink=shrink, aspect=16, pad=0.03, label=scale)
    bar.set_ticks([-1, 0, 1], labels=ticks)
    bar.outline.set_visible(False)
    return figure


def _write_cells(axes: Axes, texts: np.ndarray, *, is_dark: np.ndarray) -> None:
    for (row, column), text in np.ndenumerate(texts):
        colour = GREY if text in SYMBOLS else "white" if is_dark[row, column] else INK
        size = 5.5 if text in SYMBOLS and texts.shape[1] > 6 else 6.5
        axes.text(
            column + 0.5,
            row + 0.52,
            text,
            ha="center",
            va="center",
            color=colour,
            size=size,
            in_layout=False,
        )


def _mark_cells(figure: Figure, axes: Axes, texts: np.ndarray) -> None:
    """Where cells are too narrow for words, mark those without a score with symbols."""
    for reason, symbol in SYMBOLS.items():
        rows, columns = np.nonzero(texts == reason)
        if len(rows):
            axes.plot(columns + 0.5, rows + 0.5, symbol, color=GREY, markersize=3.5, label=reason)
    if axes.lines:
        figure.legend(loc="outside lower center", ncols=len(SYMBOLS), handletextpad=0)
