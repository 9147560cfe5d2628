"""The ESC data, the networks published for it, and how far a network agrees with one."""

import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from scintime_bench.data.catalogue import fetch
from scintime_bench.data.matlab import read_singe_files


def esc_inputs():
    """Return expression, pseudotime and regulators, in the order of the files."""
    expression, branches, _ = read_singe_files(
        fetch("gitter-lab/SINGE/data1/X_SCODE_data.mat"),
        fetch("gitter-lab/SINGE/data1/gene_list.mat"),
    )
    return expression, branches["pseudotime"], expression.columns


def published_network(method):
    with zipfile.ZipFile(fetch("gitter-lab/SINGE-supplemental/files/Data_S1.zip")) as archive:
        edges = pd.read_csv(archive.open(f"{method}_Ranked_Edge_List_Data1.txt"), sep="\t")
    return edges.pivot(index="Regulator", columns="Target", values=edges.columns[-1])


def agreement(network, expected, *, top=500):
    """Compare two square frames off the diagonal: by magnitude, and by signed Pearson."""
    off_diagonal = ~np.eye(len(network), dtype=bool)
    ours = network.to_numpy()[off_diagonal]
    theirs = expected.reindex_like(network).fillna(0).to_numpy()[off_diagonal]
    leaders = [np.argsort(-np.abs(weights), kind="stable")[:top] for weights in (ours, theirs)]
    return SimpleNamespace(
        spearman=spearmanr(np.abs(ours), np.abs(theirs)).statistic,
        n_shared=len(np.intersect1d(*leaders)),
        pearson=np.corrcoef(ours, theirs)[0, 1],
        n_opposite_signs=np.sum(np.sign(ours) * np.sign(theirs) < 0),
    )
