import numpy as np
import pytest
from granger_support import exact_columns, make_design, trajectory

from scintime_bench.algorithms.granger.design import scale_pseudotime
from scintime_bench.algorithms.granger.smoothing import Smoother


@pytest.mark.parametrize("width", [0.1, 0.5, 4, 300])
def test_columns_are_kernel_means_up_to_shift_and_scale(width):
    data = trajectory(0, zeros=0.5)
    design, exact = make_design(*data, width=width), exact_columns(*data, width=width)
    ours = design.columns * design.scales[:, np.newaxis]
    np.testing.assert_allclose(ours - ours[:, :1], exact - exact[:, :1], atol=1e-6)
    np.testing.assert_allclose(design.scales, exact.std(axis=1))


def test_a_gap_takes_the_mean_of_the_nearest_kept_cells():
    smoother = Smoother(np.array([0.0, 0, 0, 99, 100]), np.array([70.0, 30.0]), width=0.5)
    values = np.tile([1.0, 2, 9, 5, 7], (3, 1))
    mask = np.array([[1, 1, 0, 1, 1], [0, 0, 0, 0, 1], [0, 0, 0, 0, 0]], dtype=bool)
    np.testing.assert_allclose(smoother.average(values, mask), [[5, 1.5], [7, 7], [0, 0]])


def test_a_gene_that_is_constant_where_kept_gives_zero_columns():
    values, mask, times = trajectory(1)
    values[0, mask[0]] = 0.3
    assert not make_design(values, mask, times).columns[:4].any()


def test_pseudotime_is_shifted_only_when_negative():
    np.testing.assert_allclose(scale_pseudotime(np.array([1, np.nan, 4])), [25, np.nan, 100])
    np.testing.assert_allclose(scale_pseudotime(np.array([-1.0, 0, 3])), [0, 25, 100])
