"""Infer or score one network, with no store and no MLflow. Hydra is used only to read a name."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from scintime_bench.api.loading import dataset_choice, is_name, load_dataset, load_gold_standard
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.network import Network
from scintime_bench.data.assemble import make_dataset, with_inputs
from scintime_bench.data.edges import as_gold_standard, as_network, read_network
from scintime_bench.data.pseudotime import ORDERINGS, default_ordering
from scintime_bench.engine.adapter import adapter_method
from scintime_bench.engine.discover import find_plugins
from scintime_bench.workflows.rows import Choice, Inference, Scoring
from scintime_bench.workflows.single import infer_one, score_one


def infer(
    method: str | PathLike[str] | Callable[..., Any],
    dataset: Any,
    *,
    pseudotime: Any = None,
    regulators: Iterable[str] | None = None,
    seed: int = 0,
    n_threads: int | None = None,
    **params: Any,
) -> Network:
    """Infer a network. Further keywords are the method's hyperparameters.

    `dataset` is a `Dataset`, a cells x genes DataFrame, an AnnData, or what `load_dataset` takes.
    `pseudotime` is values for the cells, the name of a metadata column, or that of an ordering.
    """
    data = load_dataset(dataset) if is_name(dataset) else dataset
    columns = getattr(data, "obs", getattr(data, "metadata", ()))
    is_ordering = (
        isinstance(pseudotime, str) and pseudotime in ORDERINGS and pseudotime not in columns
    )
    ordering = pseudotime if is_ordering else "default" if pseudotime is None else "given"
    data = _with_inputs(data, None if is_ordering else pseudotime, regulators)
    choice = Choice(data.name, lambda: (data, None))
    inference = _inference(method, data, ordering, seed, params)
    return infer_one(inference, choice, seed=seed, n_threads=n_threads)


def _with_inputs(data: Any, pseudotime: Any, regulators: Iterable[str] | None) -> Dataset:
    if not isinstance(data, Dataset):
        return make_dataset(data, pseudotime=pseudotime, regulators=regulators)
    return with_inputs(data, pseudotime=pseudotime, regulators=regulators)


def _inference(
    method: Any, dataset: Dataset, ordering: str, seed: int, params: dict[str, Any]
) -> Inference:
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
    from scintime_bench.config.sweep import compose_row

    given = {"dataset": dataset, "method": method, "pseudotime": ordering, "seed": seed}
    given |= {f"method.params.{name}": value for name, value in params.items()}
    return compose_row(given={key: [value] for key, value in given.items()}).rows[0].inference


def score(
    network: Network | pd.DataFrame | str | PathLike[str],
    gold_standard: Any,
    dataset: Any = None,
    *,
    recall_limit: float | None = None,
    rank_by: Literal["magnitude", "value"] | None = None,
) -> dict[str, float]:
    """Score a network against a gold standard, each an object, a table, a matrix or a file.

    The candidate pairs come from the dataset's genes or, with no dataset, the gold standard's.
    """
    if is_name(gold_standard):
        truth = load_gold_standard(gold_standard, dataset)
    else:
        truth = as_gold_standard(gold_standard)
    if dataset is not None:
        dataset = load_dataset(dataset) if is_name(dataset) else dataset_choice(dataset)
    edges = (
        read_network(Path(network)) if isinstance(network, str | PathLike) else as_network(network)
    )
    return score_one(edges, truth, dataset, Scoring(recall_limit, rank_by))
