import json
import os
import sys
from importlib.util import spec_from_file_location
from types import SimpleNamespace

import pytest

import scintime_bench as sb
from scintime_bench.engine.store import Store

QUICK = ("controls=[]", "n_permutations=0", "views=false")


def test_a_dry_run_lists_each_job_once_and_writes_nothing(cli, workspace, write):
    write("methods/wants.py", "def infer(expression, metadata): ...")
    write("cells.csv", "gene,a,b,c\nx,1,2,4\ny,2,1,5\nz,0,3,1")
    write("truth.csv", "regulator,target\nx,y")
    before = sorted(workspace.iterdir())
    line = "run --expression cells.csv --gold truth.csv method=genie3,wants seed=0,1 --dry-run"
    jobs = json.loads(cli(f"{line} --json").out)
    assert [(job["method"], job["seed"], job["n_rows"], job["state"]) for job in jobs] == [
        ("genie3", 0, 1, "to run"),
        ("genie3", 1, 1, "to run"),
        ("random", 0, 1, "to run"),
        ("variance", None, 2, "to run"),
        ("pearson", None, 2, "to run"),
        ("random", 1, 1, "to run"),
        ("wants", 0, 1, "skipped"),
        ("wants", 1, 1, "skipped"),
    ]
    assert jobs[0]["runtime_s"] > 0
    assert "Jobs: 6 to run, 2 skipped." in cli(line).out
    assert sorted(workspace.iterdir()) == before


def test_a_dry_run_shows_what_is_cached_with_its_measured_cost(results):
    scores = sb.benchmark("method=random", *QUICK)
    jobs = sb.dry_run("method=random", *QUICK, seed=[0, 1])
    assert jobs["state"].tolist() == ["cached", "to run"]
    assert jobs.loc[0, ["network", "runtime_s"]].equals(scores.loc[0, ["network", "runtime_s"]])
    assert sb.dry_run("method=random", *QUICK, "cache=false")["state"].tolist() == ["to run"]


def test_pruning_takes_what_is_outdated_or_damaged_and_else_only_what_is_named(cli, write, results):
    keys = []
    for power in (1, 2):
        write("methods/mine.py", f"def infer(expression):\n    return expression.corr() ** {power}")
        keys.append(sb.benchmark("method=mine,random", "seed=0,1,2", *QUICK)["network"])
    store = Store(results / "networks")
    store.path(keys[1][3]).write_bytes(b"cut off")
    os.utime(store.path(keys[1][4]), (0, 0))
    listed = json.loads(cli("cache --json").out)
    assert {entry["key"]: entry["state"] for entry in listed} == {
        keys[0][0]: "outdated",
        keys[1][3]: "damaged",
        **dict.fromkeys(keys[1][[0, 4, 5]], "stored"),
    }

    assert "Deleted 2 entries" in cli("cache prune").out
    assert "Did you mean 'mine'" in cli("cache prune --method mien").err
    assert sb.prune_cache(unused_days=30)["key"].tolist() == [keys[1][4]]
    with store.lock(keys[1][5]):
        assert sb.prune_cache(method="random").empty
    assert sb.prune_cache(method="random")["key"].tolist() == [keys[1][5]]
    assert [path.stem for path in store.folder.iterdir()] == [keys[1][0]]
    assert len(sb.load_scores()) == 6
    assert sb.prune_cache().empty


def test_a_folder_that_holds_no_results_is_not_made_one(workspace):
    with pytest.raises(sb.InputError, match="no results folder"):
        sb.prune_cache(workspace, unused_days=0)
    assert not any(workspace.iterdir())


def test_an_adapter_that_calls_the_public_api_is_rerun_after_an_upgrade(write, monkeypatch):
    write("methods/wraps.py", "import scintime_bench as sb\ndef infer(expression): sb.infer()")

    def keys():
        return sb.dry_run("method=wraps,genie3,onidsc", "controls=[]")["network"]

    before = keys()
    monkeypatch.setattr("scintime_bench.engine.fingerprint._package_digest", lambda: "later")
    assert (keys() == before).tolist() == [False, True, True]


def test_editing_a_library_that_an_import_hook_provides_changes_the_key(write, monkeypatch):
    library = write("elsewhere/hooked/__init__.py", "POWER = 1")
    write("methods/uses.py", "def infer(expression): import hooked")
    finder = SimpleNamespace(
        find_spec=lambda name, *_: (
            spec_from_file_location(name, library) if name == "hooked" else None
        )
    )
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, finder])
    before = sb.dry_run("method=uses", "controls=[]")["network"][0]
    library.write_text("POWER = 2")
    assert sb.dry_run("method=uses", "controls=[]")["network"][0] != before


def test_a_network_pruned_before_its_turn_is_computed_again(results, monkeypatch):
    load = Store.load

    def load_after_a_prune(store, key):
        if store.path(key).exists():
            monkeypatch.setattr(Store, "load", load)
            assert len(sb.prune_cache(unused_days=0)) == 1
        return load(store, key)

    monkeypatch.setattr(Store, "load", load_after_a_prune)
    assert sb.benchmark("method=pearson", "controls=[]")["status"].tolist() == ["done"]


def test_a_table_with_levels_of_labels_is_stored_as_an_extra(results):
    def ranked(expression):
        pairs = expression.corr()
        extras = {"top": pairs.stack().nlargest(5)}
        return sb.Network(pairs.to_numpy(), pairs.index, pairs.columns, extras)

    (key,) = sb.benchmark("controls=[]", method=ranked)["network"]
    assert Store(results / "networks").load(key).network.extras["top"].shape == (5, 3)


def test_pruning_finds_a_flipped_byte(results):
    sb.benchmark("method=pearson", "controls=[]")
    (path,) = (results / "networks").iterdir()
    content = bytearray(path.read_bytes())
    content[-1000] ^= 1
    path.write_bytes(content)
    assert sb.prune_cache()["state"].tolist() == ["damaged"]
