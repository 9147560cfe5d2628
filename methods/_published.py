"""The five ESC networks that were published with the SINGE paper."""

import zipfile
from typing import Literal

import numpy as np
import pandas as pd

from scintime_bench.data.catalogue import fetch
from scintime_bench.data.matlab import read_singe_files

CITATION = "Deshpande et al., Cell Reports 38:110333 (2022)"
EDGE_LISTS = "gitter-lab/SINGE-supplemental/files/Data_S1.zip"
DATA = ("gitter-lab/SINGE/data1/X_SCODE_data.mat", "gitter-lab/SINGE/data1/gene_list.mat")


def infer(
    *,
    network: Literal["SINGE", "SINCERITIES", "SCODE", "Jump3", "GENIE3"] = "SINGE",
    relabel: bool = False,
) -> pd.DataFrame:
    """Read a published list.

    GENIE3's needs `relabel`: its genes were numbered from 1, sorted as the strings "1", "10",
    "100", "11", ..., and then given the names in their first order.
    """
    with (
        zipfile.ZipFile(fetch(EDGE_LISTS)) as archive,
        archive.open(f"{network}_Ranked_Edge_List_Data1.txt") as file,
    ):
        edges = pd.read_table(file, header=0, names=["regulator", "target", "weight"])
    if relabel:
        genes = read_singe_files(*map(fetch, DATA))[0].columns
        as_strings = np.argsort([str(number + 1) for number in range(len(genes))])
        true_names = pd.Series(genes[as_strings], index=genes)
        for column in ("regulator", "target"):
            edges[column] = edges[column].map(true_names)
    return edges
