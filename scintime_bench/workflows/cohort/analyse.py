"""ONIDsc's analysis of a cohort, from labelled cells to tables."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from scintime_bench.analysis.enrichment import GeneSets, restrict
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import MethodError, UnsuitableDataError, require
from scintime_bench.core.method import Method
from scintime_bench.workflows.cohort import across
from scintime_bench.workflows.cohort.jobs import (
    RunJobs,
    SharedPenalty,
    relations_of,
    run_subsets,
    share_penalty,
    with_params,
)
from scintime_bench.workflows.cohort.labels import (
    CellType,
    Sample,
    find_cell_types,
    find_samples,
    label_caveats,
)
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.cohort.subsets import Splitter, Subset
from scintime_bench.workflows.cohort.within import (
    Relations,
    compare_relations,
    find_consensus,
    lag_caveat,
    shared_lags,
    why_untestable,
)
from scintime_bench.workflows.rows import Choice

logger = logging.getLogger(__name__)

SUBSET_COLUMNS = [
    *("cell_type", "patient", "group", "status", "n_cells", "n_genes", "n_lag_settings"),
    *("n_relations", "marker_level", "depth", "best_mode", "one_se_mode", "reason"),
]
COMPARISON_COLUMNS = {
    **dict.fromkeys(("cell_type", "regulator", "target"), object),
    **dict.fromkeys(("n_cases", "n_cases_measured", "n_controls", "n_controls_measured"), int),
    **dict.fromkeys(("score", "p_value"), float),
}
Lines = dict[tuple[Sample, CellType], dict[str, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class CohortTables:
    """All that a cohort analysis found. docs/cohort.md lists the tables' columns."""

    name: str
    settings: CohortSettings
    ordering: str
    markers: tuple[str, ...]
    penalties: tuple[float, ...]
    search: SharedPenalty | None
    subsets: pd.DataFrame
    summary: pd.DataFrame
    consensus: pd.DataFrame
    genes: pd.DataFrame
    counts: pd.DataFrame
    overlaps: pd.DataFrame
    comparison: pd.DataFrame
    untested: Mapping[str, str]
    """Why a cell type's groups were not compared."""
    underpowered: Sequence[str]
    """The types in which a lone relation, in every case and no control, would miss the FDR."""
    notes: Sequence[str]
    """Caveats about the labels and the lags."""
    pathways: pd.DataFrame | None
    embeddings: Mapping[Subset, np.ndarray]

    @property
    def skipped(self) -> pd.DataFrame:
        """The subsets that have no network, each with the reason."""
        columns = ["cell_type", "patient", "group", "status", "n_cells", "reason"]
        return self.subsets.loc[self.subsets["status"] != "done", columns]

    @property
    def significant(self) -> pd.DataFrame:
        """The relations in which the groups differ, at the FDR that was set."""
        return self.comparison[self.comparison["fdr"] <= self.settings.fdr]


def analyse_cohort(
    dataset: Dataset,
    method: Method,
    ordering: Choice,
    settings: CohortSettings,
    run: RunJobs,
    *,
    gene_sets: GeneSets | None = None,
    seed: int = 0,
    encoding: str = "utf-8-sig",
) -> CohortTables:
    """Analyse a dataset that is sorted by name, holding one cell type's relations at a time."""
    samples = find_samples(dataset, settings)
    for note in (notes := label_caveats(dataset, samples, settings)):
        logger.warning("%s", note)
    types = find_cell_types(dataset, settings, encoding=encoding)
    if dataset.has_negative_values:
        logger.warning("%s is scaled, so rare genes cannot be left out. Give counts.", dataset.name)
    if gene_sets is not None:
        gene_sets = restrict(gene_sets, dataset.genes)
    splitter = Splitter(dataset, ordering, settings)
    subsets, lines = _split(splitter, samples, types, method.params["lags"])
    search, penalties = None, method.params["penalties"]
    if penalties is None:
        search = share_penalty(subsets, splitter, run, seed=seed)
        penalties = [search.penalty]
        logger.info("The shared penalty is %g.", search.penalty)
        for own, (best, one_se) in search.modes.items():
            lines[own.sample, own.cell_type] |= {"best_mode": best, "one_se_mode": one_se}
    method = with_params(method, penalties=list(penalties))

    found, tests, untested, lone_p_values = {}, {}, {}, {}
    for name, relations, matched in _infer(subsets, splitter, method, run, lines, seed):
        logger.info("Finished the networks of %s.", name)
        found[name] = find_consensus(relations, matched, dataset.genes, settings, seed=seed)
        if reason := why_untestable(list(relations)):
            untested[name] = reason
        else:
            markers = splitter.markers if ordering.name == "markers" else ()
            tests[name], lone_p_values[name] = compare_relations(
                matched, dataset.genes, markers, settings, seed=seed
            )
            if note := lag_caveat([own for own in subsets if own.cell_type.name == name]):
                notes.append(f"{name}: {note}")
    table = pd.DataFrame(lines.values(), columns=SUBSET_COLUMNS)
    if not found:
        reason = lines[subsets[0].sample, subsets[0].cell_type]["reason"]
        raise MethodError(f"No subset gave a network. The first: {reason}")
    lineages = {own.name: own.lineage for own in types}
    comparison, pathways = _with_fdr(tests), None
    if gene_sets is not None:
        pathways = across.find_pathways(found, comparison, gene_sets, fdr=settings.fdr)
    return CohortTables(
        name=dataset.name,
        settings=settings,
        ordering=ordering.name,
        markers=splitter.markers,
        penalties=tuple(penalties),
        search=search,
        subsets=table.astype(dict.fromkeys(["n_genes", "n_lag_settings", "n_relations"], "Int64")),
        summary=across.summarize_types(found, lineages),
        consensus=across.stack({name: own.relations for name, own in found.items()}),
        genes=across.stack({name: own.genes for name, own in found.items()}),
        counts=across.clustered_counts(found, dataset.genes),
        overlaps=across.find_overlaps(found, lineages),
        comparison=comparison,
        untested=untested,
        underpowered=[
            name
            for name, p_value in lone_p_values.items()
            if p_value * (len(comparison) + 1) > settings.fdr
        ],
        notes=notes,
        pathways=pathways,
        embeddings={own: splitter.embed(own) for own in subsets},
    )


def _split(
    splitter: Splitter, samples: Sequence[Sample], types: Sequence[CellType], lags: Sequence[Any]
) -> tuple[list[Subset], Lines]:
    """Return the usable subsets by cell type, and a line of the table for each, usable or not."""
    subsets: list[Subset] = []
    lines: Lines = {}
    candidates = {own: splitter.candidates(own) for own in types}
    for cell_type, sample in product(types, samples):
        line = lines[sample, cell_type] = {
            "cell_type": cell_type.name,
            "patient": sample.patient,
            "group": "case" if sample.is_case else "control",
            "status": "skipped",
            "n_cells": int(cell_type.has_cell[sample.rows].sum()),
            "reason": "",
        }
        try:
            subsets.append(own := splitter.cut(sample, cell_type, candidates[cell_type], lags))
        except UnsuitableDataError as error:
            line["reason"] = str(error)
            continue
        line |= {"status": "done", "n_genes": own.is_measured.sum(), "depth": own.depth}
        line |= {"n_lag_settings": len(own.lags), "marker_level": own.marker_level}
    require(lines, "No cell has a patient, a group and a cell type. Check those columns.")
    largest = max(lines.values(), key=lambda line: line["n_cells"])
    require(
        subsets,
        f"None of the {len(lines):,} subsets can be used. The largest is {largest['cell_type']!r} "
        f"of {largest['patient']!r}, with {largest['n_cells']:,} cells. {largest['reason']}",
    )
    logger.info("%d of %d subsets can be used.", len(subsets), len(lines))
    return subsets, lines


def _infer(
    subsets: Sequence[Subset],
    splitter: Splitter,
    method: Method,
    run: RunJobs,
    lines: Lines,
    seed: int,
) -> Iterator[tuple[str, Relations, Relations]]:
    """Yield each type's relations, and those of the members that all its subsets can fit.

    What became of each subset is noted in `lines`.
    """
    tasks, tested_lags = [], {}
    for cell_type, group in groupby(subsets, lambda own: own.cell_type):
        members = list(group)
        shared = tested_lags[cell_type] = () if why_untestable(members) else shared_lags(members)
        tasks += [
            (own, with_params(method, lags=lags))
            for own in members
            for lags in dict.fromkeys([own.lags, shared or own.lags])
        ]
    ran = zip(tasks, run_subsets(tasks, splitter, run, seed=seed, unit="networks"), strict=True)
    for cell_type, results in groupby(ran, lambda result: result[0][0].cell_type):
        relations: dict[Subset, np.ndarray] = {}
        matched = {}
        for (own, used), outcome in results:
            line = lines[own.sample, cell_type]
            if outcome.network is None:
                line |= {"status": outcome.status, "reason": outcome.reason}
                relations.pop(own, None)
            elif line["status"] == "done":
                codes = relations_of(outcome.network, splitter.cohort.genes, splitter.settings)
                if used.params["lags"] == own.lags:
                    relations[own], line["n_relations"] = codes, len(codes)
                if used.params["lags"] == tested_lags[cell_type]:
                    matched[own] = codes
        if relations:
            yield cell_type.name, relations, matched


def _with_fdr(tests: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Join the types' tests, with one Benjamini-Hochberg correction over them all."""
    table = across.stack(tests) if tests else pd.DataFrame(columns=list(COMPARISON_COLUMNS))
    table = table.astype(COMPARISON_COLUMNS)
    table["fdr"] = false_discovery_control(table["p_value"].to_numpy())
    return table.sort_values("p_value", kind="stable", ignore_index=True)
