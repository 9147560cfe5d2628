"""Write data in BEELINE's layout, which the field's scripts and containers read."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.core.gold_standard import GoldStandard

BEELINE_FILES = {
    "expression": "ExpressionData.csv",
    "pseudotime": "PseudoTime.csv",
    "gold_standard": "refNetwork.csv",
}
SIMULATION_FILE = "simulation.json"


def is_simulated_truth(path: Path) -> bool:
    """Tell whether `simulate` wrote this gold standard, which then lists every true edge."""
    return path.name == BEELINE_FILES["gold_standard"] and path.with_name(SIMULATION_FILE).is_file()


def write_expression(expression: pd.DataFrame, path: Path) -> None:
    """Write a cells x genes frame with genes in rows."""
    expression.T.to_csv(path)


def write_pseudotime(pseudotime: pd.DataFrame, path: Path) -> None:
    """Write a column for each branch, with NA for the cells off it."""
    n_branches = pseudotime.shape[1]
    names = [f"PseudoTime{number + 1 if n_branches > 1 else ''}" for number in range(n_branches)]
    pseudotime.set_axis(names, axis=1).to_csv(path, na_rep="NA")


def write_simulation(
    folder: Path, dataset: Dataset, gold_standard: GoldStandard, settings: Mapping[str, Any]
) -> None:
    """Write a simulation with its truth and settings, never over files that are already there."""
    paths = {
        key: folder / name for key, name in (BEELINE_FILES | {"settings": SIMULATION_FILE}).items()
    }
    for path in paths.values():
        require(not path.exists(), f"{path} already exists. Remove it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    expression = pd.DataFrame(dataset.expression, index=dataset.cells, columns=dataset.genes)
    write_expression(
        expression.astype(int) if dataset.is_counts else expression, paths["expression"]
    )
    if dataset.pseudotime is not None:
        write_pseudotime(dataset.pseudotime, paths["pseudotime"])
    edges = gold_standard.edges
    signs = edges["sign"].map({1: "+", -1: "-"})
    table = pd.DataFrame({"Gene1": edges["regulator"], "Gene2": edges["target"], "Type": signs})
    table.to_csv(paths["gold_standard"], index=False)
    paths["settings"].write_text(json.dumps(settings, indent=2))
