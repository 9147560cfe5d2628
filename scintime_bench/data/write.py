"""Write a network as an edge list."""

import re
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from scintime_bench.core.errors import InputError
from scintime_bench.core.network import Network

_SCHEMA = pa.schema({"regulator": pa.string(), "target": pa.string(), "weight": pa.float64()})


def write_edges(network: Network, path: str | Path) -> None:
    """Write tab-separated `regulator, target, weight`, strongest first; gzipped if named `.gz`.

    Weights read back exactly. A file appears whole or not at all.
    """
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device must be written to, not replaced.
            _write(network, path)
            return
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        partial = final.with_name(f".{uuid.uuid4().hex}{path.suffix}")
        try:
            _write(network, partial)
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}. Choose another path.") from error


def _write(network: Network, path: Path) -> None:
    table = pa.Table.from_pandas(network.edges(), preserve_index=False, nthreads=1).cast(_SCHEMA)
    needs_quotes = re.search(r'["\t\r\n]', "".join([*network.regulators, *network.targets]))
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter="\t", quoting_style="needed" if needs_quotes else "none"
    )
    compression = "gzip" if path.suffix == ".gz" else None
    with path.open("wb") as file, pa.output_stream(file, compression=compression) as stream:
        stream.write("\t".join(_SCHEMA.names).encode() + b"\n")
        pyarrow.csv.write_csv(table, stream, options)
