"""Test gene sets along the ranking, and within its clusters."""

import logging
from dataclasses import dataclass, field

import pandas as pd

from scintime_bench.analysis.enrichment import GeneSets, gsea, over_representation, restrict
from scintime_bench.workflows.regulators.settings import RegulatorSettings

logger = logging.getLogger(__name__)

RIBOSOMAL_OR_MITOCHONDRIAL = r"RPL|RPS|MT-|RP\d"
"""The authors' pattern, which they look for anywhere in a name."""
N_WATCHED = 20


@dataclass(frozen=True, eq=False)
class Pathways:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """`gsea` and `cluster_enrichment`, if any set was tested."""
    members: dict[str, list[str]] = field(default_factory=dict)
    """The tested genes of each gene set."""
    caveats: list[str] = field(default_factory=list)


def find_pathways(
    ranking: pd.DataFrame,
    gene_sets: GeneSets,
    settings: RegulatorSettings,
    *,
    seed: int,
    n_threads: int,
) -> Pathways:
    """Test the sets of an allowed size, against the ranked genes."""
    tested = tested_genes(ranking, settings)
    largest = min(settings.max_set_size, len(tested) - 1)
    members = restrict(gene_sets, tested["gene"], min_size=settings.min_set_size, max_size=largest)
    if not members:
        caveat = (
            f"No gene set has {settings.min_set_size} to {largest} of the {len(tested):,} ranked "
            "genes, so none was tested. Change min_set_size or max_set_size."
        )
        return Pathways(caveats=[caveat])
    logger.info("Testing %d of %d gene sets.", len(members), len(gene_sets))
    by_cluster = {
        number: over_representation(own, members, background=tested["gene"])
        for number, own in tested.groupby("cluster")["gene"]
    }
    clusters = pd.concat(by_cluster, names=["cluster", None]).reset_index(level="cluster")
    scores = tested.set_index("gene")[settings.score]
    tables = {
        "gsea": gsea(scores, members, min_size=1, max_size=largest, seed=seed, n_threads=n_threads),
        "cluster_enrichment": clusters.sort_values("p_value", kind="stable", ignore_index=True),
    }
    return Pathways(tables, members, _ribosomal_caveats(tested))


def tested_genes(ranking: pd.DataFrame, settings: RegulatorSettings) -> pd.DataFrame:
    """Return the lines of the ranking that enrichment sees."""
    return ranking[~_is_ribosomal(ranking)] if settings.drop_ribosomal else ranking


def _is_ribosomal(ranking: pd.DataFrame) -> pd.Series:
    return ranking["gene"].str.contains(RIBOSOMAL_OR_MITOCHONDRIAL, case=False)


def _ribosomal_caveats(tested: pd.DataFrame) -> list[str]:
    is_ribosomal = _is_ribosomal(tested.head(N_WATCHED))
    if is_ribosomal.mean() < 0.5:
        return []
    return [
        f"{is_ribosomal.sum()} of the top {len(is_ribosomal)} genes are ribosomal or "
        "mitochondrial. drop_ribosomal=true leaves them out of the gene-set tests, as the "
        "scInTime authors' script does."
    ]
