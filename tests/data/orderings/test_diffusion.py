import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from planted_trajectories import dataset_of, planted

from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.orderings.diffusion import dpt
from scintime_bench.data.orderings.features import principal_components
from scintime_bench.data.orderings.given import agreement
from scintime_bench.data.orderings.neighbours import connectivities


@pytest.mark.parametrize("n_arms", [1, 2])
def test_a_planted_order_is_found_and_repeats_exactly(n_arms):
    dataset = planted(n_arms=n_arms)
    times = dpt(dataset)
    assert agreement(times, dataset.pseudotime) > 0.9
    assert dpt(dataset).equals(times)


def test_the_root_cell_has_time_zero():
    assert dpt(planted(), root_cell="c0042")["pseudotime"].idxmin() == "c0042"


def test_cells_cut_off_from_the_root_get_no_time(caplog):
    dataset = planted()
    far = (dataset.pseudotime["time"] > 1.5).to_numpy()
    times = dpt(replace(dataset, expression=dataset.expression + 9 * far[:, np.newaxis]))
    assert np.array_equal(times["pseudotime"].isna(), far)
    assert f"{far.sum()} of the 300 cells" in caplog.text


def test_a_crowd_of_identical_cells_shares_one_time():
    values = planted().expression
    values[:40] = values[0]
    times = dpt(dataset_of(values), root_markers=["g000"])["pseudotime"]
    assert times.notna().all()
    assert times.iloc[:40].nunique() == 1
    with pytest.raises(UnsuitableDataError, match="10 cells that differ"):
        dpt(dataset_of(np.repeat(np.eye(3), 10, axis=0)), root_cell="c0000")


SCANPY = """
import sys, anndata, numpy as np, scanpy

graph = anndata.AnnData(np.load(sys.argv[1]))
found = {}
for metric in ("cosine", "euclidean"):
    scanpy.pp.neighbors(graph, 15, n_pcs=0, metric=metric)
    found[metric] = graph.obsp["connectivities"].toarray()
graph.uns["iroot"] = int(sys.argv[3])
scanpy.tl.diffmap(graph, n_comps=10)
scanpy.tl.dpt(graph, n_dcs=10)
np.savez(sys.argv[2], times=graph.obs["dpt_pseudotime"], **found)
"""


def test_the_graph_and_the_times_are_scanpys(tmp_path):
    dataset = planted(n_arms=2, n_cells=150)
    points = principal_components(dataset, 50)
    np.save(tmp_path / "points.npy", points)
    # Uncompiled, scanpy takes seconds instead of most of a minute. Its newest cannot run so.
    command = [sys.executable, "-c", SCANPY, "points.npy", "scanpy.npz", "42"]
    if subprocess.call(command, cwd=tmp_path, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}):
        subprocess.check_call(command, cwd=tmp_path)
    with np.load(tmp_path / "scanpy.npz") as expected:
        for metric in ("cosine", "euclidean"):
            weights = connectivities(points, n_neighbours=15, metric=metric).toarray()
            np.testing.assert_allclose(weights, expected[metric], atol=1e-4)
        times = dpt(dataset, root_cell="c0042")["pseudotime"]
        np.testing.assert_allclose(times, expected["times"], atol=1e-4)
