from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from esc_parity import agreement, esc_inputs, published_network
from scipy.stats import ks_2samp

from scintime_bench.algorithms.sincerities import distribution_distances, time_stamps
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.core.parallel import use_threads
from scintime_bench.methods import sincerities


def planted(*, sign=1, n_noise=4, n_times=30, n_cells=100):
    """B moves as far as A did one time point earlier, and within one they covary with `sign`."""
    rng = np.random.default_rng(0)
    steps = rng.choice([0, 1.5], n_times + 1)
    level = np.cumsum(steps) % 3
    times = np.repeat(np.arange(n_times), n_cells)
    values = rng.normal(size=(len(times), 2 + n_noise))
    values[:, 1] = sign * (0.8 * values[:, 0] + 0.6 * values[:, 1] + level[times])
    values[:, 0] += level[times + 1]
    expression = pd.DataFrame(values, columns=["A", "B", *(f"N{i}" for i in range(n_noise))])
    return expression, pd.Series(times, dtype=float), expression.columns


def test_distances_match_scipy_on_tied_values_and_uneven_times():
    rng = np.random.default_rng(0)
    expression, stamps = rng.poisson(1.0, (90, 5)), rng.choice([-2, 0, 0.5, 7], 90)
    expected = [
        ks_2samp(expression[stamps == a], expression[stamps == b], method="asymp").statistic
        / (b - a)
        for a, b in pairwise([-2, 0, 0.5, 7])
    ]
    np.testing.assert_allclose(distribution_distances(expression, stamps), expected)


@pytest.mark.parametrize("floor", [-np.inf, -0.3])
def test_stamps_are_the_midpoints_of_pandas_quantile_bins(floor):
    times = np.maximum(np.random.default_rng(0).normal(size=204), floor)
    bins, edges = pd.qcut(times, 10, labels=False, retbins=True, duplicates="drop")
    np.testing.assert_allclose(time_stamps(times, n_bins=10), (edges[bins] + edges[bins + 1]) / 2)


def test_few_time_points_are_kept_however_unequal_their_sizes():
    times = np.repeat([0.0, 12, 24, 48, 72, 96], [200, 3, 3, 50, 2, 9])
    np.testing.assert_array_equal(time_stamps(times, n_bins=6), times)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_lag_of_one_time_point_is_found_with_its_direction_and_sign(sign):
    weights = sincerities.infer(*planted(sign=sign), n_bins=30)
    assert weights.abs().stack().idxmax() == ("A", "B")
    assert sign * weights.loc["A", "B"] > 5 * abs(weights.loc["B", "A"])


def test_only_regulators_predict():
    expression, times, genes = planted()
    some = sincerities.infer(expression, times, pd.Index(["A", "N1"]), n_bins=30)
    fewer = ["A", "B", "N1"]
    expected = sincerities.infer(expression[fewer], times, some.index, n_bins=30)
    assert some.columns.equals(genes)
    assert some.loc["A", "B"] > 0.5
    pd.testing.assert_frame_equal(some[fewer].abs(), expected.abs())


def test_a_gene_can_be_barred_from_predicting_itself():
    inputs = planted(n_noise=30)
    assert np.diag(sincerities.infer(*inputs)).any()
    assert not np.diag(sincerities.infer(*inputs, include_self=False)).any()


def test_threads_cell_order_and_the_origin_of_time_change_nothing():
    expression, times, genes = planted(n_noise=30, n_cells=10)
    expected = sincerities.infer(expression, times, genes)
    with use_threads(2):
        found = sincerities.infer(expression[::-1], times[::-1] - 100, genes)
    np.testing.assert_allclose(found, expected)


def test_two_genes_and_five_time_points_are_enough():
    weights = sincerities.infer(*planted(n_noise=0, n_times=5, n_cells=4))
    assert weights.shape == (2, 2)
    assert np.isfinite(weights).all(axis=None)


def test_too_few_time_points_are_refused():
    with pytest.raises(UnsuitableDataError, match="5 or more time points, but the cells have 4"):
        sincerities.infer(*planted(n_times=4))
    expression, times, genes = planted(n_times=100, n_cells=1)
    with pytest.raises(UnsuitableDataError, match="merge the bins into 2"):
        sincerities.infer(expression, times.clip(lower=85), genes)
    with pytest.raises(InputError, match="n_bins=4"):
        sincerities.infer(expression, times, genes, n_bins=4)


def test_ten_bins_match_the_r_program(public_data, reference):
    path = reference / "esc_endoderm_sincerities_10bins.tsv"
    expected = pd.read_csv(path, sep="\t", index_col=0)
    found = agreement(sincerities.infer(*esc_inputs()), expected)
    assert found.spearman >= 0.999
    assert found.n_shared >= 495
    assert found.pearson >= 0.999
    assert found.n_opposite_signs == 0


def test_no_bins_match_the_published_esc_network(public_data):
    with use_threads(2):
        weights = sincerities.infer(*esc_inputs(), n_bins=None, include_self=False)
    found = agreement(weights, published_network("SINCERITIES"), top=250)
    assert found.spearman >= 0.95
    assert found.n_shared >= 215
    assert found.n_opposite_signs == 0
