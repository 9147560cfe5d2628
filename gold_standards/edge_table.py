"""True edges from a file: an edge list, a table of 0/1 labels, or a matrix."""

from scintime_bench.core.errors import InputError
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.catalogue import encoding_of, resolve_file
from scintime_bench.data.edges import read_gold_standard


def build(
    *, file: str | None = None, complete: bool = False, encoding: str = "utf-8-sig"
) -> GoldStandard:
    """Read `file`, a path or `public:<name>`. If `complete`, every unlisted pair is false."""
    if not file:
        raise InputError("The gold standard 'edge_table' needs a file. Give one with --gold.")
    return read_gold_standard(
        resolve_file(file), complete=complete, encoding=encoding_of(file, encoding)
    )
