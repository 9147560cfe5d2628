import numpy as np
import pytest
from scipy.optimize import nnls

from scintime_bench.algorithms.nonnegative_ridge import RidgeProblem, cross_validated_ridge


def problem(n_rows, n_predictors, seed):
    rng = np.random.default_rng(seed)
    predictors = rng.normal(size=(n_rows, n_predictors)) + 2 * rng.normal(size=(n_rows, 1))
    predictors *= rng.uniform(0.1, 10, n_predictors)
    responses = predictors[:, :3] - 0.3 * predictors[:, 1:4] + rng.normal(size=(n_rows, 3))
    return predictors, responses, rng.random((3, n_predictors)) < 0.9


def fit_by_nnls(predictors, response, penalty):
    n_rows, n_predictors = predictors.shape
    scales = predictors.std(axis=0)
    ridge = np.sqrt(n_rows * penalty / response.std()) * np.eye(n_predictors)
    design = np.vstack([(predictors - predictors.mean(axis=0)) / scales, ridge])
    return nnls(design, np.append(response - response.mean(), np.zeros(n_predictors)))[0] / scales


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shape", [(3, 40), (8, 30), (9, 9), (40, 12)])
def test_paths_match_nonnegative_least_squares(shape, seed):
    predictors, responses, permitted = problem(*shape, seed)
    # Far below glmnet's penalties and in long steps, where plain pivoting may cycle.
    penalties = np.geomspace(1e3, 1e-4, 6)
    for index, allowed in enumerate(permitted):
        path = RidgeProblem(predictors, responses, permitted).path(index, penalties)
        expected = [fit_by_nnls(predictors[:, allowed], responses[:, index], p) for p in penalties]
        np.testing.assert_allclose(path[:, allowed], expected, atol=1e-7)
        assert not path[:, ~allowed].any()


@pytest.mark.parametrize("shape", [(7, 12), (12, 5)])
def test_the_chosen_penalty_has_the_least_leave_one_out_error(shape):
    predictors, responses, _ = problem(*shape, seed=0)
    response, n_rows = responses[:, 0], len(responses)
    standard = (predictors - predictors.mean(axis=0)) / predictors.std(axis=0)
    largest = 1000 * np.abs(standard.T @ response).max() / n_rows
    penalties = largest * np.geomspace(1, 0.01 if n_rows < shape[1] else 1e-4, 100)

    def error(row, penalty):
        x, y = np.delete(predictors, row, axis=0), np.delete(response, row)
        predicted = y.mean() + (predictors[row] - x.mean(axis=0)) @ fit_by_nnls(x, y, penalty)
        return (response[row] - predicted) ** 2

    best = min(penalties, key=lambda penalty: sum(error(row, penalty) for row in range(n_rows)))
    permitted = np.ones((3, shape[1]), dtype=bool)
    found = cross_validated_ridge(predictors, responses, permitted, share_penalties=True)
    np.testing.assert_allclose(found[:, 0], fit_by_nnls(predictors, response, best), atol=1e-10)


def test_the_null_fit_keeps_the_order_of_the_positive_slopes():
    predictors, responses, _ = problem(8, 20, seed=0)
    predictors[:, ::2] *= -1
    null = RidgeProblem(predictors, responses, np.ones((3, 20), dtype=bool)).path(0)[0]
    slopes = np.array([np.polyfit(column, responses[:, 0], 1)[0] for column in predictors.T])
    np.testing.assert_allclose(null, 1e-36 * np.maximum(slopes, 0))


@pytest.mark.parametrize("share_penalties", [False, True])
def test_columns_that_vary_only_by_rounding_get_no_coefficients(share_penalties):
    predictors, responses, permitted = problem(8, 6, seed=0)
    predictors[:, 5] = responses[:, 2] = np.diff(np.linspace(0, 0.7, 9))
    responses[1:, 1] = 0
    found = cross_validated_ridge(predictors, responses, permitted, share_penalties=share_penalties)
    assert found[:, 0].any()
    assert np.isfinite(found).all()
    assert not found[5].any()
    assert not found[:, 2].any()
