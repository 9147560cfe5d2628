"""Inputs that have broken other tools, each run through the command line."""

import json

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

GENES = ["Sox2", "Nanog", "Klf4", "NA", "NaN", "1"]
IDS = [f"ENSMUSG{number:011}" for number in range(6)]
TRUTH = "TF,target\nSox2,Nanog\nKlf4,Sox2\nSox2,NA\n"


@pytest.fixture
def counts(write):
    values = np.random.default_rng(0).poisson(5, (6, 40))
    table = pd.DataFrame(values, GENES, [f"c{number:02}" for number in range(40)])
    table.to_csv("x.csv")
    pd.Series(np.arange(40), table.columns, name="time").to_csv("p.csv")
    write("g.csv", TRUTH)
    return table


@pytest.fixture
def infer(cli, workspace):
    def run(arguments, method="pearson"):
        ran = cli(f"infer {arguments} -o e.tsv method={method} n_threads=1")
        assert ran.code == 0, ran.err
        return (workspace / "e.tsv").read_text(), ran.err

    return run


@pytest.fixture
def score(cli, infer, counts):
    infer("x.csv")

    def run(arguments):
        ran = cli(f"score e.tsv {arguments} --json n_permutations=0")
        assert ran.code == 0, ran.err
        return json.loads(ran.out), ran.err

    return run


def test_a_transposed_matrix_is_settled_by_other_files_or_by_the_switch(counts, write, infer):
    counts.T.to_csv("t.csv")
    write("r.txt", "\n".join(GENES))
    expected = infer("x.csv")[0]
    for hint in ("--pseudotime p.csv", "--metadata p.csv", "--regulators r.txt"):
        assert infer(f"t.csv {hint}")[0] == expected
    assert infer("t.csv dataset.transposed=true")[0] == expected
    said = infer("t.csv")[1]
    assert "6 cells x 40 genes" in said
    assert "dataset.transposed=true" in said


def test_a_gold_standard_settles_the_orientation_and_nothing_else(counts, write, score):
    counts.T.to_csv("t.csv")
    assert score("g.csv --expression t.csv")[0] == score("g.csv --expression x.csv")[0]


def test_letter_case_is_matched_and_counted(write, score):
    write("upper.csv", TRUTH.upper())
    metrics, said = score("upper.csv --expression x.csv")
    assert metrics == score("g.csv --expression x.csv")[0]
    assert "3 of its 3 edges and 4 of its 4 genes matched" in said


def test_identifiers_meet_symbols_through_the_file_or_are_shown(counts, write, cli, score):
    genes = pd.DataFrame({"gene_symbols": GENES}, IDS)
    cells = pd.DataFrame(index=counts.columns)
    anndata.AnnData(counts.T.to_numpy(), cells, genes).write_h5ad("x.h5ad")
    write("ids.csv", f"{IDS[0]}.2,{IDS[1]}\n{IDS[2]},{IDS[0]}\n{IDS[0]},{IDS[3]}\n")
    expected = score("g.csv --expression x.csv")[0]
    assert score("g.csv --expression x.h5ad")[0] == expected
    assert score("ids.csv --expression x.h5ad")[0] == expected
    ran = cli("score e.tsv ids.csv --expression x.csv")
    assert ran.code == 2
    assert IDS[0] in ran.err
    assert "'Klf4'" in ran.err


def test_repeated_rows_and_self_loops_leave_the_scores_alone(write, score):
    write("twice.csv", TRUTH + TRUTH.partition("\n")[2] + "Nanog,Nanog\n")
    metrics, said = score("twice.csv --expression x.csv")
    assert metrics == score("g.csv --expression x.csv")[0]
    assert "merged 3 duplicate rows and dropped 1 self-loops" in said


def test_untidy_pseudotime_gives_the_same_branches(counts, write, infer):
    times = pd.DataFrame({"time1": np.arange(40.0), "time2": np.arange(40.0)}, counts.columns)
    times.iloc[:15, 0] = times.iloc[25:, 1] = times.iloc[20] = np.nan
    times.to_csv("tidy.csv", na_rep="NA")
    times.iloc[20] = np.inf
    write("untidy.csv", times[::-1].to_csv().removeprefix(","))
    edges, said = infer("x.csv --pseudotime untidy.csv", "leap")
    assert edges == infer("x.csv --pseudotime tidy.csv", "leap")[0]
    assert "1 of 40 cells are on no branch" in said


def test_names_stay_text_and_constant_genes_are_harmless(counts, infer):
    expected = infer("x.csv")[0]
    assert {line.split("\t")[0] for line in expected.splitlines()[1:]} == set(GENES)
    pd.concat([counts, pd.DataFrame(3, ["flat"], counts.columns)]).to_csv("flat.csv")
    assert infer("flat.csv")[0] == expected


def test_the_highest_of_genes_that_share_a_name_is_kept(counts, infer):
    pd.concat([counts[:1] // 2, counts]).to_csv("twice.csv")
    edges, said = infer("twice.csv dataset.normalize=false")
    assert edges == infer("x.csv dataset.normalize=false")[0]
    assert "highest total: 'Sox2'" in said


def test_one_regulator_works_and_absent_ones_are_reported(counts, write, infer):
    write("r.txt", "SOX2\nGata6\n")
    edges, said = infer("x.csv --regulators r.txt")
    assert [line.split("\t")[0] for line in edges.splitlines()[1:]] == ["Sox2"] * 5
    assert "1 of 2 regulators are not among the genes: 'Gata6'" in said


def test_a_sparse_h5ad_with_its_own_pseudotime_gives_the_tables_network(counts, infer):
    data = anndata.AnnData(counts.T)
    data.X, data.obs["dpt.time"] = sparse.csr_matrix(data.X), np.arange(40)
    data.write_h5ad("x.h5ad")
    expected = infer("x.csv --pseudotime p.csv", "leap")[0]
    assert infer("x.h5ad --pseudotime dpt.time", "leap")[0] == expected
    assert infer("x.h5ad dataset.pseudotime=dpt.time", "leap")[0] == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("D,1,NaN,3", "row 5, column 3 ('b'): 'NaN' is missing"),
        ("D,1,low,3", "row 5, column 3 ('b'): 'low' is not a number"),
        ("D,1", "row 5, column 3: the row has 2 fields"),
        ("2-Sep,1,2,3", "into dates: '2-Sep'"),
    ],
)
def test_a_bad_matrix_is_an_error_and_nothing_is_stored(write, cli, workspace, row, message):
    write("bad.csv", f",a,b,c\nA,1,2,3\nB,3,1,2\nC,0,1,5\n{row}\n")
    write("g.csv", "A,B\n")
    ran = cli("run --expression bad.csv --gold g.csv method=pearson")
    assert ran.code == 2
    assert message in ran.err
    assert not (workspace / "results").exists()


def test_scaled_data_skip_the_methods_that_cannot_take_them(counts, write, cli, results):
    ((counts - 5) / 2).to_csv("z.csv")
    write("raw.py", "def infer(counts):\n    return counts.corr()\n")
    files = "--expression z.csv --pseudotime p.csv --gold g.csv"
    ran = cli(f"run {files} method=raw.py,jump3,pearson controls=[] dataset.max_cells=30,40 --json")
    assert ran.code == 0, ran.err
    rows = json.loads(ran.out)
    reasons = {row["method"]: row["reason"] for row in rows if row["status"] == "skipped"}
    assert "needs raw counts, but 'z' holds scaled or negative values" in reasons["raw"]
    assert "not centred or scaled" in reasons["jump3"]
    assert [row["status"] for row in rows if row["method"] == "pearson"] == ["done"] * 2
