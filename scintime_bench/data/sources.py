"""Where datasets come from. A source's keyword-only parameters are its `dataset.*` settings."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.assemble import make_dataset
from scintime_bench.data.catalogue import resolve_file
from scintime_bench.data.matlab import read_singe_files
from scintime_bench.data.read import (
    read_expression,
    read_metadata,
    read_pseudotime,
    read_regulators,
)
from scintime_bench.data.simulate import simulate


@dataclass(frozen=True, eq=False)
class Parts:
    """What a source gives, not yet checked."""

    expression: pd.DataFrame
    pseudotime: pd.DataFrame | None = None
    regulators: Sequence[str] | None = None
    planted: GoldStandard | None = None


def from_table(encoding: str, *, expression: str) -> Parts:
    """Read a CSV or TSV file with genes in rows."""
    return Parts(read_expression(resolve_file(expression), encoding=encoding))


def from_singe_files(encoding: str, *, expression: str, genes: str) -> Parts:
    """Read SINGE's pair of .mat files."""
    return Parts(*read_singe_files(resolve_file(expression), resolve_file(genes)))


# `wraps` lends it the simulator's signature, so that the defaults are written once.
@functools.wraps(simulate, assigned=())
def from_simulator(encoding: str, **settings: Any) -> Parts:
    """Simulate a dataset together with the network behind it."""
    simulation = simulate(**settings)
    dataset = simulation.dataset
    expression = pd.DataFrame(dataset.expression, index=dataset.cells, columns=dataset.genes)
    return Parts(expression, dataset.pseudotime, planted=simulation.gold_standard)


SOURCES: dict[str, Callable[..., Parts]] = {
    "table": from_table,
    "singe_files": from_singe_files,
    "simulator": from_simulator,
}


def load_source(
    name: str,
    source: Callable[[str], Parts],
    *,
    pseudotime: str | None = None,
    regulators: str | None = None,
    metadata: str | None = None,
    markers: Sequence[str] = (),
    counts: bool | None = None,
    normalize: bool = True,
    recall_limit: float = 0.1,
    encoding: str = "utf-8-sig",
) -> tuple[Dataset, GoldStandard | None]:
    """Return a source's dataset and, apart from it, any network planted in it.

    The keywords are the settings that every dataset has. Files named there replace the source's
    own pseudotime or regulators.
    """
    parts = source(encoding)

    def read(reader: Callable[..., Any], file: str | None, default: object) -> Any:
        return default if file is None else reader(resolve_file(file), encoding=encoding)

    dataset = make_dataset(
        parts.expression,
        name=name,
        pseudotime=read(read_pseudotime, pseudotime, parts.pseudotime),
        regulators=read(read_regulators, regulators, parts.regulators),
        metadata=read(read_metadata, metadata, None),
        markers=markers,
        counts=counts,
        normalize=normalize,
        recall_limit=recall_limit,
    )
    return dataset, parts.planted
