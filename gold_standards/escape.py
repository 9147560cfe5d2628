"""ChIP and perturbation evidence in mouse embryonic stem cells, from ESCAPE (Xu 2013, 2014)."""

from dataclasses import replace
from typing import Literal

import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.names import locate
from scintime_bench.data.catalogue import fetch
from scintime_bench.data.edges import as_gold_standard, read_gold_standard

FOLDER = "gitter-lab/SINGE-supplemental/escape/escape_data"
PUBLISHED = {
    "esc_endoderm": "data1_EscapeGoldStandard.txt",
    "retinoic_acid": "data2_EscapeGoldStandard.txt",
}
TABLES = {
    "chip": ["chip_x.txt.zip"],
    "perturbation": ["logof.txt.zip"],
    "both": ["chip_x.txt.zip", "logof.txt.zip"],
}


def build(
    dataset: Dataset,
    *,
    evidence: Literal["published", "chip", "perturbation", "both"] = "published",
) -> GoldStandard:
    """Return the ONIDsc paper's edges, or those of ESCAPE's tables among the dataset's genes.

    Edges have no sign: the tables give a response to a loss or a gain of function, not a sign.
    """
    if evidence == "published":
        require(
            dataset.name in PUBLISHED,
            f"ESCAPE was published for {' and '.join(PUBLISHED)}, not for {dataset.name!r}. "
            "To build it for these genes, set gold_standard to escape_chip, escape_perturbation "
            "or escape_both.",
        )
        name = f"{FOLDER}/{PUBLISHED[dataset.name]}"
        return replace(read_gold_standard(fetch(name), name="escape"), source=f"public:{name}")
    names = [f"{FOLDER}/{table}" for table in TABLES[evidence]]
    edges = pd.concat([_edges_among(dataset.genes, name) for name in names], ignore_index=True)
    require(
        len(edges),
        f"ESCAPE has no {evidence} edge among the genes of {dataset.name!r}, such as "
        f"{dataset.genes[0]!r}. It needs mouse gene symbols, such as 'Sox2'.",
    )
    gold_standard = as_gold_standard(edges, name=f"escape_{evidence}")
    return replace(gold_standard, source=", ".join(f"public:{name}" for name in names))


def _edges_among(genes: pd.Index, name: str) -> pd.DataFrame:
    columns = ["sourceName", "targetName", "cellType"]
    table = pd.read_csv(fetch(name), sep="\t", usecols=columns, dtype=str, na_filter=False)
    table = table[table["cellType"].str.contains("MESC")]
    regulators, targets = locate(table["sourceName"], genes), locate(table["targetName"], genes)
    kept = (regulators >= 0) & (targets >= 0) & (regulators != targets)
    return pd.DataFrame({"regulator": genes[regulators[kept]], "target": genes[targets[kept]]})
