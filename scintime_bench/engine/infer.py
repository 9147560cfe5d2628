"""Run a method in this process, and turn what it returns into a checked network."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, MethodError, UnsuitableDataError, quote_some
from scintime_bench.core.method import Job
from scintime_bench.core.names import locate
from scintime_bench.core.nested import flatten
from scintime_bench.core.network import Extra, Network
from scintime_bench.data.edges import as_network
from scintime_bench.engine.inputs import gather_inputs

logger = logging.getLogger(__name__)


def infer_network(job: Job, networks: Sequence[Network] = ()) -> Network:
    """Return the dataset's regulators x genes, with no self-edges. `networks` are the members'."""
    pseudotime = job.dataset.pseudotime
    if "pseudotime" in job.method.inputs and pseudotime is not None and pseudotime.shape[1] > 1:
        network = _infer_per_branch(job, pseudotime, networks)
    else:
        network = _infer_once(job, job.dataset, networks)
    if not _stored_values(network.weights).any():
        raise MethodError(f"{job.method.name} returned an empty network: it has no non-zero edge.")
    return network


def _infer_per_branch(job: Job, pseudotime: pd.DataFrame, networks: Sequence[Network]) -> Network:
    """Run a single-trajectory method on each branch. An edge keeps its largest magnitude."""
    merged: Network | None = None
    extras: dict[str, Extra] = {}
    refusals = []
    for branch in pseudotime:
        try:
            network = _infer_once(
                job, replace(job.dataset, pseudotime=pseudotime[[branch]]), networks
            )
        except UnsuitableDataError as error:
            refusals.append(f"Branch {branch!r}: {error}")
            continue
        extras |= {f"{name}/{branch}": value for name, value in network.extras.items()}
        merged = network if merged is None else _keep_strongest(merged, network)
    if merged is None:
        raise UnsuitableDataError(refusals[0])
    for refusal in refusals:
        logger.warning("%s left out a branch. %s", job.method.name, refusal)
    return replace(merged, extras=extras | {"n_branches_skipped": len(refusals)})


def _keep_strongest(first: Network, second: Network) -> Network:
    old, new = first.weights, second.weights
    if isinstance(old, np.ndarray) or isinstance(new, np.ndarray):
        old, new = first.to_frame().to_numpy(), second.to_frame().to_numpy()
        return replace(first, weights=np.where(abs(new) > abs(old), new, old))
    stronger = abs(new) > abs(old)
    return replace(first, weights=sparse.csr_array(old - old * stronger + new * stronger))


def _infer_once(job: Job, dataset: Dataset, networks: Sequence[Network]) -> Network:
    method = job.method
    inputs = gather_inputs(method, dataset, seed=job.seed, networks=networks)
    result = method.function(**inputs, **method.params)
    del inputs
    try:
        network = _align(as_network(result), dataset)
    except InputError as error:
        raise MethodError(f"{method.name} returned no usable network. {error}") from error
    if n_bad := np.count_nonzero(~np.isfinite(_stored_values(network.weights))):
        raise MethodError(f"{method.name} returned {n_bad:,} weights that are NaN or infinite.")
    extras = {name: _as_extra(name, value) for name, value in flatten(network.extras).items()}
    return replace(network, extras=extras)


def _as_extra(name: str, value: object) -> Extra:
    """Return a number, a text or a table, which are what can be stored and logged."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | int | float | str):
        return value
    if (
        isinstance(value, list | tuple | np.ndarray | pd.Series | pd.DataFrame)
        and 0 < np.ndim(value) <= 2
    ):
        return _flat(pd.DataFrame(value))
    logger.warning("The extra %r is no number, text or table, so only its text is kept.", name)
    return str(value)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """Turn levels of labels, which JSON cannot hold, into columns and joined names."""
    if table.columns.nlevels > 1:
        table = table.set_axis(["/".join(map(str, parts)) for parts in table.columns], axis=1)
    return table.reset_index(allow_duplicates=True) if table.index.nlevels > 1 else table


def _align(network: Network, dataset: Dataset) -> Network:
    """Lay the weights out as the dataset's regulators x genes, and clear the self-edges."""
    genes = dataset.genes
    regulators = genes if dataset.regulators is None else dataset.regulators
    sources, columns = locate(network.regulators, genes), locate(network.targets, genes)
    foreign = network.regulators[sources < 0].union(network.targets[columns < 0])
    if len(foreign) and (columns < 0).all():
        raise InputError(f"Its genes ({foreign[0]!r}) are not the dataset's ({genes[0]!r}).")
    if len(foreign):
        logger.warning(
            "Left out edges of genes that are not in the dataset: %s", quote_some(foreign)
        )
    rows = np.append(regulators.get_indexer(genes), -1)[sources]
    own_columns = genes.get_indexer(regulators)
    shape = (len(regulators), len(genes))
    if isinstance(network.weights, np.ndarray):
        weights = np.zeros(shape, dtype=np.result_type(network.weights.dtype, np.float32))
        known = np.flatnonzero(columns >= 0)
        is_in_order = np.array_equal(columns, np.arange(len(genes)))
        old, new = (slice(None), slice(None)) if is_in_order else (known, columns[known])
        # A row at a time needs no second copy of a matrix that may fill much of the memory.
        for position in np.flatnonzero(rows >= 0):
            weights[rows[position], new] = network.weights[position, old]
        weights[np.arange(len(regulators)), own_columns] = 0
        return Network(weights, regulators, genes, network.extras)
    entries = sparse.coo_array(network.weights)
    rows, columns = rows[entries.row], columns[entries.col]
    kept = (rows >= 0) & (columns >= 0) & (columns != own_columns[rows])
    matrix = sparse.csr_array((entries.data[kept], (rows[kept], columns[kept])), shape=shape)
    return Network(matrix, regulators, genes, network.extras)


def _stored_values(weights: np.ndarray | sparse.csr_array) -> np.ndarray:
    return weights if isinstance(weights, np.ndarray) else weights.data
