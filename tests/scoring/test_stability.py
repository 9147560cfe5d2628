import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scoring_cases import KINDS, LAYOUTS, network_of, random_case

from scintime_bench.api.in_memory import stability
from scintime_bench.core.errors import InputError
from scintime_bench.scoring import stability as module


@KINDS
@LAYOUTS
def test_stability_matches_scipy_and_sets(kind, layout):
    weights, gold, truth, judged = random_case(0, kind)
    rng = np.random.default_rng(0)
    first, second = (weights * rng.uniform(0.5, 2, weights.shape) for _ in range(2))
    second.iloc[:, 3] = 0.0
    scores = [frame.abs().to_numpy()[judged] for frame in (first, second)]
    one, other = (set(np.argsort(-values)[: truth[judged].sum()]) for values in scores)
    expected = {
        "stability_jaccard": len(one & other) / len(one | other),
        "stability_spearman": stats.spearmanr(*scores).statistic,
    }
    shuffled = 7 * second.sample(frac=1, random_state=0).iloc[:, ::-1]
    found = stability(network_of(first, layout), network_of(shuffled, layout), gold)
    assert found == pytest.approx(expected)


def test_a_network_with_ties_agrees_with_itself_and_needs_no_gold_standard():
    weights = random_case(0, "complete")[0]
    found = stability(weights, weights.rename(str.upper), n_top=20)
    assert found == {"stability_jaccard": 1, "stability_spearman": pytest.approx(1)}
    assert np.isnan(list(stability(0 * weights, 0 * weights, n_top=20).values())).all()
    with pytest.raises(InputError, match="n_top"):
        stability(weights, weights)
    with pytest.raises(InputError, match="share no genes"):
        stability(weights, weights.add_prefix("x").add_prefix("x", axis=0), n_top=5)


@KINDS
def test_a_sample_estimates_spearman_of_large_networks(kind, monkeypatch):
    first, gold, _, _ = random_case(2, kind, n_genes=150)
    second = first + np.random.default_rng(5).normal(size=first.shape)
    exact = stability(first, second, gold)
    monkeypatch.setattr(module, "MAX_RANKED", 8000)
    estimate = stability(first, second, gold)
    assert estimate != exact
    assert estimate == pytest.approx(exact, abs=0.02)


def test_stability_matches_beeline(reference):
    folder = reference / "beeline_cases"
    expected = json.loads((folder / "expected.json").read_text())["stability_GSD_reps"]
    runs = sorted(folder.glob("outputs/GSD_reps/*/pearson/rankedEdges.csv"))
    # BEELINE's top has 84 edges here, though only 76 pairs are true.
    found = pd.DataFrame(stability(runs[i - 1], runs[i], n_top=84) for i in range(3)).median()
    assert found["stability_jaccard"] == expected["Jaccard"]["pearson"]["MedianJaccard"]
    # Its Spearman is of signed weights.
    found = [stability(runs[i - 1], runs[i], n_top=84, rank_by="value") for i in range(3)]
    spearman = pd.DataFrame(found)["stability_spearman"].median()
    assert spearman == pytest.approx(expected["Spearman"]["pearson"]["MedianSpearman"])
