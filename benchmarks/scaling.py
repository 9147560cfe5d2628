"""Time every method, pseudotime, reader, scoring view and verb over a grid of sizes.

Usage: uv run python benchmarks/scaling.py [--resume] [--cap SECONDS] [--seed N] [CASE ...]

A CASE is the start of a name, such as `genie3` or `read`. Each point runs once, already compiled,
on one thread and in its own process; the dense and the sparse grid run side by side. A method's
long loop is timed on its first pieces and scaled up. A point that smaller ones predict to pass the
cap is skipped, and one that takes twice the cap is stopped.

Each point goes at once to results/speed/scaling.tsv, which keeps those of the other cases. The
table in docs/speed.md and the curves behind the estimates that users see are then fitted again.
"""

import os

from measurement import ONE_THREAD

# Pools of threads do not survive a fork, and their sizes are read on import.
os.environ.update(ONE_THREAD, NUMBA_THREADING_LAYER="workqueue")

import argparse
import contextlib
import functools
import itertools
import logging
import math
import multiprocessing
import tempfile
from pathlib import Path

import pandas as pd
from docs_page import RESULTS, describe_machine, replace_section
from scaling_cases import CASES
from scaling_data import make_counts
from scaling_fits import format_table, write_cost_curves
from scaling_point import measure_point

POINTS = RESULTS / "scaling.tsv"
GENES, CELLS, STORAGES = (100, 1_000, 10_000), (500, 5_000, 50_000), ("dense", "sparse")
STEP = 10
MOST_GB = 6
COLUMNS = ["case", "storage", "genes", "cells", "cpu_time_s", "least_s", "peak_gb", "status"]

Points = dict[tuple[int, int], dict]


def predict(points: Points, n_genes: int, n_cells: int, quantity: str) -> float:
    """Continue the growth that the smaller points show; infinite if one of them is missing."""
    # The smallest point is nearly all overhead, which does not grow.
    overhead = 0.9 * points.get((GENES[0], CELLS[0]), {}).get(quantity, 0)

    def at(gene_steps: int, cell_steps: int) -> float | None:
        point = points.get((n_genes // STEP**gene_steps, n_cells // STEP**cell_steps))
        return None if point is None else max(point.get(quantity, math.inf) - overhead, 0.02)

    guesses = [0.0]
    for last, before in ((at(1, 0), at(2, 0)), (at(0, 1), at(0, 2))):
        if last is not None:
            guesses.append(last * max(STEP / 2, last / before if before else 0))
    if at(1, 1) is not None and max(guesses) < math.inf:
        return overhead + at(1, 0) * at(0, 1) / at(1, 1)
    return overhead + max(guesses)


def warm_up(names: list[str], storage: str) -> None:
    """Import and compile here, so that every fork starts ready."""
    for name in names:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            CASES[name].prepare(make_counts(220, 60, storage), Path(folder))()


def read_points(path: Path) -> pd.DataFrame:
    return pd.read_table(path) if path.exists() else pd.DataFrame(columns=COLUMNS)


def write_points(points: pd.DataFrame, path: Path) -> None:
    points.sort_values(COLUMNS[:4]).to_csv(path, sep="\t", index=False)


def measure_grid(names: list[str], storage: str, path: Path, cap_s: float, seed: int) -> None:
    """Append the points that the file lacks."""
    warm_up(names, storage)
    found: dict[str, Points] = {name: {} for name in CASES}
    for _, row in read_points(path).query("storage == @storage").iterrows():
        found[row["case"]][row["genes"], row["cells"]] = row.dropna().to_dict()
    dataset_of = functools.lru_cache(1)(make_counts)
    for n_genes, n_cells, name in itertools.product(GENES, CELLS, names):
        if (n_genes, n_cells) in found[name] or (n_cells > CELLS[0] and not CASES[name].uses_cells):
            continue
        expected = functools.partial(predict, found[name], n_genes, n_cells)
        point, allowed_s = {"status": "skipped"}, cap_s * CASES[name].patience
        if expected("least_s") <= allowed_s and expected("peak_gb") <= MOST_GB:
            dataset = dataset_of(n_cells, n_genes, storage, seed)
            point = measure_point(CASES[name], dataset, cap_s=2 * allowed_s)
        found[name][n_genes, n_cells] = point
        values = [name, storage, n_genes, n_cells, *(point.get(key, "") for key in COLUMNS[4:])]
        line = "\t".join(f"{each:.3g}" if isinstance(each, float) else str(each) for each in values)
        print(line, flush=True)
        with path.open("a") as file:
            file.write(f"{line}\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE")
    parser.add_argument("--resume", action="store_true", help="time only the points not yet saved")
    parser.add_argument("--cap", type=float, default=4, help="CPU seconds a point (default: 4)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--storage", choices=STORAGES, help="only this grid")
    parser.add_argument("--output", type=Path, help="save the points here, and change nothing else")
    arguments = parser.parse_args()
    for start in arguments.cases:
        if not any(name.startswith(start) for name in CASES):
            parser.error(f"there is no case {start!r}. Choose from: {', '.join(CASES)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    names = [name for name in CASES if name.startswith(tuple(arguments.cases or [""]))]
    storages = [arguments.storage] if arguments.storage else STORAGES
    path = (arguments.output or POINTS).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    saved = read_points(path)
    is_redone = saved["case"].isin(names) & saved["storage"].isin(storages) & (not arguments.resume)
    write_points(saved[~is_redone & saved["case"].isin(CASES)], path)
    logging.disable()
    grids = [
        multiprocessing.get_context("fork").Process(
            target=measure_grid, args=(names, storage, path, arguments.cap, arguments.seed)
        )
        for storage in storages
    ]
    for grid in grids:
        grid.start()
    for grid in grids:
        grid.join()
    points = read_points(path)
    write_points(points, path)
    if any(grid.exitcode for grid in grids):
        raise SystemExit("A grid stopped early. Continue with --resume.")
    if not arguments.output:
        command = "`uv run python benchmarks/scaling.py`"
        replace_section("scaling", f"{command} on {describe_machine()}.\n\n{format_table(points)}")
        write_cost_curves(points)
    if n_failed := points["status"].str.startswith("failed").sum():
        raise SystemExit(f"{n_failed} points failed; {path} says why.")


if __name__ == "__main__":
    main()
