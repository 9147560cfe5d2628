"""Run ONIDsc's analysis of a patient cohort, write its report, and log it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from scintime_bench.analysis.gene_sets import read_gene_sets
from scintime_bench.api.cohort_result import Cohort
from scintime_bench.api.counts import with_counts
from scintime_bench.api.loading import is_name
from scintime_bench.api.running import check_costs, open_executor
from scintime_bench.config.analysis import compose_analysis
from scintime_bench.config.sweep import sets
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.core.method import Job, Outcome
from scintime_bench.core.nested import plain
from scintime_bench.data.read_cells import read_metadata
from scintime_bench.report.analysis_page import write_analysis
from scintime_bench.report.cohort.page import cohort_page
from scintime_bench.report.figures.canvas import Picture
from scintime_bench.tracking.analysis_log import log_analysis
from scintime_bench.workflows.cohort.analyse import CohortTables, analyse_cohort
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.loader import Loader

REPLICATES = 8
"""The paper's, for patient data."""


def cohort(
    expression: Any,
    *overrides: str,
    metadata: pd.DataFrame | str | PathLike[str] | None = None,
    gene_sets: Mapping[str, Sequence[str]] | str | PathLike[str] | None = None,
    results: str | PathLike[str] = "results",
    config_dir: str | PathLike[str] | None = None,
    **settings: Any,
) -> Cohort:
    """Infer a network for each patient and cell type, find what they share, and compare groups.

    `expression` is a file, a 10x folder, an AnnData, a cells x genes DataFrame or a `Dataset`.
    `overrides` are as on the command line, such as "method.params.replicates=2". Further
    keywords are settings too, such as `patient`, `group`, `case` and `cell_type`, which
    docs/cohort.md lists.
    """
    given = {
        key: fspath(value) if isinstance(value, PathLike) and key == "panel" else value
        for key, value in settings.items()
    }
    overrides, given = _with_data(expression, metadata, overrides, given)
    require(
        "method" not in given and not sets(overrides, "method"),
        "`cohort` always runs onidsc. Change its settings with method.params.NAME=VALUE.",
    )
    has_times = "dataset.pseudotime" in given or sets(overrides, "dataset.pseudotime")
    defaults = {
        "method": "onidsc",
        "method.params.replicates": REPLICATES,
        "pseudotime": "given" if has_times else "markers",
    }
    given = {key: value for key, value in defaults.items() if not sets(overrides, key)} | given
    axes = {key: [value] for key, value in given.items()}
    sweep, own = compose_analysis(overrides, CohortSettings, given=axes, config_dir=config_dir)
    row, folder = sweep.rows[0], Path(results)
    encoding, ordering = row.config["encoding"], row.inference.pseudotime
    assert ordering is not None
    for key in ("n_variable_genes", "n_trend_genes"):
        require(
            row.config["dataset"].get(key) is None,
            f"dataset.{key} would drop genes that type and order the cells. "
            "Use max_genes=, which limits only the networks.",
        )
    if isinstance(gene_sets, str | PathLike):
        members: Mapping[str, Sequence[str]] | None = read_gene_sets(gene_sets, encoding=encoding)
    else:
        members = gene_sets
    dataset = Loader().dataset(row.dataset)

    with open_executor(folder, sweep.settings) as executor:

        def run(jobs: Sequence[Job]) -> Iterator[Outcome]:
            check_costs(_largest_network(jobs), sweep.settings)
            return executor.outcomes(jobs)

        method = row.inference.method
        tables = analyse_cohort(
            dataset, method, ordering, own, run, gene_sets=members, seed=row.seed, encoding=encoding
        )

    kept = {key: row.config[key] for key in ("seed", "dataset", "pseudotime", "method")}
    config = plain(kept | asdict(own) | {"gene_sets": gene_sets if is_name(gene_sets) else None})
    page = cohort_page(tables, draw=sweep.settings.report)
    record = {"settings": config, "penalties": tables.penalties, "figures": sweep.settings.report}
    written = write_analysis(page, folder, kind="cohort", name=tables.name, record=record)
    run_id = log_analysis(
        folder,
        kind="cohort",
        name=tables.name,
        config=config,
        metrics=_metrics(tables),
        files=written,
        uri=sweep.settings.tracking_uri,
        experiment=sweep.settings.tracking_experiment,
    )
    items = (item for section in page.sections for item in section.items)
    figures = {item.stem: item for item in items if isinstance(item, Picture)}
    return Cohort(**vars(tables), figures=figures, folder=written, run_id=run_id)


def _with_data(
    expression: Any, metadata: Any, overrides: Sequence[str], given: dict[str, Any]
) -> tuple[tuple[str, ...], dict[str, Any]]:
    if is_name(expression) or isinstance(expression, Dataset):
        require(
            metadata is None or (is_name(expression) and is_name(metadata)),
            "With a file of expression, metadata must be a file too. A Dataset holds its own.",
        )
        files = {} if metadata is None else {"dataset.metadata": Path(metadata)}
        return with_counts(expression, overrides, given | files)
    if is_name(metadata):
        metadata = read_metadata(metadata, encoding=given.get("encoding", "utf-8-sig"))
    return with_counts(expression, overrides, given, metadata=metadata)


def _largest_network(jobs: Iterable[Job]) -> list[Job]:
    """One estimate says whether all will fit, where hundreds would bury the log."""
    networks = [job for job in jobs if job.method.uses_pseudotime]
    return sorted(networks, key=lambda job: len(job.dataset.genes) * len(job.dataset.cells))[-1:]


def _metrics(tables: CohortTables) -> dict[str, float]:
    return {
        "penalty": tables.penalties[0],
        "n_subsets": len(tables.subsets),
        "n_subsets_skipped": len(tables.skipped),
        "n_consensus_relations": len(tables.consensus),
        "n_case_only_relations": int(tables.consensus["case_only"].sum()),
        "n_tested_relations": len(tables.comparison),
        "n_significant_relations": len(tables.significant),
    }
