import numpy as np
import pytest

from scintime_bench.algorithms.granger.dense import multiply, to_panels


@pytest.mark.parametrize(("n_left", "depth", "n_right"), [(1, 1, 1), (13, 5000, 130), (6, 7, 64)])
def test_products_match_numpy_whatever_is_left_of_a_tile(n_left, depth, n_right):
    left, right = np.split(
        np.random.default_rng(0).normal(size=(n_left + n_right, depth)), [n_left]
    )
    products = multiply(left, to_panels(right))
    np.testing.assert_allclose(products[:, :n_right], left @ right.T, atol=1e-3)
    assert not products[:, n_right:].any()
