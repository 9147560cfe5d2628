"""Write a simulated cohort as the files that `cohort` reads."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from scintime_bench.core.errors import require
from scintime_bench.data.beeline import SIMULATION_FILE
from scintime_bench.data.simulate_cohort import CohortSimulation

FILES = ("cohort.h5ad", "planted.csv", "modules.gmt", SIMULATION_FILE)


def write_cohort(folder: Path, simulation: CohortSimulation, settings: Mapping[str, Any]) -> Path:
    """Write the cells, truth, gene sets and settings, never over a file; return the cells' path."""
    paths = cells, truth, modules, record = [folder / name for name in FILES]
    for path in paths:
        require(not path.exists(), f"{path} already exists. Remove it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    dataset, edges = simulation.dataset, simulation.edges
    # Many versions of AnnData refuse to write the strings of pandas 3.
    obs = dataset.metadata.astype(object).set_axis(dataset.cells.astype(object))
    var = pd.DataFrame(index=dataset.genes.astype(object))
    AnnData(dataset.expression, obs, var).write_h5ad(cells, convert_strings_to_categoricals=False)
    edges.to_csv(truth, index=False)
    lines = [
        ["case only" if case_only else "shared", "planted", *sorted({*own.regulator, *own.target})]
        for case_only, own in edges.groupby("case_only")
    ]
    modules.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")
    record.write_text(json.dumps(settings, indent=2), encoding="utf-8")
    return cells
