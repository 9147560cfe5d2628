"""Find the regulator, target, weight and sign of each edge, in a file or in a DataFrame."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.data.headers import find_roles, is_significance, names_both_genes, simplify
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
TRUTH_VALUES = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


@dataclass(frozen=True)
class EdgeList:
    """Parallel arrays with an entry a row. Duplicates and self-loops are still there."""

    regulators: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None
    signs: np.ndarray | None = None
    """1, -1, or 0 for unknown."""


def edges_from_table(table: Table, *, is_prediction: bool) -> EdgeList:
    """Read the edge list in a file."""
    source = str(table.path)
    table = _take_header(table)
    header = list(table.header) or [""] * len(table.columns)
    words = {
        column: {text.casefold() for text in set(table.texts(column))}
        for column in range(len(header))
        if table.holds_text(column)
    }
    truths = [column for column in words if words[column] <= TRUTH_VALUES.keys()]
    numeric = [column for column in range(len(header)) if column not in words or column in truths]
    signed = [column for column in words if words[column] <= SIGNS.keys()]
    roles = _assign_roles(header, numeric, signed, source, is_prediction=is_prediction)
    regulators, targets = table.names(roles["regulator"]), table.names(roles["target"])
    weights = None
    if roles.get("weight") in truths:
        weights = np.array([TRUTH_VALUES[text.casefold()] for text in table.texts(roles["weight"])])
    elif "weight" in roles:
        weights = parse_numbers(table, [roles["weight"]]).ravel()
    signs = _parse_signs(table.texts(roles["sign"]), source) if "sign" in roles else None
    return EdgeList(regulators, targets, weights, signs)


def edges_from_frame(frame: pd.DataFrame, source: str, *, is_prediction: bool) -> EdgeList:
    """Read the edge list in a DataFrame, by the same rules as in a file."""
    columns = [frame.iloc[:, position].infer_objects() for position in range(frame.shape[1])]
    header = [name if isinstance(name, str) else "" for name in frame.columns]
    numeric = [
        position
        for position, column in enumerate(columns)
        if pd.api.types.is_numeric_dtype(column) or frame.empty
    ]
    signed = [
        position
        for position, column in enumerate(columns)
        if position not in numeric
        and all(str(word).casefold() in SIGNS for word in column.unique())
    ]
    roles = _assign_roles(header, numeric, signed, source, is_prediction=is_prediction)
    regulators = as_names(columns[roles["regulator"]], f"{source}: regulator").to_numpy(object)
    targets = as_names(columns[roles["target"]], f"{source}: target").to_numpy(object)
    weights = None
    if "weight" in roles:
        weights = columns[roles["weight"]].to_numpy(np.float64, na_value=np.nan)
        if len(bad := np.flatnonzero(~np.isfinite(weights))):
            raise InputError(
                f"{source}: the weight of {regulators[bad[0]]!r} -> {targets[bad[0]]!r} is "
                f"{weights[bad[0]]}. Put a number there, or delete the row."
            )
    signs = _parse_signs(columns[roles["sign"]].to_numpy(), source) if "sign" in roles else None
    return EdgeList(regulators, targets, weights, signs)


def _take_header(table: Table) -> Table:
    """Set the header apart, if the table has one."""
    first = table.row(0)
    if not first[0]:
        return table.with_header()
    if any(is_number(field) or SIGNS.get(field.casefold()) for field in first):
        return table
    body = table.with_header()
    # A header's word that turns up again below is a gene's name, as `TF` and `Gene1` can be.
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
    return any(not set(row[:2]).isdisjoint(body.texts(column)) for column in range(len(row[:2])))


def _assign_roles(
    header: list[str],
    numeric: Collection[int],
    signed: Collection[int],
    source: str,
    *,
    is_prediction: bool,
) -> dict[str, int]:
    """Give columns their roles: by name where the header says, else by position and content."""
    roles = find_roles(header)
    # An unnamed column before named ones holds row numbers.
    columns = range(1 if any(header) and not header[0] else 0, len(header))
    if not names_both_genes(header):
        described = [roles[role] for role in ("weight", "sign") if role in roles]
        free = [column for column in columns if column not in signed and column not in described]
        genes = dict(zip(("regulator", "target"), free, strict=False))
        require(
            len(genes) == 2
            and all(roles.get(role, column) == column for role, column in genes.items())
            and (genes["regulator"] in numeric) == (genes["target"] in numeric),
            f"{source} needs a column of regulators and a column of targets. "
            "Name them 'regulator' and 'target' in a header.",
        )
        roles |= genes
    spare = [column for column in columns if column not in roles.values()]
    if "sign" not in roles and (found := [column for column in spare if column in signed]):
        roles["sign"] = found[0]
    if "weight" in roles and roles["weight"] not in numeric:
        column = roles.pop("weight")
        if column in signed:
            roles.setdefault("sign", column)
        elif is_prediction:
            raise InputError(f"{source}: {header[column]!r} holds text. Weights must be numbers.")
    if "weight" not in roles:
        candidates = [column for column in spare if column in numeric]
        roles |= _guess_weight(header, candidates, source, is_prediction=is_prediction)
    return roles


def _guess_weight(
    header: list[str], candidates: list[int], source: str, *, is_prediction: bool
) -> dict[str, int]:
    """Choose among columns of numbers whose names are not the usual ones."""
    if not any(header):
        # Further to the right, a headerless gold standard has identifiers, such as PubMed's.
        candidates = [column for column in candidates if is_prediction or column == 2]
    usable = [column for column in candidates if not is_significance(header[column])]
    scores = [column for column in usable if simplify(header[column]).endswith(("score", "weight"))]
    if len(chosen := scores or usable) == 1:
        return {"weight": chosen[0]}
    labels = [header[column] or f"column {column + 1}" for column in candidates]
    require(
        not (is_prediction and candidates),
        f"{source}: cannot take the weights from {quote_some(labels)}. "
        "Name one column 'weight', with larger magnitudes for stronger edges.",
    )
    return {}


def _parse_signs(values: np.ndarray, source: str) -> np.ndarray:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    words = [str(value).strip().casefold() for value in distinct]
    known = SIGNS | {
        word: int(np.sign(float(word.replace(",", ".")))) for word in words if is_number(word)
    }
    require(
        set(words) != {"0", "1"},
        f"{source}: the column of signs holds 0 and 1, which could be labels. "
        "Name it 'label' if 0 marks a false edge; otherwise write the signs as + and -.",
    )
    if unknown := [word for word in words if word not in known]:
        logger.warning("%s: took the signs %s as unknown.", source, quote_some(unknown))
    return np.array([known.get(word, 0) for word in words], dtype=np.int64)[codes]
