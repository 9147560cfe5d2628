"""The gene sets that an over-representation test found, as a dot plot."""

import numpy as np
import pandas as pd

from scintime_bench.report.figures.canvas import GREY, RANDOM_LINE, Picture, finish, new_figure
from scintime_bench.report.figures.looks import OKABE_ITO, row_height_in, set_title, short_label

FDR_LEVEL = 0.05
SET_LABEL_WIDTH = 60
LARGEST_DOT = 90


def draw_enrichment(
    table: pd.DataFrame, *, stem: str, title: str, n_sets: int = 20, group: str | None = None
) -> Picture:
    """Draw the `n_sets` smallest p-values of `over_representation`'s table, which has some rows.

    `group` names a column, such as the cluster, to put before each set's name. Call it inside
    `house_style`.
    """
    best = table.sort_values("p_value", kind="stable").head(n_sets)
    names = best["gene_set"] if group is None else best[group].astype(str) + ": " + best["gene_set"]
    labels = [short_label(name, width=SET_LABEL_WIDTH) for name in names]
    figure = new_figure(1.1 + max(len(best), 3) * row_height_in(labels))
    axes = figure.add_subplot()
    strengths = -np.log10(best["fdr"].clip(lower=1e-300).to_numpy())
    places, scale = np.arange(len(best)), LARGEST_DOT / best["n_hits"].max()
    colours = np.where(best["fdr"] <= FDR_LEVEL, OKABE_ITO[0], GREY)
    axes.scatter(strengths, places, s=scale * best["n_hits"], c=colours, clip_on=False, zorder=3)
    for place, strength, n_hits, size in zip(
        places, strengths, best["n_hits"], best["set_size"], strict=True
    ):
        axes.annotate(
            f"{n_hits}/{size}",
            (strength, place),
            (7, 0),
            textcoords="offset points",
            va="center",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5},
        )
    level = -np.log10(FDR_LEVEL)
    axes.axvline(level, **RANDOM_LINE)
    axes.set_yticks(places, labels)
    axes.set(xlim=(0, 1.2 * max(strengths.max(), level)), ylim=(len(best) - 0.4, -0.6))
    axes.set_xlabel("\N{MINUS SIGN}log10 FDR")
    axes.grid(axis="y")
    set_title(figure, title)
    caption = (
        f"The {len(best)} smallest p-values. Beside each dot are the genes found and the tested "
        f"genes in the set. Blue dots, right of the dashed line, have an FDR up to {FDR_LEVEL}."
    )
    return finish(figure, stem=stem, title=title, caption=caption)
