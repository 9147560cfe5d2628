import numpy as np
import pytest
from granger_support import exact_columns, make_design, regression, trajectory

from scintime_bench.algorithms.granger.ridge import fit_ridge


@pytest.mark.parametrize(
    ("n_genes", "n_regulators", "n_cells", "zeros"),
    [(2, 2, 150, 0), (12, 1, 150, 0), (12, 5, 9, 0), (40, 40, 80, 0.9), (110, 100, 520, 0.5)],
)
def test_weights_match_the_formula_solved_over_all_rows(n_genes, n_regulators, n_cells, zeros):
    data = trajectory(0, n_genes=n_genes, n_cells=n_cells, zeros=zeros)
    design, columns = make_design(*data, n_regulators=n_regulators), exact_columns(*data)
    weights = fit_ridge(design).toarray()
    for target in {0, n_genes // 2, n_genes - 1}:
        used, _, predictors, response = regression(design, columns, target)
        deviations = np.where(design.columns[used].any(axis=1), columns[used].std(axis=1), np.inf)
        scaled = (predictors - predictors.mean(axis=0)) / deviations
        system = scaled @ scaled.T / len(used) + 0.001 * np.eye(len(scaled))
        slopes = scaled.T @ np.linalg.solve(system, response - response.mean()) / len(used)
        expected = np.bincount(used // 4, slopes / deviations, minlength=n_genes)
        assert np.linalg.norm(weights[:, target] - expected) <= 0.005 * np.linalg.norm(expected)
