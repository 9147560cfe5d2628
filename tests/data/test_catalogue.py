import hashlib
from pathlib import Path
from unittest import mock

import pytest
import requests

from scintime_bench.core.errors import InputError
from scintime_bench.data import catalogue
from scintime_bench.data.catalogue import fetch, is_on_disk, resolve_file

NAME, CONTENT = "owner/repository/folder/edges.csv", b"A,B\n"
ADDRESS = f"{catalogue.HOST}/owner/repository/abc123/folder/edges.csv"


@pytest.fixture
def get(tmp_path, monkeypatch):
    """A catalogue of one file, with a mock in place of the network."""
    listing = tmp_path / "catalogue.tsv"
    listing.write_text(
        f"name\tcommit\tsha256\n{NAME}\tabc123\t{hashlib.sha256(CONTENT).hexdigest()}\n"
    )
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


def test_every_listed_hash_matches_its_public_file(public_data):
    names = [line.split("\t")[0] for line in catalogue.CATALOGUE.read_text().splitlines()[1:]]
    assert names and all(map(is_on_disk, names))
