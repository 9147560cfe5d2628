from dataclasses import replace

import numpy as np
import pytest
from planted_trajectories import dataset_of, esc_dataset

from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.data.orderings.given import agreement
from scintime_bench.data.orderings.markers import markers


def test_the_markers_that_are_present_are_summed_once_each():
    dataset = dataset_of(np.arange(9.0).reshape(3, 3), markers=("G000", "g000", "g002", "absent"))
    assert list(markers(dataset)["markers"]) == [2, 8, 14]
    with pytest.raises(InputError, match="None of the markers 'absent'"):
        markers(replace(dataset, markers=("absent",)))
    with pytest.raises(UnsuitableDataError, match="has no markers"):
        markers(replace(dataset, markers=()))


def test_the_esc_markers_run_against_differentiation(public_data):
    dataset = esc_dataset()
    assert agreement(markers(dataset), dataset.pseudotime) == pytest.approx(-0.90, abs=0.005)
