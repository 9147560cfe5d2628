"""A cluster's workers get a pickled copy of a method's long loop."""

import cloudpickle
import numpy as np
import pytest

import scintime_bench as sb
from scintime_bench.core.parallel import map_pieces


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("genie3", {"n_trees": 3}),
        ("grnboost2", {}),
        ("jump3", {"n_trees": 2}),
        ("leap", {}),
        ("scode", {"n_trials": 3}),
        ("sincerities", {}),
    ],
)
def test_pickled_pieces_give_the_same_network(method, params):
    dataset, n_pieces = sb.simulate(n_cells=80, n_genes=30).dataset, []

    def map_copies(function, items):
        n_pieces.append(len(items))
        for item in items:
            copy, copied_item = cloudpickle.loads(cloudpickle.dumps((function, item)))
            yield copy(copied_item)

    expected = sb.infer(method, dataset, **params).weights
    token = map_pieces.set(map_copies)
    try:
        found = sb.infer(method, dataset, n_threads=1, **params).weights
    finally:
        map_pieces.reset(token)
    assert min(n_pieces) > 1
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)
