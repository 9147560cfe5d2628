import numpy as np
import pandas as pd
import pytest
from esc_parity import agreement, esc_inputs, published_network
from jump3_by_definition import DenseModel, tree_shares
from scipy.stats import kstest

from scintime_bench.algorithms.jump3_model import decay_rate, log_likelihood, pull, target_model
from scintime_bench.algorithms.jump3_ranges import sort_predictors
from scintime_bench.algorithms.jump3_split import draw_thresholds
from scintime_bench.algorithms.jump3_tree import grow_tree, make_workspace
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.core.parallel import use_threads
from scintime_bench.methods import jump3


def inputs_of(values):
    expression = pd.DataFrame(values, dtype=float).add_prefix("G")
    return expression, pd.Series(np.arange(len(values)), dtype=float), expression.columns


def noise(n_cells, n_genes):
    return inputs_of(np.random.default_rng(0).random((n_cells, n_genes)))


@pytest.mark.parametrize("intrinsic_variance", [0, 1e-4, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_the_filter_matches_the_dense_covariance(seed, intrinsic_variance):
    rng = np.random.default_rng(seed)
    values = np.maximum(rng.normal(1, 1, 120), 0)
    variances = {"intrinsic_variance": intrinsic_variance, "observation_variance": 0.1}
    dense = DenseModel(values, **variances)
    model = target_model(values, decay=decay_rate(values), **variances)
    for state in (rng.integers(2, size=120).astype(float), np.ones(120)):
        u_pull = pull(state, model.precision, model.carry)
        uu, uv, uz = state @ np.column_stack([u_pull, model.v_pull, model.z_pull])
        np.testing.assert_allclose([uu, uv, uz], dense.products(state), rtol=1e-9)
        on, off = (log_likelihood(*row, model.vv, model.vz) for row in [(uu, uv, uz), [0.0] * 3])
        expected = dense.log_likelihood(state) - dense.log_likelihood(0 * state)
        assert on - off == pytest.approx(expected, rel=1e-9, abs=1e-9)


def test_thresholds_are_uniform_and_out_of_reach_for_a_constant_regulator():
    lows, highs = np.full(5000, 2, np.float32), np.full(5000, 5, np.float32)
    highs[0], thresholds = 2, np.empty(5000)
    draw_thresholds(lows, highs, np.uint64(2**64 - 100), thresholds)
    assert thresholds[0] == np.inf
    assert kstest(thresholds[1:], "uniform", (2, 3)).pvalue > 0.01


@pytest.mark.parametrize("seed", range(4))
def test_every_leaf_knows_the_range_of_every_regulator(seed):
    rng = np.random.default_rng(seed)
    counts = rng.negative_binomial(0.3, 0.05, (300, 61)).astype(float)
    model = target_model(counts[:, 0], decay=0.5, intrinsic_variance=1e-4, observation_variance=0.1)
    work, order = make_workspace(300, 60, 36), 1 + rng.permutation(60)
    work.spans[:] = 0
    grow_tree(model, sort_predictors(counts), order, 36, False, np.uint64(seed), work)
    sizes = np.diff(work.spans).ravel()
    # With the seeds 0 and 2, one leaf keeps most of the cells to the end.
    for leaf in np.flatnonzero(sizes > 1):
        values = counts[work.cells[slice(*work.spans[leaf])]][:, work.regulators]
        assert np.array_equal(work.lows[leaf], values.min(axis=0))
        assert np.array_equal(work.highs[leaf], values.max(axis=0))


@pytest.mark.parametrize("seed", range(8))
def test_a_tree_on_binary_regulators_equals_the_definition(seed):
    # Every threshold splits a binary regulator alike, so these trees are not random.
    rng = np.random.default_rng(seed)
    target, predictors = rng.gamma(2, size=70), rng.integers(2, size=(70, 11))
    expression, times, genes = inputs_of(np.column_stack([target, predictors]))
    settings = {"n_trees": 1, "ties": "first", "intrinsic_variance": 0.01}
    found = jump3.infer(expression, times, genes[1:], seed, **settings)["G0"]
    expected = tree_shares(DenseModel(target, intrinsic_variance=0.01), predictors, 11, rng)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_trees_on_sampled_regulators_average_to_the_definition():
    rng = np.random.default_rng(0)
    predictors = rng.random((24, 7))
    target = 0.2 + np.convolve(predictors[:, :3] @ [3, 2, 1], [1, 0.8, 0.6])[:24]
    expression, times, genes = inputs_of(np.column_stack([target, predictors]))
    settings = {"n_trees": 3000, "max_candidates": 3, "ties": "first"}
    found = jump3.infer(expression, times, genes[1:], 0, **settings)["G0"]
    trees = np.array([tree_shares(DenseModel(target), predictors, 3, rng) for _ in range(300)])
    assert np.all(np.abs(found - trees.mean(axis=0)) < 3.5 * trees.std(axis=0) / np.sqrt(300))


@pytest.mark.parametrize("max_candidates", [None, 3])
def test_a_delayed_copy_points_back_to_its_regulator(max_candidates):
    pulses = 3 * np.exp(-(((np.arange(300)[:, np.newaxis] - [120, 145]) / 30) ** 2))
    expression, times, genes = noise(300, 8)
    expression[["G0", "G1"]] += pulses
    weights = jump3.infer(expression, times, genes, 0, n_trees=30, max_candidates=max_candidates)
    assert weights["G1"].idxmax() == "G0"
    assert weights.loc["G0", "G1"] > 2 * weights.loc["G1", "G0"]
    assert not np.diag(weights).any()


def test_identical_regulators_share_the_credit_unless_the_first_wins():
    expression, times, genes = noise(40, 3)
    expression["G1"] = expression["G2"] = (expression["G0"] > 0.5).astype(float)
    shared = jump3.infer(expression, times, genes, 0, n_trees=400)["G0"]
    np.testing.assert_allclose(shared, [0, 0.5, 0.5], atol=0.1)
    assert jump3.infer(expression, times, genes, 0, ties="first")["G0"].tolist() == [0, 1, 0]


def test_trees_depend_on_the_seed_but_not_on_threads_or_other_targets():
    expression, times, genes = noise(50, 6)
    regulators, fewer = genes[[1, 3, 4]], expression.drop(columns="G0")
    expected = jump3.infer(expression, times, regulators, 0, n_trees=5).drop(columns="G0")
    with use_threads(2):
        assert jump3.infer(fewer, times, regulators, 0, n_trees=5).equals(expected)
    assert not jump3.infer(fewer, times, regulators, 1, n_trees=5).equals(expected)


def test_only_the_order_of_pseudotime_counts_and_tied_cells_keep_theirs():
    expression, times, genes = noise(60, 4)
    swapped = np.r_[30:60, 0:30]
    expected = jump3.infer(expression.iloc[swapped], times, genes, 0, n_trees=5)
    assert jump3.infer(expression, -1 - times // 30, genes, 0, n_trees=5).equals(expected)


def test_a_constant_target_and_a_lone_regulator_have_no_regulators():
    expression, times, genes = noise(40, 3)
    weights = jump3.infer(expression.assign(G2=2.0), times, genes[:1], 0, n_trees=20)
    assert (weights.loc["G0"] > 0).tolist() == [False, True, False]


def test_two_genes_in_three_cells_are_enough():
    weights = jump3.infer(*inputs_of([[0, 0], [1, 2], [3, 5]]), 0)
    assert 0 < weights.loc["G0", "G1"] <= 1


def test_negative_expression_and_two_cells_are_refused():
    expression, times, genes = noise(20, 3)
    expression.loc[4, "G1"] = -0.5
    with pytest.raises(UnsuitableDataError, match=r"'G1' falls to -0\.5"):
        jump3.infer(expression, times, genes, 0)
    with pytest.raises(UnsuitableDataError, match="3 or more cells"):
        jump3.infer(*noise(2, 3), 0)


@pytest.mark.parametrize(
    "name", ["n_trees", "max_candidates", "intrinsic_variance", "observation_variance", "ties"]
)
def test_a_bad_setting_is_named(name):
    with pytest.raises(InputError, match=name):
        jump3.infer(*noise(10, 3), 0, **{name: -1})


@pytest.mark.parametrize(
    ("n_trees", "ties", "spearman", "n_shared"),
    [
        (100, "first", 0.86, 375),
        (10, "first", 0.62, 285),
        # The published list's weak edges favour the genes that come first in its input file.
        (100, "random", 0.84, 375),
    ],
)
def test_jump3_matches_the_published_esc_network(public_data, n_trees, ties, spearman, n_shared):
    weights = jump3.infer(*esc_inputs(), 0, n_trees=n_trees, ties=ties)
    found = agreement(weights, published_network("Jump3"))
    assert found.spearman >= spearman
    assert found.n_shared >= n_shared
