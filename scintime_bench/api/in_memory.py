"""Infer or score one network, with no store and no MLflow. Hydra is used only to read a name."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from scintime_bench.api.loading import (
    compose_given,
    dataset_choice,
    is_file,
    is_name,
    load_dataset,
    load_gold_standard,
    read_inputs,
)
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, pick, require
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.network import Network
from scintime_bench.data.assemble import make_dataset, with_inputs
from scintime_bench.data.edges import as_gold_standard, as_network, read_network
from scintime_bench.data.gene_names import translate_gold_standard
from scintime_bench.data.pseudotime import ORDERINGS, default_ordering
from scintime_bench.engine.adapter import adapter_method
from scintime_bench.engine.discover import find_plugins
from scintime_bench.engine.plan import check_seed
from scintime_bench.scoring.align import RankBy, align
from scintime_bench.scoring.candidates import CandidateRule, find_candidates
from scintime_bench.scoring.stability import own_candidates, stability_metrics
from scintime_bench.workflows.loader import Loader
from scintime_bench.workflows.rows import Choice, Inference, Protocol, Scoring
from scintime_bench.workflows.single import infer_one, score_one


def infer(
    method: str | PathLike[str] | Callable[..., Any],
    dataset: Any,
    *,
    pseudotime: Any = None,
    regulators: Iterable[str] | PathLike[str] | None = None,
    seed: int = 0,
    n_threads: int | None = None,
    memory_gb: float | None = None,
    **params: Any,
) -> Network:
    """Infer a network. Further keywords are the method's hyperparameters.

    `dataset` is a `Dataset`, a cells x genes DataFrame, an AnnData, or what `load_dataset` takes.
    `pseudotime` is values for the cells, a file, or the name of a metadata column or an ordering.
    `regulators` is genes, a file, or the name of a TF list.
    """
    data, is_loaded = dataset, False
    if is_name(dataset):
        # Their names tell the loader which side of a table holds the genes.
        is_loaded = pseudotime is not None and (
            not isinstance(pseudotime, str) or (pseudotime not in ORDERINGS and is_file(pseudotime))
        )
        data = load_dataset(
            dataset, pseudotime=pseudotime if is_loaded else None, regulators=regulators
        )
        pseudotime, regulators = None if is_loaded else pseudotime, None
    columns = getattr(data, "obs", getattr(data, "metadata", ()))
    is_named = isinstance(pseudotime, str) and (pseudotime in columns or pseudotime in ORDERINGS)
    files = read_inputs({"pseudotime": None if is_named else pseudotime, "regulators": regulators})
    pseudotime, regulators = pseudotime if is_named else files["pseudotime"], files["regulators"]
    is_ordering = (
        isinstance(pseudotime, str) and pseudotime in ORDERINGS and pseudotime not in columns
    )
    if isinstance(pseudotime, str) and not is_ordering:
        pick(
            "ordering or metadata column",
            pseudotime,
            dict.fromkeys([*ORDERINGS, *map(str, columns)]),
        )
    seed = check_seed(seed)
    is_given = is_loaded or pseudotime is not None
    ordering = pseudotime if is_ordering else "given" if is_given else "default"
    data = _with_inputs(data, None if is_ordering else pseudotime, regulators)
    choice = Choice(data.name, lambda: (data, None))
    inference = _inference(method, data, ordering, seed, params)
    return infer_one(inference, choice, seed=seed, n_threads=n_threads, memory_gb=memory_gb)


def _with_inputs(data: Any, pseudotime: Any, regulators: Iterable[str] | None) -> Dataset:
    if not isinstance(data, Dataset):
        return make_dataset(data, pseudotime=pseudotime, regulators=regulators)
    return with_inputs(data, pseudotime=pseudotime, regulators=regulators)


def _inference(
    method: Any, dataset: Dataset, ordering: str, seed: int, params: dict[str, Any]
) -> Inference:
    """Bind an adapter without Hydra, unless its members or its ordering have a config to read."""
    adapter = method if callable(method) else find_plugins("methods").get(str(method))
    if adapter is not None:
        bound = adapter_method(getattr(method, "__name__", str(method)), adapter, params)
        if ordering == "default":
            ordering = default_ordering(
                bound.preferred_pseudotime, has_markers=bool(dataset.markers)
            )
        if not bound.uses_pseudotime and "networks" not in bound.inputs:
            return Inference(bound, None)
        if ordering in ("given", "markers") and "networks" not in bound.inputs:
            return Inference(bound, Choice(ordering, ORDERINGS[ordering]))
    given = {"dataset": dataset, "method": method, "pseudotime": ordering, "seed": seed}
    given |= {f"method.params.{name}": value for name, value in params.items()}
    return compose_given(given).inference


def score(
    network: Network | pd.DataFrame | str | PathLike[str],
    gold_standard: Any,
    dataset: Any = None,
    *,
    recall_limit: float | None = None,
    rank_by: RankBy = None,
    protocol: Protocol = "default",
    candidates: CandidateRule = "default",
    n_permutations: int = Scoring.n_permutations,
    views: bool = Scoring.views,
) -> dict[str, float]:
    """Score a network against a gold standard, each an object, a table, a matrix or a file.

    The candidate pairs come from the dataset's genes or, with no dataset, the gold standard's.
    The keywords are the settings of the same names, which docs/metrics.md explains.
    """
    scoring = Scoring(recall_limit, rank_by, protocol, candidates, n_permutations, views)
    truth, dataset = _truth_and_dataset(gold_standard, dataset)
    return score_one(_network(network, verbatim=scoring.follows_paper), truth, dataset, scoring)


def stability(
    first: Network | pd.DataFrame | str | PathLike[str],
    second: Network | pd.DataFrame | str | PathLike[str],
    gold_standard: Any = None,
    dataset: Any = None,
    *,
    n_top: int | None = None,
    rank_by: RankBy = None,
) -> dict[str, float]:
    """Return the Jaccard index of two networks' `n_top` best edges, and Spearman of all scores.

    With a gold standard, only its candidates count, and `n_top` defaults to its true edges.
    """
    networks = _network(first), _network(second)
    if gold_standard is not None:
        candidates = find_candidates(*_truth_and_dataset(gold_standard, dataset))
    elif n_top is not None and dataset is None:
        candidates = own_candidates(*networks)
    else:
        raise InputError("Give a gold standard, or else n_top and no dataset.")
    n_top = candidates.n_true if n_top is None else n_top
    require(n_top >= 1, f"n_top={n_top} must be at least 1.")
    one, other = (align(network, candidates, rank_by=rank_by) for network in networks)
    return stability_metrics(one, other, n_top=n_top)


def _truth_and_dataset(gold_standard: Any, dataset: Any) -> tuple[GoldStandard, Dataset | None]:
    if is_name(gold_standard) and is_name(dataset):
        # One loader reads the dataset once, for both.
        row, loader = compose_given({"gold_standard": gold_standard, "dataset": dataset}), Loader()
        return loader.gold_standard(row.gold_standard, row.dataset), loader.dataset(row.dataset)
    if dataset is not None:
        dataset = load_dataset(dataset) if is_name(dataset) else dataset_choice(dataset)
    if is_name(gold_standard):
        return load_gold_standard(gold_standard, dataset), dataset
    return translate_gold_standard(as_gold_standard(gold_standard), dataset), dataset


def _network(value: object, *, verbatim: bool = False) -> Network:
    if isinstance(value, str | PathLike):
        return read_network(Path(value), verbatim=verbatim)
    return as_network(value, verbatim=verbatim)
