"""Where datasets come from. A source's keyword-only parameters are its `dataset.*` settings."""

import functools
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scintime_bench.core.dataset import Dataset, Normalization
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.annotated import Annotated
from scintime_bench.data.assemble import assemble
from scintime_bench.data.catalogue import encoding_of, resolve_file
from scintime_bench.data.expression import as_annotated, as_floats
from scintime_bench.data.formats.matrices import is_path, read_matrix, refuse_unused
from scintime_bench.data.matlab import read_singe_files
from scintime_bench.data.read_cells import read_metadata, read_pseudotime
from scintime_bench.data.read_genes import read_names, read_regulators
from scintime_bench.data.selection.apply import select
from scintime_bench.data.selection.settings import Selection
from scintime_bench.data.simulate import simulate

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Parts:
    """What a source gives, not yet checked."""

    expression: pd.DataFrame | Annotated
    pseudotime: pd.DataFrame | None = None
    regulators: Sequence[str] | None = None
    planted: GoldStandard | None = None
    known_genes: Sequence[str] = ()
    """Names that tell which side of a table holds the genes, and are used for nothing else."""


def from_table(
    encoding: str,
    *,
    expression: str,
    layer: str | None = None,
    genome: str | None = None,
    transposed: bool | None = None,
    orient_by: str | None = None,
) -> Parts:
    """Read an expression file in any format, or a Cell Ranger folder."""
    path = resolve_file(expression)
    if path.suffix.lower() == ".mat":
        refuse_unused(path, layer=layer, genome=genome, transposed=transposed or None)
        return Parts(*read_singe_files(path, path.with_name("gene_list.mat")))
    data = read_matrix(path, layer=layer, genome=genome, encoding=encoding_of(expression, encoding))
    if transposed is not None:
        data = data.transpose() if transposed else data
        return Parts(replace(data, matrix=as_floats(data.matrix), may_be_transposed=False))
    if not data.may_be_transposed:
        return Parts(data)
    logger.info(
        f"{path} has {len(data.genes):,} rows and {len(data.cells):,} columns. Rows are genes, "
        "unless the names in other files say otherwise or dataset.transposed=true."
    )
    if orient_by is None:
        return Parts(data)
    names = read_names(resolve_file(orient_by), encoding=encoding_of(orient_by, encoding))
    return Parts(data, known_genes=names)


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
    selection: Selection,
    *,
    pseudotime: str | Sequence[str] | None = None,
    regulators: str | Sequence[str] | None = None,
    metadata: str | None = None,
    markers: Sequence[str] = (),
    gene_names: str | None = None,
    counts: bool | None = None,
    normalize: Normalization = True,
    recall_limit: float = 0.1,
    encoding: str = "utf-8-sig",
) -> tuple[Dataset, GoldStandard | None]:
    """Return a source's dataset and, apart from it, any network planted in it.

    The keywords, with those of `Selection`, are the settings that every dataset has. A pseudotime
    or regulators given there replace the source's own. Regulators are a file or a list of genes.
    """
    parts = source(encoding)

    def read(reader: Callable[..., Any], file: str | None, default: object) -> Any:
        if file is None:
            return default
        return reader(resolve_file(file), encoding=encoding_of(file, encoding))

    data = as_annotated(parts.expression, f"Dataset {name!r}")
    cell_table = read(read_metadata, metadata, None)
    columns = [*data.cells.columns, *(() if cell_table is None else cell_table.columns)]
    times: Any = pseudotime or parts.pseudotime
    if isinstance(pseudotime, str) and _is_file(pseudotime, columns):
        times = read(read_pseudotime, pseudotime, None)
    if isinstance(regulators, str):
        regulators = read(read_regulators, regulators, None)
    dataset, is_usable = assemble(
        data,
        name=name,
        pseudotime=times,
        regulators=parts.regulators if regulators is None else regulators,
        metadata=cell_table,
        markers=markers,
        gene_names=gene_names,
        counts=counts,
        normalize=normalize,
        recall_limit=recall_limit,
        known_genes=parts.known_genes,
    )
    return select(dataset, selection, is_usable=is_usable, encoding=encoding), parts.planted


def _is_file(name: str, columns: Sequence[str]) -> bool:
    """Tell a file from a column of cell metadata, even if neither exists."""
    return name not in columns and (not columns or is_path(resolve_file(name)))
