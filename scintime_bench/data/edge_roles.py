"""Decide which columns of an edge table hold the regulator, target, weight and sign."""

import logging
from collections.abc import Sequence
from typing import Literal, TypeAlias

from scintime_bench.core.errors import quote_some, require
from scintime_bench.data.headers import find_roles, is_significance, names_both_genes, simplify

logger = logging.getLogger(__name__)

Content: TypeAlias = Literal["text", "signs", "numbers", "labels", "truths"]
"""What a column holds. Labels are 0 and 1; truths are words such as true and false."""
BINARY = ("labels", "truths")
NUMERIC = ("numbers", *BINARY)


def assign_roles(
    header: Sequence[str], contents: Sequence[Content], source: str, *, is_prediction: bool
) -> dict[str, int]:
    """Go by name where the header says, else by position and content. No name is `""`."""
    roles = find_roles(header)
    # An unnamed column before named ones holds row numbers.
    columns = range(1 if any(header) and not header[0] else 0, len(header))
    if not names_both_genes(header):
        roles |= _guess_genes(roles, columns, contents, source)
    if (
        not is_prediction
        and "weight" not in roles
        and "sign" in roles
        and contents[roles["sign"]] == "truths"
    ):
        # A heading such as `interaction` may be over signs, but true and false are none.
        logger.warning("%s: took %r to mark true and false edges.", source, header[roles["sign"]])
        roles["weight"] = roles.pop("sign")
    spare = [column for column in columns if column not in roles.values()]
    if "weight" in roles and contents[roles["weight"]] not in NUMERIC:
        column = roles.pop("weight")
        require(
            contents[column] == "signs" or not is_prediction,
            f"{source}: {header[column]!r} holds text. Weights must be numbers.",
        )
        require(
            is_prediction or simplify(header[column]) != "label",
            f"{source}: {header[column]!r} holds words. Write labels as 1 and 0, or name the "
            "column 'sign' if they mean activation and repression.",
        )
        spare.insert(0, column)
    if signed := [column for column in spare if contents[column] == "signs"]:
        roles.setdefault("sign", signed[0])
    if "weight" in roles:
        return roles
    numeric = [column for column in spare if contents[column] in NUMERIC]
    if is_prediction:
        return roles | _guess_weight(header, numeric, source)
    return roles | _guess_label(header, numeric, contents, source)


def _guess_genes(
    roles: dict[str, int], columns: range, contents: Sequence[Content], source: str
) -> dict[str, int]:
    taken = [roles.get("weight"), roles.get("sign")]
    free = [column for column in columns if contents[column] != "signs" and column not in taken]
    genes = dict(zip(("regulator", "target"), free, strict=False))
    is_name_and_value = [contents[column] in NUMERIC for column in free] == [False, True]
    require(
        len(genes) == 2
        and all(roles.get(role, column) == column for role, column in genes.items())
        and not is_name_and_value,
        f"{source} needs a column of regulators and a column of targets. "
        "Name them 'regulator' and 'target' in a header.",
    )
    return genes


def _guess_weight(header: Sequence[str], numeric: list[int], source: str) -> dict[str, int]:
    usable = [column for column in numeric if not is_significance(header[column])]
    scores = [column for column in usable if simplify(header[column]).endswith(("score", "weight"))]
    if len(chosen := scores or usable) == 1:
        return {"weight": chosen[0]}
    names = [header[column] or f"column {column + 1}" for column in numeric]
    require(
        not numeric,
        f"{source}: cannot take the weights from {quote_some(names)}. "
        "Name one column 'weight', with larger magnitudes for stronger edges.",
    )
    return {}


def _guess_label(
    header: Sequence[str], numeric: list[int], contents: Sequence[Content], source: str
) -> dict[str, int]:
    """A gold standard's other numbers, such as distances or PubMed ids, must not decide edges."""
    if not any(header):
        return {"weight": 2} if 2 in numeric else {}
    if len(numeric) == 1 and contents[numeric[0]] in BINARY:
        logger.warning("%s: took %r to mark true and false edges.", source, header[numeric[0]])
        return {"weight": numeric[0]}
    if labels := [header[column] for column in numeric if contents[column] in BINARY]:
        logger.warning(
            "%s: every row counts as true. If 0 in %s marks a false edge, name it 'label'.",
            source,
            quote_some(labels),
        )
    return {}
