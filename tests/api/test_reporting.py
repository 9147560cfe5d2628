import shutil

import pandas as pd
import pytest

import scintime_bench as sb
from scintime_bench.api.reporting import load_scores, write_report
from scintime_bench.tracking import logged, runs, sweep_log

QUICK = ("dataset.n_genes=12", "controls=[]", "n_permutations=19", "report=false")


def sweep(*overrides):
    return sb.benchmark(*QUICK, *overrides)


def test_scores_read_back_as_the_sweep_returned_them(results, write, monkeypatch):
    write("methods/broken.py", "def infer(expression):\n    1 / 0")
    write(
        "methods/chatty.py",
        """
        from scintime_bench import Network

        def infer(expression, *, lag: int = 1):
            matrix = expression.corr()
            extras = {"n (kept)": 3, "converged": True, "solver": "007", "gap": float("nan")}
            return Network(matrix.to_numpy(), matrix.index, matrix.columns, extras)
        """,
    )
    scores = sweep("method=broken,chatty,random", "method.params.lag=2", "seed=0,1")
    assert list(scores["status"].unique()) == ["failed", "done"]
    monkeypatch.setattr(runs, "PAGE_SIZE", 4)
    pd.testing.assert_frame_equal(load_scores(), scores, check_exact=True)


def test_sweeps_are_chosen_by_id_and_the_latest_of_equal_rows_counts(results):
    first, second = sweep("method=pearson,variance"), sweep("method=pearson,spearman")
    ids = [first["sweep_id"][0], second["sweep_id"][0]]
    assert list(load_scores()["run_id"]) == list(second["run_id"])
    assert list(load_scores(sweeps=[ids[0][:8]])["run_id"]) == list(first["run_id"])
    for wanted in ("all", ["all"], ids, ids[::-1]):
        assert list(load_scores(sweeps=wanted)["run_id"]) == [first["run_id"][1], *second["run_id"]]
    with pytest.raises(sb.InputError, match=f"no sweep 'xyz'. The latest are '{ids[1][:8]}'"):
        load_scores(sweeps=["xyz"])
    with pytest.raises(sb.InputError, match="Give more of the id"):
        load_scores(sweeps=[""])


def test_an_interrupted_sweep_reports_from_a_moved_folder(results, monkeypatch):
    log_row = sweep_log._log_row

    def interrupted(client, experiment_id, result, tags):
        if result.labels["method"] == "spearman":
            client.create_run(experiment_id, tags=tags)
            raise KeyboardInterrupt
        return log_row(client, experiment_id, result, tags)

    monkeypatch.setattr(sweep_log, "_log_row", interrupted)
    for methods in ("method=pearson,spearman", "method=spearman"):
        with pytest.raises(KeyboardInterrupt):
            sweep(methods)
    moved = results.rename(results.with_name("moved here"))
    page = write_report(moved)
    assert page == moved / "reports" / load_scores(moved)["sweep_id"][0][:8] / "index.html"
    assert "it has logged 1 of its 2 rows" in page.read_text("utf-8")
    assert len(list(page.parent.glob("figures/precision-recall-*"))) == 2
    assert not results.exists()

    shutil.rmtree(moved / "artifacts")
    page = write_report(moved, output="elsewhere")
    assert not list(page.parent.glob("figures/precision-recall-*"))
    assert "pearson" in (page.parent / "tables" / "overview.md").read_text("utf-8")


def test_reading_creates_no_store(workspace):
    with pytest.raises(sb.InputError, match="holds no MLflow store"):
        write_report()
    with pytest.raises(sb.InputError, match="There is no MLflow store"):
        write_report(tracking_uri="sqlite:///typo.db")
    assert list(workspace.iterdir()) == []


def test_reading_creates_no_experiment(results):
    for _ in range(2):
        with pytest.raises(sb.InputError, match="has no experiment 'scintime-bench'"):
            write_report()
    assert not (results / "reports").exists()


def test_settings_cut_at_mlflows_limit_keep_their_whole_items():
    assert logged._mapping('{"a": 1, "genes": ["x", "y", "z') == {"a": 1}
    assert logged._mapping('{"genes": ["x", "y') == {}


def test_files_of_one_name_stay_apart_over_sweeps_and_replicates_count_once(cli, results):
    for folder, n_cells in (("a", 50), ("b", 60)):
        cli(f"simulate -o {folder}/data n_genes=8 n_cells={n_cells}")
        cli(f"run dataset={folder}/data method=pearson controls=[] n_permutations={n_cells}")
    scores = load_scores(sweeps="all")
    assert scores["dataset"].tolist() == ["a/data/ExpressionData.csv", "b/data/ExpressionData.csv"]
    assert scores["overrides"].tolist() == [{}, {}]
    cli("run dataset=a/data,b/data,simulated method=pearson controls=[]")
    assert load_scores()["model"].tolist() == ["data", "data", "simulated"]
    cli("run dataset=a/data,simulated dataset.model=mine method=pearson controls=[]")
    assert load_scores()["model"].tolist() == ["mine", "mine"]
