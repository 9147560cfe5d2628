import numpy as np
import pandas as pd
import pytest
from scipy import stats

from scintime_bench.methods import pearson, random, variance

REGULATORS = pd.Index(["g1", "g7"])


@pytest.fixture
def expression():
    return pd.DataFrame(np.random.default_rng(0).gamma(2, size=(30, 200))).add_prefix("g")


def test_random_predicts_every_edge_with_a_seeded_uniform_weight(expression):
    weights = random.infer(expression, REGULATORS, 0)
    assert weights.to_numpy().all()
    assert stats.kstest(weights.to_numpy().ravel(), "uniform").pvalue > 0.01
    assert weights.equals(random.infer(-expression, REGULATORS, 0))
    assert not weights.equals(random.infer(expression, REGULATORS, 1))


def test_variance_depends_on_the_regulator_alone(expression):
    weights = variance.infer(expression, REGULATORS)
    np.testing.assert_allclose(weights.loc["g7"], stats.tvar(expression["g7"].to_numpy()))


def test_pearson_keeps_its_sign(expression):
    expected = expression.corr().loc[REGULATORS]
    pd.testing.assert_frame_equal(pearson.infer(expression, REGULATORS), expected)
