import gzip
import logging

import gseapy
import pytest

from scintime_bench.analysis.gene_sets import read_gene_sets
from scintime_bench.core.errors import InputError

TEXT = "Interferon, type I\tR-1\tISG15\tMX1\nCañal\t\tPIP1;2\tTNF\n"
SETS = {"Interferon, type I": ["ISG15", "MX1"], "Cañal": ["PIP1;2", "TNF"]}


@pytest.fixture
def read(tmp_path):
    def read(content, name="sets.gmt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_gene_sets(tmp_path / name, **options)

    return read


def test_reactome_is_read_as_gseapy_reads_it(public_data):
    path = public_data / "calebclass/Shiny-NanoTube/data/ReactomePathways.gmt"
    expected = {name.strip(): set(genes) for name, genes in gseapy.read_gmt(str(path)).items()}
    assert {name: set(genes) for name, genes in read_gene_sets(path).items()} == expected


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\N{BYTE ORDER MARK}" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\t\t\r"),
        TEXT.replace("\t", " \t ") + "\n\n",
        TEXT.replace("Interferon, type I", '"Interferon, type I"'),
        TEXT.replace("MX1", "MX1,1.0\tISG15,2e-3"),
        TEXT.replace("ñ", "n\N{COMBINING TILDE}"),
        TEXT * 2,
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(read, text):
    assert read(text) == SETS


def test_compressed_and_otherwise_encoded_files_are_read(read):
    assert read(gzip.compress(TEXT.encode()), "sets.gmt.gz") == SETS
    assert read(TEXT.encode("utf-16"), encoding="utf-16") == SETS


def test_lines_that_are_no_set_are_skipped_aloud(read, caplog):
    with caplog.at_level(logging.WARNING):
        assert read("My pathways\n" + TEXT + "Empty\tna\n") == SETS
    assert "'My pathways', 'Empty'" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no gene sets"),
        (TEXT.replace("\t", ","), "separated by tabs"),
        (TEXT + "\tna\tA\tB\n", "line 3: the set has no name"),
        (TEXT + "Cañal\tna\tA\tB\n", "line 3: 'Cañal' is there twice"),
        (TEXT + "Listed\tna\tA1, B2, C3\n", "line 3: 'A1, B2, C3' is several genes"),
        ("One\tA\tB\tC\nTwo\tB\tA\tD\n", "genes where the descriptions belong"),
        (TEXT.encode("cp1252"), "--encoding"),
        (TEXT.encode("utf-16-le"), "--encoding"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.fixture
def enrichr(monkeypatch, workspace):
    monkeypatch.setattr(gseapy, "get_library_name", lambda: ["Reactome_2022"])
    monkeypatch.setattr(gseapy, "get_library", lambda name, max_size: SETS)


def test_a_name_is_a_library_and_a_missing_file_is_not(enrichr):
    assert read_gene_sets("Reactome_2022") == SETS
    with pytest.raises(InputError, match="Reactome_2022"):
        read_gene_sets("Reactome_2021")
    with pytest.raises(InputError, match=r"Cannot read the gene sets missing\.gmt"):
        read_gene_sets("missing.gmt")


def test_being_offline_is_explained(enrichr, monkeypatch):
    def refuse():
        raise ConnectionError

    monkeypatch.setattr(gseapy, "get_library_name", refuse)
    with pytest.raises(InputError, match="give a GMT file"):
        read_gene_sets("Reactome_2022")
