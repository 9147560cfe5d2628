import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from arboreto import core
from esc_parity import agreement, esc_inputs
from numba import njit
from scipy.spatial.distance import cdist, pdist
from sklearn.tree import DecisionTreeRegressor

import scintime_bench as sb
from scintime_bench.algorithms.seeds import gene_seed
from scintime_bench.algorithms.trees import boosting, forest
from scintime_bench.algorithms.trees.importances import tree_importances
from scintime_bench.algorithms.trees.ranks import rank_regulators
from scintime_bench.algorithms.trees.split import NO_CEILING, find_split
from scintime_bench.algorithms.trees.workspace import make_workspace
from scintime_bench.core.errors import InputError
from scintime_bench.core.parallel import use_threads
from scintime_bench.data.edges import as_network
from scintime_bench.methods import _published, genie3, grnboost2

SIZE = {genie3: "n_trees", grnboost2: "max_trees"}
each_method = pytest.mark.parametrize("method", SIZE, ids=["genie3", "grnboost2"])


def simulate(kind, n_cells, n_genes):
    """Return genes that share three factors, in values that float32 holds exactly."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(n_cells, 3)) @ rng.normal(size=(3, n_genes)) / 2
    dense = signal + rng.normal(size=signal.shape) / 2
    values = {
        "dense": dense,
        "sparse": np.maximum(dense - 0.7, 0),
        "counts": rng.poisson(np.exp(np.minimum(signal, 3) - 1)),
        "signed ties": np.round(dense),
    }[kind]
    return values.astype(np.float32).astype(np.float64)


@pytest.fixture
def expression():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 5)), columns=list("ABCDE"))
    return values.assign(E=values["A"] ** 2, F=1.0)


def test_forests_find_a_nonlinear_edge_and_share_one_unit_a_target(expression):
    weights = genie3.infer(expression, expression.columns, 0, n_trees=20).to_frame()
    assert weights.loc["A", "E"] > 0.5
    np.testing.assert_allclose(weights.sum(), [1, 1, 1, 1, 1, 0])
    assert not np.diag(weights).any()


def test_a_lone_regulator_explains_every_target_but_itself(expression):
    weights = genie3.infer(expression, pd.Index(["B"]), 0, n_trees=3).to_frame()
    assert weights.loc["B"].tolist() == [1, 0, 1, 1, 1, 0]


@each_method
@pytest.mark.parametrize("engine", ["numba", "arboreto"])
def test_weights_depend_on_the_seed_but_not_on_threads_or_other_targets(expression, method, engine):
    def infer(frame, seed):
        network = method.infer(
            frame, pd.Index(list("ACD")), seed, engine=engine, **{SIZE[method]: 5}
        )
        assert network.extras == {"engine": engine}
        return network.to_frame()

    expected = infer(expression, 0).drop(columns="B")
    fewer = expression.drop(columns="B")
    with use_threads(2):
        assert infer(fewer, 0).equals(expected)
    assert not infer(fewer, 1).equals(expected)


def test_the_default_engine_does_not_import_arboreto():
    code = "import sys, scintime_bench.methods.genie3; sys.exit('arboreto' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_forest_needs_a_tree(expression):
    with pytest.raises(InputError, match="trees is 0"):
        genie3.infer(expression, expression.columns, 0, n_trees=0)


def test_the_reference_engine_is_arboretos_own_grnboost2(expression):
    weights = grnboost2.infer(expression, pd.Index(list("ABCE")), 0, engine="arboreto").to_frame()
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


@njit
def split_node(ranked, work, cells):
    return find_split(ranked, work, cells, NO_CEILING)


@pytest.mark.parametrize(
    ("kind", "n_cells"),
    [("dense", 3000), ("sparse", 3000), ("counts", 3000), ("signed ties", 3000), ("dense", 70_000)],
)
def test_nodes_of_every_size_split_as_scikit_learns_do(kind, n_cells):
    rng = np.random.default_rng(1)
    values = simulate(kind, n_cells, 4)
    ranked = rank_regulators(values)
    assert n_cells < 70_000 or ranked.top_ranks.min() > 65_535
    work = make_workspace(n_cells, np.arange(4), n_tried=4, seed=0)
    response, weights = rng.integers(-999, 999, n_cells), rng.integers(1, 3, n_cells)
    weights[n_cells // 2 :] = 1
    work.tallies[:n_cells] = weights * ((response << work.low_bits) + 1)
    for size in [*range(2, 40), 64, 128, 129, 200, 300, 600, 1000, n_cells]:
        cells = rng.choice(n_cells, size, replace=False).astype(np.uint32)
        regulator, rank, gain = split_node(ranked, work, cells)
        stump = DecisionTreeRegressor(max_depth=1, random_state=0)
        tree = stump.fit(values[cells], response[cells], sample_weight=weights[cells]).tree_
        errors = tree.impurity * tree.weighted_n_node_samples
        assert (rank > 0) == (tree.node_count > 1)
        if rank > 0:
            assert gain == pytest.approx(errors[0] - errors[1:].sum(), rel=1e-8)
            is_lower = ranked.ranks[regulator, cells] < rank
            expected = values[cells, tree.feature[0]] <= tree.threshold[0]
            assert (is_lower == expected).all() or (is_lower != expected).all()


@njit
def grow_tree(ranked, work, response, gains):
    forest._grow_tree(ranked, work, response, len(response), np.zeros(999, np.int64), gains)


def test_a_full_tree_gains_all_the_squared_error():
    values = simulate("dense", 300, 9)
    response = np.sort(np.random.default_rng(1).choice(10**6, 300, replace=False))
    work, gains = make_workspace(300, np.arange(9), n_tried=9, seed=0), np.zeros(9)
    work.tallies[:300] = (response << work.low_bits) + 1
    grow_tree(rank_regulators(values), work, response.astype(float), gains)
    assert gains.sum() == pytest.approx(300 * response.var(), rel=1e-11)


@njit
def fit_boosted_tree(ranked, work, residuals, n_left_out, gains):
    boosting._fit_tree(ranked, work, residuals, n_left_out, np.zeros((15, 4), np.int64), gains)


@pytest.mark.parametrize("kind", ["dense", "sparse", "counts"])
def test_a_boosted_tree_predicts_sampled_and_left_out_cells_as_scikit_learns_does(kind):
    values = simulate(kind, 600, 6)
    response = np.tanh(values).sum(axis=1) + np.random.default_rng(1).random(600)
    residuals, gains = response.copy(), np.zeros(6)
    work = make_workspace(600, np.arange(6), n_tried=6, seed=0)
    fit_boosted_tree(rank_regulators(values), work, residuals, 400, gains)
    tree = DecisionTreeRegressor(max_depth=3, random_state=0).fit(values[400:], response[400:])
    np.testing.assert_allclose(response - residuals, 0.01 * tree.predict(values), atol=1e-12)
    np.testing.assert_allclose(gains / gains.sum(), tree.feature_importances_, atol=1e-9)


def weights_by_seed(method, values, engine, n_trees, n_seeds):
    """Return seeds x regulators importances for the first gene."""
    genes = pd.DataFrame(values).rename(columns=str)
    ensemble = "RF" if method is genie3 else "GBM"
    # Copies of the target under other names get other seeds.
    copies = pd.DataFrame({f"copy {seed}": genes["0"] for seed in range(n_seeds)})
    return tree_importances(
        genes.drop(columns="0"), copies, ensemble=ensemble, engine=engine, n_trees=n_trees, seed=0
    ).weights.T


@pytest.mark.parametrize(("method", "n_trees"), [(genie3, 40), (grnboost2, 5000)])
@pytest.mark.parametrize("kind", ["dense", "sparse", "counts"])
def test_we_agree_with_arboreto_as_well_as_its_own_seeds_do(method, n_trees, kind):
    values = simulate(kind, 200, 31)
    # Constant regulators use up draws, which changes the share of all the others.
    values[:, 21:] = 0
    theirs = weights_by_seed(method, values, "arboreto", n_trees, 20)[:, :20]
    ours = weights_by_seed(method, values, "numba", n_trees, 200)[:, :20]
    assert cdist(ours, theirs).mean() < 1.15 * pdist(theirs).mean()
    standard_errors = ours.std(axis=0) * np.sqrt(1 / len(ours) + 1 / len(theirs))
    assert (np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 4 * standard_errors).all()


def test_boosting_stops_where_arboretos_monitor_would_on_the_same_losses():
    values = simulate("dense", 200, 6)
    ranked, response = rank_regulators(values), values[:, 0] - values[:, 0].mean()

    def boost(n_trees):
        work = make_workspace(200, np.arange(1, 6), n_tried=1, seed=0)
        residuals, nodes = response.copy(), np.zeros((15, 4), np.int64)
        n_grown = boosting._boost(
            ranked, work, residuals, 20, n_trees, nodes, np.zeros(25), np.zeros(6), False
        )
        return n_grown, work.cells[:20], residuals

    n_grown = boost(5000)[0]
    losses = [np.mean(response[boost(1)[1]] ** 2)]
    losses += [np.mean(left[cells] ** 2) for _, cells, left in map(boost, range(1, n_grown + 1))]
    model = SimpleNamespace(oob_improvement_=-np.diff(losses))
    stops = [core.EarlyStopMonitor()(tree, model, None) for tree in range(n_grown)]
    assert stops == [False] * (n_grown - 1) + [True]


def test_the_paired_stop_gives_the_network_that_beeline_published(public_data):
    folder = public_data / "Murali-group/Beeline/outputs/Synthetic/dyn-BFC/dyn-BFC_2000_0"
    theirs = pd.read_table(folder / "GRNBOOST2/rankedEdges.csv", index_col=[0, 1])["EdgeWeight"]
    network = sb.infer("grnboost2", "beeline_dyn_bfc", paired_stop=True)
    ours = network.to_frame().stack().reindex(theirs.index)
    assert ours.corr(theirs, method="spearman") > 0.95
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.15)


@each_method
def test_identical_regulators_share_alike_wherever_they_stand(method):
    values = simulate("dense", 30, 2)
    copies = values[:, [0] + [1] * 25]
    shares = weights_by_seed(method, copies, "numba", 100, 300).mean(axis=0)
    np.testing.assert_allclose(shares, shares.mean(), rtol=0.15)


@each_method
@pytest.mark.parametrize("n_cells", [2, 3, 70_000])
def test_very_few_and_very_many_cells_work(method, n_cells):
    values = simulate("dense", n_cells, 3)
    values[:, 0], values[:, 2] = -1e6 * values[:, 1], 1
    found = weights_by_seed(method, values, "numba", 3, 4)
    # Boosting samples only one of two cells, so it can never split.
    assert found[:, 0].any() == (method is genie3 or n_cells > 2)
    assert np.isfinite(found).all() and not found[:, 1].any()


def test_genie3_matches_the_relabelled_published_esc_network(public_data):
    expression, _, genes = esc_inputs()
    published = as_network(_published.infer(network="GENIE3", relabel=True)).to_frame()
    assert agreement(genie3.infer(expression, genes, 0).to_frame(), published).spearman >= 0.96
