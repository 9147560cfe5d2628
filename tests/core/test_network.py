import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from scintime_bench.core import network


@pytest.mark.parametrize("form", [np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("top", [None, 0, 1, 25, 1000])
def test_edges_are_the_strongest_first_whatever_the_blocks(monkeypatch, form, top):
    monkeypatch.setattr(network, "BLOCK_SIZE", 7)
    frame = pd.DataFrame(np.random.default_rng(0).integers(-9, 9, size=(8, 11)).astype(float))
    expected = frame.stack().loc[lambda weights: weights != 0]
    expected = expected.sort_values(key=lambda weights: -weights.abs(), kind="stable").iloc[:top]
    found = network.Network(form(frame.to_numpy()), frame.index, frame.columns).edges(top)
    assert found.to_numpy().tolist() == expected.reset_index().to_numpy().tolist()
