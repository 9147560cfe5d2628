import itertools
import json
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scoring_cases import KINDS, LAYOUTS, names, network_of, random_case, table
from sklearn.metrics import average_precision_score, roc_auc_score

import scintime_bench as sb
from scintime_bench.scoring import structure, top_edges
from scintime_bench.scoring.candidates import find_candidates
from scintime_bench.scoring.metrics import evaluate

RANKINGS = pytest.mark.parametrize("rank_by", ["magnitude", "value"])


def strengths(weights, rank_by):
    values = weights.to_numpy()
    return np.where(values == 0, -99, values if rank_by == "value" else abs(values))


def views(weights, gold, layout=np.asarray, **options):
    return evaluate(network_of(weights, layout), find_candidates(gold), views=True, **options)


@KINDS
@LAYOUTS
@RANKINGS
@pytest.mark.parametrize("seed", range(2))
def test_regulators_and_undirected_pairs_match_scikit_learn(kind, layout, rank_by, seed):
    weights, gold, truth, judged = random_case(seed, kind)
    weights.loc["g1"] = weights["g2"] = 0.0
    found = views(weights.drop(index="g1", columns="g2"), gold, layout, rank_by=rank_by)
    scores, truth = strengths(weights, rank_by), truth & judged
    expected = {
        name: [
            labels[kept].sum(),
            kept.sum(),
            average_precision_score(labels[kept], row[kept]),
            np.nan if labels[kept].all() else roc_auc_score(labels[kept], row[kept]),
        ]
        for name, labels, row, kept in zip(weights.index, truth, scores, judged, strict=True)
        if labels.any()
    }
    expected = pd.DataFrame(expected).T.sort_index()
    assert found.per_regulator["regulator"].tolist() == expected.index.tolist()
    np.testing.assert_allclose(found.per_regulator.iloc[:, 1:], expected)
    assert found.metrics["mean_regulator_average_precision"] == pytest.approx(expected[2].mean())
    assert found.metrics["mean_regulator_auroc"] == pytest.approx(expected[3].mean())

    pairs = np.triu(judged | judged.T)
    case = (truth | truth.T)[pairs], np.maximum(scores, scores.T)[pairs]
    precision = average_precision_score(*case)
    assert found.metrics["undirected_average_precision"] == pytest.approx(precision)
    assert found.metrics["undirected_auroc"] == pytest.approx(roc_auc_score(*case))


def count_motifs(edges):
    edges = set(edges)
    triples = list(itertools.permutations({gene for edge in edges for gene in edge}, 3))
    return {
        "feed_forward_loop": sum({(a, b), (b, c), (a, c)} <= edges for a, b, c in triples),
        "three_cycle": sum({(a, b), (b, c), (c, a)} <= edges for a, b, c in triples) / 3,
        "mutual_pair": sum((b, a) in edges for a, b in edges) / 2,
    }


def count_paths(edges, truth):
    distances = dict(nx.all_pairs_shortest_path_length(nx.DiGraph(truth), cutoff=5))
    lengths = Counter(distances[a].get(b, 0) for a, b in edges)
    return {f"n_false_path_{n}": lengths[n] for n in range(2, 6)} | {"n_false_no_path": lengths[0]}


@LAYOUTS
@pytest.mark.parametrize("seed", range(5))
def test_motifs_paths_and_signs_average_every_way_to_break_the_tie(layout, seed, monkeypatch):
    monkeypatch.setattr(structure, "BLOCK_ROWS", 2)
    rng = np.random.default_rng(seed)
    pairs = list(itertools.permutations(range(6), 2))
    truth = np.zeros((6, 6), dtype=int)
    truth[tuple(rng.permutation(pairs)[:12].T)] = rng.choice([1, -1], 12)
    ranked = [tuple(pair) for pair in rng.permutation(pairs)]
    weights = np.zeros((6, 6))
    weights[tuple(np.transpose(ranked))] = np.repeat([3, 2, 1], [8, 7, 15])
    weights *= rng.choice([1, -1], (6, 6))
    gold = sb.GoldStandard("g", table(truth).assign(sign=truth[truth != 0]), complete=True)
    found = views(pd.DataFrame(weights, names(6), names(6)), gold, layout).metrics

    tops = [[*ranked[:8], *tied] for tied in itertools.combinations(ranked[8:15], 4)]
    in_truth = count_motifs(zip(*truth.nonzero(), strict=True))
    for name, mean in pd.DataFrame(map(count_motifs, tops)).mean().items():
        assert found[f"n_{name}s"] == pytest.approx(mean)
        ratio = pytest.approx(mean / in_truth[name]) if in_truth[name] else None
        assert found.get(f"{name}_ratio") == ratio
    expected = pd.DataFrame(count_paths(top, truth) for top in tops).mean().to_dict()
    agree = [weights[edge] * truth[edge] > 0 for top in tops for edge in top if truth[edge]]
    expected |= {"sign_agreement": np.mean(agree), "n_signed_edges": len(agree) / len(tops)}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_paths_match_networkx_with_more_regulators_than_a_word_has_bits():
    rng = np.random.default_rng(0)
    truth = (rng.random((150, 150)) < 0.015) & ~np.eye(150, dtype=bool)
    weights = rng.random((150, 150)) * ~np.eye(150, dtype=bool)
    candidates = find_candidates(sb.GoldStandard("g", table(truth), True), genes=names(150))
    network = network_of(pd.DataFrame(weights, names(150), names(150)))
    top = np.argwhere(weights >= np.sort(weights, axis=None)[-truth.sum()])
    expected = count_paths(top, truth)
    assert min(expected.values()) > 0
    assert evaluate(network, candidates, views=True).metrics.items() >= expected.items()


def test_signs_are_compared_only_if_both_sides_have_them():
    weights, gold, _, _ = random_case(1, "complete")
    signed = replace(gold, edges=gold.edges.assign(sign=1))
    assert "sign_agreement" in views(weights, signed).metrics
    assert "sign_agreement" not in views(weights, gold).metrics
    assert "sign_agreement" not in views(weights.abs(), signed).metrics
    assert "sign_agreement" not in views(weights, signed, rank_by="value").metrics


@KINDS
@pytest.mark.parametrize("weight", [0.0, 2.0])
def test_an_empty_or_constant_network_is_at_the_random_level_of_each_view(kind, weight):
    weights, gold, _, _ = random_case(0, kind)
    found = views(0 * weights + weight, gold)
    lines = found.per_regulator
    np.testing.assert_allclose(lines["average_precision"], lines["n_true"] / lines["n_candidates"])
    assert found.metrics["mean_regulator_auroc"] == found.metrics["undirected_auroc"] == 0.5
    assert found.metrics["undirected_average_precision_ratio"] == pytest.approx(1)


def test_thinning_a_huge_tie_barely_changes_the_counts(monkeypatch):
    weights, gold, _, _ = random_case(0, "complete", n_genes=120)
    exact = views(0 * weights + 1, gold).metrics
    monkeypatch.setattr(top_edges, "MAX_SPARE_TIES", 100)
    thinned = views(0 * weights + 1, gold).metrics
    assert thinned != exact
    for name in ("n_feed_forward_loops", "n_three_cycles", "n_mutual_pairs", "n_false_path_2"):
        assert thinned[name] == pytest.approx(exact[name], rel=0.05)


@pytest.mark.parametrize("name", ["GSD/pearson", "GSD/random_no_ties", "GSD/perfect"])
def test_motifs_and_paths_match_beeline_where_no_tie_is_cut(reference, name):
    folder = reference / "beeline_cases"
    case = json.loads((folder / "expected.json").read_text())["cases"][name]
    found = sb.score(folder / case["prediction"], folder / case["gold"], candidates="all")
    expected = case["v1.1"]
    for ours, theirs in zip(structure.MOTIFS, ("FFL", "FBL", "MI"), strict=True):
        assert found[f"{ours}_ratio"] == pytest.approx(expected[f"motifs_{theirs}"])
    for length in "2345":
        assert found[f"n_false_path_{length}"] == expected["PathStats"][length]
