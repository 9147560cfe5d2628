"""Digests of code and data, from which a job's cache key is made."""

import ast
import hashlib
import importlib.metadata
import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.engine.discover import is_packaged

PACKAGE_PARENT = Path(__file__).resolve().parents[2]


def digest(*parts: object) -> str:
    """Hash arrays, frames, bytes and JSON-like values by their content."""
    hasher = hashlib.sha256()
    for part in parts:
        for chunk in _chunks(part):
            hasher.update(hashlib.sha256(chunk).digest())
    return hasher.hexdigest()[:32]


def _chunks(part: object) -> Iterator[bytes | memoryview]:
    if isinstance(part, bytes):
        yield part
    elif isinstance(part, np.ndarray):
        yield f"{part.dtype}{part.shape}".encode()
        yield np.ascontiguousarray(part).ravel().data
    elif isinstance(part, sparse.csr_array):
        for array in (part.data, part.indices, part.indptr):
            yield from _chunks(array)
    elif isinstance(part, pd.DataFrame):
        yield from _chunks(part.columns)
        yield from _chunks(pd.util.hash_pandas_object(part).to_numpy())
    elif isinstance(part, pd.Index):
        yield from _chunks(part.tolist())
    else:
        yield json.dumps(part, sort_keys=True, default=_digest_object).encode()


def _digest_object(value: object) -> str:
    # A repr would hide the middle of a long array, and so let two values share a key.
    import cloudpickle

    return digest(cloudpickle.dumps(value))


def code_fingerprint(path: Path) -> str:
    """Hash a Python file, the source files it imports at any depth, and its libraries' versions."""
    sources: dict[Path, bytes] = {}
    libraries: dict[str, str] = {}
    pending = [path]
    while pending:
        current = pending.pop()
        if current in sources:
            continue
        sources[current] = current.read_bytes()
        for level, module in _imports(sources[current]):
            top = module.partition(".")[0]
            if level:
                pending += _source_files([current.parents[level - 1]], module)
            elif top == "scintime_bench":
                pending += _source_files([PACKAGE_PARENT], module)
            elif top not in sys.stdlib_module_names:
                own = [] if is_packaged(path) else _source_files(_user_folders(path), module)
                pending += own
                libraries[top] = "" if own else _library_version(top)
    return digest(*sorted(sources.values()), libraries)


@cache
def _imports(source: bytes) -> list[tuple[int, str]]:
    """List every module that may be imported, with its number of leading dots."""
    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            found += [(node.level, prefix + alias.name) for alias in node.names]
    return found


def _user_folders(adapter: Path) -> list[Path]:
    """Where code may change without a new version number: everywhere but installed libraries."""
    folders = [adapter.parent, *(Path(entry).resolve() for entry in sys.path)]
    return [folder for folder in folders if folder.name not in ("site-packages", "dist-packages")]


def _source_files(folders: list[Path], module: str) -> list[Path]:
    """Find the files that importing `module` runs: its own, and its parent packages'."""
    parts = module.split(".")
    stems = [
        folder.joinpath(*parts[: depth + 1]) for folder in folders for depth in range(len(parts))
    ]
    paths = [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py")]
    # The package's own __init__ files only name the public API, and change no result.
    own = PACKAGE_PARENT / "scintime_bench"
    return [
        path
        for path in paths
        if path.is_file() and not (path.name == "__init__.py" and path.is_relative_to(own))
    ]


@cache
def _library_version(module: str) -> str:
    try:
        return importlib.metadata.version({"sklearn": "scikit-learn"}.get(module, module))
    except importlib.metadata.PackageNotFoundError:
        # Slow, so kept for the libraries whose import name is not their distribution's.
        distributions = _distributions().get(module, [])
        return " ".join(importlib.metadata.version(name) for name in distributions)


_distributions = cache(importlib.metadata.packages_distributions)
