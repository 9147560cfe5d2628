import numpy as np
import pandas as pd
import pytest

from scintime_bench.methods import spearman


@pytest.mark.parametrize("regulators", ["abcdef", "be"])
def test_it_matches_pandas_on_tied_values(regulators):
    values = np.random.default_rng(0).poisson(1.0, size=(50, 6)).astype(float)
    expression, regulators = pd.DataFrame(values, columns=list("abcdef")), list(regulators)
    weights = spearman.infer(expression, pd.Index(regulators))
    expected = expression.corr(method="spearman").loc[regulators]
    pd.testing.assert_frame_equal(weights, expected, rtol=0, atol=1e-14)
    assert weights.at["b", "e"] == weights.at["e", "b"]
