from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohort_support import analyse, frame_of, pairs

import scintime_bench as sb
from scintime_bench.report.analysis_page import write_analysis
from scintime_bench.report.cohort.page import cohort_page
from scintime_bench.report.figures.canvas import house_style, new_figure
from scintime_bench.report.figures.graph import draw_graph

MARKUP = '<b>$x^$ & "y"</b>'


@pytest.fixture(scope="module")
def dataset():
    sizes = {"n_cells": 40, "n_genes": 8, "n_shared_edges": 2, "n_case_edges": 2}
    dataset = sb.simulate_cohort(n_cases=2, n_controls=1, **sizes).dataset
    labels = dataset.metadata.replace({"CD4 T": f"../{MARKUP}", "patient_1": f"={MARKUP}"})
    return sb.make_dataset(frame_of(dataset).rename(columns={"gene_1": MARKUP}), metadata=labels)


def test_every_step_has_its_figure_and_names_stay_text(dataset, tmp_path):
    found = analyse(dataset, params={"penalties": None}, relations_per_gene=2)
    folder = write_analysis(cohort_page(found), tmp_path, kind="cohort", name=MARKUP, record={})
    stems = [path.stem.partition("-")[0] for path in sorted(folder.glob("figures/*.png"))]
    assert stems == [*["consensus"] * 2, "counts", *["order"] * 2, *["overlaps"] * 2, "penalty"]
    page = (folder / "index.html").read_text("utf-8")
    assert "<b>$x" not in page and "&lt;b&gt;$x" in page
    graphs = map(nx.read_graphml, folder.glob("networks/consensus-*"))
    assert {edge for graph in graphs for edge in graph.edges} == pairs(found.consensus)
    assert MARKUP in set(found.genes["gene"])


def test_an_empty_consensus_still_gives_a_page(dataset, tmp_path):
    found = analyse(dataset, threshold=5, cell_types=["Monocytes"], gene_sets={"one": ["gene_2"]})
    folder = write_analysis(cohort_page(found), tmp_path, kind="cohort", name="none", record={})
    assert "fewer cases than the threshold" in (folder / "index.html").read_text("utf-8")
    assert pd.read_csv(folder / "tables" / "consensus.csv").empty


def test_the_labels_around_a_hub_do_not_cover_each_other():
    names = [f"G{index}" + "_ENSG00000123456" * (index % 5 == 0) for index in range(50)]
    edges = pd.DataFrame({"regulator": names[2:], "target": names[:2] * 24, "weight": 1.0})
    with house_style():
        figure = new_figure(5.9)
        draw_graph(axes := figure.subplots(), edges, signed=False, marked=())
        figure.draw_without_rendering()
        boxes = {text.get_text(): text.get_window_extent() for text in axes.texts}
    assert len(boxes) == 50
    assert not np.any([one.overlaps(other) for one, other in combinations(boxes.values(), 2)])
