"""Measure every row of the speed table, and write it into docs/speed.md.

Usage: uv run python benchmarks/speed.py [--resume] [MODULE ...]

Each module's `measure()` runs in a process of its own, and its rows are saved to
results/speed/MODULE.json as soon as it ends. The rows of modules that do not run are kept. Use a
quiet machine. The exit code is 1 if a module failed; a missed target only shows in the table.
"""

import argparse
import importlib
import json
import multiprocessing
import time
from dataclasses import asdict
from pathlib import Path

from docs_page import (
    PAGE,
    RESULTS,
    describe_machine,
    figure,
    markdown_table,
    replace_section,
)
from measurement import Measurement

MODULES = (
    "granger_solver",
    "granger_search",
    "granger_scale",
    "trees",
    "regulators_scale",
    "metrics",
    "esc_experiment",
    "start_up",
    "sweep_overhead",
    "two_threads",
)
HEADER = ("Work", "Ours", "Peer", "Theirs", "Speed-up", "Target", "Agreement and notes")


def save_rows(module: str, folder: Path) -> None:
    start, rows = time.perf_counter(), []
    for row in importlib.import_module(module).measure():
        print(*filter(None, format_row(row)), sep=" | ", flush=True)
        rows.append(asdict(row))
    saved = {"machine": describe_machine(), "duration_s": round(time.perf_counter() - start)}
    unfinished = folder / f"{module}.part"
    unfinished.write_text(json.dumps(saved | {"rows": rows}, indent=1, default=float) + "\n")
    unfinished.replace(folder / f"{module}.json")


def run_module(module: str, folder: Path) -> bool:
    """Tell whether it succeeded. If not, its earlier rows stay."""
    process = multiprocessing.get_context("spawn").Process(target=save_rows, args=(module, folder))
    process.start()
    process.join()
    return process.exitcode == 0


def format_row(row: Measurement) -> list[str]:
    def amount(value: float | None, unit: str = row.unit) -> str:
        return "" if value is None else f"{figure(value)} {unit}"

    def times(value: float | None) -> str:
        return "" if value is None else f"{figure(value)}x"

    def joined(*parts: str, by: str = ", ") -> str:
        return by.join(filter(None, parts))

    target = joined(times(row.target), amount(row.limit), amount(row.limit_gb, "GB"))
    return [
        row.work,
        joined(amount(row.ours), amount(row.peak_gb, "GB")),
        row.peer,
        amount(row.theirs),
        times(row.speedup),
        f"**{target}: missed**" if row.misses else target,
        joined(row.agreement, row.note, by="; "),
    ]


def write_table(folder: Path, page: Path) -> None:
    paths = {module: folder / f"{module}.json" for module in MODULES}
    saved = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    machines: dict[str, list[str]] = {}
    for name, own in saved.items():
        machines.setdefault(own["machine"], []).append(name)
    where = "; ".join(
        f"{machine} ({', '.join(names)})" if len(machines) > 1 else machine
        for machine, names in machines.items()
    )
    minutes = sum(own["duration_s"] for own in saved.values()) / 60
    lead = f"`uv run python benchmarks/speed.py` took {minutes:.0f} minutes on {where}."
    if missing := [module for module in MODULES if module not in saved]:
        lead += f" Not measured: {', '.join(missing)}."
    rows = [format_row(Measurement(**row)) for own in saved.values() for row in own["rows"]]
    replace_section("speed", f"{lead}\n\n{markdown_table(HEADER, 'lrlrrrl', rows)}", page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("modules", nargs="*", metavar="MODULE", help=", ".join(MODULES))
    parser.add_argument("--resume", action="store_true", help="skip the modules that have rows")
    arguments = parser.parse_args()
    if unknown := set(arguments.modules) - set(MODULES):
        parser.error(f"there is no module {min(unknown)!r}. Choose from: {', '.join(MODULES)}")
    RESULTS.mkdir(parents=True, exist_ok=True)
    failed = []
    for module in arguments.modules or MODULES:
        if not (arguments.resume and (RESULTS / f"{module}.json").exists()):
            print(f"{module}:", flush=True)
            if not run_module(module, RESULTS):
                failed.append(module)
        if any(RESULTS.glob("*.json")):
            write_table(RESULTS, PAGE)
    if failed:
        raise SystemExit(f"These failed, and keep any earlier rows: {' '.join(failed)}")


if __name__ == "__main__":
    main()
