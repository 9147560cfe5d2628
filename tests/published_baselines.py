"""The data and the original programs' networks that the baseline methods are checked against."""

import numpy as np
import pandas as pd

from scintime_bench.data.catalogue import fetch
from scintime_bench.data.matlab import read_singe_files

BEELINE_RUNS = [
    "Simulated/GSD/GSD_2000_0",
    "Simulated/mCAD/mCAD_2000_0",
    "Synthetic/dyn-BF/dyn-BF_2000_0",
    "Synthetic/dyn-BFC/dyn-BFC_2000_0",
    "Synthetic/dyn-LI/dyn-LI_2000_0",
]


def esc_endoderm():
    """Return expression and pseudotime, in the files' order."""
    expression, pseudotime, _ = read_singe_files(
        fetch("gitter-lab/SINGE/data1/X_SCODE_data.mat"),
        fetch("gitter-lab/SINGE/data1/gene_list.mat"),
    )
    return expression, pseudotime.iloc[:, 0]


def beeline_input(public_data, run, file):
    return pd.read_csv(public_data / "Murali-group/Beeline/inputs" / run / file, index_col=0)


def beeline_network(public_data, run, method):
    path = public_data / "Murali-group/Beeline/outputs" / run / method / "rankedEdges.csv"
    return pd.read_csv(path, sep="\t").pivot(index="Gene1", columns="Gene2", values="EdgeWeight")


def largest_difference(ours, theirs):
    """Compare two genes x genes frames, self-edges aside."""
    difference = (ours - theirs.loc[ours.index, ours.columns]).to_numpy()
    return np.abs(difference[~np.eye(len(ours), dtype=bool)]).max()
