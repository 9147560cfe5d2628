import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from scintime_bench.core.errors import InputError
from scintime_bench.data.matlab import read_singe_files

X = np.arange(24.0).reshape(2, 12)
TIMES = np.linspace(0, 1, 12)


def save(folder, **variables):
    savemat(folder / "x.mat", {"X": sparse.csc_matrix(X), "ptime": TIMES} | variables)
    savemat(folder / "genes.mat", {"gene_list": np.array([["Sox2"], ["T"]], dtype=object)})
    return folder / "x.mat", folder / "genes.mat"


def test_version_5_files_with_branches_and_regulators(tmp_path):
    branches = np.column_stack([TIMES < 0.5, TIMES >= 0]).astype(float)
    expression, pseudotime, regulators = read_singe_files(
        *save(tmp_path, branches=branches, regix=2)
    )
    np.testing.assert_array_equal(expression.sort_index(), X.T)
    np.testing.assert_array_equal(pseudotime.iloc[:, 0], np.where(TIMES < 0.5, TIMES, np.nan))
    np.testing.assert_array_equal(pseudotime.iloc[:, 1], TIMES)
    assert (list(expression), regulators) == (["Sox2", "T"], ["T"])


def test_a_gene_list_in_version_7_3(tmp_path):
    expression, genes = save(tmp_path)
    with h5py.File(genes, "w") as file:
        for name in ["Sox2", "T"]:
            file[f"#refs#/{name}"] = np.array([[ord(letter)] for letter in name], dtype="<u2")
        references = [[file["#refs#/Sox2"].ref, file["#refs#/T"].ref]]
        file.create_dataset("gene_list", data=references, dtype=h5py.ref_dtype)
        file["gene_list"].attrs["MATLAB_class"] = np.bytes_(b"cell")
    assert list(read_singe_files(expression, genes)[0]) == ["Sox2", "T"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [({"X": X.T}, "genes x cells"), ({"regix": 0}, "from 1 to 2"), ({"branches": X}, "2 rows")],
)
def test_inconsistent_variables_are_refused(tmp_path, variables, message):
    with pytest.raises(InputError, match=message):
        read_singe_files(*save(tmp_path, **variables))


def test_swapped_or_truncated_files_are_refused(tmp_path):
    expression, genes = save(tmp_path)
    with pytest.raises(InputError, match="no variable 'X'"):
        read_singe_files(genes, expression)
    expression.write_bytes(expression.read_bytes()[:200])
    with pytest.raises(InputError, match="not a whole MATLAB file"):
        read_singe_files(expression, genes)


@pytest.mark.parametrize(
    ("file", "shape", "n_branches", "n_regulators"),
    [
        ("data1/X_SCODE_data.mat", (356, 100), 1, 0),
        ("data1/X_BranchTest.mat", (356, 100), 3, 0),
        ("data2/X_DiffGenesAllCells.mat", (1886, 626), 1, 0),
        ("data3/X_BMTF.mat", (3105, 3025), 1, 149),
    ],
)
def test_published_files(public_data, file, shape, n_branches, n_regulators):
    path = public_data / "gitter-lab/SINGE" / file
    expression, pseudotime, regulators = read_singe_files(path, path.with_name("gene_list.mat"))
    assert expression.shape == shape
    assert pseudotime.shape == (shape[0], n_branches)
    assert len(regulators or []) == n_regulators
