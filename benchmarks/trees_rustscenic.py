"""Time rustscenic on the expression that trees.py saved, in an environment of its own.

Usage: python trees_rustscenic.py EXPRESSION.npy ANSWER.npz
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from rustscenic import grn


def main(expression_path, answer_path):
    warnings.filterwarnings("ignore", "expression matrix max value")
    expression = pd.DataFrame(np.load(expression_path)).rename(columns=str)
    genes = expression.columns
    grn.infer(expression.iloc[:, :2], genes[:2], verbose=False)
    start = time.process_time()
    edges = grn.infer(expression, genes, seed=0, verbose=False)
    seconds = time.process_time() - start
    weights = edges.pivot(index="TF", columns="target", values="importance")
    np.savez(answer_path, seconds=seconds, weights=weights.reindex(genes, columns=genes).fillna(0))


if __name__ == "__main__":
    main(*sys.argv[1:])
