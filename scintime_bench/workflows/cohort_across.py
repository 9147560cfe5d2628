"""Set the cell types' consensus networks side by side: counts, overlaps and pathways."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from scintime_bench.analysis.consensus import cluster_relations, count_overlaps, look_up
from scintime_bench.analysis.enrichment import GeneSets, over_representation
from scintime_bench.workflows.cohort_tables import Consensus, name_relations

PATHWAY_SIZES = (5, 500)


def stack(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Join the cell types' tables, under a first column that names the type."""
    joined = pd.concat(tables, names=["cell_type"])
    return joined.reset_index(level=0).reset_index(drop=True)


def summarize_types(found: Mapping[str, Consensus], lineages: Mapping[str, str]) -> pd.DataFrame:
    """Return the ONIDsc paper's Table 3, with the numbers of patients."""
    return pd.DataFrame(
        {
            "cell_type": name,
            "lineage": lineages[name],
            "n_cases": own.n_cases,
            "n_controls": own.n_controls,
            "n_unfiltered": own.counts.nnz,
            "threshold": own.threshold,
            "n_genes": len(own.genes),
            "n_relations": len(own.relations),
            "n_case_only": int(own.relations["case_only"].sum()),
        }
        for name, own in found.items()
    )


def clustered_counts(found: Mapping[str, Consensus], genes: pd.Index) -> pd.DataFrame:
    """Count each type's cases with each relation that any type kept, in clustered order."""
    codes = np.unique(np.concatenate([own.codes for own in found.values()]))
    counts = {name: look_up(own.counts, codes) for name, own in found.items()}
    names = pd.MultiIndex.from_frame(name_relations(codes, genes))
    return cluster_relations(pd.DataFrame(counts, index=names))


def find_overlaps(found: Mapping[str, Consensus], lineages: Mapping[str, str]) -> pd.DataFrame:
    """Count what lies in exactly each combination of types, and of lineages."""
    kinds = {
        "relations": {name: own.codes for name, own in found.items()},
        "related genes": {name: own.genes["gene"] for name, own in found.items()},
        "expressed genes": {name: own.expressed for name, own in found.items()},
    }
    lines = []
    for between, owners in (("cell types", {name: name for name in found}), ("lineages", lineages)):
        for kind, by_type in kinds.items():
            sets: dict[str, set] = {}
            for name, items in by_type.items():
                sets.setdefault(owners[name], set()).update(items.tolist())
            lines += [(between, kind, *overlap) for overlap in count_overlaps(sets)]
    return pd.DataFrame(lines, columns=["between", "kind", "members", "count"])


def find_pathways(found: Mapping[str, Consensus], gene_sets: GeneSets) -> pd.DataFrame:
    """Test the genes of each consensus, and of its case-only part, against those it could hold."""
    smallest, largest = PATHWAY_SIZES
    tables = {}
    for name, own in found.items():
        case_only = own.relations[own.relations["case_only"]]
        for network, edges in (("consensus", own.relations), ("case only", case_only)):
            tables[name, network] = over_representation(
                {*edges["regulator"], *edges["target"]},
                gene_sets,
                background=own.expressed if _overlap(own.expressed, gene_sets) else (),
                min_size=smallest,
                max_size=largest,
            )
    joined = pd.concat(tables, names=["cell_type", "network"]).reset_index(level=[0, 1])
    return joined.sort_values("p_value", kind="stable", ignore_index=True)


def _overlap(genes: pd.Index, gene_sets: GeneSets) -> bool:
    folded = {gene.casefold() for gene in genes}
    return any(gene.casefold() in folded for members in gene_sets.values() for gene in members)
