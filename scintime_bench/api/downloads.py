"""Download ahead of time, for a machine with no network."""

import logging
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from scintime_bench.core.errors import InputError, suggest
from scintime_bench.core.progress import report_progress
from scintime_bench.data import catalogue

if TYPE_CHECKING:
    from scintime_bench.config.options import Options

logger = logging.getLogger(__name__)

FETCHED_GROUPS = ("dataset", "gold_standard", "experiment", "method")


def fetch(*names: str, config_dir: str | PathLike[str] | None = None) -> list[Path]:
    """Download and check what the named options need, or the whole catalogue if none is named.

    A dataset brings all its replicates and its gold standard. Returns the folders that hold the
    files: the cache, SCINTIME_BENCH_DATA, or both. Copy them into one, and name it in
    SCINTIME_BENCH_DATA on the other machine.
    """
    from scintime_bench.config.options import Options

    options = Options(config_dir)
    needed = [file for name in names for file in _files_of(name, options, config_dir)]
    files = list(dict.fromkeys(needed if names else catalogue.read_catalogue().values()))
    folders = set()
    for n_done, file in enumerate(files, start=1):
        folders.add(catalogue.fetch(file.name).parents[file.name.count("/")].resolve())
        report_progress("files", n_done, len(files))
    logger.info("Checked %d files, %.1f MB.", len(files), sum(f.n_bytes for f in files) / 1e6)
    return sorted(folders)


def _files_of(
    name: str, options: "Options", config_dir: str | PathLike[str] | None
) -> list[catalogue.PublicFile]:
    from scintime_bench.config.sweep import compose_sweep

    groups = [group for group in FETCHED_GROUPS if options.has(group, name)]
    files = catalogue.public_files(name)
    if not groups and not files:
        valid = [other for group in FETCHED_GROUPS for other in options.names(group)]
        raise InputError(
            f"There is no dataset, gold standard, experiment or method {name!r} to fetch. "
            + suggest(name, [*valid, *catalogue.SHORT_NAMES])
        )
    for group in groups:
        given = {group: [name]}
        if group != "experiment":
            given.setdefault("method", ["random"])
        rows = compose_sweep(["controls=[]"], given=given, config_dir=config_dir).rows
        files += catalogue.public_files([row.config for row in rows])
    return files
