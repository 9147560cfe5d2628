"""Time sctenifoldpy on the windows that regulators_scale.py saved, in an environment of its own.

Usage: python regulators_pc_net.py PROBLEM.npz ANSWER.npz
"""

import sys
import time

import numpy as np
from scTenifold.core._networks import pc_net


def main(problem_path, answer_path):
    seconds, weights = [], []
    with np.load(problem_path) as problem:
        for window in problem["windows"]:
            genes_by_cells = window.T.astype(np.float64)
            start = time.process_time()
            network = pc_net(genes_by_cells, n_comp=int(problem["n_components"]))
            seconds.append(time.process_time() - start)
            weights.append(network[problem["targets"]].T)
            del network
    np.savez(answer_path, seconds=seconds, weights=weights)


if __name__ == "__main__":
    main(*sys.argv[1:])
