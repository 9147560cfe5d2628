import numpy as np
import pandas as pd
import pytest
from planted_trajectories import dataset_of

from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.data.orderings.time_points import time_points


def read(values, column="day", **settings):
    dataset = dataset_of(np.eye(len(values)), metadata={"day": values})
    return time_points(dataset, column=column, **settings).iloc[:, 0]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([10, -2, 1e-7, 1e20, np.nan], [10, -2, 1e-7, 1e20, np.nan]),
        (["10", "2.50", ".5", "", None], [10, 2.5, 0.5, np.nan, np.nan]),
        (["E10.5", "E8.5", "e9"], [10.5, 8.5, 9]),
        (["day 10", "Day2", "day_3", "day -1"], [10, 2, 3, -1]),
        (["day-10", "day-2"], [10, 2]),
        (["12h", "0 h", "-2h"], [12, 0, -2]),
        (["1 day", "2 days"], [1, 2]),
        (pd.Categorical(["12h", "2h", None]), [12, 2, np.nan]),
        (pd.Categorical(["late", "early"], ["early", "mid", "late"], ordered=True), [2, 0]),
        (pd.Categorical(["12h", "2h"], ["2h", "12h"], ordered=True), [12, 2]),
    ],
)
def test_times_are_read_from_numbers_labels_and_categories(values, expected):
    np.testing.assert_array_equal(read(values), expected)


def test_an_order_ranks_any_labels():
    assert list(read(["2d", "12h", "adult"], order=["12h", "2d", "adult"])) == [1, 0, 2]
    assert list(read([1.0, 5.0, 9.0], order=["9", "5", "1"])) == [2, 1, 0]


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        (["12h", "2d"], {}, "'12h', '2d' may be in different units"),
        (["E18.5", "P0"], {}, "'E18.5', 'P0' may be in different units"),
        (["day 1", "adult", "day 2 rep 1"], {}, "no single time in 'adult', 'day 2 rep 1'"),
        (["100-130", "E8,5"], {}, "no single time in '100-130', 'E8,5'"),
        (["a", "b"], {"order": ["a"]}, "has 'b', which pseudotime.order lacks"),
        (["a", "b"], {"order": ["a", "b", "a"]}, "repeats 'a'"),
        ([None, None], {}, "is empty"),
        ([1, 2], {"column": "days"}, "Did you mean 'day'"),
        ([1, 2], {"column": None}, "Set pseudotime.column to one of 'day'"),
    ],
)
def test_what_is_unclear_is_named(values, settings, message):
    with pytest.raises(InputError, match=message):
        read(values, **settings)


def test_a_dataset_without_metadata_is_unsuitable():
    with pytest.raises(UnsuitableDataError, match="no cell metadata"):
        time_points(dataset_of(np.eye(3)), column="day")
