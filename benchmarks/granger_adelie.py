"""Time adelie on the problem that granger_solver.py saved. It needs numpy 1.x, so it runs alone.

Usage: python granger_adelie.py PROBLEM.npz ANSWER.npz
"""

import itertools
import sys
import time

import adelie
import numpy as np

PATH_LENGTHS = (1, 4, 10)
TOLERANCES = (1e-7, 1e-9)
PRECISIONS = (np.float64, np.float32)


def solve_each_way(columns, kept, response, is_own, penalty):
    """Yield CPU seconds and coefficients under each setting, timing only adelie's own call."""
    predictors = columns[:, kept].astype(np.float64)
    deviations = predictors.std(axis=1)
    deviations[deviations < 1e-6] = np.inf
    scaled = ((predictors - predictors.mean(axis=1, keepdims=True)) / deviations[:, None]).T
    centred = response[kept] - response[kept].mean()
    largest = max(np.abs(centred @ scaled).max() / len(centred), 2 * penalty)
    for precision in PRECISIONS:
        matrix = adelie.matrix.dense(np.asfortranarray(scaled, dtype=precision))
        family = adelie.glm.gaussian(centred.astype(precision))
        factors = (~is_own).astype(precision)
        for length, tolerance in itertools.product(PATH_LENGTHS, TOLERANCES):
            path = np.geomspace(largest, penalty, length + 1)[1:].astype(precision)
            start = time.process_time()
            state = adelie.grpnet(
                matrix,
                family,
                penalty=factors,
                lmda_path=path,
                tol=tolerance,
                intercept=False,
                early_exit=False,
                progress_bar=False,
            )
            seconds = time.process_time() - start
            finished = state.betas.shape[0] == length
            slopes = state.betas[-1].toarray().ravel() if finished else np.zeros(len(columns))
            yield seconds, slopes / deviations


def main(problem_path, answer_path):
    problem = dict(np.load(problem_path))
    genes = np.arange(len(problem["columns"])) // problem["n_lags"]
    penalty = float(problem["penalty"])
    runs = [
        list(solve_each_way(problem["columns"], kept, response, genes == target, penalty))
        for target, kept, response in zip(
            problem["targets"], problem["kept"], problem["responses"], strict=True
        )
    ]
    np.savez(
        answer_path,
        seconds=[[seconds for seconds, _ in run] for run in runs],
        slopes=[[slopes for _, slopes in run] for run in runs],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
