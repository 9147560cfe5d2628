"""Find the regulator, target, weight and sign of each edge, in a file or in a DataFrame."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.data.edge_roles import Content, assign_roles
from scintime_bench.data.headers import find_roles, names_both_genes, simplify
from scintime_bench.data.labels import as_names
from scintime_bench.data.layout import MISSING, is_number
from scintime_bench.data.numeric import parse_numbers
from scintime_bench.data.table import Table

logger = logging.getLogger(__name__)

_POSITIVE = "+ 1 +1 1.0 activation activates activator activating positive up stimulation"
_NEGATIVE = (
    "- \N{MINUS SIGN} -1 -1.0 repression represses repressor repressing negative down "
    "inhibition inhibits inhibitor"
)
SIGNS = (
    dict.fromkeys(_POSITIVE.split(), 1)
    | dict.fromkeys(_NEGATIVE.split(), -1)
    | dict.fromkeys(("0", "0.0", "?", "+-", "unknown", *MISSING), 0)
)
TRUTH_VALUES = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "t": 1.0, "f": 0.0}
# These two are signs, except under the heading `label`.
LABELS = TRUTH_VALUES | {"positive": 1.0, "negative": 0.0}
N_SAMPLED_ROWS = 10_000


@dataclass(frozen=True)
class EdgeList:
    """Parallel arrays with an entry a row. Duplicates and self-loops are still there."""

    regulators: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None
    signs: np.ndarray | None = None
    """1, -1, or 0 for unknown."""


def edges_from_table(table: Table, *, is_prediction: bool, finite: bool = True) -> EdgeList:
    """Read the edge list in a file. Unless `finite`, weights may be missing or infinite."""
    source = str(table.path)
    is_sif = table.path.name.lower().removesuffix(".gz").endswith(".sif")
    require(
        not is_sif or len(table.columns) == 3,
        f"{source} must have a source, a type and one target on each line. Export it as a table.",
    )
    # Cytoscape's format has no header, and puts the kind of edge between its genes.
    table = replace(table, header=["source", "type", "target"]) if is_sif else _take_header(table)
    header = list(table.header) or [""] * len(table.columns)
    contents = [_table_content(table, column, name) for column, name in enumerate(header)]
    roles = assign_roles(header, contents, source, is_prediction=is_prediction)
    if (
        is_sif
        and contents[1] == "text"
        and SIGNS.keys().isdisjoint(map(str.casefold, table.texts(1)))
    ):
        # Kinds such as `pd`, for protein-DNA, are no signs.
        del roles["sign"]
    regulators, targets = table.names(roles["regulator"]), table.names(roles["target"])
    weights = _parse_weights(table, roles["weight"], finite=finite) if "weight" in roles else None
    signs = (
        _parse_signs(table.texts(roles["sign"]), source, is_prediction) if "sign" in roles else None
    )
    return EdgeList(regulators, targets, weights, signs)


def edges_from_frame(
    frame: pd.DataFrame, source: str, *, is_prediction: bool, finite: bool = True
) -> EdgeList:
    """Read the edge list in a DataFrame, by the same rules as in a file."""
    columns = [frame.iloc[:, position].infer_objects() for position in range(frame.shape[1])]
    header = [name if isinstance(name, str) else "" for name in frame.columns]
    contents = list(map(_frame_content, columns, header))
    roles = assign_roles(header, contents, source, is_prediction=is_prediction)
    require(
        names_both_genes(header) or not pd.api.types.is_float_dtype(columns[roles["target"]]),
        f"{source} has values where names should be. Give numbers only, as regulators x targets, "
        "or the columns regulator, target and weight.",
    )
    regulators = as_names(columns[roles["regulator"]], f"{source}: regulator").to_numpy(object)
    targets = as_names(columns[roles["target"]], f"{source}: target").to_numpy(object)
    weights = None
    if "weight" in roles:
        column = columns[roles["weight"]]
        if not pd.api.types.is_numeric_dtype(column):
            column = column.astype(object).map(lambda word: LABELS.get(str(word).casefold(), word))
        numbers = pd.to_numeric(column, errors="coerce")
        weights = numbers.to_numpy(np.float64, na_value=np.nan)
        if finite and len(bad := np.flatnonzero(~np.isfinite(weights))):
            raise InputError(
                f"{source}: the weight of {regulators[bad[0]]!r} -> {targets[bad[0]]!r} is "
                f"{weights[bad[0]]}. Put a number there, or delete the row."
            )
    signs = (
        _parse_signs(columns[roles["sign"]].to_numpy(), source, is_prediction)
        if "sign" in roles
        else None
    )
    return EdgeList(regulators, targets, weights, signs)


def _take_header(table: Table) -> Table:
    """Set the header apart, if the table has one."""
    first = table.row(0)
    if not first[0]:
        return table.with_header()
    if any(is_number(field) or SIGNS.get(field.casefold()) for field in first):
        return table
    body = table.with_header()
    if names_both_genes(first):
        return body
    if len(body) and names_both_genes(body.row(0)) and not _recurs(body.with_header(), body.row(0)):
        return body.with_header()
    if _recurs(body, first):
        return table
    is_above_values = len(body) and any(
        name and (is_number(field) or SIGNS.get(field.casefold()))
        for name, field in zip(first[2:], body.row(0)[2:], strict=True)
        if name.casefold() not in SIGNS
    )
    has_known_names = find_roles(name for name in first if name != "TF")
    return body if has_known_names or is_above_values or first[:2] == ["V1", "V2"] else table


def _recurs(body: Table, row: list[str]) -> bool:
    """Tell whether a row's words turn up again below: `TF` and `Gene1` can name genes too."""
    return any(not set(row[:2]).isdisjoint(body.texts(column)) for column in range(len(row[:2])))


def _table_content(table: Table, column: int, name: str) -> Content:
    words = set(table.texts(column, limit=N_SAMPLED_ROWS))
    return _content(words, name, is_numeric=not table.holds_text(column))


def _frame_content(column: pd.Series, name: str) -> Content:
    words = set(map(str, column.iloc[:N_SAMPLED_ROWS].unique()))
    return _content(words, name, is_numeric=column.empty or pd.api.types.is_numeric_dtype(column))


def _content(words: set[str], name: str, *, is_numeric: bool) -> Content:
    folded = {word.casefold() for word in words}
    is_label = simplify(name) == "label"
    if folded and folded <= (LABELS if is_label else TRUTH_VALUES).keys():
        # T is also a gene, so alone it needs the heading.
        return "truths" if is_label or folded != {"t"} else "text"
    if folded and folded <= {"0", "1", "0.0", "1.0", *TRUTH_VALUES}:
        return "labels"
    if is_numeric:
        return "numbers"
    return "signs" if folded <= SIGNS.keys() else "text"


def _parse_weights(table: Table, column: int, *, finite: bool) -> np.ndarray:
    if table.holds_text(column):
        weights = np.array([LABELS.get(word.casefold()) for word in table.texts(column)])
        if None not in weights:
            return weights.astype(np.float64)
    return parse_numbers(table, [column], finite=finite).ravel()


def _parse_signs(values: np.ndarray, source: str, is_prediction: bool) -> np.ndarray:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    words = [str(value).strip().casefold() for value in distinct]
    known = SIGNS | {
        word: int(np.sign(float(word.replace(",", ".")))) for word in words if is_number(word)
    }
    require(
        is_prediction or (set(words) != {"0", "1"} and not set(words) & {"false", "f", "no"}),
        f"{source}: the column of signs holds 0 and 1, or true and false, which could be "
        "labels. Name it 'label' if it marks false edges; else write the signs as + and -.",
    )
    if unknown := [word for word in words if word not in known]:
        logger.warning("%s: took the signs %s as unknown.", source, quote_some(unknown))
    return np.array([known.get(word, 0) for word in words], dtype=np.int64)[codes]
