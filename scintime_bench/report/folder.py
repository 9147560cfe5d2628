"""Write a page's folder, without harming a file that the user put or changed there."""

import hashlib
import json
import logging
from collections.abc import Mapping
from pathlib import Path

from scintime_bench.core.errors import InputError, quote_some, require

logger = logging.getLogger(__name__)

PAGE = "index.html"
MANIFEST = ".written.json"
"""The hash of each file that the last report wrote."""


def publish(files: Mapping[str, bytes], folder: Path) -> None:
    """Replace or remove only the files that an earlier report wrote, and that are unchanged."""
    try:
        _replace_files(files, folder)
    except OSError as error:
        raise InputError(
            f"Cannot write the report to {folder}: {error.strerror}. Choose another folder."
        ) from error


def _replace_files(files: Mapping[str, bytes], folder: Path) -> None:
    earlier = _read_manifest(folder)
    hashes = {name: _hash(data) for name, data in files.items()}
    present = {
        name: _hash((folder / name).read_bytes())
        for name in (*files, *earlier)
        if (folder / name).is_file()
    }
    foreign = [
        name
        for name in files
        if name in present and present[name] not in (hashes[name], earlier.get(name))
    ]
    require(
        not foreign,
        f"The report would overwrite your own or edited {quote_some(foreign)} in {folder}. "
        "Move them, or choose another folder.",
    )
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    stale = sorted(name for name in earlier.keys() - files if present.get(name) == earlier[name])
    for name in stale:
        (folder / name).unlink()
    if stale:
        logger.warning("Removed an earlier report's %s from %s.", quote_some(stale), folder)
    (folder / MANIFEST).write_text(json.dumps(hashes, indent=0), encoding="utf-8")


def _read_manifest(folder: Path) -> dict[str, str]:
    try:
        written = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
    inside = folder.resolve()
    return {name: written[name] for name in written if inside in (inside / name).resolve().parents}


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
