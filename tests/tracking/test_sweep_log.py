import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import scintime_bench as sb
from scintime_bench.tracking.connect import connect


def client_of(results, uri=None):
    return connect(Path(results).resolve(), uri=uri, experiment="scintime-bench")


def artifact(client, run_id, name):
    return Path(client.download_artifacts(run_id, name, ".")).read_text(encoding="utf-8")


def test_a_sweep_reads_back_as_a_parent_with_a_child_a_row(results, write):
    write("methods/broken.py", "def infer(expression):\n    print('said this')\n    1 / 0")
    scores = sb.benchmark("dataset.n_genes=12", method=["pearson", "broken"], seed=[0, 1])
    client, experiment = client_of(results)
    children = client.search_runs(
        [experiment], f"tags.mlflow.parentRunId = '{scores['sweep_id'][0]}'"
    )
    assert {run.info.run_id for run in children} == set(scores["run_id"])
    assert client.get_run(scores["sweep_id"][0]).info.status == "FAILED"

    row = scores.iloc[1]
    run = client.get_run(row["run_id"])
    assert run.info.status == "FINISHED"
    for name in (
        "average_precision",
        "early_precision",
        "runtime_s",
        "cpu_time_s",
        "peak_memory_mb",
    ):
        assert run.data.metrics[name] == row[name]
    assert (
        run.data.params.items()
        >= {"method.name": "pearson", "seed": "1", "dataset.n_genes": "12"}.items()
    )
    assert run.data.tags["version.pandas"] == pd.__version__
    assert len(run.data.tags["digest.expression"]) == 32
    assert (
        yaml.safe_load(artifact(client, row["run_id"], "config.yaml"))["dataset"]["n_cells"] == 600
    )
    curve = json.loads(artifact(client, row["run_id"], "precision_recall.json"))
    recall, precision = np.transpose(curve["data"])
    assert np.diff(recall) @ precision[1:] == pytest.approx(row["average_precision"])
    strongest = sb.infer("pearson", sb.simulate(n_genes=12).dataset).edges().iloc[0]
    assert json.loads(artifact(client, row["run_id"], "top_edges.json"))["data"][
        0
    ] == pytest.approx(strongest.tolist())

    failed = client.get_run(scores["run_id"][2])
    assert (failed.info.status, failed.data.tags["reason"]) == (
        "FAILED",
        "ZeroDivisionError: division by zero (broken.py, line 3)",
    )
    assert "said this" in artifact(client, failed.info.run_id, "log.txt")


def test_extras_with_awkward_names_and_values_lose_nothing_else(results):
    def odd(expression):
        frame = expression.corr()
        extras = {"λ (best)": 0.5, "../up": frame.head(1), "gap": float("inf"), "engine": "mine"}
        extras |= {"fit": {"alpha": np.float32(2)}, "trace": np.arange(3)}
        return sb.Network(frame.to_numpy(), frame.index, frame.columns, extras)

    row = sb.benchmark("controls=[]", method=odd).iloc[0]
    client, _ = client_of(results)
    data = client.get_run(row["run_id"]).data
    assert (data.metrics["auroc"], data.metrics["extras/λ _best_"]) == (row["auroc"], 0.5)
    assert data.metrics["extras/fit.alpha"] == 2
    assert json.loads(artifact(client, row["run_id"], "extras.trace.json"))["data"] == [
        [0],
        [1],
        [2],
    ]
    assert "extras/gap" not in data.metrics
    assert data.tags["extras/engine"] == "mine"
    assert "extras._..up.json" in [file.path for file in client.list_artifacts(row["run_id"])]


def test_a_moved_folder_keeps_its_artifacts_and_leaves_the_old_place_empty(results):
    run_id = sb.benchmark("controls=[]", method="pearson")["run_id"][0]
    moved = shutil.move(results, results.with_name("résults 100% #1?"))
    assert sb.benchmark("controls=[]", method="pearson", results=moved)["cached"].all()
    assert "pearson" in artifact(client_of(moved)[0], run_id, "config.yaml")
    assert {path.name for path in results.parent.iterdir()} == {moved.name, "config.yaml"}


def test_the_users_tracking_address_is_used_and_never_logged(results, monkeypatch):
    uri = f"sqlite:///{shutil.move(results / 'mlflow.db', results.with_name('theirs.db'))}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    run_id = sb.benchmark("controls=[]", method="pearson")["run_id"][0]
    run = client_of(results, uri)[0].get_run(run_id)
    assert "theirs.db" not in str(run.data)
    assert not (results / "mlflow.db").exists()


def test_an_unusable_tracking_address_is_bad_input(results):
    with pytest.raises(sb.InputError, match="Check tracking_uri"):
        sb.benchmark("tracking_uri=nonsense://x", method="pearson")
    assert not (results / "networks").exists()
