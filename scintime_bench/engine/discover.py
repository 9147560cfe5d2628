"""Find and load the files that extend the package: adapters, builders and configs."""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from types import ModuleType

from scintime_bench.core.errors import InputError

PLUGIN_PREFIX = "_scintime_plugin_"


@cache
def packaged_folder(kind: str) -> Path:
    """Return the package's own `conf`, `methods` or `gold_standards` folder."""
    return Path(str(files(f"scintime_bench.{kind}"))).resolve()


def find_files(folders: Iterable[Path], suffix: str) -> dict[str, Path]:
    """Map each file's stem to its path. Two different files with one name are an error."""
    found: dict[str, Path] = {}
    for folder in folders:
        for path in sorted(folder.glob(f"[!.]*{suffix}")):
            if path.stem == "__init__":
                continue
            first = found.setdefault(path.stem, path.resolve())
            if first != path.resolve() and first.read_bytes() != path.read_bytes():
                raise InputError(f"{path} has the same name as {first}. Rename your file.")
    return found


def find_plugins(kind: str) -> dict[str, Path]:
    """Find the Python files in the package's folder `kind` and in the user's own."""
    return find_files([packaged_folder(kind), Path(kind)], ".py")


def load_plugin(path: Path, function: str) -> ModuleType:
    """Run a Python file as a module, which must define `function`."""
    source = path.read_bytes()
    # The content is in the name, so that a file edited during a notebook session is run again.
    name = PLUGIN_PREFIX + hashlib.sha256(bytes(path) + source).hexdigest()[:16]
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            with neighbours_of(path):
                exec(compile(source, path, "exec"), module.__dict__)
        except Exception as error:
            del sys.modules[name]
            raise InputError(f"Cannot load {path}: {type(error).__name__}: {error}") from error
    if not callable(getattr(sys.modules[name], function, None)):
        raise InputError(f"{path} defines no function {function!r}. Add one.")
    return sys.modules[name]


@contextmanager
def neighbours_of(path: Path) -> Iterator[None]:
    """Let a plug-in import the files beside it, without another folder's plug-in seeing them."""
    folder = path.parent
    if is_packaged(path) or folder in (Path(entry).resolve() for entry in sys.path):
        yield
        return
    loaded = set(sys.modules)
    # Last, so that no neighbour can hide a library.
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - loaded:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            stem = folder / name.partition(".")[0]
            if file == stem.with_suffix(".py") or file.is_relative_to(stem):
                del sys.modules[name]


def is_packaged(path: Path) -> bool:
    """Tell whether a plug-in file is one of the package's own."""
    return path.parent in (packaged_folder("methods"), packaged_folder("gold_standards"))
