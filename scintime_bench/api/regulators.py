"""Run scInTime's master-regulator analysis, write its report, and log it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import Any

from scintime_bench.analysis.enrichment import GeneSets
from scintime_bench.analysis.gene_sets import read_gene_sets
from scintime_bench.api.counts import with_counts
from scintime_bench.api.loading import is_file, is_name, read_inputs
from scintime_bench.api.regulators_result import KIND, RegulatorAnalysis, load_regulators
from scintime_bench.api.running import check_costs, open_executor
from scintime_bench.config.analysis import compose_analysis
from scintime_bench.config.sweep import Sweep, sets
from scintime_bench.core.errors import require
from scintime_bench.core.nested import plain
from scintime_bench.core.parallel import count_threads, use_threads
from scintime_bench.data.assemble import distinct_names, with_inputs
from scintime_bench.data.pseudotime import ORDERINGS
from scintime_bench.data.selection.settings import Selection
from scintime_bench.report.analysis_page import write_analysis
from scintime_bench.report.regulators.page import build_page
from scintime_bench.workflows.regulators.analyse import analyse, plan_slopes
from scintime_bench.workflows.regulators.data import Prepared, prepare
from scintime_bench.workflows.regulators.settings import RegulatorSettings
from scintime_bench.workflows.rows import Choice

__all__ = ["load_regulators", "regulators"]

NO_FILTERS = {f"dataset.{field.name}": field.default for field in fields(Selection)}


def regulators(
    dataset: Any,
    *overrides: str,
    pseudotime: Any = None,
    gene_sets: str | PathLike[str] | Mapping[str, Iterable[str]] | None = None,
    regulators: Iterable[str] | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    results: str | PathLike[str] = "results",
    config_dir: str | PathLike[str] | None = None,
    **options: Any,
) -> RegulatorAnalysis:
    """Rank genes by how their edges change along pseudotime, as `scintime-bench regulators` does.

    `dataset` is an AnnData, a cells x genes DataFrame, a `Dataset`, or what `load_dataset` takes.
    `pseudotime` is a metadata column, one of our orderings, a file, or values for the cells.
    `gene_sets` is a GMT file, the name of an Enrichr library, or a mapping of names to genes.
    `overrides` are written as on the command line. Further keywords are settings such as
    `score="norm"` or `seed=1`, and `settings` takes those with a dot in their name.
    """
    from scintime_bench.tracking.analysis_log import log_analysis

    require(
        not sets(overrides, "method") and "method" not in {**(settings or {}), **options},
        "The analysis always uses scintime. Change its settings with method.params.NAME=VALUE.",
    )
    overrides, given = with_counts(
        dataset, overrides, {"method": "scintime", **(settings or {}), **options}
    )
    inputs = _route(given, overrides, pseudotime, regulators)
    sweep, own = _compose(overrides, given, config_dir)
    row, shared = sweep.rows[0], sweep.settings
    library = _gene_sets(gene_sets, row.config["encoding"])
    n_threads, folder = count_threads(shared.n_threads), Path(results).resolve()
    with use_threads(n_threads):
        prepared = _prepare(overrides, given, config_dir, inputs)
        method = row.inference.method
        job = plan_slopes(prepared.dataset, method, own, library)
        check_costs([job], shared)
        executor = open_executor(folder, shared)
        findings = analyse(
            prepared, job, executor, own, library, seed=row.seed, n_threads=n_threads
        )
    page = build_page(prepared, findings, own, method.params, with_figures=shared.report)
    config = asdict(own) | {
        "dataset": row.config["dataset"] | prepared.filters,
        "pseudotime": row.config["pseudotime"] | {"name": prepared.ordering},
        "method": {"params": dict(method.params)},
        "seed": row.seed,
        "report": shared.report,
        "gene_sets": str(gene_sets) if is_name(gene_sets) else library and "given in Python",
    }
    name = prepared.dataset.name
    record = {
        "config": config,
        "slopes_key": job.key,
        "metrics": findings.metrics,
        "findings": page.findings,
        "caveats": page.caveats,
        "tables": list(findings.tables),
    }
    saved = write_analysis(page, folder, kind=KIND, name=name, record=plain(record))
    log_analysis(
        folder,
        kind=KIND,
        name=name,
        config=config,
        metrics=findings.metrics,
        files=saved,
        uri=shared.tracking_uri,
        experiment=shared.tracking_experiment,
    )
    return load_regulators(saved)


def _route(
    given: dict[str, Any], overrides: Sequence[str], pseudotime: Any, regulators: Any
) -> dict[str, Any]:
    """Add to `given` the inputs that a config can hold, and return the others."""
    has_ordering = sets(overrides, "pseudotime")
    if isinstance(pseudotime, str) and pseudotime in ORDERINGS and not has_ordering:
        given["pseudotime"], pseudotime = pseudotime, None
    if not is_name(given["dataset"]):
        return {"pseudotime": pseudotime, "regulators": regulators}
    # The loader reads these itself, as their names tell which side of a table holds the genes.
    if regulators is not None:
        given["dataset.regulators"] = (
            regulators if is_file(regulators) else distinct_names(regulators)
        )
    if is_name(pseudotime):
        given["dataset.pseudotime"], pseudotime = pseudotime, None
    return {"pseudotime": pseudotime}


def _compose(
    overrides: Sequence[str], given: Mapping[str, Any], config_dir: str | PathLike[str] | None
) -> tuple[Sweep, RegulatorSettings]:
    axes = {key: [value] for key, value in given.items()}
    return compose_analysis(overrides, RegulatorSettings, given=axes, config_dir=config_dir)


def _prepare(
    overrides: Sequence[str],
    given: Mapping[str, Any],
    config_dir: str | PathLike[str] | None,
    inputs: dict[str, Any],
) -> Prepared:
    """Load the data unfiltered, as the paper's filters depend on what they hold."""
    sweep, own = _compose(overrides, given, config_dir)
    config = sweep.rows[0].config
    keys = {text: text.lstrip("+").partition("=")[0] for text in overrides}
    named = {*keys.values(), *given}
    values = {key: config["dataset"][key.removeprefix("dataset.")] for key in NO_FILTERS}
    chosen = {
        key.removeprefix("dataset."): value
        for key, value in values.items()
        if key in named or value != NO_FILTERS[key]
    }
    Selection(**chosen)
    others = [text for text in overrides if keys[text] not in NO_FILTERS]
    (row,) = _compose(others, {**given, **NO_FILTERS}, config_dir)[0].rows
    dataset = row.dataset.make()[0]
    as_given = Choice("given", ORDERINGS["given"])
    ordering = row.inference.pseudotime or as_given
    column = given.get("pseudotime") or inputs["pseudotime"]
    if isinstance(column, str) and column in dataset.metadata:
        # As in `infer`, the data's own column wins over an ordering or a file of that name.
        dataset, ordering = with_inputs(dataset, pseudotime=column), as_given
        inputs = inputs | {"pseudotime": None}
    dataset = with_inputs(dataset, **read_inputs(inputs))
    return prepare(dataset, ordering, chosen, own, encoding=config["encoding"])


def _gene_sets(source: Any, encoding: str) -> GeneSets | None:
    if source is None or is_name(source):
        return None if source is None else read_gene_sets(source, encoding=encoding)
    require(
        isinstance(source, Mapping) and source,
        "Give gene_sets as a GMT file, a library's name, or a mapping of names to genes.",
    )
    return {str(name): distinct_names(genes) for name, genes in source.items()}
