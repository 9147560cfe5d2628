from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from scintime_bench.analysis import consensus

N_GENES = 200


@pytest.fixture(scope="module")
def patients():
    rng = np.random.default_rng(0)
    pool = rng.choice(N_GENES**2, 400, replace=False)
    return [pool[rng.random(400) < np.linspace(0, 0.6, 400)] for _ in range(12)]


def test_counts_and_thresholds_match_a_counter(patients):
    counts, expected = consensus.tally(patients, N_GENES), Counter(np.concatenate(patients))
    codes = consensus.common_relations(counts, 5)
    assert codes.tolist() == sorted(code for code, count in expected.items() if count >= 5)
    assert consensus.look_up(counts, codes).tolist() == [expected[code] for code in codes]


def test_codes_of_a_whole_genome_do_not_overflow():
    codes = np.array([59_999 * 60_000 + 59_998])
    assert consensus.common_relations(consensus.tally([codes], 60_000), 1) == codes


def test_the_variable_threshold_is_the_highest_that_leaves_enough_genes(patients):
    counts = Counter(np.concatenate(patients))
    n_genes = {
        least: len({end for code, n in counts.items() if n >= least for end in divmod(code, 200)})
        for least in range(2, 13)
    }
    tallied = consensus.tally(patients, N_GENES)
    fitting = [least for least, n in n_genes.items() if 60 <= n <= 130]
    assert consensus.variable_threshold(tallied, (60, 130)) == max(fitting)
    assert consensus.variable_threshold(consensus.tally(patients[:1], N_GENES), (60, 105)) == 2


@pytest.mark.parametrize(
    ("threshold", "n_patients", "expected"), [(2, 3, 2), (2 / 3, 3, 2), (0.7, 10, 7), (0.5, 5, 3)]
)
def test_a_share_of_patients_is_rounded_up(threshold, n_patients, expected):
    assert consensus.fixed_threshold(threshold, n_patients) == expected


def test_clusters_are_scikit_learns_and_lie_together():
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(2 + 20 * np.eye(3)[rng.integers(3, size=60)]))
    ordered = consensus.cluster_relations(counts)
    rows, clusters = (ordered.index.get_level_values(level) for level in (0, "cluster"))
    expected = AgglomerativeClustering(3).fit_predict(counts)
    assert adjusted_rand_score(expected[rows], clusters) == 1
    assert np.count_nonzero(np.diff(clusters)) == 2


def test_overlaps_are_exclusive():
    found = consensus.count_overlaps({"a": {1, 2, 3, 4}, "b": {3, 4, 5}, "c": {4}})
    assert dict(found) == {("a",): 2, ("a", "b"): 1, ("a", "b", "c"): 1, ("b",): 1}
