import numpy as np
import pandas as pd
import pytest
from planted_trajectories import dataset_of
from scipy import stats

from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.orderings.given import agreement, given, reversed_given, shuffled


@pytest.fixture
def forked():
    times = np.arange(1.0, 41)
    branches = {"a": np.where(times <= 25, times, np.nan), "b": np.where(times % 2, times, np.nan)}
    return dataset_of(np.eye(40), pseudotime=branches)


def test_shuffling_keeps_each_branch_s_cells_and_times(forked):
    before = forked.pseudotime.copy()
    result = shuffled(forked, seed=1)
    assert forked.pseudotime.equals(before)
    assert result.isna().equals(before.isna())
    np.testing.assert_array_equal(np.sort(result, axis=0), np.sort(before, axis=0))
    assert abs(agreement(result, before)) < 0.6
    assert result.equals(shuffled(forked, seed=1))
    assert not result.equals(shuffled(forked, seed=2))


def test_reversing_mirrors_all_branches_alike(forked):
    assert reversed_given(forked).equals(40 - forked.pseudotime)


@pytest.mark.parametrize("ordering", [given, shuffled, reversed_given])
def test_they_need_a_given_pseudotime(ordering):
    with pytest.raises(UnsuitableDataError, match="has no pseudotime"):
        ordering(dataset_of(np.eye(3)))


def test_agreement_is_spearman_s_correlation_of_mean_times(forked):
    other = shuffled(forked).round(-1)
    means = other.mean(axis=1), forked.pseudotime.mean(axis=1)
    expected = stats.spearmanr(*means, nan_policy="omit").statistic
    assert agreement(other.iloc[::-1], forked.pseudotime) == pytest.approx(expected)


@pytest.mark.parametrize("times", [[1, 1, 1], [np.nan, np.nan, 2], [np.nan] * 3])
def test_agreement_is_none_without_two_different_times(times):
    assert agreement(pd.DataFrame({"a": times}), pd.DataFrame({"b": [1, 2, 3]})) is None
