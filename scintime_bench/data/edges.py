"""Networks and gold standards, from files and from values in memory."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.network import Network
from scintime_bench.data import edge_matrix
from scintime_bench.data.edge_list import EdgeList, edges_from_frame, edges_from_table
from scintime_bench.data.labels import find_dates
from scintime_bench.data.table_file import read_table

logger = logging.getLogger(__name__)

PAIR = ["regulator", "target"]


def read_network(
    path: str | Path, *, encoding: str = "utf-8-sig", verbatim: bool = False
) -> Network:
    """Read predicted edges: an edge list gives a sparse network, and a matrix a dense one.

    `verbatim` keeps an entry for every row, even a repeated, zero or NaN one. Only the papers'
    scoring protocols can take such a network.
    """
    found = _read_file(path, encoding, is_prediction=True, finite=not verbatim)
    return _build_network(found, str(path), verbatim=verbatim)


def as_network(value: object, *, verbatim: bool = False) -> Network:
    """Accept a `Network`, an edge table or a regulators x targets frame."""
    source = "The network"
    found = _read_value(value, source, is_prediction=True, finite=not verbatim)
    return _build_network(found, source, verbatim=verbatim)


def read_gold_standard(
    path: str | Path,
    *,
    name: str | None = None,
    complete: bool = False,
    encoding: str = "utf-8-sig",
) -> GoldStandard:
    """Read true edges. The name defaults to the file's, without `.csv` or `.csv.gz`."""
    name = name or Path(Path(path).name.removesuffix(".gz")).stem
    found = _read_file(path, encoding, is_prediction=False)
    return _build_gold_standard(found, name=name, complete=complete, path=str(path))


def as_gold_standard(
    value: object, *, name: str = "gold_standard", complete: bool = False
) -> GoldStandard:
    """Accept a `GoldStandard`, which is kept as it is, or what `as_network` accepts."""
    if isinstance(value, GoldStandard):
        return value
    found = _read_value(value, f"Gold standard {name!r}", is_prediction=False)
    return _build_gold_standard(found, name=name, complete=complete)


def _read_file(
    path: str | Path, encoding: str, *, is_prediction: bool, finite: bool = True
) -> Network | EdgeList:
    table = read_table(path, encoding=encoding)
    if edge_matrix.is_matrix_table(table):
        return edge_matrix.network_from_table(table, finite=finite)
    return edges_from_table(table, is_prediction=is_prediction, finite=finite)


def _read_value(
    value: object, source: str, *, is_prediction: bool, finite: bool = True
) -> Network | EdgeList:
    if isinstance(value, Network):
        return value
    if not isinstance(value, pd.DataFrame):
        raise InputError(
            f"{source} is of type {type(value).__name__}. Give a DataFrame: regulators x targets, "
            "or with the columns regulator, target and weight."
        )
    if value.index.nlevels == 2:
        value = value.reset_index(allow_duplicates=True)
    if edge_matrix.is_matrix_frame(value):
        return edge_matrix.network_from_frame(value, source, finite=finite)
    return edges_from_frame(value, source, is_prediction=is_prediction, finite=finite)


def _build_network(edges: Network | EdgeList, source: str, *, verbatim: bool) -> Network:
    """Of a pair's several weights, keep the largest in magnitude, or all if `verbatim`."""
    if isinstance(edges, Network):
        return edges
    weights = edges.weights
    if weights is None:
        weights = np.ones(len(edges.regulators))
        if len(weights):
            logger.warning("%s has no weights, so all of its edges tie.", source)
    if edges.signs is not None:
        weights = np.where(edges.signs, np.copysign(weights, edges.signs), weights)
    rows, regulators = pd.factorize(edges.regulators, sort=True)
    columns, targets = pd.factorize(edges.targets, sort=True)
    shape = (len(regulators), len(targets))
    if verbatim:
        # Built from its own arrays, as the other constructors add repeated entries up.
        order = np.argsort(rows)
        starts = np.searchsorted(rows[order], np.arange(len(regulators) + 1))
        matrix = sparse.csr_array((weights[order], columns[order], starts), shape=shape)
        return Network(matrix, pd.Index(regulators), pd.Index(targets))
    pairs = pd.Index(rows * len(targets) + columns)
    if not pairs.is_unique:
        # The weight itself breaks a tie between +w and -w, so that row order never matters.
        order = np.lexsort((-weights, -np.abs(weights)))
        kept = order[~pairs[order].duplicated()]
        logger.info("%s: merged %d duplicate rows.", source, len(pairs) - len(kept))
        rows, columns, weights = rows[kept], columns[kept], weights[kept]
    matrix = sparse.csr_array((weights, (rows, columns)), shape=shape)
    matrix.eliminate_zeros()
    return Network(matrix, pd.Index(regulators), pd.Index(targets))


def _build_gold_standard(
    edges: Network | EdgeList, *, name: str, complete: bool, path: str = ""
) -> GoldStandard:
    source = path or f"Gold standard {name!r}"
    if isinstance(edges, Network):
        genes, listed = edges.targets.append(edges.regulators).unique(), edges.edges()
        edges = EdgeList(*(listed[column].to_numpy() for column in (*PAIR, "weight")))
    else:
        genes = pd.Index(pd.unique(np.append(edges.regulators, edges.targets))).sort_values()
    weights = np.ones(len(edges.regulators)) if edges.weights is None else edges.weights
    signs = edges.signs
    if signs is None:
        # Weights that are all positive are scores or labels, and say nothing about activation.
        signs = np.sign(weights).astype(np.int64) * (weights < 0).any()
    rows = pd.DataFrame(
        {
            "regulator": edges.regulators,
            "target": edges.targets,
            "sign": signs,
            "true": weights != 0,
        }
    )
    pairs = _merge_rows(rows, source)
    is_true = pairs.pop("true")
    require(is_true.any(), f"{source} has no true edge between two genes. Check the file.")
    false_edges = None
    if not is_true.all() and np.isin(weights, (-1, 0, 1)).all():
        false_edges = pairs.loc[~is_true, PAIR].reset_index(drop=True)
    elif not is_true.all():
        logger.info("%s: left out %d pairs of weight 0.", source, (~is_true).sum())
    # Published gold standards have these, so unlike in expression data they are no error.
    if dates := find_dates(pd.unique(pairs[PAIR].to_numpy().ravel())):
        logger.warning("%s has gene names that became dates: %s.", source, quote_some(dates))
    true_edges = pairs[is_true].reset_index(drop=True)
    return GoldStandard(name, true_edges, complete, false_edges, path, genes=genes)


def _merge_rows(rows: pd.DataFrame, source: str) -> pd.DataFrame:
    """Return a sorted row a pair, without self-loops. Opposite signs merge to unknown."""
    is_loop = rows["regulator"] == rows["target"]
    grouped = rows[~is_loop].groupby(PAIR)
    lowest, highest = grouped.min(), grouped.max()
    if len(disputed := lowest.index[lowest["true"] != highest["true"]]):
        raise InputError(
            f"{source} lists {disputed[0][0]!r} -> {disputed[0][1]!r} as both true and false. "
            "Keep one of its rows."
        )
    n_loops, n_duplicates = is_loop.sum(), (~is_loop).sum() - len(lowest)
    if n_loops or n_duplicates:
        logger.info(
            "%s: merged %d duplicate rows and dropped %d self-loops.", source, n_duplicates, n_loops
        )
    return highest.assign(sign=np.sign(lowest["sign"] + highest["sign"])).reset_index()
