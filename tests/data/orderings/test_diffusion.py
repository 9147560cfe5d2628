from dataclasses import replace

import numpy as np
import pytest
from planted_trajectories import dataset_of, planted

from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.orderings.diffusion import dpt
from scintime_bench.data.orderings.given import agreement


@pytest.mark.parametrize("n_arms", [1, 2])
def test_a_planted_order_is_found_and_repeats_exactly(n_arms):
    dataset = planted(n_arms=n_arms)
    times = dpt(dataset)
    assert agreement(times, dataset.pseudotime) > 0.9
    assert dpt(dataset).equals(times)


def test_the_root_cell_has_time_zero():
    assert dpt(planted(), root_cell="c0042")["pseudotime"].idxmin() == "c0042"


def test_cells_cut_off_from_the_root_get_no_time(caplog):
    dataset = planted()
    far = (dataset.pseudotime["time"] > 1.5).to_numpy()
    times = dpt(replace(dataset, expression=dataset.expression + 9 * far[:, np.newaxis]))
    assert np.array_equal(times["pseudotime"].isna(), far)
    assert f"{far.sum()} of the 300 cells" in caplog.text


def test_a_crowd_of_identical_cells_shares_one_time():
    values = planted().expression
    values[:40] = values[0]
    times = dpt(dataset_of(values), root_markers=["g000"])["pseudotime"]
    assert times.notna().all()
    assert times.iloc[:40].nunique() == 1
    with pytest.raises(UnsuitableDataError, match="10 cells that differ"):
        dpt(dataset_of(np.repeat(np.eye(3), 10, axis=0)), root_cell="c0000")
