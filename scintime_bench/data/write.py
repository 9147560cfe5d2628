"""Write a network as an edge list, as BEELINE's rankedEdges.csv, or as GraphML."""

import re
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from scintime_bench.core.errors import InputError, require
from scintime_bench.core.network import Network
from scintime_bench.data.formats.graphml import write_graphml

_SCHEMA = pa.schema({"regulator": pa.string(), "target": pa.string(), "weight": pa.float64()})

Writer = Callable[[Network, pa.NativeFile], None]


def write_edges(network: Network, path: str | Path) -> None:
    """Write the edges, strongest first, in the format that the file's name asks for.

    That is GraphML for `.graphml`, BEELINE's table for `rankedEdges.csv`, and otherwise
    `regulator, target, weight`, with commas for `.csv` and else tabs. `.gz` gzips any of them.
    Weights read back exactly. A file appears whole or not at all.
    """
    path = Path(path)
    writer = choose_writer(path)
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device must be written to, not replaced.
            _write(writer, network, path)
            return
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f".{uuid.uuid4().hex}{path.suffix}")
        try:
            _write(writer, network, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}. Choose another path.") from error


def choose_writer(path: Path) -> Writer:
    """Return what writes the format that a file's name asks for."""
    name = path.name.lower().removesuffix(".gz")
    require(
        not name.endswith((".xlsx", ".xls", ".parquet", ".h5ad", ".json", ".gml", ".sif")),
        f"Cannot write a network as {path.name}. End the name in .tsv, .csv or .graphml.",
    )
    if name.endswith(".graphml"):
        return write_graphml
    if name.endswith("rankededges.csv"):
        # BEELINE's file has tabs, in spite of its name.
        return partial(_write_table, header=("Gene1", "Gene2", "EdgeWeight"), separator="\t")
    separator = "," if name.endswith(".csv") else "\t"
    return partial(_write_table, header=_SCHEMA.names, separator=separator)


def _write(writer: Writer, network: Network, path: Path) -> None:
    compression = "gzip" if path.suffix == ".gz" else None
    with path.open("wb") as file, pa.output_stream(file, compression=compression) as stream:
        writer(network, stream)


def _write_table(
    network: Network, stream: pa.NativeFile, *, header: Sequence[str], separator: str
) -> None:
    table = pa.Table.from_pandas(network.edges(), preserve_index=False, nthreads=1).cast(_SCHEMA)
    special = r'["\t\r\n]' if separator == "\t" else r'["\t\r\n,;]'
    needs_quotes = re.search(special, "".join([*network.regulators, *network.targets]))
    options = pyarrow.csv.WriteOptions(
        include_header=False,
        delimiter=separator,
        quoting_style="needed" if needs_quotes else "none",
    )
    stream.write(separator.join(header).encode() + b"\n")
    pyarrow.csv.write_csv(table, stream, options)
