import itertools
import math
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scoring_cases import KINDS, LAYOUTS, names, network_of, one_regulator, random_case, table
from sklearn import metrics as sklearn_metrics

from scintime_bench.core.errors import InputError
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.network import Network
from scintime_bench.scoring import align
from scintime_bench.scoring.candidates import find_candidates
from scintime_bench.scoring.metrics import HEADLINES, evaluate, random_level


@KINDS
@LAYOUTS
@pytest.mark.parametrize("seed", range(6))
def test_metrics_match_scikit_learn(kind, layout, seed, monkeypatch):
    monkeypatch.setattr(align, "BLOCK_SIZE", 40)
    weights, gold, truth, judged = random_case(seed, kind)
    genes = weights.index
    weights = weights.drop(index="g1", columns="g2").assign(unknown=9.0)
    labels = truth[judged]
    scores = weights.reindex(index=genes, columns=genes, fill_value=0).abs().to_numpy()[judged]
    precision, recall, _ = sklearn_metrics.precision_recall_curve(labels, scores)
    average_precision = sklearn_metrics.average_precision_score(labels, scores)
    expected = {
        "average_precision": average_precision,
        "average_precision_ratio": average_precision / labels.mean(),
        "early_precision": -np.diff(np.minimum(recall, 0.3)) @ precision[:-1] / 0.3,
        "auroc": sklearn_metrics.roc_auc_score(labels, scores),
        "precision": sklearn_metrics.precision_score(labels, scores > 0),
        "recall": sklearn_metrics.recall_score(labels, scores > 0),
        "accuracy": sklearn_metrics.accuracy_score(labels, scores > 0),
        "f1": sklearn_metrics.f1_score(labels, scores > 0),
        "n_edges": np.count_nonzero(scores),
        "n_candidates": len(labels),
        "n_true_edges": labels.sum(),
    }
    found = evaluate(network_of(weights, layout), find_candidates(gold), recall_limit=0.3)
    assert {name: found.metrics[name] for name in expected} == pytest.approx(expected)
    assert {type(value) for value in found.metrics.values()} == {int, float}
    assert set(found.curve[1:].itertuples(index=False)) <= set(zip(recall, precision, strict=True))


@pytest.mark.parametrize("seed", range(10))
def test_a_cut_inside_a_tie_averages_every_way_to_break_it(seed):
    rng = np.random.default_rng(seed)
    scores, labels = rng.integers(3, size=7), rng.permutation(7) < 2 + seed % 3
    orders = np.array(list(itertools.permutations(range(7))))
    ranked = labels[orders[(np.diff(scores[orders]) <= 0).all(axis=1)]]
    k, n_early = labels.sum(), 3
    expected = {
        "top_k_precision": ranked[:, :k].mean(),
        "top_k_precision_ratio": ranked[:, :k].mean() / labels.mean(),
        "early_recall": ranked[:, :n_early].sum(axis=1).mean() / k,
        "early_accuracy": (ranked == (np.arange(7) < n_early)).mean(),
    }
    found = evaluate(*one_regulator(scores, labels), recall_limit=0.3).metrics
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@KINDS
@LAYOUTS
@pytest.mark.parametrize("seed", range(3))
def test_row_order_gene_order_case_and_scale_change_nothing(kind, layout, seed):
    weights, gold, _, _ = random_case(seed, kind)
    original = weights.copy()
    gold = replace(gold, edges=gold.edges.assign(sign=np.resize([1, -1, 0], len(gold.edges))))
    everything = {"views": True, "n_permutations": 50}
    expected = evaluate(network_of(weights), find_candidates(gold), **everything)
    pd.testing.assert_frame_equal(weights, original)
    assert {"sign_agreement", "p_value", "undirected_auroc"} < expected.metrics.keys()
    shuffled = weights.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    edges = pd.concat([gold.edges, gold.edges[:5]]).sample(frac=1, random_state=3)
    candidates = find_candidates(replace(gold, edges=edges), genes=shuffled.index)
    for scale in (1e-200, -3, 1e200):
        network = network_of(scale * shuffled.rename(str.upper), layout)
        found = evaluate(network, candidates, **everything)
        if scale < 0:
            agreement = expected.metrics["sign_agreement"]
            assert found.metrics["sign_agreement"] == pytest.approx(1 - agreement)
            found.metrics["sign_agreement"] = agreement
        assert found.metrics == expected.metrics
        pd.testing.assert_frame_equal(found.curve, expected.curve)
        pd.testing.assert_frame_equal(found.per_regulator, expected.per_regulator)


@pytest.mark.parametrize("weight", [0.0, 2.0])
def test_an_empty_or_constant_network_scores_the_random_level(weight, caplog):
    network, candidates = one_regulator(np.full(100, weight), np.arange(100) < 20)
    level = random_level(candidates, recall_limit=0.07)
    assert [level[name] for name in HEADLINES["default"]] == pytest.approx(
        [0.2, 0.2, 0.07, 0.2, 0.5]
    )
    assert evaluate(network, candidates, recall_limit=0.07).metrics.items() >= level.items()
    assert ("random level" in caplog.text) == (weight == 0)


@KINDS
@LAYOUTS
def test_a_network_without_genes_is_empty(kind, layout):
    candidates = find_candidates(random_case(0, kind)[1])
    network = Network(layout(np.zeros((0, 0))), names(0), names(0))
    found = evaluate(network, candidates, views=True, n_permutations=9).metrics
    assert found.items() >= random_level(candidates).items()
    assert [name for name, value in found.items() if math.isnan(value)] == ["precision"]


def test_auroc_is_undefined_without_false_candidates():
    found = evaluate(*one_regulator([1, 2], [1, 1]), views=True, n_permutations=9).metrics
    assert [name for name, value in found.items() if math.isnan(value)] == ["auroc"]


def test_negative_weights_need_a_choice_of_order():
    case = one_regulator([-0.1, -5, -np.inf, 0], [1, 0, 0, 0])
    with pytest.raises(InputError, match=r"rank_by=value.*rank_by=magnitude"):
        evaluate(*case)
    assert evaluate(*case, rank_by="value").metrics["average_precision"] == 1
    assert evaluate(*case, rank_by="magnitude").metrics["average_precision"] == 1 / 3


def test_genes_that_differ_only_in_case_do_not_share_a_prediction():
    edges = pd.DataFrame({"regulator": "A", "target": ["Dl", "dl"]})
    network = Network(np.ones((1, 1)), pd.Index(["A"]), pd.Index(["dl"]))
    assert evaluate(network, find_candidates(GoldStandard("g", edges))).metrics["recall"] == 0.5


@pytest.mark.parametrize(
    ("weights", "genes", "options", "message"),
    [
        ([1, np.nan], ["g0", "g1"], {}, "NaN"),
        ([1, 2], ["x", "y"], {}, "shares no genes"),
        ([1, 2], ["g0", "g0"], {}, "Name each gene once"),
        ([1, 2], ["g0", "g1"], {"recall_limit": 0}, "recall_limit=0"),
        ([1, 2], ["g0", "g1"], {"rank_by": "size"}, "rank_by=size"),
    ],
)
@LAYOUTS
def test_bad_input_is_refused(weights, genes, options, message, layout):
    network = network_of(pd.DataFrame([weights, weights], genes, genes), layout)
    with pytest.raises(InputError, match=message):
        evaluate(network, one_regulator([1, 2], [1, 0])[1], **options)


def test_a_long_curve_is_thinned_but_keeps_its_early_region():
    weights, gold, _, _ = random_case(0, "complete", n_genes=130)
    weights += np.random.default_rng(0).random(weights.shape)
    candidates = find_candidates(gold)
    recall = evaluate(network_of(weights), candidates).curve["recall"]
    assert len(recall) <= 1000 < candidates.n_true
    assert (recall <= 0.1).sum() == candidates.n_true // 10 + 1
    assert recall.is_monotonic_increasing
    assert recall.iloc[-1] == 1


@pytest.mark.parametrize(
    ("n_genes", "options"), [(20_000, {}), (10_000, {"views": True, "n_permutations": 19})]
)
def test_a_large_sparse_network_stays_sparse(n_genes, options):
    genes = names(n_genes)
    weights = sparse.csr_array(sparse.eye_array(n_genes, k=1))
    tracemalloc.start()
    candidates = find_candidates(GoldStandard("g", table(weights), complete=True))
    found = evaluate(Network(weights, genes, genes), candidates, **options).metrics
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["n_candidates"] == n_genes * (n_genes - 1)
    assert found["average_precision"] == found["auroc"] == 1
    assert peak < 20e6


def test_scoring_imports_no_heavy_library():
    code = "import sys, scintime_bench.workflows.scorer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "numba", "scipy.stats"} & set(loaded)
