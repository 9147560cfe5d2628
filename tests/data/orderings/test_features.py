import numpy as np
import pytest
from planted_trajectories import dataset_of
from scipy import sparse, stats
from sklearn.decomposition import PCA

from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.orderings.features import principal_components
from scintime_bench.data.preprocess import log_expression


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(300, 20), (30, 300), (260, 240)])
def test_components_are_those_of_z_scored_log_expression(shape, layout):
    counts = np.random.default_rng(0).poisson(1.0, size=shape)
    counts[:, :2] = [0, 3]
    scaled = stats.zscore(log_expression(dataset_of(counts, is_counts=True)).iloc[:, 2:], ddof=1)
    expected = PCA(5, svd_solver="full").fit_transform(scaled)
    result = principal_components(dataset_of(layout(counts), is_counts=True), 5)
    np.testing.assert_allclose(np.abs(result), np.abs(expected), atol=1e-6)


@pytest.mark.parametrize("values", [np.eye(5), np.ones((20, 5))])
def test_too_little_data_is_unsuitable(values):
    with pytest.raises(UnsuitableDataError, match="needs 10 cells and 2 genes"):
        principal_components(dataset_of(values), 2)
