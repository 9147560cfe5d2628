"""The gate, run for real on small methods with planted bugs."""

import json
import re
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

import scintime_bench as sb
from scintime_bench.config.sweep import compose_sweep
from scintime_bench.engine.discover import find_files, packaged_folder
from scintime_bench.workflows.regression.baseline import Entry, read_baseline
from scintime_bench.workflows.regression.compare import compare_runtimes, compare_scores
from scintime_bench.workflows.regression.measure import plan_entries

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests" / "samples" / "baseline_format_1.yaml"
SMALL = "dataset.n_genes=20 dataset.n_cells=200"
BAGGED = """
import numpy as np
import pandas as pd


def infer(expression, pseudotime, seed):
    values = expression.loc[pseudotime.sort_values().index].to_numpy()
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    rng = np.random.default_rng(seed)
    samples = rng.integers(len(values) - 10, size=(8, 40))
    weights = np.mean([values[rows].T @ values[rows + 10] for rows in samples], axis=0)
    return pd.DataFrame(weights, index=expression.columns, columns=expression.columns)
"""
FIXED = """
def infer(expression):
    return expression.corr()
"""


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def failures(verdict):
    return {(one.subject, one.status) for one in verdict.findings if not one.passed}


@pytest.fixture(scope="module")
def _recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "methods").mkdir()
    (folder / "methods" / "bagged.py").write_text(BAGGED)
    (folder / "methods" / "fixed.py").write_text(FIXED)
    with chdir(folder):
        sb.record_baseline("bagged.yaml", "method=bagged", "seed=range(12)", *SMALL.split())
        sb.record_baseline("fixed.yaml", "method=fixed", *SMALL.split())
    return folder


@pytest.fixture
def project(_recorded, workspace):
    """A copy of a folder with two methods, and a baseline for each."""
    return shutil.copytree(_recorded, workspace, dirs_exist_ok=True)


def test_unchanged_code_repeats_its_scores_and_leaves_nothing(project, monkeypatch):
    before = set(project.rglob("*"))
    monkeypatch.chdir(project / "methods")
    verdict = sb.check("../bagged.yaml")
    assert {one.status for one in verdict.findings} == {"same"}
    assert set(project.rglob("*")) == before
    assert Path.cwd() == project / "methods"


def test_a_transposed_network_fails_with_a_readable_message(project):
    edit("methods/bagged.py", "DataFrame(weights", "DataFrame(weights.T")
    with pytest.raises(AssertionError, match=r"(?s)bagged on simulated.*DROPPED +auroc +0\.\d+"):
        sb.assert_no_regression("bagged.yaml")


def test_a_halved_ensemble_fails_on_the_agreement_between_seeds(project):
    edit("methods/bagged.py", "size=(8, 40)", "size=(4, 40)")
    assert ("stability_spearman", "dropped") in failures(sb.check("bagged.yaml"))


def test_another_random_stream_passes(project):
    edit("methods/bagged.py", "default_rng(seed)", "default_rng([seed, 1])")
    assert {one.status for one in sb.check("bagged.yaml").findings} == {"within tolerance"}


def test_twenty_reruns_with_other_seeds_pass(project):
    recorded = read_baseline(Path("bagged.yaml")).rows
    ((name, entry),) = sb.record_baseline("bagged.yaml", "seed=range(100,180)").rows.items()
    for start in range(0, 80, 4):
        scores = {key: values[start : start + 4] for key, values in entry.scores.items()}
        scores["stability_spearman"] = scores["stability_spearman"][:3]
        rerun = {name: replace(entry, seeds=entry.seeds[start : start + 4], scores=scores)}
        assert all(one.passed for one in compare_scores(recorded, rerun, {}))


def test_fresh_seeds_are_new_and_printed(project, cli, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda _: 7)
    ran = cli("check bagged.yaml --fresh-seeds")
    assert ran.code == 0
    assert f"seed={','.join(map(str, range(1007, 1019)))}" in ran.out
    assert "within tolerance" in ran.out


def test_a_deterministic_drop_fails_unless_tolerated_and_its_repair_is_shown(project, cli):
    edit("methods/fixed.py", "expression.corr()", "expression.head(8).corr().fillna(0)")
    ran = cli("check fixed.yaml --json --tolerance average_precision=0.9")
    statuses = {one["subject"]: one["status"] for one in json.loads(ran.out)["findings"]}
    assert (ran.code, statuses["auroc"]) == (1, "dropped")
    assert statuses["average_precision"] == "within tolerance"
    sweep = read_baseline(Path("fixed.yaml")).sweep
    assert cli("check fixed.yaml --record").code == 0
    assert read_baseline(Path("fixed.yaml")).sweep == sweep
    Path("methods/fixed.py").write_text(FIXED)
    ran = cli("check fixed.yaml")
    assert ran.code == 0
    assert re.search(r"improved +auroc", ran.out)


def test_a_failed_row_is_reported_as_text_and_never_recorded(project, cli):
    edit("methods/fixed.py", "return expression.corr()", r"raise ValueError('<b>|\x01 & [a](b)')")
    assert cli("check fixed.yaml --junit out/a.xml --markdown out/a.md").code == 1
    suite = ElementTree.parse("out/a.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert "<b>|  & [a](b)" in suite.find("testcase/failure").get("message")
    assert r"\<b\>\|  \& \[a\](b)" in Path("out/a.md").read_text()
    before = Path("fixed.yaml").read_bytes()
    ran = cli("check fixed.yaml --record")
    assert (ran.code, Path("fixed.yaml").read_bytes()) == (1, before)
    assert "Nothing was recorded" in ran.err


def test_a_newly_skipped_or_missing_row_fails(project):
    refusal = "import scintime_bench as sb; raise sb.UnsuitableDataError('Too few.')"
    edit("methods/fixed.py", "return expression.corr()", refusal)
    assert failures(sb.check("fixed.yaml")) == {("status", "skipped")}
    Path("methods/fixed.py").unlink()
    assert failures(sb.check("fixed.yaml")) == {("status", "missing")}
    edit("fixed.yaml", "method=fixed", "method=pearson")
    assert [one.status for one in sb.check("fixed.yaml").findings] == ["missing", "new"]


def test_files_move_with_the_project_and_a_change_to_them_is_named(workspace, cli):
    assert cli("simulate -o first/data n_genes=10 n_cells=50").code == 0
    data = workspace / "first" / "data"
    with chdir("first"):
        ran = cli(
            f"check ci/b.yaml --record --expression {data}/ExpressionData.csv method=pearson "
            f"\"gold_standard='{data}/refNetwork.csv'\" --pseudotime {data}/PseudoTime.csv "
            "n_threads=1"
        )
    assert ran.code == 0, ran.err
    text = Path("first/ci/b.yaml").read_text()
    assert str(workspace) not in text
    assert "n_threads" not in text
    Path("first").rename("second")
    assert sb.check("second/ci/b.yaml")
    for name in ("refNetwork.csv", "ExpressionData.csv"):
        path = Path("second/data", name)
        header, *lines, last = path.read_text().splitlines()
        changed = [last + "1"] if name.startswith("Expression") else []
        path.write_text("\n".join([header, *lines, *changed]))
    assert failures(sb.check("second/ci/b.yaml")) == {
        ("dataset", "changed"),
        ("gold_standard", "changed"),
    }


def test_a_slowdown_fails_only_when_asked(project, write):
    slow = "import time\n" + FIXED.replace("return", "time.sleep(0.06)\n    return")
    write("methods/clock.py", slow)
    sb.record_baseline("timed.yaml", "method=fixed,clock", *SMALL.split())
    rows = yaml.safe_load(Path("timed.yaml").read_text())
    # Stated times stand in for a slowdown, as real ones depend on the machine's load.
    for row in rows["rows"].values():
        row["runtime_s"] = 1000 if row["method"] == "clock" else 0.001
    write("timed.yaml", yaml.safe_dump(rows))
    write("methods/fixed.py", slow)
    assert sb.check("timed.yaml")
    assert failures(sb.check("timed.yaml", reference="clock")) == {("runtime_s", "slower")}


@pytest.mark.parametrize(
    ("mine_s", "reference_s", "status"),
    [(30, 3, "within tolerance"), (30, 1, "slower"), (9, 0.3, "slower"), (10, 3, "improved")],
)
def test_runtimes_are_relative_to_the_reference(mine_s, reference_s, status):
    def rows(**times):
        return {name: Entry(method=name, runtime_s=time_s) for name, time_s in times.items()}

    recorded, now = rows(mine=10, clock=1), rows(mine=mine_s, clock=reference_s)
    (finding,) = compare_runtimes(recorded, now, reference="clock", max_slowdown=2)
    assert finding.status == status


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.yaml", "There is no baseline"),
        ("absent.yaml --record", "There is no baseline"),
        ("methods/fixed.py --record method=pearson", "is not a baseline"),
        ("methods --record method=pearson", "is not a baseline"),
        ("--record method=pearson", "is a setting"),
        (f"new.yaml --record method=random seed=0,1 {SMALL}", "under 3 seeds"),
        ("new.yaml --record method=pearson --metric aurocc", "Did you mean 'auroc'"),
        ("fixed.yaml method=pearson", "no use for the setting 'method'"),
        ("fixed.yaml n_threads=many", "n_threads"),
        ("fixed.yaml --gold edges.csv", "without --record"),
        ("fixed.yaml --record --fresh-seeds", "with --record"),
        ("fixed.yaml --fresh-seeds seed=1", "not both"),
        ("fixed.yaml --tolerance wide", "no number"),
        ("fixed.yaml --tolerance nan", "0 or more"),
        ("fixed.yaml --max-slowdown 2", "reference"),
        ("fixed.yaml --reference genie3", "no recorded method"),
        ("fixed.yaml --junit fixed.yaml", "is the baseline"),
    ],
)
def test_bad_arguments_change_nothing(project, cli, line, message):
    before = {path: path.read_bytes() for path in project.rglob("*.*")}
    ran = cli(f"check {line}")
    assert ran.code == 2
    assert message in ran.err
    assert {path: path.read_bytes() for path in project.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("baseline: 1", "baseline: 2", "Upgrade"),
        ("rows:", "<<<<<<< HEAD\nrows:", "damaged"),
        ("rows:", "lines:", "lacks 'rows'"),
        ("auroc: [", "auroc: [.nan, ", "not as it was recorded"),
    ],
)
def test_a_damaged_or_newer_baseline_is_refused(project, old, new, message):
    edit("fixed.yaml", old, new)
    with pytest.raises(sb.InputError, match=message):
        sb.check("fixed.yaml")


def test_an_object_cannot_be_recorded(workspace):
    with pytest.raises(sb.InputError, match="give its path"):
        sb.record_baseline("baseline.yaml", settings={"method": lambda expression: expression})


def test_a_baseline_of_format_1_still_passes(workspace):
    verdict = sb.check(SAMPLE)
    assert verdict.passed
    assert {one.row.split()[0] for one in verdict.findings} == {"pearson", "random"}


def test_every_built_in_method_is_in_our_baseline(monkeypatch):
    monkeypatch.chdir(ROOT)
    baseline = read_baseline(ROOT / "results" / "baselines" / "methods.yaml")
    adapters = {name for name in find_files([packaged_folder("methods")], ".py") if name[0] != "_"}
    assert adapters <= {entry.method for entry in baseline.rows.values() if entry.scores}
    sweep = compose_sweep(baseline.sweep.overrides, config_dir=baseline.sweep.config_dir)
    assert plan_entries(sweep.rows).keys() == baseline.rows.keys()


def test_a_sweep_is_recorded_from_keywords(workspace):
    baseline = sb.record_baseline(
        "b.yaml", method=["random", "pearson"], seed=range(3), n_threads=1
    )
    assert [entry.seeds for entry in baseline.rows.values()] == [[0, 1, 2], []]
    assert "pearson on simulated" in baseline._repr_html_()
    assert "<td>same" in sb.check("b.yaml")._repr_html_()
