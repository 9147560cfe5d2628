import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scoring_cases import LAYOUTS, names, network_of, table

from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.scoring import nulls
from scintime_bench.scoring.candidates import find_candidates
from scintime_bench.scoring.metrics import evaluate
from scintime_bench.scoring.ranks import count_at_least


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("low", [-40, 1])
def test_counts_are_scipys_ranks_even_for_scores_one_bit_apart(dtype, low):
    rng = np.random.default_rng(0)
    close = (rng.integers(low, 40, 3000) + 0.5) * (
        1 + np.finfo(dtype).eps * rng.integers(9, size=3000)
    )
    scores = rng.permutation(np.append(close, rng.uniform(low, 40, 2000))).astype(dtype)
    counts, ascending = count_at_least(scores)
    np.testing.assert_array_equal(counts, stats.rankdata(-scores, method="max"))
    np.testing.assert_array_equal(ascending, np.sort(counts)[::-1])


@LAYOUTS
@pytest.mark.parametrize("rank_by", ["magnitude", "value"])
@pytest.mark.parametrize("n_permutations", [3, 200], ids=["searched", "ranked"])
def test_long_rankings_get_the_nulls_of_short_ones(monkeypatch, layout, rank_by, n_permutations):
    rng, genes = np.random.default_rng(0), names(40)
    weights = rng.standard_normal((40, 40)).round(1) * (rng.random((40, 1)) < 0.8)
    network = network_of(pd.DataFrame(weights, genes, genes), layout)
    candidates = find_candidates(GoldStandard("g", table(rng.random((40, 40)) < 0.1)), genes=genes)
    settings = {"rank_by": rank_by, "n_permutations": n_permutations}
    expected = evaluate(network, candidates, **settings).metrics
    monkeypatch.setattr(nulls, "CACHED_SCORES", 0)
    assert evaluate(network, candidates, **settings).metrics == expected


def test_subsets_of_many_labels_are_drawn_equally_often(monkeypatch):
    monkeypatch.setattr(nulls, "FEW_LABELS", 0)
    drawn = nulls._draw_subsets(np.random.default_rng(0), 25, 50_000, 3)
    counts = Counter(map(frozenset, drawn.tolist()))
    assert counts.keys() == set(map(frozenset, itertools.combinations(range(25), 3)))
    assert stats.chisquare(list(counts.values())).pvalue > 0.01
