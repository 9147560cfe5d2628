import gzip

import numpy as np
import pandas as pd
import pytest

from scintime_bench.core.errors import InputError
from scintime_bench.data.edges import read_gold_standard, read_network
from scintime_bench.data.read import read_expression
from scintime_bench.data.read_cells import read_pseudotime
from scintime_bench.data.read_genes import read_regulators

# Each kind of file: its rows, a reader that returns plain values, and the right result.
KINDS = {
    "expression": (
        [["", "c1", "c2"], ["NA", "1.5", "0"], ["Sëx2", "0.25", "3"], ["1", "2", "-1.75"]],
        lambda path: read_expression(path).to_dict("split"),
        {
            "index": ["c1", "c2"],
            "columns": ["NA", "Sëx2", "1"],
            "data": [[1.5, 0.25, 2], [0, 3, -1.75]],
        },
    ),
    "pseudotime": (
        [["cell", "early", "late"], ["c1", "0.5", "NA"], ["c2", "", "1.25"], ["c3", "1", "2"]],
        lambda path: read_pseudotime(path).fillna(-1).to_dict(),
        {"early": {"c1": 0.5, "c2": -1, "c3": 1}, "late": {"c1": -1, "c2": 1.25, "c3": 2}},
    ),
    "regulators": ([["TF"], ["Sëx2"], ["NA"], ["1"]], read_regulators, ["Sëx2", "NA", "1"]),
    "network": (
        [["Gene1", "Gene2", "EdgeWeight"], ["NA", "Sëx2", "0.5"], ["1", "NaN", "-1.25"]],
        lambda path: read_network(path).edges().to_numpy().tolist(),
        [["1", "NaN", -1.25], ["NA", "Sëx2", 0.5]],
    ),
    "gold_standard": (
        [["Gene1", "Gene2"], ["NA", "Sëx2"], ["1", "NaN"]],
        lambda path: read_gold_standard(path).edges.to_numpy().tolist(),
        [["1", "NaN", 0], ["NA", "Sëx2", 0]],
    ),
}


def join(rows, separator=",", end="\n", field="{}"):
    return "".join(separator.join(map(field.format, row)) + end for row in rows)


def blank(rows):
    return [""] * len(rows[0])


WAYS_TO_SAVE = {
    "clean": join,
    "tabs": lambda rows: join(rows, "\t"),
    "decimal commas": lambda rows: join(rows, ";").replace(".", ","),
    "quoted decimal commas": lambda rows: join(rows, field='"{}"').replace(".", ","),
    "spaces and quotes": lambda rows: join(rows, " ", field='"{}"'),
    "byte-order mark": lambda rows: "\ufeff" + join(rows),
    "CRLF": lambda rows: join(rows, end="\r\n"),
    "no last line end": lambda rows: join(rows).rstrip("\n"),
    "stray spaces": lambda rows: join(rows, field=" {}\xa0"),
    "space before quotes": lambda rows: join(rows, ", ", field='"{}"'),
    "empty rows": lambda rows: join([[], *rows[:2], blank(rows), ["  "], *rows[2:], blank(rows)]),
    "trailing separator": lambda rows: join(rows, end=",\n"),
    "one trailing separator": lambda rows: join([*rows[:-1], [*rows[-1], ""]]),
    "title": lambda rows: "My experiment\n\n" + join(rows, "\t"),
    "padded title": lambda rows: join([["My experiment", *blank(rows)[1:]], blank(rows), *rows]),
    "comments": lambda rows: "# exported today\n# by me\n" + join(rows),
    "separator line": lambda rows: "sep=;\n" + join(rows, ";"),
    "decomposed accents": lambda rows: join(rows).replace("ë", "e\u0308"),
}


def save(folder, content):
    path = folder / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("kind", KINDS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, kind, way):
    rows, read, expected = KINDS[kind]
    assert read(save(tmp_path, WAYS_TO_SAVE[way](rows))) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_gzipped_file_is_read_and_a_truncated_one_refused(tmp_path, kind):
    rows, read, expected = KINDS[kind]
    packed = gzip.compress(join(rows).encode())
    assert read(save(tmp_path, packed)) == expected
    with pytest.raises(InputError, match="cut short"):
        read(save(tmp_path, packed[:-12]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_read_only_when_named(tmp_path, encoding):
    path = save(tmp_path, "Sëx2\nKlf4\n".encode(encoding))
    with pytest.raises(InputError, match=r"--encoding.*encoding="):
        read_regulators(path)
    assert read_regulators(path, encoding=encoding) == ["Sëx2", "Klf4"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,1,NaN", r"table\.csv, row 5, column 3 \('c2'\): 'NaN' is missing"),
        ("B,,1", r"row 5, column 2 \('c1'\): '' is missing"),
        ("B,1,#DIV/0!", r"row 5, column 3 .*'#DIV/0!' is not a number"),
        ("B,1", "row 5, column 3: the row has 2 fields where the others have 3"),
        ("B,1,2,3", "row 5, column 4: the row has 4 fields"),
        (",1,2", "row 5, column 1: the name is empty"),
        ('B,1,"2', "row 5: a quote is not closed"),
        ('B,1,"2,5"', "row 5, column 3 .*another decimal mark"),
    ],
)
def test_a_bad_row_is_named_by_its_line_in_the_file(tmp_path, row, message):
    path = save(tmp_path, f"My title\n,c1,c2\nA,0.5,1.5\n\n{row}\nC,3,4\n")
    with pytest.raises(InputError, match=message):
        read_expression(path)


@pytest.mark.parametrize("text", [',a,b\nA,"1,234",2\n', ";a;b\nA;1.234;2\n", ";a;b\nA;1,234;2\n"])
def test_a_mark_that_could_separate_thousands_is_not_guessed(tmp_path, text):
    with pytest.raises(InputError, match="decimal mark or a thousands separator"):
        read_expression(save(tmp_path, text))


def test_what_is_not_a_text_table_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_expression(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a text table"):
        read_expression(tmp_path / "book.xls")
    with pytest.raises(InputError, match="is empty"):
        read_expression(save(tmp_path, "\n,,\n"))
    with pytest.raises(InputError, match="no encoding 'utf-9'"):
        read_expression(save(tmp_path, "a"), encoding="utf-9")


@pytest.mark.parametrize("seed", range(12))
def test_what_pandas_writes_reads_back_exactly(tmp_path, seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 60, size=2)
    frame = pd.DataFrame(rng.normal(size=shape) * 10.0 ** rng.integers(-9, 9, size=shape))
    frame = frame.rename(index="gene, {}".format, columns="cell {}".format)
    separator, decimal = [(",", "."), ("\t", "."), (";", ","), ("\t", ",")][seed % 4]
    index_label = [False, "gene", None][seed % 3]
    frame.to_csv(tmp_path / "x.gz", sep=separator, decimal=decimal, index_label=index_label)
    pd.testing.assert_frame_equal(read_expression(tmp_path / "x.gz"), frame.T, check_exact=True)


def test_random_damage_is_read_or_refused_in_one_line(tmp_path):
    rng = np.random.default_rng(0)
    pieces = [",", ";", "\t", " ", "\n", '"', "#", "1", "x", "", "NA", "-"]
    n_refused = 0
    for rows, read, _ in KINDS.values():
        for _ in range(120):
            text = list(join(rows[: rng.integers(1, 5)]))
            for position in rng.integers(len(text), size=3):
                text[position] = rng.choice(pieces)
            try:
                read(save(tmp_path, "".join(text)))
            except InputError as error:
                n_refused += 1
                assert "\n" not in str(error)
    assert n_refused > 100
