"""A method whose edges were computed elsewhere, and lie in a file."""

from functools import partial
from pathlib import Path

from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.core.method import Method
from scintime_bench.core.network import Network
from scintime_bench.data.edges import read_network
from scintime_bench.engine.fingerprint import fingerprint


def precomputed_method(name: str, path: Path, *, encoding: str) -> Method:
    """Describe an edge file. Its cost is unknown, and a row whose file is absent is skipped."""
    code = (
        fingerprint(encoding, files=[Path(__file__), path])
        if path.is_file()
        else fingerprint(str(path))
    )
    return Method(name, partial(_read, path.resolve(), encoding), {}, {}, code, timed=False)


def _read(path: Path, encoding: str) -> Network:
    if not path.is_file():
        raise UnsuitableDataError(f"There is no file {path}.")
    return read_network(path, encoding=encoding)
