import joblib
import numpy as np
import pandas as pd
import pytest
from published_baselines import beeline_input, beeline_network, esc_endoderm, largest_difference

from scintime_bench.algorithms.lagged_correlation import strongest_lagged_correlation
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.methods import leap


def lag_by_lag(ordered, max_lag):
    n_genes, width = ordered.shape[1], len(ordered) - max_lag
    windows = [np.hstack([ordered[:width], ordered[lag:][:width]]) for lag in range(max_lag + 1)]
    lags = np.array([pd.DataFrame(w).corr().fillna(0).iloc[:n_genes, n_genes:] for w in windows])
    return np.take_along_axis(lags, np.abs(lags).argmax(axis=0)[np.newaxis], axis=0)[0]


@pytest.mark.parametrize(
    ("n_cells", "max_lag"), [(4, 1), (20, 0), (20, 1), (31, 10), (40, 35), (150, 49)]
)
def test_it_matches_a_correlation_at_each_lag(n_cells, max_lag):
    ordered = np.random.default_rng(n_cells).normal(100, size=(n_cells, 27))
    expected = lag_by_lag(ordered, max_lag)
    for regulators in (np.arange(27), np.array([3, 20])):
        result = strongest_lagged_correlation(ordered, regulators, max_lag=max_lag)
        np.testing.assert_allclose(result, expected[regulators], atol=1e-9)


def test_constant_windows_count_as_no_correlation():
    ordered = np.random.default_rng(0).normal(size=(60, 5))
    ordered[:50, 0] = ordered[5:, 1] = ordered[:, 2] = 0.1
    result = strongest_lagged_correlation(ordered, np.arange(5), max_lag=20)
    np.testing.assert_allclose(result, lag_by_lag(ordered, 20), atol=1e-10)
    assert not result[[0, 2]].any()


def test_threads_change_nothing():
    ordered = np.random.default_rng(0).normal(size=(90, 40))
    alone = strongest_lagged_correlation(ordered, np.arange(40), max_lag=30)
    with joblib.parallel_config(backend="threading", n_jobs=2):
        shared = strongest_lagged_correlation(ordered, np.arange(40), max_lag=30)
    assert np.array_equal(alone, shared)


def test_leap_finds_which_gene_leads_in_unsorted_cells():
    rng = np.random.default_rng(0)
    signal, times = rng.normal(size=207), rng.permutation(200)
    expression = pd.DataFrame({"leads": signal[times + 7], "trails": -signal[times]})
    weights = leap.infer(expression, pd.Series(times), expression.columns)
    assert weights.at["leads", "trails"] == pytest.approx(-1)
    assert abs(weights.at["trails", "leads"]) < 0.4


def test_leap_refuses_lags_that_leave_no_window():
    expression = pd.DataFrame(np.eye(4))
    with pytest.raises(InputError, match="below 1"):
        leap.infer(expression, expression[0], expression.columns, max_lag_fraction=1)
    with pytest.raises(UnsuitableDataError, match="leaves 2 of 4"):
        leap.infer(expression, expression[0], expression.columns, max_lag_fraction=0.5)


def test_leap_matches_the_r_package(public_data, reference):
    expression, pseudotime = esc_endoderm()
    expected = pd.read_csv(reference / "esc_endoderm_leap.tsv", sep="\t", index_col=0)
    weights = leap.infer(expression, pseudotime, expression.columns)
    # The file has 12 digits.
    assert largest_difference(weights, expected) < 1e-12


def test_leap_is_close_to_beeline_on_branching_data(public_data):
    run = "Simulated/GSD/GSD_2000_0"
    expression = beeline_input(public_data, run, "ExpressionData.csv").T
    branches = beeline_input(public_data, run, "PseudoTime.csv")
    first, second = (
        leap.infer(expression.loc[times.index], times, expression.columns).abs()
        for times in (branches[name].dropna() for name in branches)
    )
    # Cells tie in pseudotime here, and another order of them moves the weights this much.
    expected = beeline_network(public_data, run, "LEAP")
    assert largest_difference(np.maximum(first, second), expected) < 0.02
