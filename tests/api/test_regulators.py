import logging
import shutil

import anndata
import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient
from pcnet_by_definition import pcnet_by_definition
from scipy import io, sparse, stats

import scintime_bench as sb
from scintime_bench.report.regulators.pathways import distinct_sets
from scintime_bench.tracking.connect import local_uri
from scintime_bench.workflows.regulators import embeddings

QUICK = {"n_seeds": 1, "report": False, "quality_control": False}
N_GENES, N_CELLS = 36, 120
MODULE = [f"RPL{number}" for number in range(11)] + ["<b>$x^$</b>"]


@pytest.fixture
def cells(results):
    """Counts in which six genes of `MODULE` vary together early on, and the other six late."""
    rng = np.random.default_rng(0)
    time = rng.permutation(N_CELLS) / N_CELLS
    logs = 0.05 * rng.normal(size=(N_CELLS, N_GENES))
    # Half rise as half fall, or the library sizes would move the other genes too.
    logs[:, :6] += np.outer((1 - time) * rng.uniform(-0.8, 0.8, N_CELLS), [1, -1] * 3)
    logs[:, 6:12] += np.outer(time * rng.uniform(-0.8, 0.8, N_CELLS), [1, -1] * 3)
    genes = MODULE + [f"g{number}" for number in range(len(MODULE), N_GENES)]
    return anndata.AnnData(
        rng.poisson(100 * np.exp(logs)).astype(np.float32),
        obs=pd.DataFrame({"age": time}, [f"c{number}" for number in range(N_CELLS)]),
        var=pd.DataFrame(index=genes),
    )


def networks_by_definition(values, time):
    """Return windows x regulators x targets weights, and their slopes."""
    windows = [np.argsort(time)[start : start + 60] for start in (0, 30, 60)]
    networks = np.array(
        [pcnet_by_definition(values[own], np.arange(N_GENES), 5) for own in windows]
    )
    times = np.array([time[own].mean() for own in windows])
    slopes = np.polyfit(times / times.max(), networks.reshape(3, -1), 1)[0]
    return networks, slopes.reshape(N_GENES, N_GENES)


@pytest.mark.parametrize(("is_counts", "profile"), [(True, "incoming"), (False, "outgoing")])
def test_norms_and_top_regulators_match_whole_networks(cells, results, is_counts, profile):
    if is_counts:
        mean = stats.contingency.expected_freq(cells.X)
        values = (cells.X - mean) / np.sqrt(mean + mean**2 / 100)
    else:
        cells.X = np.log1p(cells.X)
        values = stats.zscore(cells.X.astype(float))
    networks, slopes = networks_by_definition(values, cells.obs["age"].to_numpy())
    found = sb.regulators(
        cells, "method.params.n_windows=3", pseudotime="age", profile=profile, score="norm", **QUICK
    )
    assert any("not raw counts" in text for text in found.record["caveats"]) != is_counts
    norms = np.linalg.norm(slopes, axis=0 if profile == "incoming" else 1)
    np.testing.assert_allclose(found.genes.set_index("gene")["norm"][cells.var_names], norms, 1e-3)

    shutil.move(found.folder, "copy")
    shutil.rmtree(results)
    saved = sb.load_regulators("copy")
    for target, gene in enumerate(cells.var_names):
        table = saved.top_regulators(gene.upper())
        rows = cells.var_names.get_indexer(table["regulator"])
        steepest = np.sort(np.abs(slopes[:, target]))[::-1][:30]
        np.testing.assert_allclose(table["slope"].abs(), steepest, atol=1e-4)
        np.testing.assert_allclose(table.iloc[:, 2:], networks[:, rows, target].T, atol=1e-4)


def test_a_planted_module_is_reported_shown_and_logged(cells, results):
    sets = {"<i>planted</i>": MODULE, "bystanders": cells.var_names[-12:]}
    options = {"gene_sets": sets, "score": "norm", "min_set_size": 5, "genes": MODULE[-1:]}
    found = sb.regulators(cells, "method.params.n_components=1", pseudotime="age", **options)
    assert set(found.genes["gene"][:12]) == set(MODULE)
    assert found.gsea["gene_set"][0] == "<i>planted</i>" and found.gsea["fdr"][0] < 0.01
    assert any("drop_ribosomal=true" in text for text in found.record["caveats"])
    drawn = {"cells", "gene-embedding", "gsea", "leading-edge", "cluster-enrichment"}
    assert set(found.figures) > drawn | {"expression-trends", "regulator-graph"}
    for page in (found.report.read_text("utf-8"), found._repr_html_()):
        assert "&lt;i&gt;planted" in page and "<i>planted" not in page and "<b>$" not in page
        assert "data:image/png" in page

    client = MlflowClient(local_uri(results))
    (run,) = client.search_runs([one.experiment_id for one in client.search_experiments()])
    assert (run.info.status, run.data.tags["kind"]) == ("FINISHED", "regulators")
    assert (run.data.params["score"], run.data.params["pseudotime.name"]) == ("norm", "age")
    assert run.data.metrics["n_genes"] == N_GENES
    assert "index.html" in [file.path for file in client.list_artifacts(run.info.run_id)]


def test_another_run_reuses_the_slopes_and_embeddings(cells, results, monkeypatch, caplog):
    first = sb.regulators(cells, pseudotime="age", **QUICK)
    assert set(sb.list_cache()["method"]) == {"scintime", "gene_embedding"}
    monkeypatch.setattr("sklearn.manifold.TSNE", None)
    rng = np.random.default_rng(0)
    shuffled = cells[rng.permutation(N_CELLS), rng.permutation(N_GENES)].copy()
    options = {"gene_sets": {"mixed": cells.var_names[:20]}, "min_set_size": 5}
    with caplog.at_level(logging.INFO):
        second = sb.regulators(shuffled, pseudotime="age", drop_ribosomal=True, **options, **QUICK)
    assert "slopes were in the cache" in caplog.text
    pd.testing.assert_frame_equal(second.genes, first.genes)
    assert second.gsea["set_size"].tolist() == [9] and second.folder != first.folder

    monkeypatch.setattr(embeddings, "embed", lambda features, seed, **_: features[:, :2])
    third = sb.regulators(cells, pseudotime="age", seed=1, **QUICK)
    assert not third.genes["x"].equals(first.genes["x"])


def test_dask_and_the_thread_count_change_nothing(cells):
    here = sb.regulators(cells, pseudotime="age", n_threads=2, **QUICK)
    overrides = ["executor=dask", "executor.n_jobs=1", "cache=false", "n_threads=1"]
    there = sb.regulators(cells, *overrides, pseudotime="age", **QUICK)
    pd.testing.assert_frame_equal(there.genes, here.genes, check_exact=True)


def test_a_10x_folder_is_ordered_by_ccat(cells, cli, workspace):
    (folder := workspace / "filtered").mkdir()
    io.mmwrite(folder / "matrix.mtx", sparse.coo_array(cells.X.T.astype(int)))
    (folder / "barcodes.tsv").write_text("\n".join(cells.obs_names))
    genes = cells.var_names
    (folder / "genes.tsv").write_text("".join(f"ID{n}\t{gene}\n" for n, gene in enumerate(genes)))
    pairs = [(genes[one], genes[other]) for one in range(N_GENES) for other in range(one // 2)]
    pd.DataFrame(pairs, columns=["Gene1", "Gene2"]).to_csv("proteins.csv", index=False)
    ran = cli(
        "regulators filtered pseudotime=ccat pseudotime.network=proteins.csv "
        "pseudotime.min_common_genes=10 n_seeds=1 report=false quality_control=false --gene g20"
    )
    assert ran.code == 0, ran.err
    assert len(ran.out.splitlines()) == 31
    (saved,) = workspace.glob("results/regulators/*")
    degrees = pd.Series(np.ravel(pairs)).value_counts()[genes]
    totals = cells.X.sum(axis=1, keepdims=True)
    logs = np.log1p(cells.X / totals * np.median(totals))
    potency = pd.Series([stats.pearsonr(cell, degrees)[0] for cell in logs], cells.obs_names)
    times = sb.load_regulators(saved).cells.set_index("cell")["pseudotime"]
    np.testing.assert_allclose(times[cells.obs_names], potency.max() - potency, atol=1e-5)

    assert cli(f"regulators {saved} --gene g20").out == ran.out
    assert "Did you mean" in cli(f"regulators {saved} --gene g200").err
    assert "finished analysis" in cli(f"regulators {saved} score=norm").err
    (saved / "data" / "trends.npz").write_bytes(b"PK")
    assert "damaged" in cli(f"regulators {saved}").err


def test_worm_embryos_need_a_lower_limit_on_counts(derived, results, caplog):
    filters = ["dataset.min_umis=100", "dataset.n_variable_genes=60"]
    found = sb.regulators(
        derived / "worm_embryo.h5ad", *filters, pseudotime="embryo.time", n_seeds=1, report=False
    )
    worm = anndata.read_h5ad(derived / "worm_embryo.h5ad")
    totals = np.ravel(worm.X.sum(axis=1))
    is_usual = totals <= np.quantile(totals, 0.75) + 1.5 * stats.iqr(totals)
    chosen = worm[is_usual, worm.var["gene_short_name"].isin(found.genes["gene"])]
    assert chosen.n_vars == 60 and "no count in these genes" in caplog.text
    assert set(found.cells["cell"]) == set(chosen.obs_names[np.ravel(chosen.X.sum(axis=1)) > 0])
    assert found.windows["mean"].is_monotonic_increasing and found.windows["n_cells"].eq(500).all()


def test_outgoing_profiles_rank_the_listed_regulators(cells):
    listed = cells.var_names[6:20].tolist()
    found = sb.regulators(cells, pseudotime="age", regulators=listed, profile="outgoing", **QUICK)
    assert sorted(found.genes["gene"]) == sorted(listed)
    assert sorted(found.top_regulators("g30")["regulator"]) == sorted(listed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pseudotime": None}, r"No pseudotime is named.*'age'.*ddrtree.*dpt, ccat"),
        ({"pseudotime": "aeg"}, "age"),
        ({"n_seed": 2}, "n_seeds"),
        ({"n_clusters": 0}, "n_clusters=0"),
        ({"score": "best"}, "mahalanobis"),
        ({"method": "genie3"}, "always uses scintime"),
        ({"genes": ["g200"]}, "'g200' is not among the 36 genes"),
        ({"gene_sets": {"human": ["ISG15"]}}, "share no genes"),
        ({"profile": "outgoing", "regulators": ["g20", "g21"]}, "needs 10, but there are 2"),
    ],
)
def test_bad_input_is_refused_before_the_work(cells, results, options, message):
    with pytest.raises(sb.InputError, match=message):
        sb.regulators(cells, **{"pseudotime": "age"} | options)
    assert not (results / "networks").exists()


def test_sets_that_repeat_an_earlier_one_are_not_drawn():
    table = pd.DataFrame({"leading_edge": ["A;B;C", "A;B;D", "C", "G", "H"]})
    assert distinct_sets(table, 3).index.tolist() == [0, 2, 3]


@pytest.mark.parametrize("is_file", [True, False])
def test_a_scanpy_file_is_analysed_on_its_counts_and_answers_to_identifiers(cells, is_file):
    options = QUICK | {"pseudotime": "age", "score": "norm"}
    expected = sb.regulators(cells, **options)
    cells.layers["counts"], cells.X = cells.X, stats.zscore(np.log1p(cells.X))
    cells.var["gene_symbols"] = cells.var_names
    cells.var_names = [f"ENSG{number:011}" for number in range(N_GENES)]
    cells.write_h5ad("cells.h5ad")
    data = "cells.h5ad" if is_file else cells

    found = sb.regulators(data, **options)

    np.testing.assert_allclose(found.genes["norm"], expected.genes["norm"])
    assert found.top_regulators(cells.var_names[0]).equals(expected.top_regulators(MODULE[0]))
    scaled = sb.regulators(data, "dataset.layer=null", **options)
    assert any("not raw counts" in text for text in scaled.record["caveats"])
