import itertools

import joblib
import numpy as np
import pandas as pd
import pytest
from published_baselines import BEELINE_RUNS, beeline_input, beeline_network, largest_difference
from scipy import special, stats

from scintime_bench.algorithms.information import context_scores, unique_contributions
from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.methods import pidc


def related_bins(n_genes, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_genes, 3)) @ rng.normal(size=(3, 200))
    return np.array(
        [np.digitize(row, np.sort(rng.normal(size=rng.integers(1, 6)))) for row in values]
    )


def triple_sum(bins):
    def weighted_specific_information(source, target):
        joint = stats.contingency.crosstab(bins[source], bins[target]).count / bins.shape[1]
        independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        return special.rel_entr(joint, independent).sum(axis=0) / np.log(2)

    genes = range(len(bins))
    specific = {
        pair: weighted_specific_information(*pair) for pair in itertools.permutations(genes, 2)
    }
    total = np.zeros((len(bins), len(bins)))
    for x, y, z in itertools.permutations(genes, 3):
        if (mutual := specific[x, z].sum()) > 1e-12:
            total[x, z] += (mutual - np.minimum(specific[x, z], specific[y, z]).sum()) / mutual
    return total + total.T


@pytest.mark.parametrize("n_genes", [3, 15, 35])
def test_contributions_match_the_sum_over_triples(n_genes):
    bins = related_bins(n_genes)
    np.testing.assert_allclose(unique_contributions(bins), triple_sum(bins), atol=1e-10)


def test_genes_with_one_bin_or_a_twin_match_it_too():
    bins = related_bins(8)
    bins[0], bins[5] = 0, bins[4]
    np.testing.assert_allclose(unique_contributions(bins), triple_sum(bins), atol=1e-10)


def test_threads_change_nothing():
    bins = related_bins(70)
    with joblib.parallel_config(backend="threading", n_jobs=2):
        shared = unique_contributions(bins)
    assert np.array_equal(shared, unique_contributions(bins))


@pytest.mark.parametrize("shape", [0.05, 2, 5000])
def test_context_is_the_sum_of_two_fitted_gamma_distributions(shape):
    halves = np.random.default_rng(0).gamma(shape, size=(12, 12))
    values = halves + halves.T
    scores, failed = context_scores(values)
    fits = [stats.gamma.fit(np.delete(values[gene], gene), floc=0) for gene in (2, 7)]
    assert scores[2, 7] == pytest.approx(sum(stats.gamma.cdf(values[2, 7], *fit) for fit in fits))
    assert not failed.any()


def test_a_failed_fit_gives_its_pairs_z_scores():
    halves = np.random.default_rng(0).gamma(2, size=(6, 6))
    values = halves + halves.T
    values[0, 1] = values[1, 0] = 0
    np.fill_diagonal(values, np.nan)
    z_scores = stats.zscore(values, axis=1, ddof=1, nan_policy="omit").clip(0)
    scores, failed = context_scores(np.nan_to_num(values))
    assert list(np.flatnonzero(failed)) == [0, 1]
    np.testing.assert_allclose(scores[:2, 2:], np.hypot(z_scores, z_scores.T)[:2, 2:])


def test_pidc_reports_failed_fits(caplog):
    expression = pd.DataFrame(np.random.default_rng(0).lognormal(size=(300, 4)))
    expression["even"] = np.arange(300.0)
    assert pidc.infer(expression).extras == {"n_failed_fits": 5}
    assert "another scale" in caplog.text


@pytest.mark.parametrize(
    ("n_genes", "message"), [(2, "needs 3 genes"), (4, "fall into several bins")]
)
def test_pidc_refuses_data_that_give_no_information(n_genes, message):
    with pytest.raises(UnsuitableDataError, match=message):
        pidc.infer(pd.DataFrame(np.arange(5.0 * n_genes).reshape(5, n_genes)))


@pytest.mark.parametrize("run", BEELINE_RUNS)
def test_pidc_matches_the_julia_program(public_data, run):
    weights = pidc.infer(beeline_input(public_data, run, "ExpressionData.csv").T).to_frame()
    assert largest_difference(weights, beeline_network(public_data, run, "PIDC")) < 1e-12
