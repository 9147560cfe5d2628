import numpy as np
import pandas as pd
import pytest
from published_baselines import (
    BEELINE_RUNS,
    beeline_input,
    beeline_network,
    esc_endoderm,
    largest_difference,
)
from scipy import stats

from scintime_bench.algorithms.partial_correlation import (
    critical_correlation,
    spearman_partial_correlation,
)
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.methods import ppcor


def tied_values(n_cells, n_genes):
    rng = np.random.default_rng(0)
    return rng.poisson(rng.gamma(3, size=(n_cells, 1)), size=(n_cells, n_genes)).astype(float)


def test_it_is_the_correlation_of_residual_ranks():
    expression = tied_values(60, 6)
    ranks = stats.rankdata(expression, axis=0)
    others = np.column_stack([np.ones(60), ranks[:, 2:]])
    residuals = ranks[:, :2] - others @ np.linalg.lstsq(others, ranks[:, :2])[0]
    result = spearman_partial_correlation(expression)
    assert result[0, 1] == pytest.approx(stats.pearsonr(*residuals.T).statistic, abs=1e-12)
    assert np.array_equal(result, result.T)


@pytest.mark.parametrize(
    "expression",
    [tied_values(8, 20), tied_values(12, 12), tied_values(50, 5)[:, [0, 1, 2, 3, 4, 2]]],
    ids=["more genes than cells", "as many", "a repeated gene"],
)
def test_singular_data_get_the_pseudo_inverse(expression):
    precision = np.linalg.pinv(np.cov(stats.rankdata(expression, axis=0).T), rcond=1e-10)
    expected = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    np.fill_diagonal(expected, 1)
    np.testing.assert_allclose(spearman_partial_correlation(expression), expected, atol=1e-9)


def test_a_constant_gene_scores_zero_and_changes_nothing_else():
    expression = tied_values(40, 4)
    result = spearman_partial_correlation(np.column_stack([expression, np.full(40, 0.1)]))
    np.testing.assert_allclose(result[:4, :4], spearman_partial_correlation(expression))
    assert not result[4].any()
    assert not spearman_partial_correlation(np.ones((5, 3))).any()


@pytest.mark.parametrize("p_value", [1e-30, 0.01, 0.5, 1])
def test_the_critical_correlation_has_that_p_value(p_value):
    rho = critical_correlation(p_value, n_cells=356, n_genes=100)
    statistic = rho * np.sqrt(256 / (1 - rho**2))
    assert 2 * stats.t.sf(statistic, 256) == pytest.approx(p_value, rel=1e-8, abs=0)


def test_ppcor_warns_of_too_few_cells_and_refuses_to_test_them(caplog):
    expression = pd.DataFrame(tied_values(8, 20))
    assert np.isfinite(ppcor.infer(expression).to_numpy()).all()
    assert "8 cells for 20 genes" in caplog.text
    with pytest.raises(UnsuitableDataError, match="more cells than genes"):
        ppcor.infer(expression, max_p_value=0.01)
    with pytest.raises(InputError, match="max_p_value=0"):
        ppcor.infer(expression, max_p_value=0)


def test_ppcor_matches_the_r_package(public_data, reference):
    expression, _ = esc_endoderm()
    expected = pd.read_csv(reference / "esc_endoderm_ppcor.tsv", sep="\t", index_col=0)
    # The file has 12 digits.
    assert largest_difference(ppcor.infer(expression), expected) < 1e-12
    assert np.count_nonzero(ppcor.infer(expression, max_p_value=0.01)) == 100 + 242


@pytest.mark.parametrize("run", BEELINE_RUNS)
def test_ppcor_with_the_cut_matches_beeline(public_data, run):
    weights = ppcor.infer(beeline_input(public_data, run, "ExpressionData.csv").T, max_p_value=0.01)
    assert largest_difference(weights, beeline_network(public_data, run, "PPCOR")) < 1e-13
