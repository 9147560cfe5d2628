import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scoring_cases import KINDS, LAYOUTS, names, network_of, one_regulator, random_case, table
from sklearn.metrics import average_precision_score

import scintime_bench as sb
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.scoring import nulls
from scintime_bench.scoring.candidates import find_candidates
from scintime_bench.scoring.metrics import evaluate

SUFFIXES = ("", "_within_regulator")


def hubs(rng, density):
    """Return candidates whose regulators differ widely in their number of targets."""
    truth = rng.random((40, 40)) < np.linspace(0.1, 1, 40)[:, np.newaxis] * density
    gold = GoldStandard("g", table(truth * (np.arange(40) % 5 == 4)[:, np.newaxis]))
    return find_candidates(gold, genes=names(40))


def scored(weights, candidates, n_permutations=199):
    genes = names(len(weights))
    network = network_of(pd.DataFrame(weights, genes, genes))
    return evaluate(network, candidates, n_permutations=n_permutations).metrics


@pytest.mark.parametrize("density", [0.1, 0.6])
def test_p_values_are_uniform_for_random_networks(density):
    rng = np.random.default_rng(0)
    candidates = hubs(rng, density)
    found = pd.DataFrame(scored(rng.random((40, 40)), candidates) for _ in range(400))
    for suffix in SUFFIXES:
        assert stats.kstest(found[f"p_value{suffix}"], "uniform").pvalue > 0.01
        low, high = found[f"null_low{suffix}"], found[f"null_high{suffix}"]
        assert found["average_precision"].between(low, high).mean() == pytest.approx(0.95, abs=0.04)


def test_knowing_only_the_hubs_passes_the_first_null_but_not_the_second():
    rng = np.random.default_rng(1)
    candidates = hubs(rng, 0.9)
    by_hub = np.arange(1.0, 41)[:, np.newaxis] * np.ones(40)
    found = scored(by_hub, candidates)
    assert (found["p_value"], found["p_value_within_regulator"]) == (1 / 200, 1)
    assert found["null_mean_within_regulator"] == pytest.approx(found["average_precision"])
    noisy = [scored(by_hub + 9 * rng.random((40, 40)), candidates) for _ in range(150)]
    assert stats.kstest([run["p_value_within_regulator"] for run in noisy], "uniform").pvalue > 0.01


@KINDS
@pytest.mark.parametrize("weight", [0.0, 2.0])
def test_an_empty_or_constant_network_has_a_p_value_of_1(kind, weight):
    found = scored(np.full((14, 14), weight), find_candidates(random_case(0, kind)[1]))
    for suffix in SUFFIXES:
        assert found[f"p_value{suffix}"] == 1
        assert found[f"null_high{suffix}"] == pytest.approx(found["average_precision"])


@LAYOUTS
@pytest.mark.parametrize("rank_by", ["magnitude", "value"])
def test_both_nulls_match_all_permutations_of_tied_scores(layout, rank_by):
    weights = np.array([[0, 3, -1, 0, 3], [-1, 0, 2, 0, -4]], dtype=float)
    truth, judged = np.zeros((5, 5), dtype=bool), ~np.eye(2, 5, dtype=bool)
    truth[0, [1, 2]] = truth[1, 2] = True
    scores = np.where(weights == 0, -9, weights if rank_by == "value" else abs(weights))[judged]
    placings = [np.isin(range(8), places) for places in itertools.combinations(range(8), 3)]
    observed = average_precision_score(truth[:2][judged], scores)
    found = evaluate(
        network_of(pd.DataFrame(weights, names(2), names(5)), layout),
        find_candidates(GoldStandard("g", table(truth)), genes=names(5)),
        rank_by=rank_by,
        n_permutations=400_000,
    ).metrics
    within = [labels for labels in placings if labels[:4].sum() == 2]
    for suffix, allowed in zip(SUFFIXES, (placings, within), strict=True):
        null = np.array([average_precision_score(labels, scores) for labels in allowed])
        assert found[f"null_mean{suffix}"] == pytest.approx(null.mean(), abs=0.001)
        assert found[f"p_value{suffix}"] == pytest.approx(
            np.mean(null > observed - 1e-9), abs=0.003
        )


@pytest.mark.parametrize("n_places", [5, 17])
def test_every_subset_is_drawn_equally_often(n_places):
    drawn = nulls._draw_subsets(np.random.default_rng(0), n_places, 30_000, 2)
    counts = Counter(map(frozenset, drawn.tolist()))
    assert counts.keys() == set(map(frozenset, itertools.combinations(range(n_places), 2)))
    assert stats.chisquare(list(counts.values())).pvalue > 0.01


def test_a_large_truth_gets_fewer_permutations_and_0_gets_none(monkeypatch):
    monkeypatch.setattr(nulls, "MAX_LABELS", 990)
    case = one_regulator(np.arange(100.0), np.arange(100) >= 90)
    found = evaluate(*case, n_permutations=1000).metrics
    assert (found["n_permutations"], found["p_value"]) == (99, 0.01)
    assert "p_value" not in evaluate(*case, n_permutations=0).metrics


def test_the_search_for_large_rankings_gives_the_same_nulls(monkeypatch):
    simulation = sb.simulate(n_genes=40, n_cells=60)
    network = sb.infer("pearson", simulation.dataset)
    network.weights[:] = network.weights.round(1)
    expected = sb.score(network, simulation.gold_standard, views=False)
    monkeypatch.setattr("scintime_bench.scoring.nulls.CACHED_SCORES", 0)
    assert sb.score(network, simulation.gold_standard, views=False) == expected
