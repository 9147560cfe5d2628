import numpy as np
from planted_trajectories import planted
from scipy.spatial import KDTree

from scintime_bench.data.orderings.features import principal_components
from scintime_bench.data.orderings.nearest import nearest_neighbours


def test_a_search_of_a_quarter_of_the_cells_finds_nearly_all_true_neighbours():
    points = principal_components(planted(n_arms=2, n_cells=2000), 50)
    distances, rows = nearest_neighbours(points, 14, n_searched=500)
    expected = KDTree(points).query(points, 15)[1][:, 1:]
    assert (rows[:, :, np.newaxis] == expected[:, np.newaxis]).any(axis=2).mean() > 0.98
    np.testing.assert_allclose(distances, np.linalg.norm(points[rows] - points[:, None], axis=2))
    assert (rows != np.arange(2000)[:, np.newaxis]).all()
