from dataclasses import replace

import numpy as np
import pytest
from planted_trajectories import dataset_of, planted

from scintime_bench.core.errors import InputError
from scintime_bench.data.orderings.root import best_root, start_cells

DATASET = planted()
TIMES = DATASET.pseudotime["time"]


def start(dataset=DATASET, *, markers=(), label=None, column=None, cell=None):
    return start_cells(dataset, markers, label, column, cell)


def test_each_setting_marks_its_cells():
    assert TIMES[start(markers=["g001"])].min() > 1.6
    assert np.array_equal(start(label="early", column="stage"), TIMES < 0.4)
    assert np.array_equal(start(label="-1.0", column="arm"), TIMES < 1)
    assert list(DATASET.cells[start(cell="c0007")]) == ["c0007"]


def test_a_rare_marker_marks_only_the_cells_that_have_it():
    assert list(np.flatnonzero(start(dataset_of(np.eye(100)), markers=["g004"]))) == [4]


@pytest.mark.parametrize(
    ("markers", "logged"),
    [
        (("g000",), "where 'g000' are highest"),
        (("g001",), "earliest cells"),
        (("absent",), "earliest cells"),
        ((), "earliest cells"),
    ],
)
def test_the_default_never_contradicts_the_given_pseudotime(markers, logged, caplog):
    caplog.set_level("INFO", "scintime_bench")
    assert TIMES[start(replace(DATASET, markers=markers))].max() < 0.4
    assert logged in caplog.text


def test_markers_that_cannot_be_checked_are_used_with_a_warning(caplog):
    assert TIMES[start(replace(DATASET, markers=("g000",), pseudotime=None))].max() < 0.4
    assert "If they do not mark the start" in caplog.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dataset": replace(DATASET, pseudotime=None)}, "root_markers, root_label .* root_cell"),
        ({"markers": ["g000"], "cell": "c0001"}, "only one of"),
        ({"label": "early"}, "Set pseudotime.root_column"),
        ({"column": "stage"}, "needs pseudotime.root_label"),
        ({"label": "erly", "column": "stage"}, "Did you mean 'early'"),
        ({"cell": "nowhere"}, "no cell 'nowhere'"),
        ({"dataset": dataset_of(np.ones((9, 2))), "markers": ["g000"]}, "equally well"),
    ],
)
def test_a_root_that_is_unclear_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        start(**settings)


@pytest.mark.parametrize(("first", "last", "root"), [(0, 30, 0), (90, 100, 100), (45, 55, 50)])
def test_the_best_root_is_at_the_far_end_of_the_start_cells(first, last, root):
    line = np.arange(101)
    assert best_root(np.abs(line - line[:, None]), (line >= first) & (line <= last)) == root
