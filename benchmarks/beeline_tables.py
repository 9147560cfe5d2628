"""Set the scores of `experiment=beeline` beside the tables of BEELINE's authors, as Markdown.

    scintime-bench run experiment=beeline --json > rows.json
    python benchmarks/beeline_tables.py rows.json

Each mean is over the same simulations on both sides.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from scintime_bench.data.catalogue import fetch, read_catalogue
from scintime_bench.data.public_sources import beeline_run_name

OUTPUTS = "Murali-group/Beeline/outputs"
MODELS = {
    "beeline_gsd": "Simulated/GSD",
    "beeline_mcad": "Simulated/mCAD",
    "beeline_dyn_li": "Synthetic/dyn-LI",
    "beeline_dyn_bf": "Synthetic/dyn-BF",
    "beeline_dyn_bfc": "Synthetic/dyn-BFC",
}
METHODS = ("genie3", "grnboost2", "ppcor", "leap", "pidc")
TABLES = {"auprc": "AUPRC", "auroc": "AUROC", "top_k_precision": "EPr"}
TOLERANCE = 1e-6


def pair_scores(rows: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yield our value and the authors' for each finished row and metric that they have."""
    for row in rows:
        if row["dataset"] not in MODELS or row["method"] not in METHODS or row["status"] != "done":
            continue
        if row["protocol"] != "beeline":
            raise SystemExit("The rows must be scored with protocol=beeline.")
        folder, settings = MODELS[row["dataset"]], row["overrides"]
        model = Path(folder).name
        run = beeline_run_name(
            model,
            settings.get("dataset.n_cells", 2000),
            settings.get("dataset.replicate", 0),
            settings.get("dataset.dropout_level", 0),
        )
        for metric, suffix in TABLES.items():
            if (name := f"{OUTPUTS}/{folder}/{model}-{suffix}.csv") in read_catalogue():
                theirs = pd.read_csv(fetch(name), index_col=0).loc[row["method"].upper(), run]
                labels = {"method": row["method"], "model": model, "run": run, "metric": metric}
                yield labels | {"ours": row[metric], "theirs": theirs}


def format_table(pairs: pd.DataFrame) -> str:
    """Write a line for each method and model. Several seeds of a simulation are averaged first."""
    lines = [
        "| Method | Model | n | AUPRC, ours / theirs | AUROC | Early precision "
        "| Same AUPRC | Largest AUPRC gap |",
        "|---|---|---|---|---|---|---|---|",
    ]
    means = pairs.groupby(["method", "model", "metric", "run"], sort=False).mean().reset_index()
    means = means.sort_values("method", key=lambda names: names.map(METHODS.index), kind="stable")
    for (method, model), own in means.groupby(["method", "model"], sort=False):
        by_metric = {
            metric: f"{scores['ours'].mean():.3f} / {scores['theirs'].mean():.3f}"
            for metric, scores in own.groupby("metric")
        }
        gaps = (own["ours"] - own["theirs"])[own["metric"] == "auprc"].abs()
        cells = [method, model, len(gaps), *(by_metric.get(metric, "-") for metric in TABLES)]
        cells += [(gaps < TOLERANCE).sum(), f"{gaps.max():.4f}"]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("rows", type=Path, nargs="+", help="what `run --json` printed")
    rows = [row for path in parser.parse_args().rows for row in json.loads(path.read_bytes())]
    pairs = pd.DataFrame(pair_scores(rows))
    if pairs.empty:
        raise SystemExit("No finished row has a model and a method of the authors' tables.")
    print(format_table(pairs))


if __name__ == "__main__":
    main()
