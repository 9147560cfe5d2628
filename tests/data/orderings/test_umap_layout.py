"""The references are umap-learn 0.6.1's, recorded because it compiles for a minute in each run."""

import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness

from scintime_bench.data.orderings.neighbours import connectivities
from scintime_bench.data.orderings.umap_layout import similarity_curve, umap_layout


def test_the_similarity_curve_is_that_of_find_ab_params():
    assert similarity_curve(0.1) == pytest.approx((1.576943, 0.895061), abs=1e-5)


def test_neighbours_are_kept_as_well_as_the_library_keeps_them():
    """`UMAP(random_state=seed)` gives 0.9893, 0.9892 and 0.9883 for the seeds 0 to 2."""
    digits = load_digits().data[:500]
    weights = connectivities(digits, n_neighbours=15, metric="euclidean")
    layout = umap_layout(digits, weights, min_distance=0.1, seed=0)
    assert trustworthiness(digits, layout, n_neighbors=10) > 0.985
