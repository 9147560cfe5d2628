import hashlib
import json
import shutil
from pathlib import Path
from unittest import mock

import pytest
import requests

import scintime_bench as sb
from scintime_bench.config.sweep import compose_sweep
from scintime_bench.core.errors import InputError
from scintime_bench.data import catalogue
from scintime_bench.data.catalogue import fetch, is_on_disk, public_files, resolve_file
from scintime_bench.engine.infer import infer_network
from scintime_bench.workflows.loader import Loader

NAME, CONTENT = "owner/repository/folder/edges.csv", b"A,B\n"
ADDRESS = f"{catalogue.HOST}/owner/repository/abc123/folder/edges.csv"


@pytest.fixture
def get(tmp_path, monkeypatch):
    """A catalogue of one file, with a mock in place of the network."""
    listing = tmp_path / "catalogue.tsv"
    row = [NAME, "abc123", hashlib.sha256(CONTENT).hexdigest(), str(len(CONTENT))]
    listing.write_text("name\tcommit\tsha256\tn_bytes\n" + "\t".join(row))
    monkeypatch.setattr(catalogue, "CATALOGUE", listing)
    monkeypatch.setenv("SCINTIME_BENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SCINTIME_BENCH_CACHE", str(tmp_path / "cache"))
    with mock.patch("requests.get") as get:
        get.return_value.iter_content.return_value = [CONTENT]
        yield get


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_a_file_is_downloaded_once_from_its_pinned_address(get, tmp_path):
    assert not is_on_disk(NAME)
    assert fetch(NAME) == resolve_file(f"public:{NAME}") == tmp_path / "cache" / NAME
    assert fetch(NAME).read_bytes() == CONTENT
    assert is_on_disk(NAME)
    assert [call.args for call in get.call_args_list] == [(ADDRESS,)]
    assert not (tmp_path / "data").exists()


def test_the_data_folder_comes_first_and_is_never_written(get, tmp_path):
    path = put(tmp_path / "data" / NAME, CONTENT)
    assert fetch(NAME) == path
    put(path, b"A")
    with pytest.raises(InputError, match="damaged or another version"):
        fetch(NAME)
    assert path.read_bytes() == b"A"
    get.assert_not_called()


def test_a_damaged_cached_file_is_downloaded_again(get, tmp_path):
    put(tmp_path / "cache" / NAME, b"A")
    assert fetch(NAME).read_bytes() == CONTENT


def test_a_truncated_download_is_not_kept(get, tmp_path):
    get.return_value.iter_content.return_value = [CONTENT[:2]]
    with pytest.raises(InputError, match="cut short"):
        fetch(NAME)
    assert not any(path.is_file() for path in (tmp_path / "cache").rglob("*"))


def test_offline_the_error_says_what_to_put_where(get, tmp_path):
    get.side_effect = requests.ConnectionError("no route\nto host")
    with pytest.raises(InputError) as raised:
        fetch(NAME)
    (line,) = str(raised.value).splitlines()
    assert ADDRESS in line and str(tmp_path / "cache" / NAME) in line


def test_a_misspelt_name_gets_a_suggestion(get):
    with pytest.raises(InputError, match=f"Did you mean '{NAME}'"):
        fetch(NAME.replace("edges", "edge"))


def test_any_other_location_is_a_local_path():
    assert resolve_file("data/public.csv") == Path("data/public.csv")


def test_a_users_own_file_wins_over_a_short_name(write):
    write("mouse_tfs", "Sox2")
    assert resolve_file("mouse_tfs") == Path("mouse_tfs")


def test_a_folder_stands_for_its_files_but_part_of_a_name_does_not(get):
    assert [file.name for file in public_files({"a": ["public:owner/repository/folder"]})] == [NAME]
    assert public_files(["public:owner/repository/fold", NAME, None]) == []


def test_fetch_prepares_a_folder_that_works_offline(get, cli, write, tmp_path, monkeypatch):
    write("conf/gold_standard/mine.yaml", f"file: public:{NAME}\ncitation: Us (2020)")

    def listed():
        rows = json.loads(cli("list gold_standard --json").out)
        return next(row for row in rows if row["name"] == "mine")

    assert listed() == {
        "group": "gold_standard",
        "name": "mine",
        "description": "",
        "citation": "Us (2020)",
        "source": "github.com/owner/repository",
        "download_bytes": len(CONTENT),
        "on_disk": False,
    }
    assert "[not on disk]" in cli("list").out
    ran = cli("fetch mine")
    assert ran.code == 0 and str(tmp_path / "cache") in ran.out and "SCINTIME_BENCH_DATA" in ran.out
    shutil.move(tmp_path / "cache", tmp_path / "copy")
    monkeypatch.setenv("SCINTIME_BENCH_DATA", str(tmp_path / "copy"))
    assert listed()["on_disk"] is True
    assert len(sb.load_gold_standard("mine").edges) == 1
    assert sb.fetch() == [tmp_path / "copy"]
    get.assert_called_once()


def test_fetch_checks_every_name_before_it_downloads(get, cli):
    ran = cli(f"fetch public:{NAME} dyngn")
    assert ran.code == 2 and "Did you mean 'dyngen'" in ran.err
    assert "Nothing" in cli("fetch simulated").out
    get.assert_not_called()


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("esc_endoderm", "dataset=esc_endoderm method=pearson"),
        ("scode_mef", "dataset=scode_mef method=pearson"),
        ("beeline_mcad", "dataset=beeline_mcad dataset.dropout_level=50 method=pearson"),
        ("singe_paper", "experiment=singe_paper method=published_genie3 seed=0"),
        (
            "esc_endoderm escape_both",
            "dataset=esc_endoderm gold_standard=escape_both method=pearson",
        ),
    ],
)
def test_what_was_fetched_is_enough_to_run(public_data, workspace, monkeypatch, name, overrides):
    def serve(address, **_):
        owner, repository, _, path = address.removeprefix(f"{catalogue.HOST}/").split("/", 3)
        content = (public_data / owner / repository / path).read_bytes()
        return mock.MagicMock(**{"iter_content.return_value": [content]})

    monkeypatch.delenv("SCINTIME_BENCH_DATA")
    monkeypatch.setenv("SCINTIME_BENCH_CACHE", str(workspace / "cache"))
    with mock.patch("requests.get", side_effect=serve) as get:
        assert sb.fetch(*name.split()) == [workspace / "cache"]
        get.reset_mock()
        (row,) = compose_sweep([*overrides.split(), "controls=[]"]).rows
        loader = Loader()
        assert len(loader.gold_standard(row.gold_standard, row.dataset).edges)
        assert len(infer_network(loader.job(row.inference, row.dataset, 0)).edges())
        get.assert_not_called()


def test_every_listed_hash_and_size_matches_its_public_file(public_data):
    assert all(map(is_on_disk, catalogue.read_catalogue()))
    assert sb.fetch() == [public_data]


def test_the_encoding_of_a_users_files_is_not_applied_to_public_ones(get, tmp_path):
    expression = tmp_path / "expression.csv"
    expression.write_text(",c1,c2,c3\nA,1,2,3\nB,3,1,2\nC,2,2,1\n", encoding="utf-16")
    dataset = sb.load_dataset(expression, regulators=f"public:{NAME}", encoding="utf-16")
    assert list(dataset.regulators) == ["A", "B"]
    gold_standard = sb.load_gold_standard("edge_table", file=f"public:{NAME}", encoding="utf-16")
    assert gold_standard.edges[["regulator", "target"]].to_numpy().tolist() == [["A", "B"]]
