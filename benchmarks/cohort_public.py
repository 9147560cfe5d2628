"""Check two of `cohort`'s defaults on public data: the marker panel, and the filter of rare genes.

    python benchmarks/cohort_public.py FOLDER

FOLDER holds pbmc4k_half.h5ad and kang_muscat.h5ad.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import pandas as pd

import scintime_bench as sb
from scintime_bench.analysis.cell_types import DEFAULT_PANEL, type_cells
from scintime_bench.data.orderings.markers import markers
from scintime_bench.data.preprocess import sort_by_name
from scintime_bench.workflows.cohort.labels import find_cell_types, find_samples
from scintime_bench.workflows.cohort.panel import read_panel
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.cohort.subsets import Splitter
from scintime_bench.workflows.rows import Choice

LABELS = {
    "CD4 T": ("T_CD4", ["CD4 T"]),
    "CD8 subtypes": ("T_CD8", ["CD8 Tc1", "CD8 Tc2", "CD8 Tc17", "CD8 regulatory T"]),
    "Monocytes": ("MNP", ["Monocytes"]),
    "Memory B and plasma cells": ("B", ["Memory B", "Plasma cells"]),
    "Low-density granulocytes": (None, ["Low-density granulocytes"]),
}
"""The label that SoupX's authors gave, and the types of the panel that fall under it."""
LAGS = [(3, 5), (5, 9)]


def compare_types(path):
    """Return the precision and recall of the panel against the authors' labels."""
    dataset = sb.load_dataset(path)
    typed, lines = type_cells(dataset, read_panel(DEFAULT_PANEL)), {}
    for name, (label, types) in LABELS.items():
        ours, theirs = typed[types].any(axis=1), dataset.metadata["Annotation"] == label
        lines[name] = {
            "n_cells": ours.sum(),
            "precision": theirs[ours].mean() if label else np.nan,
            "recall": ours[theirs].mean(),
            "others": dataset.metadata["Annotation"][ours & ~theirs].value_counts()[:1].to_dict(),
        }
    return pd.DataFrame.from_dict(lines, orient="index")


def rare_regulators(path):
    """Return how many cells express the regulators of one subset's top 100 edges, by filter."""
    cohort, lines = sort_by_name(sb.load_dataset(path)), {}
    columns = {"patient": "sample_id", "cell_type": "cluster_id", "cell_types": ["CD4 T cells"]}
    for name, changes in {
        "none": {"min_gene_cells": 1, "min_gene_share": 0},
        "default": {},
    }.items():
        settings = CohortSettings(**columns, **changes)
        splitter = Splitter(cohort, Choice("markers", markers), settings)
        (cell_type,) = find_cell_types(cohort, settings, encoding="utf-8")
        (sample,) = (own for own in find_samples(cohort, settings) if own.patient == "stim101")
        subset = splitter.cut(sample, cell_type, splitter.candidates(cell_type), LAGS)
        data = splitter.data_of(subset)
        network = sb.infer(
            "onidsc", data, pseudotime=subset.pseudotime, lags=LAGS, replicates=1, penalties=[0.05]
        )
        n_cells = pd.Series((data.expression != 0).sum(axis=0), data.genes)
        lines[name] = {
            "n_genes": len(data.genes),
            "median_cells_of_genes": n_cells.median(),
            "median_cells_of_top_regulators": n_cells[network.edges(100)["regulator"]].median(),
        }
    return pd.DataFrame.from_dict(lines, orient="index")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    logging.disable(logging.WARNING)
    print(compare_types(folder / "pbmc4k_half.h5ad").round(2).to_string())
    print(rare_regulators(folder / "kang_muscat.h5ad").to_string())


if __name__ == "__main__":
    main()
