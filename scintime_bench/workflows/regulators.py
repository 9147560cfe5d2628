"""scInTime's analysis, from slopes to ranked genes and pathways (Xu et al., Genes 13:371, 2022)."""

import logging
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.analysis.embedding import embed, reduce_profiles, usable_perplexity
from scintime_bench.analysis.enrichment import GeneSets, gsea, over_representation, restrict
from scintime_bench.analysis.gene_ranking import gene_profiles, rank_genes, slope_norms
from scintime_bench.analysis.gene_trends import GeneTrends
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import MethodError, UnsuitableDataError, require, suggest
from scintime_bench.core.method import Job, Method, Outcome
from scintime_bench.core.names import locate
from scintime_bench.core.parallel import spread
from scintime_bench.engine.plan import expression_digest, plan_job
from scintime_bench.workflows.regulators_data import MIN_GENES, Prepared
from scintime_bench.workflows.regulators_settings import RegulatorSettings
from scintime_bench.workflows.regulators_trends import describe_cells, describe_windows, trace_genes

logger = logging.getLogger(__name__)

RIBOSOMAL_OR_MITOCHONDRIAL = r"RPL|RPS|MT-|RP\d"
"""The authors' pattern, which they look for anywhere in a name."""
MIN_GENES_PER_CLUSTER = 5


@dataclass(frozen=True, eq=False)
class RegulatorFindings:
    tables: dict[str, pd.DataFrame]
    """`genes`, `cells` and `windows`; with gene sets, `gsea` and `cluster_enrichment`."""
    trends: GeneTrends
    metrics: dict[str, float]
    caveats: list[str]
    members: dict[str, list[str]]
    """The tested genes of each gene set."""


def plan_slopes(
    dataset: Dataset, method: Method, settings: RegulatorSettings, gene_sets: GeneSets | None
) -> Job:
    """Plan the method's job, and refuse now whatever would stop the analysis after it."""
    require(
        method.params["summary"] == "slope",
        "The analysis ranks genes by slopes. Leave method.params.summary out.",
    )
    ranked = _ranked_genes(dataset, settings)
    if len(ranked) < MIN_GENES:
        raise UnsuitableDataError(
            f"profile=outgoing ranks the regulators, and needs {MIN_GENES}, but there are "
            f"{len(ranked)}. List more, or use profile=incoming."
        )
    for gene, position in zip(settings.genes, locate(settings.genes, dataset.genes), strict=True):
        require(
            position >= 0,
            f"genes= names {gene!r}, which is not among the {len(dataset.genes):,} genes that "
            f"passed quality control. {suggest(gene, dataset.genes)}",
        )
    if gene_sets is not None:
        restrict(gene_sets, ranked)
    digest = expression_digest(dataset)
    return plan_job(method, dataset, expression=digest, pseudotime=dataset.pseudotime, seed=0)


def slopes_of(outcome: Outcome) -> np.ndarray:
    """Return regulators x targets slopes, or raise what stopped the job."""
    if outcome.status == "skipped":
        raise UnsuitableDataError(outcome.reason)
    if outcome.network is None:
        raise MethodError(f"scintime gave no network: {outcome.reason}")
    return np.asarray(outcome.network.weights)


def analyse(
    prepared: Prepared,
    method: Method,
    slopes: np.ndarray,
    settings: RegulatorSettings,
    gene_sets: GeneSets | None,
    *,
    seed: int,
    n_threads: int,
) -> RegulatorFindings:
    """Embed, cluster and rank the genes, trace their edges, and test the gene sets."""
    dataset, caveats = prepared.dataset, list(prepared.caveats)
    genes, profiles = _ranked_genes(dataset, settings), gene_profiles(slopes, settings.profile)
    n_seeds = settings.n_seeds if settings.score == "mahalanobis" else 1
    logger.info("Embedding %d genes, with n_seeds=%d.", len(genes), n_seeds)
    features = reduce_profiles(profiles, rank=settings.svd_rank)
    place = partial(embed, features, method=settings.embedding, perplexity=settings.perplexity)
    # An embedding takes one thread, so the other work goes on beside it.
    steps: list[Callable[[], Any]] = [
        *(partial(place, (seed + offset) % 2**32) for offset in range(n_seeds)),
        partial(
            trace_genes, dataset, slopes, method.params, n_regulators=settings.n_top_regulators
        ),
        partial(describe_cells, dataset),
    ]
    *embeddings, trends, (cells, variable) = spread(operator.call, steps, unit="steps")

    n_clusters = min(settings.n_clusters, len(genes) // MIN_GENES_PER_CLUSTER)
    perplexity = usable_perplexity(settings.perplexity, len(genes))
    if n_clusters < settings.n_clusters:
        caveats.append(f"With {len(genes):,} genes, n_clusters was lowered to {n_clusters}.")
    if settings.embedding == "tsne" and perplexity < settings.perplexity:
        caveats.append(f"With {len(genes):,} genes, perplexity was lowered to {perplexity:.3g}.")
    ranking, agreement = rank_genes(
        genes,
        slope_norms(profiles),
        embeddings,
        score=settings.score,
        n_clusters=n_clusters,
        seed=seed,
    )
    ranking["is_variable"] = ranking["gene"].isin(variable)
    tables = {"genes": ranking, "cells": cells, "windows": describe_windows(dataset, method.params)}
    metrics = {"n_cells": len(cells), "n_genes": len(dataset.genes), **agreement}
    members: dict[str, list[str]] = {}
    if gene_sets is not None:
        tested = tested_genes(ranking, settings)
        members = restrict(
            gene_sets,
            tested["gene"],
            min_size=settings.min_set_size,
            max_size=min(settings.max_set_size, len(tested) - 1),
        )
        metrics["n_gene_sets"] = len(members)
        if members:
            logger.info("Testing %d of %d gene sets.", len(members), len(gene_sets))
            tables |= _enrich(tested, members, settings, seed=seed, n_threads=n_threads)
        else:
            caveats.append(
                f"None of the {len(gene_sets):,} gene sets has {settings.min_set_size} to "
                f"{settings.max_set_size} of the tested genes. Change min_set_size or max_set_size."
            )
    for caveat in caveats[len(prepared.caveats) :]:
        logger.warning("%s", caveat)
    return RegulatorFindings(tables, trends, metrics, caveats, members)


def tested_genes(ranking: pd.DataFrame, settings: RegulatorSettings) -> pd.DataFrame:
    """Return the lines of the ranking that enrichment sees."""
    if not settings.drop_ribosomal:
        return ranking
    return ranking[~ranking["gene"].str.contains(RIBOSOMAL_OR_MITOCHONDRIAL, case=False)]


def _ranked_genes(dataset: Dataset, settings: RegulatorSettings) -> pd.Index:
    is_listed = settings.profile == "outgoing" and dataset.regulators is not None
    return pd.Index(dataset.regulators if is_listed else dataset.genes)


def _enrich(
    tested: pd.DataFrame,
    members: GeneSets,
    settings: RegulatorSettings,
    *,
    seed: int,
    n_threads: int,
) -> dict[str, pd.DataFrame]:
    by_cluster = {
        number: over_representation(own, members, background=tested["gene"])
        for number, own in tested.groupby("cluster")["gene"]
    }
    clusters = pd.concat(by_cluster, names=["cluster", None]).reset_index(level="cluster")
    return {
        "gsea": gsea(
            tested.set_index("gene")[settings.score],
            members,
            min_size=1,
            max_size=settings.max_set_size,
            seed=seed,
            n_threads=n_threads,
        ),
        "cluster_enrichment": clusters.sort_values("p_value", kind="stable", ignore_index=True),
    }
