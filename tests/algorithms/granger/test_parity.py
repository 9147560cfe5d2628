"""The original SINGE's own outputs."""

import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
from granger_support import read_public
from scipy import sparse, stats

from scintime_bench.algorithms.granger.borda import borda_scores
from scintime_bench.algorithms.granger.design import build_design, scale_pseudotime
from scintime_bench.algorithms.granger.ensemble import fit_member
from scintime_bench.core.parallel import use_threads
from scintime_bench.methods import singe

GRIDS = {541: {"step": 10, "n_lags": 5, "width": 2}, 542: {"step": 5, "n_lags": 9, "width": 4}}
DROP_ZERO_AND_SAMPLE = {541: (0, 0.2), 542: (0.2, 0.1)}
SEEDS = {(541, 1): 737547, (541, 2): 737548, (542, 1): 737557, (542, 2): 737558}
FILES = {"latest": "X_SCODE_data", "regix": "X_regix_test", "branching": "X_BranchTest"}


def original_mask(values, setting, replicate):
    """Replay the draws of MATLAB's legacy generator."""
    seed, modulus = SEEDS[setting, replicate], 2**31 - 1
    state = (seed % 2**15) * 2**16 + (seed & 2**15) + seed // 2**16
    draws = np.array([state := 16807 * state % modulus for _ in range(2 * values.size)]) / modulus
    drop_zero, drop_sample = DROP_ZERO_AND_SAMPLE[setting]
    mask = np.ones(values.shape, dtype=bool)
    if drop_zero:
        mask = (values != 0) | (draws[: values.size].reshape(values.shape) >= drop_zero)
        draws = draws[values.size :]
    mask[mask.copy()] = draws[: mask.sum()] >= drop_sample
    return mask


def original_member(public_data, case, setting, replicate, branch=""):
    name = (
        f"AdjMatrix_data1_{FILES[case]}pmat_ID_{setting}{branch}_lambda_0p01_replicate_{replicate}"
    )
    with h5py.File(public_data / f"gitter-lab/SINGE/tests/reference/{case}/{name}.mat") as file:
        parts = tuple(file["Adj_Matrix"][key][()] for key in ("data", "ir", "jc"))
    return sparse.csc_array(parts, shape=(100, 100)).toarray()


def our_member(public_data, case, setting, replicate, branch=0):
    expression, branches, regulators = read_public(public_data, "data1", f"{FILES[case]}.mat")
    values, times = expression.to_numpy().T, scale_pseudotime(branches.to_numpy())[:, branch]
    genes = np.argsort(~expression.columns.isin(regulators), kind="stable")
    chosen = np.ix_(genes, ~np.isnan(times))
    design = build_design(
        values[chosen],
        original_mask(values, setting, replicate)[chosen],
        times[~np.isnan(times)],
        n_regulators=len(regulators),
        **GRIDS[setting],
    )
    weights = np.zeros((100, 100))
    weights[np.ix_(genes, genes)] = next(fit_member(design, [0.01])).toarray()
    return weights


def off_diagonal(matrix):
    return np.asarray(matrix)[~np.eye(len(matrix), dtype=bool)]


def pearson(ours, theirs):
    return np.corrcoef(off_diagonal(ours), off_diagonal(theirs))[0, 1]


def read_edges(file, genes):
    edges = pd.read_csv(file, sep="\t").pivot(index="Regulator", columns="Target")["SINGE_Score"]
    return edges.reindex(index=genes, columns=genes).fillna(0).to_numpy()


@pytest.fixture(scope="module")
def esc(public_data):
    return read_public(public_data, "data1", "X_SCODE_data.mat")


def test_replayed_masks_keep_as_many_entries_as_the_original(esc):
    counts = [original_mask(esc[0].to_numpy().T, *member).sum() for member in SEEDS]
    assert counts == [28374, 28585, 31211, 31293]


@pytest.mark.parametrize(("setting", "replicate"), SEEDS)
@pytest.mark.parametrize(("case", "floor"), [("latest", 0.998), ("regix", 0.997)])
def test_members_match_the_original(public_data, case, floor, setting, replicate):
    member = public_data, case, setting, replicate
    assert pearson(our_member(*member), original_member(*member)) >= floor


@pytest.mark.parametrize("setting", GRIDS)
@pytest.mark.parametrize("branch", range(3))
def test_branch_members_match_the_original(public_data, setting, branch):
    member = public_data, "branching", setting, 1
    # The original stopped short of the optimum on one member: glmnet run to a threshold of 1e-12
    # also reaches only 0.99696 against it, and 0.9999999 against ours.
    floor = 0.9969 if (setting, branch) == (542, 1) else 0.997
    assert pearson(our_member(*member, branch), original_member(*member, f"p{branch + 1}")) >= floor


@pytest.mark.parametrize(("case", "n_edges"), [("latest", 2528), ("regix", 160)])
def test_borda_of_the_original_members_gives_their_edge_list(public_data, esc, case, n_edges):
    members = [original_member(public_data, case, *member) for member in SEEDS]
    ours = off_diagonal(sum(borda_scores(member.ravel()) for member in members).reshape(100, 100))
    path = public_data / f"gitter-lab/SINGE/tests/reference/{case}/SINGE_Ranked_Edge_List.txt"
    theirs = off_diagonal(read_edges(path, esc[0].columns))
    assert np.count_nonzero(ours) == n_edges
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-5)


def test_full_singe_matches_the_published_list(public_data, esc):
    with use_threads(2):
        ours = off_diagonal(singe.infer(*esc, 0).weights)
    with (
        zipfile.ZipFile(public_data / "gitter-lab/SINGE-supplemental/files/Data_S1.zip") as archive,
        archive.open("SINGE_Ranked_Edge_List_Data1.txt") as file,
    ):
        theirs = off_diagonal(read_edges(file, esc[0].columns))
    assert stats.spearmanr(ours, theirs).statistic >= 0.75
    assert len(np.intersect1d(np.argsort(-ours)[:500], np.argsort(-theirs)[:500])) >= 340
