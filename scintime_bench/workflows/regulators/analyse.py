"""From the slopes to ranked genes and pathways."""

import logging
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.analysis.embedding import reduce_profiles, usable_perplexity
from scintime_bench.analysis.enrichment import GeneSets, restrict
from scintime_bench.analysis.gene_ranking import gene_profiles, rank_genes, slope_norms
from scintime_bench.analysis.gene_trends import GeneTrends
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import MethodError, UnsuitableDataError, require, suggest
from scintime_bench.core.method import Job, Method
from scintime_bench.core.names import locate
from scintime_bench.core.parallel import spread
from scintime_bench.engine.execute import Executor
from scintime_bench.engine.plan import expression_digest, plan_job
from scintime_bench.workflows.regulators.data import MIN_GENES, Prepared, pseudotime_of
from scintime_bench.workflows.regulators.embeddings import plan_embeddings
from scintime_bench.workflows.regulators.pathways import Pathways, find_pathways
from scintime_bench.workflows.regulators.settings import RegulatorSettings
from scintime_bench.workflows.regulators.trends import (
    describe_cells,
    describe_windows,
    find_windows,
    tie_caveats,
    trace_genes,
)

logger = logging.getLogger(__name__)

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
            f"{gene!r} is not among the {len(dataset.genes):,} genes that passed quality "
            f"control. {suggest(gene, dataset.genes)}",
        )
    if gene_sets is not None:
        restrict(gene_sets, ranked)
    if dataset.is_counts:
        # The method then reads the counts alone, and a second dense matrix would only take room.
        inputs = {name: need for name, need in method.inputs.items() if name != "expression"}
        method = replace(method, function=partial(method.function, expression=None), inputs=inputs)
    digest = expression_digest(dataset)
    return plan_job(method, dataset, expression=digest, pseudotime=dataset.pseudotime, seed=0)


def analyse(
    prepared: Prepared,
    job: Job,
    executor: Executor,
    settings: RegulatorSettings,
    gene_sets: GeneSets | None,
    *,
    seed: int,
    n_threads: int,
) -> RegulatorFindings:
    """Get the slopes; embed, cluster and rank the genes; trace their edges; test the gene sets."""
    dataset, params, slopes = prepared.dataset, job.method.params, _slopes(job, executor)
    genes, profiles = _ranked_genes(dataset, settings), gene_profiles(slopes, settings.profile)
    features = pd.DataFrame(reduce_profiles(profiles, rank=settings.svd_rank), index=genes)
    placings = plan_embeddings(features, dataset, settings, executor, seed=seed)
    logger.info("Embedding %d genes, with n_seeds=%d.", len(genes), len(placings))
    # An embedding takes one thread, so the other work goes on beside it.
    steps: list[Callable[[], Any]] = [
        *placings,
        partial(trace_genes, dataset, slopes, params, n_regulators=settings.n_top_regulators),
        partial(describe_cells, dataset),
    ]
    *embeddings, trends, (cells, variable) = spread(operator.call, steps, unit="steps")

    caveats = tie_caveats(pseudotime_of(dataset), find_windows(dataset, params))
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
    if dataset.aliases:
        identifiers = {name: identifier for identifier, name in dataset.aliases.items()}
        ranking = ranking.assign(identifier=ranking["gene"].map(identifiers))
    tables = {"genes": ranking, "cells": cells, "windows": describe_windows(dataset, params)}
    metrics = {"n_cells": len(cells), "n_genes": len(dataset.genes), **agreement}
    pathways = Pathways()
    if gene_sets is not None:
        pathways = find_pathways(ranking, gene_sets, settings, seed=seed, n_threads=n_threads)
        metrics["n_gene_sets"] = len(pathways.members)
    caveats += pathways.caveats
    for caveat in caveats:
        logger.warning("%s", caveat)
    return RegulatorFindings(
        tables | pathways.tables, trends, metrics, prepared.caveats + caveats, pathways.members
    )


def _slopes(job: Job, executor: Executor) -> np.ndarray:
    """Return regulators x targets slopes, or raise what stopped the job."""
    # Closing it now frees a cluster's workers, which the rest has no use for.
    with executor:
        outcome = executor.outcome(job)
    if outcome.status == "skipped":
        raise UnsuitableDataError(outcome.reason)
    if outcome.network is None:
        raise MethodError(f"scintime gave no network: {outcome.reason}")
    if outcome.cached:
        logger.info("The slopes were in the cache.")
    return np.asarray(outcome.network.weights)


def _ranked_genes(dataset: Dataset, settings: RegulatorSettings) -> pd.Index:
    is_listed = settings.profile == "outgoing" and dataset.regulators is not None
    return pd.Index(dataset.regulators if is_listed else dataset.genes)
