"""A baseline: how to rerun a sweep and what it scored, kept as a YAML file."""

import math
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import pandas as pd
import yaml

from scintime_bench.core.errors import InputError, require
from scintime_bench.core.nested import plain

FORMAT_KEY = "scintime_bench_baseline"
FORMAT = 1
HEADING = "# Written by `scintime-bench check --record`. Only `tolerances` is meant for editing.\n"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The arguments of a sweep. Their paths are relative to `folder`."""

    folder: str = "."
    """Where the sweep runs, and finds ./methods and ./conf, relative to the baseline's folder."""
    overrides: list[str] = field(default_factory=list)
    given: dict[str, list[Any]] = field(default_factory=dict)
    """Values that need no parsing, such as the file arguments."""
    config_dir: str | None = None


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One method, with its settings, on one dataset and gold standard, over all the seeds."""

    method: str
    status: Literal["done", "skipped", "failed"] = "done"
    reason: str = ""
    inputs: dict[str, str] = field(default_factory=dict)
    """Checksums of the data and the gold standard."""
    seeds: list[int] = field(default_factory=list)
    """Empty if the seed changes nothing."""
    scores: dict[str, list[float]] = field(default_factory=dict)
    steps: dict[str, float] = field(default_factory=dict)
    """For a metric that counts true edges, what one edge is worth."""
    runtime_s: float | None = None


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """A recorded sweep."""

    sweep: Recipe
    metrics: list[str] = field(default_factory=list)
    """Those that the user chose, if any."""
    tolerances: dict[str, float] = field(default_factory=dict)
    """The drops that the user allows, by metric or for `all`."""
    rows: dict[str, Entry]

    def _repr_html_(self) -> str:
        means = {
            name: {metric: fmean(values) for metric, values in entry.scores.items()}
            for name, entry in self.rows.items()
        }
        return pd.DataFrame(means).T.to_html(float_format="{:.4f}".format, na_rep="")


def write_baseline(baseline: Baseline, path: Path) -> None:
    """Write a line for each fact, so that a diff shows what moved. The file appears whole."""
    content = _without_blanks(asdict(baseline))
    content["sweep"] = _without_blanks(content["sweep"])
    content["rows"] = {name: _without_blanks(row) for name, row in content["rows"].items()}
    text = yaml.dump(
        {FORMAT_KEY: FORMAT} | plain(content),
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        width=math.inf,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.yaml")
    try:
        partial.write_text(HEADING + text, encoding="utf-8", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}


class _Dumper(yaml.SafeDumper):
    """Keeps a list of numbers on one line, and gives everything else its own."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        is_numeric = all(isinstance(item, int | float) for item in sequence)
        return super().represent_sequence(tag, sequence, flow_style=is_numeric)


def read_baseline(path: Path) -> Baseline:
    """Read a baseline of this format, and refuse any other file."""
    require(
        path.exists(),
        f"There is no baseline {path}. Record it: scintime-bench check {path} --record method=NAME",
    )
    # Found before parsing, as a file named by mistake may be a large table.
    require(
        path.is_file() and f"{FORMAT_KEY}:".encode() in _start_of(path),
        f"{path} is not a baseline, and was left as it is. Name the baseline's file first.",
    )
    try:
        content = dict(yaml.safe_load(path.read_bytes()))
        found = content.pop(FORMAT_KEY)
        if found == FORMAT:
            return _parse(content)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"The baseline {path} is damaged: {' '.join(problem.split()).rstrip('.')}. "
            "Restore it, or delete it and record it again."
        ) from error
    raise InputError(
        f"{path} is a baseline of format {found!r}, but this release reads format {FORMAT}. "
        "Upgrade scintime-bench."
    )


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1 << 16)


def _parse(content: dict[str, Any]) -> Baseline:
    sweep = Recipe(**content.pop("sweep"))
    require(
        isinstance(sweep.overrides, list)
        and all(isinstance(text, str) for text in [sweep.folder, *sweep.overrides])
        and all(isinstance(values, list) for values in sweep.given.values()),
        "`sweep` does not hold the arguments of a sweep",
    )
    rows = {str(name): _parse_entry(name, row) for name, row in content.pop("rows").items()}
    require(any(row.scores for row in rows.values()), "it has no scores")
    tolerances = {key: float(value) for key, value in (content.pop("tolerances", {}) or {}).items()}
    return Baseline(sweep=sweep, rows=rows, tolerances=tolerances, **content)


def _parse_entry(name: str, row: dict[str, Any]) -> Entry:
    scores = {key: list(map(float, values)) for key, values in row.pop("scores", {}).items()}
    entry = Entry(scores=scores, **row)
    require(
        entry.status == ("done" if scores else "skipped")
        and all(values and all(map(math.isfinite, values)) for values in scores.values())
        and isinstance(entry.inputs, dict)
        and isinstance(entry.seeds, list)
        and isinstance(entry.runtime_s, int | float | None),
        f"the row {name!r} is not as it was recorded",
    )
    return entry
