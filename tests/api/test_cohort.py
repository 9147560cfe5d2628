"""`cohort` from its files to its page, through the real executor, cache and MLflow store."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohort_support import frame_of, pairs
from mlflow import MlflowClient
from scipy import io, sparse

import scintime_bench as sb
from scintime_bench.engine.execute import Executor
from scintime_bench.tracking.connect import local_uri

PAGE = Path(__file__).parents[2] / "docs" / "cohort.md"
QUICK = (
    *("method.params.penalties=0.05", "method.params.replicates=1", "report=false"),
    *("method.params.lags=[[3,5]]", "method.params.kernel_widths=2"),
)


@pytest.fixture(scope="module")
def tiny():
    sizes = {"n_cells": 50, "n_genes": 8, "n_shared_edges": 2, "n_case_edges": 2}
    return sb.simulate_cohort(n_cases=2, n_controls=1, n_cell_types=1, **sizes).dataset


@pytest.fixture
def sent(monkeypatch):
    """The keys of the jobs that were run, and not taken from the cache."""
    keys, send = [], Executor._send

    def spy(self, job, *arguments, **options):
        keys.append(job.key)
        return send(self, job, *arguments, **options)

    monkeypatch.setattr(Executor, "_send", spy)
    return keys


def test_the_tutorial_finds_planted_edges_and_is_logged(cli, results, sent):
    tutorial = PAGE.read_text("utf-8").partition("## Tutorial")[2].partition("\n## ")[0]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL))
    for line in blocks["sh"].replace("\\\n", " ").splitlines():
        ran = cli(line.removeprefix("scintime-bench "))
        assert ran.code == 0, (line, ran.out, ran.err)
    assert "Differences between the groups" in ran.out
    n_jobs, names = len(sent), {}
    exec(blocks["python"], names)
    found = names["found"]
    assert len(sent) == n_jobs
    assert len(found.significant) >= 3
    assert pairs(found.significant) <= pairs(pd.read_csv("demo/planted.csv").query("case_only"))

    graph = nx.read_graphml(found.folder / "networks" / "consensus-cd4-t.graphml")
    expected = found.consensus.set_index(["regulator", "target"])["n_cases"].to_dict()
    assert graph.is_directed() and nx.get_edge_attributes(graph, "weight") == expected
    saved = pd.read_csv(found.folder / "tables" / "comparison.csv")
    np.testing.assert_allclose(saved["fdr"], found.comparison["fdr"])
    for link in re.findall(r'href="([^"#:]+)"', found.report.read_text("utf-8")):
        assert (found.folder / link).is_file()

    shown = found._repr_html_()
    assert "<table" in shown and "data:image/png" in shown
    assert found.figures["comparison"]._repr_png_()[0].startswith(b"\x89PNG")
    client = MlflowClient(local_uri(results))
    run = client.get_run(found.run_id)
    assert run.info.status == "FINISHED"
    assert run.data.metrics["n_significant_relations"] == len(found.significant)
    assert run.data.params["threshold"] == str(found.settings.threshold)
    assert "index.html" in [file.path for file in client.list_artifacts(found.run_id)]


def test_a_shuffled_10x_folder_resumes_an_interrupted_run(tiny, results, sent, monkeypatch, cli):
    counts, rng, send = frame_of(tiny), np.random.default_rng(0), Executor._send

    def interrupt_the_third(self, *arguments, **options):
        if len(sent) == 2:
            raise KeyboardInterrupt
        return send(self, *arguments, **options)

    counts = counts.iloc[rng.permutation(len(counts)), rng.permutation(counts.shape[1])]
    (folder := Path("tenx")).mkdir()
    io.mmwrite(folder / "matrix.mtx", sparse.coo_matrix(counts.T.to_numpy()))
    (folder / "genes.tsv").write_text("".join(f"ID{g}\t{g}\n" for g in counts.columns))
    (folder / "barcodes.tsv").write_text("\n".join(counts.index))
    tiny.metadata.rename(columns={"patient": "donor"}).iloc[::-1].to_csv("cells.csv")

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Executor, "_send", interrupt_the_third)
        sb.cohort(folder, *QUICK, metadata="cells.csv", patient="donor")
    found = sb.cohort(folder, *QUICK, metadata="cells.csv", patient="donor")
    assert len(sent) == len(set(sent)) == 3
    expected = sb.cohort(frame_of(tiny), *QUICK, "cache=false", metadata=tiny.metadata)
    assert len(found.consensus)
    pd.testing.assert_frame_equal(found.consensus, expected.consensus)

    ran = cli(f"cohort tenx --metadata cells.csv patient=donor {' '.join(QUICK)}")
    assert ran.code == 0 and "Too few donors to test" in ran.out
    ran = cli("cohort tenx")
    assert ran.code == 2 and "--metadata" in ran.err


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("treshold=2", "Did you mean 'threshold'"),
        ("method=genie3", "always runs onidsc"),
        ("threshold=2,3", "takes one value"),
        ("dataset.n_variable_genes=5", "max_genes"),
    ],
)
def test_settings_that_do_not_apply_are_refused(tiny, workspace, override, message):
    with pytest.raises(sb.InputError, match=message):
        sb.cohort(tiny, override)


def test_two_donors_are_too_few_to_test(derived, cli, results):
    ran = cli(
        f"cohort {derived / 'kang_muscat.h5ad'} patient=sample_id group=group_id case=stim "
        f"cell_type=cluster_id 'cell_types=[B cells]' max_genes=100 {' '.join(QUICK)}"
    )
    assert ran.code == 0
    assert "Too few donors to test: 2 among the cases and 2 among the controls" in ran.out
