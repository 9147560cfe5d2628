"""Digests of code and data, from which a job's cache key is made."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.errors import MethodError
from scintime_bench.core.method import Fingerprint
from scintime_bench.engine.discover import is_packaged, packaged_folder

PACKAGE_PARENT = Path(__file__).resolve().parents[2]
INSTALLED = ("site-packages", "dist-packages")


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


def fingerprint(
    *parts: object, files: Iterable[Path] = (), modules: Iterable[str] = ()
) -> Fingerprint:
    """Hash `parts`, `files` and `modules`.

    Python is followed through its imports: to the source of the package and of the user's own
    code, and to the versions of installed libraries.
    """
    digests: dict[Path, str] = {}
    libraries: dict[str, str] = {}
    pending = [path.resolve() for path in files]
    user_folders = _user_folders(pending)

    def follow(module: str, importer: Path | None) -> None:
        top = module.partition(".")[0]
        if top == "scintime_bench":
            ours = _source_files([PACKAGE_PARENT], module)
            pending.extend(ours)
            if not ours or module.startswith("scintime_bench.api"):
                # Through the public API, an adapter can call any method or ordering.
                libraries[top] = _package_digest()
        elif top not in sys.stdlib_module_names:
            is_ours = importer is not None and is_package_file(importer)
            # An adapter that is named after its library imports the library, and not itself.
            folders = [] if is_ours else [*user_folders, *_editable_folder(top)]
            own = [path for path in _source_files(folders, module) if path != importer]
            pending.extend(own)
            libraries[top] = "" if own else _library_version(top)

    for module in modules:
        follow(module, None)
    while pending:
        if (path := pending.pop()) in digests:
            continue
        content = path.read_bytes()
        digests[path] = digest(content)
        for level, module in _imports(content) if path.suffix == ".py" else ():
            if level:
                pending.extend(_source_files([path.parents[level - 1]], module))
            else:
                follow(module, path)
    return Fingerprint(digest(*parts, sorted(digests.values()), libraries), digests)


def require_unchanged(planned: Fingerprint) -> None:
    """Keep new code's network from being stored under the old code's key."""
    for path, known in planned.files.items():
        if not path.is_file() or digest(path.read_bytes()) != known:
            raise MethodError(f"{path} has changed since the sweep began. Run it again.")


def named_files(values: Iterable[object]) -> list[Path]:
    """Pick out the arguments or parameter values that name a file, as in `--prior=FILE`."""
    texts = [str(value) for value in values if isinstance(value, str | Path)]
    texts += [text.rpartition("=")[2] for text in texts]
    # Unlike pathlib's test, this one allows text of any length.
    return [Path(text) for text in dict.fromkeys(texts) if os.path.isfile(text)]  # noqa: PTH113


def is_package_file(path: Path) -> bool:
    """Tell whether a file is the package's own, and not a user's."""
    return is_packaged(path) or path.is_relative_to(PACKAGE_PARENT / "scintime_bench")


@cache
def _imports(source: bytes) -> list[tuple[int, str]]:
    """List every module that may be imported, with its number of leading dots."""
    found = []
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        # A script for another Python is still hashed; only its imports are not followed.
        return []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            found += [(node.level, prefix + alias.name) for alias in node.names]
    return found


def _user_folders(files: list[Path]) -> list[Path]:
    """Where code may change without a new version number: everywhere but installed libraries."""
    folders = [
        *(path.parent for path in files if not is_package_file(path)),
        *(Path(entry).resolve() for entry in sys.path),
    ]
    return [folder for folder in folders if folder.name not in INSTALLED]


def _editable_folder(library: str) -> list[Path]:
    """Find a library that `pip install -e` provides by an import hook, and not by `sys.path`."""
    try:
        spec = importlib.util.find_spec(library)
    except (ImportError, ValueError):
        return []
    if spec is None or not spec.has_location or not spec.origin:
        return []
    source = Path(spec.origin).resolve()
    folder = source.parents[1] if spec.submodule_search_locations else source.parent
    return [] if set(folder.parts) & set(INSTALLED) else [folder]


def _source_files(folders: list[Path], module: str) -> list[Path]:
    """Find the files that importing `module` runs: its own, and its parent packages'."""
    parts = module.split(".")
    stems = [
        folder.joinpath(*parts[: depth + 1]) for folder in folders for depth in range(len(parts))
    ]
    paths = [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py")]
    # The package's own __init__ files only name the public API, and change no result.
    return [
        path
        for path in paths
        if path.is_file() and not (path.name == "__init__.py" and is_package_file(path))
    ]


@cache
def _package_digest() -> str:
    folders = (PACKAGE_PARENT / "scintime_bench", packaged_folder("methods"))
    paths = {path for folder in folders for path in folder.rglob("*.py")}
    return digest(sorted(digest(path.read_bytes()) for path in paths))


@cache
def _library_version(module: str) -> str:
    try:
        return importlib.metadata.version({"sklearn": "scikit-learn"}.get(module, module))
    except importlib.metadata.PackageNotFoundError:
        # Slow, so kept for the libraries whose import name is not their distribution's.
        distributions = _distributions().get(module, [])
        return " ".join(importlib.metadata.version(name) for name in distributions)


_distributions = cache(importlib.metadata.packages_distributions)
