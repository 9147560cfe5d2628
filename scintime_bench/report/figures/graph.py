"""Draw a directed network."""

import math
from collections.abc import Collection, Iterable, Mapping

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from scintime_bench.report.figures.canvas import GREY, WIDTH_IN, Picture, finish, new_figure
from scintime_bench.report.figures.looks import OKABE_ITO, short_labels

MAX_EDGES = 120
POSITIVE, NEGATIVE = OKABE_ITO[:2]
NODE, MARKED_NODE = "#eef1f4", "#fbe3b0"


def graph_figure(
    edges: pd.DataFrame,
    *,
    stem: str,
    title: str,
    caption: str,
    signed: bool = False,
    sign_names: tuple[str, str] = ("positive", "negative"),
    marked: Collection[str] = (),
    max_edges: int = MAX_EDGES,
) -> Picture | None:
    """Draw a `regulator, target[, weight]` table, or its strongest edges; None if it is empty.

    Width shows a weight's magnitude and, if `signed`, colour its sign. `marked` genes stand out.
    Call it within `house_style`.
    """
    if edges.empty:
        return None
    weighted = edges if "weight" in edges else edges.assign(weight=1.0)
    drawn = weighted.sort_values("weight", key=abs, ascending=False, kind="stable").head(max_edges)
    if len(drawn) < len(edges):
        caption += f" The strongest {len(drawn)} of {len(edges):,} edges are drawn."
    side_in = min(WIDTH_IN, 1.6 + 0.75 * math.sqrt(len({*drawn["regulator"], *drawn["target"]})))
    figure = new_figure(0.85 * side_in, width_in=side_in)
    draw_graph(figure.subplots(), drawn, signed=signed, marked=marked)
    if signed:
        keys = [
            Line2D([], [], color=POSITIVE, label=sign_names[0]),
            Line2D([], [], color=NEGATIVE, label=sign_names[1], linestyle="--"),
        ]
        figure.legend(handles=keys, loc="outside lower center", ncols=2)
    return finish(figure, stem=stem, title=title, caption=caption)


def draw_graph(axes: Axes, edges: pd.DataFrame, *, signed: bool, marked: Collection[str]) -> None:
    """Draw every line of a `regulator, target, weight` table."""
    pairs = list(zip(edges["regulator"], edges["target"], strict=True))
    labels = short_labels(sorted({gene for pair in pairs for gene in pair}), width=14)
    inches = 0.85 * np.array([1, 0.85]) * axes.figure.bbox.width / axes.figure.dpi
    places = _lay_out(pairs, {gene: _size_in(text) / inches for gene, text in labels.items()})
    boxes = {}
    for gene, label in labels.items():
        fill = MARKED_NODE if gene in marked else NODE
        box = {"boxstyle": "round,pad=0.25", "facecolor": fill, "edgecolor": GREY, "linewidth": 0.4}
        # Arrows end at the boxes, whose extent is known only once they have been drawn. So each
        # label is drawn before the arrows, and again over those that pass it.
        under, _ = (
            axes.text(*places[gene], label, ha="center", va="center", size=6, bbox=box, zorder=z)
            for z in (1, 3)
        )
        boxes[gene] = under.get_bbox_patch()
    largest = edges["weight"].abs().max() or 1
    for (regulator, target), weight in zip(pairs, edges["weight"], strict=True):
        is_negative = signed and weight < 0
        arrow = FancyArrowPatch(
            places[regulator],
            places[target],
            patchA=boxes[regulator],
            patchB=boxes[target],
            shrinkA=0,
            shrinkB=0.5,
            arrowstyle="-|>",
            connectionstyle="arc3,rad=0.12",
            mutation_scale=6,
            linewidth=0.4 + 1.1 * abs(weight) / largest,
            linestyle="--" if is_negative else "-",
            color=NEGATIVE if is_negative else POSITIVE if signed else GREY,
            alpha=0.75,
            zorder=2,
        )
        arrow.set_in_layout(False)
        axes.add_artist(arrow)
    axes.set(xlim=(-0.08, 1.08), ylim=(-0.05, 1.05))
    axes.set_axis_off()


def _size_in(label: str) -> np.ndarray:
    """Estimate the width and height of a label's box, with room for an arrow's head."""
    lines = label.split("\n")
    return np.array([0.17 + 0.058 * max(map(len, lines)), 0.15 + 0.1 * len(lines)])


def _lay_out(
    pairs: Iterable[tuple[str, str]], sizes: Mapping[str, np.ndarray]
) -> dict[str, tuple[float, float]]:
    """Place genes in the unit square, near their neighbours and clear of each other's labels."""
    graph = nx.Graph(sorted(pairs))
    lengths = dict(nx.all_pairs_shortest_path_length(graph))
    apart = 1 + max(max(own.values()) for own in lengths.values())
    distances = {
        gene: {other: lengths[gene].get(other, apart) for other in graph} for gene in graph
    }
    start = nx.spring_layout(graph, seed=0)
    points = np.array(list(nx.kamada_kawai_layout(graph, dist=distances, pos=start).values()))
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    halves = np.array([sizes[gene] for gene in graph]) / 2
    least = np.array([0.85, 0.6]) / math.sqrt(len(points) + 4)
    room = np.maximum(halves[:, np.newaxis] + halves, least)
    for _ in range(200):
        offsets = (points[:, np.newaxis] - points) / room
        gaps = np.maximum(np.linalg.norm(offsets, 4, axis=2, keepdims=True), 1e-9)
        pushes = offsets / gaps * np.maximum(1 - gaps, 0)
        points = np.clip(points + 0.3 * (room * pushes).sum(axis=1), 0, 1)
    return {gene: (float(x), float(y)) for gene, (x, y) in zip(graph, points, strict=True)}
