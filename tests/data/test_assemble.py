import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from scintime_bench.core.errors import InputError
from scintime_bench.data.assemble import make_dataset, with_inputs

CELLS, GENES = ["c1", "c2", "c3", "c4"], ["Sox2", "Klf4", "NA"]
FRAME = pd.DataFrame(np.arange(12).reshape(4, 3), index=CELLS, columns=GENES)
TIMES = pd.Series([0.1, 0.2, 0.3, 0.4], index=CELLS)


@pytest.mark.parametrize(
    ("frame", "counts", "expected"),
    [
        (FRAME, None, True),
        (FRAME.astype("Int64"), None, True),
        (FRAME / 2, None, False),
        (FRAME - 1, None, False),
        (FRAME, False, False),
        (FRAME / 2, True, True),
    ],
)
def test_counts_are_non_negative_whole_numbers_unless_declared(frame, counts, expected):
    assert make_dataset(frame, counts=counts).is_counts is expected


@pytest.mark.parametrize(
    "pseudotime",
    [TIMES[::-1], TIMES.to_frame(), TIMES.to_numpy(), TIMES.rename(str.upper), "age"],
)
def test_pseudotime_lands_on_the_right_cells(pseudotime):
    dataset = make_dataset(FRAME, pseudotime=pseudotime, metadata=TIMES[::-1].to_frame("age"))
    assert dataset.pseudotime.squeeze().equals(TIMES)


def test_cells_on_no_branch_stay_and_are_counted(caplog):
    branches = pd.DataFrame(
        {"a": [1, np.inf, np.nan, 5], "b": [np.nan, np.nan, 2, 5], "none": np.nan},
        index=["c1", "c2", "c3", "other"],
    )
    dataset = make_dataset(FRAME, pseudotime=branches)
    assert dataset.pseudotime.fillna(-1).to_dict("list") == {
        "a": [1, -1, -1, -1],
        "b": [-1, -1, 2, -1],
    }
    assert "2 of 4 cells are on no branch" in caplog.text
    assert "have no expression: 'other'" in caplog.text


@pytest.mark.parametrize("clue", [{"pseudotime": TIMES}, {"regulators": ["SOX2"]}])
def test_a_transposed_matrix_is_put_right(clue):
    dataset = make_dataset(FRAME.T, **clue)
    assert (list(dataset.cells), list(dataset.genes)) == (CELLS, GENES)
    np.testing.assert_array_equal(dataset.expression, FRAME)


def test_numbered_labels_become_strings_and_do_not_transpose():
    dataset = make_dataset(pd.DataFrame(np.eye(2, 3)), pseudotime=pd.Series([1, 2]), regulators=[2])
    assert (list(dataset.cells), list(dataset.regulators)) == (["0", "1"], ["2"])


def test_regulators_match_in_any_case_and_absent_ones_are_reported(caplog):
    dataset = make_dataset(FRAME, regulators=["KLF4", "Klf4", "Myc"])
    assert list(dataset.regulators) == ["Klf4"]
    assert "1 of 3 regulators are not among the genes: 'Myc'" in caplog.text


def test_with_inputs_replaces_only_what_is_given():
    dataset = with_inputs(make_dataset(FRAME, pseudotime=TIMES), regulators="sox2")
    assert list(dataset.regulators) == ["Sox2"]
    assert dataset.pseudotime.squeeze().equals(TIMES)


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0]])
def test_the_most_expressed_of_duplicate_genes_is_kept(order):
    dataset = make_dataset(FRAME.set_axis(["A", "B", "A"], axis=1).iloc[:, order])
    assert dataset.expression[:, dataset.genes.get_loc("A")].tolist() == FRAME["NA"].tolist()


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_anndata_keeps_its_sparsity_and_cell_metadata(layout):
    data = anndata.AnnData(
        layout(FRAME.to_numpy()), obs=TIMES.to_frame("dpt"), var=pd.DataFrame(index=GENES)
    )
    dataset = make_dataset(data, pseudotime="dpt")
    assert isinstance(dataset.expression, np.ndarray if layout is np.asarray else sparse.csr_array)
    np.testing.assert_array_equal(sparse.csr_array(dataset.expression).toarray(), FRAME)
    assert dataset.is_counts
    assert dataset.pseudotime["dpt"].tolist() == dataset.metadata["dpt"].tolist() == TIMES.tolist()


@pytest.mark.parametrize("date", ["2-Sep", "01-MAR", "Sep-02", "2021-03-01 00:00:00", "9/2/2021"])
def test_genes_that_became_dates_are_named(date):
    with pytest.raises(InputError, match=f"into dates: '{date}'"):
        make_dataset(FRAME.rename(columns={"NA": date}))


def test_genes_that_only_resemble_dates_are_kept():
    genes = ["Oct-4", "sep-1", "MARCH1"]
    assert list(make_dataset(FRAME.set_axis(genes, axis=1)).genes) == genes


@pytest.mark.parametrize(
    ("expression", "options", "message"),
    [
        (FRAME.where(FRAME != 4), {}, "gene 'Klf4' is nan in cell 'c2'"),
        (FRAME.assign(kind="stem"), {}, "row 'c1', column 'kind' holds 'stem'"),
        (FRAME.rename(index={"c2": "c1"}), {}, "cells appear more than once: 'c1'"),
        (FRAME.iloc[:, :1], {}, "at least two"),
        (FRAME.to_numpy(), {}, "type ndarray"),
        (FRAME - 1, {"counts": True}, "has the value -1"),
        (FRAME, {"recall_limit": 0}, "recall_limit is 0"),
        (FRAME, {"regulators": ["ENSG1"]}, "'ENSG1' against 'Sox2'"),
        (FRAME, {"regulators": []}, "is empty"),
        (FRAME, {"pseudotime": TIMES.reset_index(drop=True)}, "'0' against 'c1'"),
        (FRAME, {"pseudotime": pd.concat([TIMES, TIMES])}, "more than once"),
        (FRAME, {"pseudotime": np.arange(3)}, "there are 4 cells"),
        (FRAME, {"pseudotime": TIMES * np.nan}, "no cell has a finite pseudotime"),
        (FRAME, {"pseudotime": list("abcd")}, "must be numbers"),
        (FRAME, {"pseudotime": "dtp", "metadata": TIMES.to_frame("dpt")}, "mean 'dpt'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(expression, options, message):
    with pytest.raises(InputError, match=message):
        make_dataset(expression, **options)
