import numpy as np
import pytest
from granger_support import exact_columns, make_design, read_public, regression, trajectory
from sklearn.linear_model import LassoLars

from scintime_bench.algorithms.granger import lasso, low_rank
from scintime_bench.algorithms.granger.design import CONSTANT
from scintime_bench.algorithms.granger.lasso import fit_lasso, sum_lags

PENALTIES = [0.1, 0.01, 0.002]
TIED = np.append(np.zeros(100), np.linspace(0.3, 1, 50))
CASES = {
    "plain": {},
    "more columns than rows": {"n_genes": 60, "n_cells": 40},
    "two genes": {"n_genes": 2},
    "very few cells": {"n_cells": 9},
    "90% zeros": {"n_genes": 50, "zeros": 0.9},
    "99% zeros": {"n_genes": 80, "zeros": 0.99},
    "many cells at time zero": {"times": TIED},
    "five distinct times": {"times": np.repeat(np.arange(5.0), 20)},
    "a sparse tail": {"n_genes": 50, "zeros": 0.9, "times": np.geomspace(0.02, 1, 120)},
}


def assert_optimal(design, data, penalties, n_targets=None, **grid):
    """Check the optimality conditions against the exact design matrix, to 0.2% of the penalty."""
    columns = exact_columns(*data, **grid)
    floors = CONSTANT * np.repeat(np.abs(data[0]).max(axis=1), design.n_lags)
    for penalty, fitted in zip(penalties, fit_lasso(design, penalties), strict=True):
        for target, coefficients in enumerate(fitted[:n_targets].toarray()):
            used, is_own, predictors, response = regression(design, columns, target)
            assert not np.delete(coefficients, used).any()
            slopes, deviations = coefficients[used], predictors.std(axis=0)
            varies = deviations > floors[used]
            assert not slopes[~varies].any()
            centred = predictors - predictors.mean(axis=0)
            residual = response - response.mean() - centred @ slopes
            gradients = (residual @ centred)[varies] / deviations[varies] / len(response)
            limits = np.where(is_own, 0, penalty * len(used) / max((~is_own).sum(), 1))[varies]
            signs = np.sign(slopes[varies])
            excess = np.where(signs, np.abs(gradients - limits * signs), np.abs(gradients) - limits)
            # Five rows fitted exactly by own lags have slopes in the thousands, and these
            # magnify the rounding of the float32 design.
            rounding = np.finfo(np.float32).eps * np.abs(slopes) @ deviations
            assert excess.max(initial=0) <= max(0.002 * penalty, rounding), (penalty, target)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("n_regulators", [None, 1])
def test_solutions_are_optimal(case, n_regulators, caplog):
    data = trajectory(3, **CASES[case])
    assert_optimal(make_design(*data, n_regulators=n_regulators), data, PENALTIES)
    assert not caplog.records


@pytest.mark.parametrize("seed", range(2))
def test_own_lags_that_outnumber_the_kept_rows_give_bounded_weights(seed, caplog):
    rng = np.random.default_rng(seed)
    times = np.sort(np.append(75 * rng.random(60), 75 + 25 * rng.random(17)))
    values = np.log1p(10.0 * rng.poisson(0.5, (300, 77)))
    design = make_design(values, rng.random(values.shape) < 0.7, times, n_lags=15, n_regulators=5)
    (fitted,) = fit_lasso(design, [0.01])
    assert np.abs(fitted.toarray() * design.scales).max() < 1e12
    assert not caplog.records


def test_raw_counts_give_optimal_solutions():
    values, mask, times = trajectory(4, n_genes=20)
    data = np.random.default_rng(0).poisson(values**3).astype(float), mask, times
    assert_optimal(make_design(*data), data, [1, 0.05])


@pytest.mark.parametrize("cut", [2e-7, 1e-2])
def test_a_coarse_screen_costs_no_accuracy(monkeypatch, cut):
    monkeypatch.setattr(low_rank, "_TYPICAL_RANK", 0)
    monkeypatch.setattr(low_rank, "_FIRST_SKETCH_SIZE", 20)
    monkeypatch.setattr(low_rank, "_SCREENING_CUT", cut)
    data = trajectory(5, n_genes=70, zeros=0.8)
    design = make_design(*data)
    assert low_rank.compress(design.columns, n_products=70).basis is not None
    assert_optimal(design, data, [0.05, 0.01])


def test_supports_too_large_to_save_between_passes_are_optimal():
    data, grid = trajectory(8, n_genes=120, n_cells=560), {"width": 0.01}
    # The other targets are made constant, which spares fitting them.
    design = make_design(*data, **grid)
    design.responses[2:] = 0
    assert fit_lasso(design, [0.0002])[0][[0]].nnz > 260
    assert_optimal(design, data, [0.0002], n_targets=2, **grid)


def test_tiny_penalties_are_optimal_behind_a_low_rank_screen(monkeypatch):
    monkeypatch.setattr(low_rank, "_TYPICAL_RANK", 0)
    monkeypatch.setattr(low_rank, "_FIRST_SKETCH_SIZE", 20)
    values, mask, times = trajectory(9, n_genes=60, n_cells=250)
    data = values * np.geomspace(1, 300, 60)[:, np.newaxis], mask, times
    design = make_design(*data, width=8)
    assert low_rank.compress(design.columns, n_products=60).basis is not None
    assert_optimal(design, data, [0.05], width=8)


def test_raw_counts_converge_in_few_passes(public_data, monkeypatch, caplog):
    expression, branches, _ = read_public(public_data, "data2", "X_DiffGenesAllCells.mat")
    times = branches.iloc[:, 0].sort_values()
    values = expression.loc[times.index].to_numpy(dtype=float).T
    mask = np.random.default_rng(0).random(values.shape) > 0.2
    design = make_design(values, mask, 100 * times.to_numpy() / times.max(), n_lags=15, width=0.5)
    monkeypatch.setattr(lasso, "_MAX_PASSES", 40)
    fit_lasso(design, [0.05])
    assert not caplog.records


def test_targets_in_later_blocks_are_optimal():
    data = trajectory(6, n_genes=270, n_cells=60)
    assert_optimal(make_design(*data, n_regulators=5), data, [0.02])


@pytest.mark.parametrize("branch", range(3))
def test_solutions_are_optimal_on_real_branches(public_data, branch):
    expression, branches, _ = read_public(public_data, "data1", "X_BranchTest.mat")
    times = branches.iloc[:, branch].dropna()
    values = expression.loc[times.index].to_numpy().T
    data = values, np.random.default_rng(0).random(values.shape) > 0.2, times.to_numpy()
    grid = {"step": 5, "n_lags": 9, "width": 4}
    assert_optimal(make_design(*data, **grid), data, [0.01], **grid)


@pytest.mark.parametrize("n_regulators", [3, 12])
def test_weights_match_scikit_learn(n_regulators):
    data = trajectory(7)
    design, columns = make_design(*data, n_regulators=n_regulators), exact_columns(*data)
    expected = np.zeros((12, 12))
    for target in range(12):
        used, is_own, predictors, response = regression(design, columns, target)
        scaled = (predictors - predictors.mean(axis=0)) / predictors.std(axis=0)
        own, others = scaled[:, is_own], scaled[:, ~is_own]
        # Projecting out the free columns leaves a plain lasso.
        outside = np.eye(len(own)) - own @ np.linalg.pinv(own)
        model = LassoLars(alpha=0.01 * len(used) / others.shape[1])
        slopes = np.zeros(len(used))
        slopes[~is_own] = model.fit(outside @ others, outside @ response).coef_
        slopes[is_own] = np.linalg.pinv(own) @ (response - scaled @ slopes)
        np.add.at(expected[:, target], used // 4, slopes / predictors.std(axis=0))
    weights = sum_lags(design, fit_lasso(design, [0.01])[0]).toarray()
    np.testing.assert_allclose(weights, expected, atol=1e-3)
