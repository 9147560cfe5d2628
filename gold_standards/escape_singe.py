"""The truth behind the SINGE paper's ESC figure: ESCAPE's ChIP edges of 11 chosen regulators."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.io import loadmat

from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.catalogue import fetch
from scintime_bench.data.edges import as_gold_standard

FILE = "gitter-lab/SINGE-supplemental/scripts/plot_scripts/data/data1_results.mat"


def build() -> GoldStandard:
    """Return the rows `isc` of the matrix `truth`, with the genes in the authors' order."""
    saved = loadmat(
        fetch(FILE), variable_names=["truth", "isc", "gene_list"], squeeze_me=True, spmatrix=False
    )
    genes = pd.Index([str(name).strip() for name in saved["gene_list"]])
    rows = saved["isc"].astype(np.intp) - 1
    truth = as_gold_standard(pd.DataFrame(saved["truth"][rows], genes[rows], genes))
    return replace(truth, source=f"public:{FILE}", regulators=tuple(genes[rows]))
