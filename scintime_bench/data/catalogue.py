"""Public files, pinned to a commit, downloaded on first use and checked by hash."""

import csv
import functools
import hashlib
import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from scintime_bench.core.errors import InputError, require, suggest

logger = logging.getLogger(__name__)

CATALOGUE = Path(__file__).with_name("catalogue.tsv")
HOST = "https://raw.githubusercontent.com"
PUBLIC_PREFIX = "public:"
SHORT_NAMES = {
    "human_tfs": "public:Murali-group/Beeline/human-tfs.csv",
    "mouse_tfs": "public:Murali-group/Beeline/mouse-tfs.csv",
}


@dataclass(frozen=True)
class PublicFile:
    """A row of the catalogue. Its name is `<owner>/<repository>/<path>`."""

    name: str
    commit: str
    sha256: str
    n_bytes: int

    @property
    def repository(self) -> str:
        return "/".join(["github.com", *self.name.split("/")[:2]])

    @property
    def address(self) -> str:
        owner, repository, path = self.name.split("/", 2)
        return f"{HOST}/{owner}/{repository}/{self.commit}/{path}"

    def is_at(self, path: Path) -> bool:
        """Tell whether `path` holds exactly this file."""
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def resolve_file(location: str | Path) -> Path:
    """Fetch `public:<name>` or a short name; take anything else as a local path."""
    location = _spell_out(str(location))
    if location.startswith(PUBLIC_PREFIX):
        return fetch(Path(location).as_posix().removeprefix(PUBLIC_PREFIX))
    return Path(location).expanduser()


def encoding_of(location: str | Path, encoding: str) -> str:
    """Return the user's encoding for a file of theirs. Public files are UTF-8."""
    return "utf-8-sig" if _spell_out(str(location)).startswith(PUBLIC_PREFIX) else encoding


def fetch(name: str) -> Path:
    """Return a public file from SCINTIME_BENCH_DATA, else from the cache, downloading if needed."""
    entry = _look_up(name)
    if supplied := _supplied_path(name):
        require(
            entry.is_at(supplied),
            f"{supplied} is damaged or another version: its SHA-256 is not the catalogue's. "
            f"Delete it, or replace it with {entry.address}",
        )
        return supplied
    cached = _cache_folder() / name
    if not entry.is_at(cached):
        _download(entry, cached)
    return cached


def is_on_disk(name: str) -> bool:
    """Tell whether a public file is here at its full size. Only `fetch` checks its hash."""
    path = _supplied_path(name) or _cache_folder() / name
    return path.is_file() and path.stat().st_size == _look_up(name).n_bytes


def public_files(config: object) -> list[PublicFile]:
    """List the public files that the strings in a config name, singly or by their folder."""
    prefixes = tuple(
        f"{location.removeprefix(PUBLIC_PREFIX).rstrip('/')}/"
        for location in map(_spell_out, set(_strings(config)))
        if location.startswith(PUBLIC_PREFIX)
    )
    return [file for name, file in read_catalogue().items() if f"{name}/".startswith(prefixes)]


def read_catalogue() -> Mapping[str, PublicFile]:
    """Return every public file by its name."""
    return _read_entries(CATALOGUE)


@functools.cache
def _read_entries(path: Path) -> Mapping[str, PublicFile]:
    with path.open(encoding="utf-8", newline="") as file:
        return {
            row["name"]: PublicFile(row["name"], row["commit"], row["sha256"], int(row["n_bytes"]))
            for row in csv.DictReader(file, delimiter="\t")
        }


def _strings(config: object) -> Iterator[str]:
    if isinstance(config, str):
        yield config
    elif isinstance(config, Mapping | list | tuple):
        for item in config.values() if isinstance(config, Mapping) else config:
            yield from _strings(item)


def _spell_out(location: str) -> str:
    """Replace a short name, unless the user has a file of that name."""
    is_short = location in SHORT_NAMES and not Path(location).is_file()
    return SHORT_NAMES[location] if is_short else location


def _look_up(name: str) -> PublicFile:
    entries = read_catalogue()
    if name not in entries:
        raise InputError(f"There is no public file {name!r}. {suggest(name, entries)}")
    return entries[name]


def _supplied_path(name: str) -> Path | None:
    folder = os.getenv("SCINTIME_BENCH_DATA")
    path = Path(folder).expanduser() / name if folder else None
    return path if path and path.is_file() else None


def _cache_folder() -> Path:
    if folder := os.getenv("SCINTIME_BENCH_CACHE"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("scintime-bench"))


def _download(entry: PublicFile, path: Path) -> None:
    """Fetch through pooch, which moves a file into place only once its hash is right."""
    import pooch
    import requests

    logger.info("Downloading %s", entry.address)
    pooch.get_logger().setLevel(logging.WARNING)
    by_hand = f"Download {entry.address} yourself and save it as {path}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        pooch.retrieve(entry.address, entry.sha256, fname=path.name, path=path.parent)
    except requests.RequestException as error:
        cause = type(error).__name__
        raise InputError(f"Could not download {path.name} ({cause}). {by_hand}") from error
    except OSError as error:
        raise InputError(
            f"Could not write {path}: {error.strerror or error}. "
            "Set SCINTIME_BENCH_CACHE to a writable folder."
        ) from error
    except ValueError as error:
        raise InputError(
            f"The download of {path.name} was cut short or altered, and was not kept. {by_hand}"
        ) from error
