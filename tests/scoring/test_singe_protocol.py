from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from scoring_cases import LAYOUTS, network_of, random_case

import scintime_bench as sb
from scintime_bench.data.catalogue import fetch

RESULTS = "gitter-lab/SINGE-supplemental/scripts/plot_scripts/data/data1_results.mat"


def by_definition(weights, truth, rows):
    labels = (truth * ~np.eye(len(truth), dtype=bool))[rows].ravel(order="F")
    found = np.cumsum(labels[np.argsort(-abs(weights[rows]).ravel(order="F"), kind="stable")])
    precision, recall = found / np.arange(1, len(found) + 1), found / labels.sum()
    early = recall < 0.1
    return {
        "auprc": np.trapezoid(precision, recall),
        "early_auprc": 10 * np.trapezoid(precision[early], recall[early]),
        "n_candidates": len(labels),
    }


@LAYOUTS
@pytest.mark.parametrize("seed", range(6))
def test_areas_follow_the_definition_with_ties_zeros_and_a_diagonal(layout, seed):
    weights, gold, truth, judged = random_case(seed, "experimental")
    gold = replace(gold, genes=weights.columns, regulators=("g12",))
    expected = by_definition(
        weights.to_numpy(), truth, judged.any(axis=1) | (weights.index == "g12")
    )
    found = sb.score(network_of(weights.iloc[::-1, ::-1], layout), gold, protocol="singe")
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_the_published_networks_score_as_the_authors_matrices_do(public_data):
    saved = loadmat(fetch(RESULTS), squeeze_me=True, spmatrix=False)
    dataset, gold = sb.load_dataset("esc_endoderm"), sb.load_gold_standard("escape_singe")
    assert (len(gold.regulators), len(gold.edges)) == (11, 359)
    for method in ("SINGE", "SINCERITIES", "SCODE", "Jump3", "GENIE3"):
        expected = by_definition(saved[method], saved["truth"], saved["isc"] - 1)
        matrix = pd.DataFrame(saved[method], gold.genes, gold.genes)
        found = sb.score(matrix, gold, dataset, protocol="singe")
        assert {name: found[name] for name in expected} == pytest.approx(expected)
        listed = sb.infer(f"published_{method.lower()}", dataset, relabel=False)
        found = sb.score(listed, gold, dataset, protocol="singe")
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)
