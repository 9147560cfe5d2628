"""The names that tools give to the columns of edge tables and regulator lists."""

import re
from collections.abc import Iterable

# Within a role, an earlier name is preferred.
_NAMES = {
    "regulator": "regulator tf transcriptionfactor source from gene1 genea node1 regulatory "
    "regulating factor parent src",
    "target": "target to gene2 geneb node2 tg regulated child dst gene",
    "weight": "weight edgeweight importance label score strength coefficient coef coefmean "
    "correlation confidence probability value",
    "sign": "sign type effect mor mode regulation interaction",
}


def simplify(name: object) -> str:
    """Reduce a column's name to its stem: `Target gene symbols` becomes `target`."""
    letters = re.sub(r"[\W_]", "", str(name).casefold())
    return re.sub(r"(?<=.)(gene)?(name|symbol|id)?s?$", "", letters, count=1)


def find_roles(header: Iterable[object]) -> dict[str, int]:
    """Return the positions of the `regulator`, `target`, `weight` and `sign` columns found."""
    stems = [simplify(name) for name in header]
    roles = {}
    for role, names in _NAMES.items():
        if found := [stems.index(name) for name in names.split() if name in stems]:
            roles[role] = found[0]
    # `gene` is the target beside `TF`, but the regulator beside `target`.
    if "regulator" not in roles and "gene" in stems and stems[roles["target"]] != "gene":
        roles["regulator"] = stems.index("gene")
    return roles


def names_both_genes(header: Iterable[object]) -> bool:
    """Tell whether a header has a regulator column and a target column."""
    return {"regulator", "target"} <= find_roles(header).keys()


def is_significance(name: object) -> bool:
    """Tell whether a column's name says that smaller values are the stronger ones."""
    pattern = r".*rank|(adj(usted)?)?[pq](val(ue)?)?(adj(ust(ed)?)?)?|fdr|.*[pq]value"
    return re.fullmatch(pattern, simplify(name)) is not None
