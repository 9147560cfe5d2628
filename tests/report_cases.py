"""Hand-built evidence for the report's tests, which need no inference and no MLflow."""

import shutil
import subprocess
import zlib

import numpy as np
import pandas as pd
import pytest

from scintime_bench.report.findings import Evidence
from scintime_bench.scoring.metrics import HEADLINES

LEVEL = 0.1
AWKWARD = [
    "a_b&c%",
    "_hidden $x^{2$ #1 ~\\input{x}",
    "[1] *a* | `b` --c",
    '</td><img src=x onerror="document.title=1">',
    "=SUM(A1)",
    "TGF-β é 基因\nnext",
]


def program(name):
    """Find a program, or skip the test."""
    return shutil.which(name) or pytest.skip(f"needs {name} (see CONTRIBUTING.md)")


def pdf_text(path):
    """Read a PDF's text back, without its white space."""
    command = [program("pdftotext"), "-raw", str(path), "-"]
    return squeezed(subprocess.run(command, capture_output=True, check=True).stdout.decode())


def squeezed(text):
    return "".join(text.split())


def runs(method, values, *, dataset="d", protocol="default", **labels):
    """One row a seed. A value is a score, or a status; equal scores are one network."""
    rows = []
    for seed, value in enumerate(values):
        is_done = not isinstance(value, str)
        row = {
            "dataset": dataset,
            "model": dataset,
            "method": method,
            "pseudotime": None,
            "gold_standard": "truth",
            "protocol": protocol,
            "seed": seed,
            "overrides": {},
            "defaults": {},
            "control": False,
            "status": "done" if is_done else value,
            "reason": "" if is_done else f"{method} said no",
            "network": f"{dataset}{method}{value}",
            "runtime_s": 10 ** (zlib.crc32(method.encode()) % 50 / 10 - 2) if is_done else None,
            "recall_limit": 0.1,
            **dict.fromkeys(HEADLINES[protocol], value if is_done else None),
            **{f"random_{name}": LEVEL for name in HEADLINES[protocol]},
        }
        if is_done and protocol == "default":
            row["p_value"] = 0.001 if value > 1.5 * LEVEL else 0.5
            row["p_value_within_regulator"] = 0.001 if value > 4 * LEVEL else 0.5
        rows.append(row | labels)
    return rows


def evidence(*groups, regulators=("SOX2", "NANOG"), citations=None):
    """Rows with a curve and a per-regulator table that follow from their scores."""
    scores = pd.DataFrame([row for group in groups for row in group])
    scores = scores.assign(sweep_id="f" * 32, run_id=scores.index.astype(str))
    sweep = {"sweep_id": "f" * 32, "name": "a sweep", "started": pd.Timestamp("2025-01-01")}
    sweeps = pd.DataFrame([sweep | {"n_planned": len(scores), "n_logged": len(scores)}])
    details = {
        run_id: {"version.scintime-bench": "1.0", "citation": (citations or {}).get(method, "")}
        for run_id, method in zip(scores["run_id"], scores["method"], strict=True)
    }

    def table(run_id, name):
        row = scores.loc[int(run_id)]
        if row["status"] != "done":
            return None
        score, recall = row[HEADLINES[row["protocol"]][0]], np.linspace(0, 1, 41)
        if name == "precision_recall":
            precision = LEVEL + 2 * (score - LEVEL) * (1 - recall)
            return pd.DataFrame({"recall": recall, "precision": precision.clip(0, 1)})
        if name == "per_regulator" and row["protocol"] == "default":
            own = score * np.linspace(0.8, 1.2, len(regulators))
            counts = {"regulator": list(regulators), "n_true": 10, "n_candidates": 100}
            return pd.DataFrame(counts | {"average_precision": own, "auroc": 0.4 + own / 1.5})
        return None

    return Evidence(scores, sweeps, details, table)


def ordinary():
    """A winner, a loser, a control, and each way to have no score."""
    return evidence(
        runs("good", [0.50, 0.51, 0.52]),
        runs("poor", [0.11, 0.11, 0.11], runtime_s=None),
        runs("flaky", [0.2, "failed", 0.21]),
        runs("slow", ["timed_out"] * 3),
        runs("picky", ["skipped"] * 3),
        runs("variance", [0.3, 0.3, 0.3], control=True),
    )


def awkward():
    """Awkward text as the names of methods, datasets and genes, as reasons and as citations."""
    datasets = AWKWARD[:2]
    return evidence(
        *(
            runs(name, [0.6 - place / 10, 0.61 - place / 10], dataset=dataset)
            for dataset in datasets
            for place, name in enumerate(AWKWARD)
        ),
        runs("broken", ["failed"] * 2, dataset=datasets[0], reason=" ".join(AWKWARD)),
        regulators=AWKWARD,
        citations={name: f"{name} et al. {{" for name in AWKWARD},
    )


def large(n_methods, n_datasets, *, n_seeds=1):
    """Many long names, in which earlier methods tend to be better."""
    rng = np.random.default_rng(0)
    return evidence(
        *(
            runs(
                f"method_{place}" + "_with_a_long_name" * (place % 6),
                ["failed"] * n_seeds
                if rng.random() < 0.04
                else rng.uniform(0.05, 0.15, n_seeds)
                + 0.5 * (1 - place / n_methods) * rng.uniform(0.6, 1),
                dataset=f"dataset_{number}",
                control=place >= n_methods - 3,
            )
            for number in range(n_datasets)
            for place in range(n_methods)
        ),
        regulators=[f"GENE{number}" for number in range(40)],
    )
