"""Read a panel of marker rules: a table with a line for each cell type."""

import re
from pathlib import Path

from scintime_bench.analysis.cell_types import Rule, guess_lineage
from scintime_bench.core.errors import InputError, quote_some, require, suggest
from scintime_bench.data.table import Table
from scintime_bench.data.table_file import read_table

COLUMNS = ("cell_type", "present", "absent", "lineage", "yields_to")
REQUIRED = {"cell_type", "present"}
EMPTY = ("", "-", "na", "n/a", "nan", "none", "null")


def read_panel(path: Path, *, encoding: str = "utf-8-sig") -> list[Rule]:
    """Return the rules in the file's order. docs/cohort.md describes the columns."""
    table, columns = _find_columns(read_table(path, encoding=encoding))
    names = [table.row(row)[columns["cell_type"]] for row in range(len(table))]
    require(names, f"{path} has no cell types. Add a line for each.")
    rules = []
    for row, name in enumerate(names):
        fields = {key: table.row(row)[column] for key, column in columns.items()}
        fields = {key: text for key, text in fields.items() if text.casefold() not in EMPTY}
        where = {key: table.where(row, column) for key, column in columns.items()}
        require(name, f"{where['cell_type']}: the name is empty. Fill it in or delete the row.")
        require(name not in names[:row], f"{where['cell_type']}: {name!r} is there twice.")
        present = _requirements(fields.get("present", ""))
        require(present, f"{where['present']}: {name!r} has no markers. Name at least one gene.")
        others = [other.strip() for other in fields.get("yields_to", "").split("|")]
        for other in filter(None, others):
            require(
                other != name and other in names,
                f"{where['yields_to']}: {other!r} is not another type of the panel. "
                f"Separate types with |. {suggest(other, set(names) - {name})}",
            )
        absent = [gene for genes in _requirements(fields.get("absent", "")) for gene in genes]
        lineage = fields.get("lineage") or guess_lineage(name)
        rules.append(Rule(name, lineage, present, tuple(absent), tuple(filter(None, others))))
    return rules


def _find_columns(table: Table) -> tuple[Table, dict[str, int]]:
    """Find the header, which titles may precede. A column with a name near to ours is a typo."""
    for row in range(len(table)):
        keys = [re.sub(r"[\s.-]+", "_", text.lstrip("# ").casefold()) for text in table.row(row)]
        if set(keys) >= REQUIRED:
            break
    else:
        raise InputError(
            f"{table.path} needs a header with the columns cell_type and present, but it starts "
            f"with {quote_some(table.row(0))}."
        )
    for key in keys:
        require(key not in COLUMNS or keys.count(key) == 1, f"{table.path} has {key!r} twice.")
        hint = suggest(key, set(COLUMNS) - set(keys))
        require(
            key in COLUMNS or not hint.startswith("Did you mean"),
            f"{table.path} has the unknown column {key!r}. {hint}",
        )
    return table.with_header(row), {key: keys.index(key) for key in COLUMNS if key in keys}


def _requirements(text: str) -> tuple[tuple[str, ...], ...]:
    """Split `A|B C` into (A or B) and C."""
    parts = re.findall(r"[^\s,;]+", re.sub(r"\s*\|\s*", "|", text))
    return tuple(tuple(filter(None, part.split("|"))) for part in parts if part.strip("|"))
