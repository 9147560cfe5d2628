"""Set the cell types' consensus networks side by side: counts, overlaps and pathways."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from scintime_bench.analysis.consensus import cluster_relations, count_overlaps, look_up
from scintime_bench.analysis.enrichment import GeneSets, over_representation
from scintime_bench.workflows.cohort.within import Consensus, name_relations

PATHWAY_SIZES = (5, 500)


def stack(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Join the cell types' tables, under a first column that names the type."""
    joined = pd.concat(tables, names=["cell_type"])
    return joined.reset_index(level=0).reset_index(drop=True)


def summarize_types(found: Mapping[str, Consensus], lineages: Mapping[str, str]) -> pd.DataFrame:
    """Return the ONIDsc paper's Table 3, with the patients and what chance would give."""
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
            "n_by_chance": own.n_by_chance,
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


def find_pathways(
    found: Mapping[str, Consensus], comparison: pd.DataFrame, gene_sets: GeneSets, *, fdr: float
) -> pd.DataFrame:
    """Test each network's genes against those that it could hold.

    The sets must be spelled as in the data. The networks are each type's consensus, the case-only
    part of that, and the relations in which the groups differ.
    """
    smallest, largest = PATHWAY_SIZES
    annotated = {gene for members in gene_sets.values() for gene in members}
    tables = {}
    for name, own in found.items():
        tested = comparison[comparison["cell_type"] == name]
        for network, edges, background in (
            ("consensus", own.relations, set(own.expressed)),
            ("case only", own.relations[own.relations["case_only"]], set(own.comparable)),
            ("differences", tested[tested["fdr"] <= fdr], genes_of(tested)),
        ):
            tables[name, network] = over_representation(
                genes_of(edges),
                gene_sets,
                background=sorted(background) if background & annotated else (),
                min_size=smallest,
                max_size=largest,
            )
    joined = pd.concat(tables, names=["cell_type", "network"]).reset_index(level=[0, 1])
    return joined.sort_values("p_value", kind="stable", ignore_index=True)


def genes_of(relations: pd.DataFrame) -> set[str]:
    """Return the genes at either end of any relation."""
    return {*relations["regulator"], *relations["target"]}
