"""Files of arrays, which hold no pickles and appear whole or not at all."""

import json
import logging
import uuid
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

logger = logging.getLogger(__name__)

# What zipfile, NumPy and json raise on a file with bytes missing or changed.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


def write_archive(
    path: Path, header: Mapping[str, Any], arrays: Mapping[str, Any], *, scratch: Path
) -> None:
    """Write an .npz file in `scratch`, and then rename it to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = scratch / f".{uuid.uuid4().hex}.npz"
    try:
        text = json.dumps(header, default=str).encode()
        np.savez(partial, header=np.frombuffer(text, dtype=np.uint8), **arrays)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_archive(
    path: Path, *, header_only: bool = False
) -> tuple[dict[str, Any], dict[str, np.ndarray]] | None:
    """Return the header and the arrays, or None if the file is absent or fails its checksums."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            # NumPy stops at an array's stated end, and zipfile checks a sum only at the file's.
            if not header_only and archive.zip.testzip():
                return None
            header = json.loads(archive["header"].tobytes())
            return header, {} if header_only else dict(archive)
    except PermissionError:
        raise
    except DAMAGE as error:
        logger.debug("Cannot read %s: %r", path, error)
        return None
