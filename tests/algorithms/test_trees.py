import numpy as np
import pandas as pd
import pytest
from arboreto import core
from esc_parity import esc_inputs
from scintime_bench.methods import _published, genie3, grnboost2
from scipy.stats import spearmanr

from scintime_bench.algorithms.seeds import gene_seed
from scintime_bench.algorithms.trees import tree_importances
from scintime_bench.core.errors import InputError
from scintime_bench.core.parallel import use_threads
from scintime_bench.data.edges import as_network


@pytest.fixture
def expression():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 5)), columns=list("ABCDE"))
    return values.assign(E=values["A"] ** 2, F=1.0)


def test_forests_find_a_nonlinear_edge_and_share_one_unit_a_target(expression):
    weights = genie3.infer(expression, expression.columns, 0, n_trees=20)
    assert weights.loc["A", "E"] > 0.5
    np.testing.assert_allclose(weights.sum(), [1, 1, 1, 1, 1, 0])
    assert not np.diag(weights).any()


def test_a_lone_regulator_explains_every_target_but_itself(expression):
    weights = genie3.infer(expression, pd.Index(["B"]), 0, n_trees=3)
    assert weights.loc["B"].tolist() == [1, 0, 1, 1, 1, 0]


def test_a_forest_depends_on_the_seed_but_not_on_threads_or_other_targets(expression):
    regulators = pd.Index(["A", "C", "D"])
    expected = genie3.infer(expression, regulators, 0, n_trees=5).drop(columns="B")
    fewer = expression.drop(columns="B")
    with use_threads(2):
        assert genie3.infer(fewer, regulators, 0, n_trees=5).equals(expected)
    assert not genie3.infer(fewer, regulators, 1, n_trees=5).equals(expected)


def test_a_forest_needs_a_tree(expression):
    with pytest.raises(InputError, match="trees is 0"):
        genie3.infer(expression, expression.columns, 0, n_trees=0)


def test_boosting_is_arboretos_own_grnboost2(expression):
    weights = grnboost2.infer(expression, pd.Index(list("ABCE")), 0)
    links = core.infer_partial_network(
        "GBM",
        core.SGBM_KWARGS,
        expression[list("ABCE")].to_numpy(),
        list("ABCE"),
        "E",
        expression["E"].to_numpy(),
        seed=gene_seed(0, "E"),
    )
    assert weights["E"].drop("E").to_dict() == pytest.approx(
        dict(links[["TF", "importance"]].to_numpy())
    )
    assert weights["E"].idxmax() == "A"


def test_genie3_matches_the_relabelled_published_esc_network(public_data):
    expression, _, genes = esc_inputs()
    published = as_network(_published.infer(network="GENIE3", relabel=True)).to_frame()
    # Targets are fitted independently, so a tenth of them tests whole forests in a tenth the time.
    found = tree_importances(
        expression, expression[genes[::10]], ensemble="RF", n_trees=1000, seed=0
    )
    is_edge = genes.to_numpy()[:, np.newaxis] != found.columns.to_numpy()
    expected = published.reindex_like(found).to_numpy()
    assert spearmanr(found.to_numpy()[is_edge], expected[is_edge]).statistic >= 0.96
