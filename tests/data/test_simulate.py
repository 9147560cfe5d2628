import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.integrate import solve_ivp

from scintime_bench.core.errors import InputError
from scintime_bench.core.network import Network
from scintime_bench.data import kinetics
from scintime_bench.data.preprocess import log_expression
from scintime_bench.data.simulate import simulate
from scintime_bench.scoring.candidates import find_candidates
from scintime_bench.scoring.metrics import evaluate


@pytest.fixture(scope="module", params=[1, 2], ids=["linear", "branching"])
def simulations(request):
    return [simulate(n_branches=request.param, seed=seed) for seed in range(100)]


def variance(dataset):
    return np.outer(log_expression(dataset).var(), np.ones(len(dataset.genes)))


def correlation(dataset):
    return log_expression(dataset).corr().to_numpy()


def partial_correlation(dataset):
    precision = np.linalg.inv(correlation(dataset))
    return -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))


def lagged_correlation(dataset):
    """Correlate each gene with the others a twentieth of the trajectory later, on any branch."""
    expression, earlier, later = log_expression(dataset), [], []
    for _, times in dataset.pseudotime.items():
        times = times.dropna().sort_values()
        partners = times.searchsorted(times[times <= times.max() - 0.05] + 0.05, side="right") - 1
        earlier.extend(times.index[: len(partners)])
        later.extend(times.index[partners])
    earlier, later = (stats.zscore(expression.loc[cells].to_numpy()) for cells in (earlier, later))
    return earlier.T @ later / len(earlier)


def score(method, simulations):
    rows = []
    for simulation in simulations:
        dataset = simulation.dataset
        network = Network(method(dataset), dataset.genes, dataset.genes)
        rows.append(evaluate(network, find_candidates(simulation.gold_standard, dataset)).metrics)
    return pd.DataFrame(rows)


def edge_positions(simulation):
    edges, genes = simulation.gold_standard.edges, simulation.dataset.genes
    return genes.get_indexer(edges["regulator"]), genes.get_indexer(edges["target"])


@pytest.mark.parametrize("method", [correlation, partial_correlation, lagged_correlation])
def test_sound_methods_beat_random_and_variance(simulations, method):
    scores, control = score(method, simulations), score(variance, simulations)
    assert scores["auroc"].min() > 0.5
    assert scores["auroc"].mean() > 0.6
    assert scores["average_precision_ratio"].mean() > 2
    assert (scores["average_precision"] > control["average_precision"]).mean() >= 0.7


def test_variance_is_near_a_random_ranking_of_the_regulators(simulations):
    rng = np.random.default_rng(0)
    scores = score(variance, simulations)
    shuffled = score(lambda dataset: rng.permutation(variance(dataset)), simulations * 5)
    assert scores["auroc"].mean() == pytest.approx(0.5, abs=0.05)
    assert scores["average_precision"].mean() < 1.3 * shuffled["average_precision"].mean()


def test_regulators_lead_their_targets_and_signs_show_in_the_data(simulations):
    leads, agrees = [], []
    for simulation in simulations:
        edges, lagged = edge_positions(simulation), np.abs(lagged_correlation(simulation.dataset))
        leads.extend(lagged[edges] > lagged.T[edges])
        signs = np.sign(correlation(simulation.dataset)[edges])
        agrees.extend(signs == simulation.gold_standard.edges["sign"])
    assert np.mean(leads) > 0.6
    assert np.mean(agrees) > 0.85


def test_names_and_order_reveal_neither_truth_nor_time(simulations):
    masters, is_forward, trends = [], [], []
    for simulation in simulations:
        dataset = simulation.dataset
        assert dataset.genes.is_monotonic_increasing
        assert dataset.cells.is_monotonic_increasing
        assert simulation.gold_standard.edges["regulator"].is_monotonic_increasing
        masters.extend(dataset.genes.get_indexer(simulation.master_regulators))
        is_forward.append(np.less(*edge_positions(simulation)).mean())
        trends.append(stats.spearmanr(dataset.pseudotime.max(axis=1), np.arange(600)).pvalue)
    assert np.mean(masters) == pytest.approx(14.5, abs=1.5)
    assert np.mean(is_forward) == pytest.approx(0.5, abs=0.05)
    assert stats.kstest(trends, "uniform").pvalue > 0.01


def test_noiseless_kinetics_match_an_ode_solver(monkeypatch):
    monkeypatch.setattr(kinetics, "PROTEIN_LIFETIMES", (0.04, 0.04))
    monkeypatch.setattr(kinetics, "TIME_STEP", 0.001)
    monkeypatch.setattr(kinetics, "N_STEPS", 1300)

    def signal(time):
        return np.sin(5 * time) ** 2

    def rates(time, state):
        """A activates B, and B represses C. The state is three mRNAs, then two proteins."""
        mrna, protein = state[:3], state[3:]
        a, b = protein**4 / (protein**4 + 0.5**4)
        production = 0.1 + 0.9 * np.array([signal(max(time, 0)), a, 1 - b])
        return np.append((production - mrna) / 0.02, (mrna[:2] - protein) / 0.04)

    times = np.linspace(0, 1, 50)
    expected = solve_ivp(rates, (-1, 1), np.full(5, 0.5), t_eval=times, rtol=1e-6).y[:3]
    network = sparse.csc_array([[0, 1.0, 0], [0, 0, -1]])
    found = kinetics.simulate_log_levels(
        network, lambda t: signal(t)[np.newaxis], times, noise=0, rng=np.random.default_rng(0)
    )
    np.testing.assert_allclose(np.exp(found), expected, atol=0.02)


def test_the_network_is_scale_free_and_descends_from_the_masters():
    simulation = simulate(n_genes=3000, n_cells=2)
    edges = simulation.gold_standard.edges
    degrees = edges["regulator"].value_counts().to_numpy()
    fit = stats.linregress(np.log(np.arange(1, len(degrees) + 1)), np.log(degrees))
    assert fit.rvalue < -0.9
    assert 2 < 1 - 1 / fit.slope < 3
    assert len(edges) / 3000 == pytest.approx(1.7, abs=0.1)
    assert (edges["sign"] == -1).mean() == pytest.approx(0.4, abs=0.03)
    reached = set(simulation.master_regulators)
    assert not reached & set(edges["target"])
    while new := set(edges["target"][edges["regulator"].isin(reached)]) - reached:
        reached |= new
    assert len(reached) == 3000


def test_the_trunk_lies_on_every_branch_and_a_master_marks_each_fate():
    simulation = simulate(n_branches=3)
    pseudotime = simulation.dataset.pseudotime
    times = pseudotime.max(axis=1)
    assert (pseudotime.count(axis=1) == np.where(times < 0.4, 3, 1)).all()
    masters = log_expression(simulation.dataset)[list(simulation.master_regulators)]
    is_late = times > 0.6
    means = masters[is_late].groupby(pseudotime[is_late].idxmax(axis=1)).mean()
    assert ((means - means.median()).max(axis=1) > 1).all()


@pytest.mark.parametrize(
    ("n_genes", "n_cells", "n_branches"), [(2, 2, 1), (5, 50, 1), (5, 8, 4), (200, 20, 3)]
)
def test_any_size_gives_a_valid_dataset(n_genes, n_cells, n_branches):
    for seed in range(5):
        simulation = simulate(n_genes=n_genes, n_cells=n_cells, n_branches=n_branches, seed=seed)
        dataset, edges = simulation.dataset, simulation.gold_standard.edges
        assert dataset.expression.shape == (n_cells, n_genes)
        assert dataset.expression.dtype.kind == "i"
        assert dataset.pseudotime.shape == (n_cells, n_branches)
        assert find_candidates(simulation.gold_standard, dataset).n_true == len(edges)
        assert set(simulation.master_regulators) <= set(edges["regulator"])


def test_the_seed_fixes_the_data_and_observation_settings_keep_the_truth():
    first = simulate(seed=3)
    np.testing.assert_array_equal(first.dataset.expression, simulate(seed=3).dataset.expression)
    observed = simulate(seed=3, n_cells=50, dropout=0.5, noise=0)
    assert first.gold_standard.edges.equals(observed.gold_standard.edges)
    assert not first.gold_standard.edges.equals(simulate(seed=4).gold_standard.edges)


def test_depth_library_size_and_dropout_follow_their_settings():
    full, dropped = (
        simulate(
            n_genes=300, mean_count=200, library_spread=0.5, dropout=dropout
        ).dataset.expression
        for dropout in (0, 0.3)
    )
    assert full.mean() == pytest.approx(200, rel=0.05)
    assert np.log(full.sum(axis=1)).std() == pytest.approx(0.5, abs=0.05)
    assert (dropped[abs(full - 200) < 30] == 0).mean() == pytest.approx(0.3, abs=0.02)
    assert (dropped[full > 800] == 0).mean() < 0.1


@pytest.mark.parametrize(
    "setting",
    [
        {"n_genes": 1},
        {"n_cells": 0},
        {"n_branches": 30},
        {"n_master_regulators": 30},
        {"dropout": 1},
        {"noise": np.nan},
        {"seed": -1},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=f"{next(iter(setting))}=.* must be"):
        simulate(**setting)
