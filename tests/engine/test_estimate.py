import re
import tracemalloc

import pandas as pd
import pytest
from scipy import sparse

import scintime_bench as sb
from scintime_bench.engine import estimate
from scintime_bench.engine.discover import find_files, packaged_folder


@pytest.fixture
def whole_genome():
    counts = sparse.random_array((200, 30_000), density=0.01, rng=0, format="csr").ceil()
    cells, genes = (pd.Index([f"x{number}" for number in range(size)]) for size in counts.shape)
    return sb.Dataset("genome", counts, cells, genes, is_counts=True)


def test_a_job_that_memory_cannot_hold_is_refused_before_any_work(
    whole_genome, workspace, monkeypatch
):
    monkeypatch.setattr(estimate, "machine_memory_gb", lambda: 8)
    truth = pd.DataFrame({"regulator": ["x1"], "target": ["x2"]})
    with pytest.raises(
        sb.InputError, match=r"30,000 genes .* GB of memory.*dataset\.n_variable_genes"
    ):
        sb.benchmark(dataset=whole_genome, method="pearson", gold_standard=truth)
    assert not list(workspace.iterdir())
    assert (
        len(sb.infer("pearson", sb.load_dataset(whole_genome, n_variable_genes=50)).targets) < 100
    )


def test_a_regulator_list_makes_the_same_genes_fit(whole_genome):
    regulators = whole_genome.genes[:20]
    assert sb.infer("pearson", whole_genome, regulators=regulators, memory_gb=1).weights.shape == (
        20,
        30_000,
    )


def test_the_announced_memory_is_near_the_real_peak_at_a_size_that_was_not_fitted(
    caplog, monkeypatch
):
    monkeypatch.setattr(estimate, "WORTH_SAYING_GB", 0)
    caplog.set_level("INFO")
    dataset = sb.simulate(n_genes=5000, n_cells=60).dataset
    tracemalloc.start()
    sb.infer("pearson", dataset)
    peak_gb = tracemalloc.get_traced_memory()[1] / 1e9
    tracemalloc.stop()
    (said_gb,) = re.findall(r"roughly [\d.]+ seconds and ([\d.]+) GB", caplog.text)
    assert float(said_gb) == pytest.approx(peak_gb, rel=0.3)


def test_every_method_that_infers_has_both_curves():
    names = {name for name in find_files([packaged_folder("methods")], ".py") if name[0] != "_"}
    resources = pd.read_table(estimate.CURVES).groupby("method")["resource"].nunique()
    assert resources.to_dict() == dict.fromkeys(names - {"consensus"}, 2)


def test_onidscs_search_is_counted_only_when_it_runs(workspace):
    def runtime_s(*overrides):
        jobs = sb.dry_run("method=onidsc", "method.params.replicates=1", *overrides)
        return jobs.set_index("method").loc["onidsc", "runtime_s"]

    assert runtime_s() > runtime_s("method.params.penalties=[0.02]")
