import numpy as np
import pandas as pd
import pytest
from pcnet_by_definition import pcnet_by_definition
from scipy import stats

from scintime_bench.algorithms import pc_regression
from scintime_bench.algorithms.windows import sliding_windows, window_times
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.core.parallel import use_threads
from scintime_bench.core.residuals import pearson_residuals
from scintime_bench.methods import scintime


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.poisson(rng.gamma(2, 3, (120, 12)))).add_prefix("g")


@pytest.fixture
def pseudotime():
    return pd.Series(np.random.default_rng(1).uniform(2, 9, 120))


def test_residuals_are_deviations_from_independence_in_negative_binomial_units(counts):
    mean = stats.contingency.expected_freq(counts)
    expected = (counts - mean) / stats.nbinom(100, 100 / (100 + mean)).std()
    padded = np.pad(counts, (0, 1))
    np.testing.assert_allclose(pearson_residuals(padded), np.pad(expected, (0, 1)), atol=1e-6)


@pytest.mark.parametrize(
    ("n_cells", "width", "stride"), [(3300, 600, 300), (1400, 500, 100), (360, 180, 20)]
)
def test_windows_follow_the_authors_rule_and_extend_it_to_small_data(n_cells, width, stride):
    ranks = np.random.default_rng(0).permutation(n_cells)
    expected = [np.arange(width) + window * stride for window in range(10)]
    np.testing.assert_array_equal(ranks[sliding_windows(ranks, n_windows=10)], expected)


def test_a_negative_pseudotime_keeps_its_direction():
    times = window_times(np.array([-5.0, -3, -1]), np.array([[0, 1], [1, 2]]))
    assert times.tolist() == [-1, -0.5]


@pytest.mark.parametrize("summary", ["slope", "mean"])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("is_counts", [False, True])
@pytest.mark.parametrize("step", [1, 2])
def test_scintime_matches_lines_fitted_through_whole_networks(
    counts, pseudotime, summary, standardize, is_counts, step
):
    expression, regulators = np.log1p(counts), np.arange(0, 12, step)
    values = pearson_residuals(counts.to_numpy()) if is_counts else stats.zscore(expression.values)
    windows = [np.argsort(pseudotime.values)[start : start + 60] for start in (0, 20, 40, 60)]
    prepare = stats.zscore if standardize else np.asarray
    networks = [
        pcnet_by_definition(prepare(values[cells].astype(float)), regulators, 5).ravel()
        for cells in windows
    ]
    times = np.array([pseudotime[cells].mean() for cells in windows])
    slopes = np.polyfit(times / times.max(), networks, 1)[0]
    found = scintime.infer(
        expression,
        pseudotime,
        counts.columns[regulators],
        counts if is_counts else None,
        n_windows=4,
        standardize=standardize,
        summary=summary,
    )
    expected = slopes if summary == "slope" else np.mean(networks, axis=0)
    np.testing.assert_allclose(found.to_numpy().ravel(), expected, atol=1e-5)


def test_an_edge_that_strengthens_has_the_largest_slope():
    rng = np.random.default_rng(0)
    time = pd.Series(rng.random(2000))
    expression = pd.DataFrame(rng.normal(size=(2000, 6)), columns=list("ABCDEF"))
    expression["B"] += time * expression["A"]
    expression["D"] += 2 * expression["C"]
    strongest = scintime.infer(expression, time, expression.columns).stack().idxmax()
    assert set(strongest) == {"A", "B"}


def test_threads_and_empty_cells_change_nothing(counts, pseudotime, monkeypatch):
    monkeypatch.setattr(pc_regression, "GENES_PER_BLOCK", 5)
    expected = scintime.infer(counts, pseudotime, counts.columns, counts, n_windows=3)
    counts.loc[120], pseudotime.loc[120] = 0, 5.0
    with use_threads(2):
        found = scintime.infer(counts, pseudotime, counts.columns, counts, n_windows=3)
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n_windows": 1}, InputError, "n_windows=1"),
        ({"n_windows": 0, "summary": "mean"}, InputError, "n_windows=0"),
        ({"n_components": 0}, InputError, "n_components=0"),
        ({"window_size": 0}, InputError, "window_size=0"),
        ({"summary": "max"}, InputError, "summary=max"),
        ({"window_size": 121}, UnsuitableDataError, "more than the 120 cells"),
        ({"window_size": 120}, UnsuitableDataError, "same mean pseudotime"),
        ({"window_size": 5}, UnsuitableDataError, "too small"),
    ],
)
def test_bad_settings_are_refused(counts, pseudotime, options, error, message):
    with pytest.raises(error, match=message):
        scintime.infer(counts, pseudotime, counts.columns, **options)
