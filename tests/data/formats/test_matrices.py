"""Every expression format, written by its own library or taken from public files."""

import gzip
import shutil
import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import scintime_bench as sb
from scintime_bench.config.sweep import compose_row
from scintime_bench.data.formats import h5ad
from scintime_bench.data.preprocess import to_dense
from scintime_bench.data.read_genes import read_regulators

GENES = ["1", "NA", "NaN", "Sox2", "Émx"]
IDS = [f"ENSMUSG{number:011}" for number in range(5)]
TENX = "scverse/scanpy/tests/_data/10x_data/"


def frame(dataset):
    return pd.DataFrame(to_dense(dataset.expression), dataset.cells, dataset.genes)


def assert_holds(dataset, expected):
    assert frame(dataset).to_dict() == expected.to_dict()


@pytest.fixture
def counts(workspace):
    values = np.random.default_rng(0).poisson(1.5, (12, 5)).astype(float)
    return pd.DataFrame(values, [f"c{number:02}" for number in range(12)], GENES)


def write_h5ad(counts, name="x.h5ad", layout=sparse.csr_matrix):
    cells = pd.DataFrame({"age": np.arange(12.0), "kind": list("ab") * 6}, counts.index)
    genes = pd.DataFrame({"feature_name": GENES}, IDS)
    data = anndata.AnnData(layout(counts.to_numpy()), cells, genes)
    data.raw = data
    data = data[:, :4].copy()
    data.layers["doubled"] = data.X * 2
    data.write_h5ad(name)
    return data


def write_loom(counts, name):
    with h5py.File(name, "w") as file:
        file["matrix"], file["layers/doubled"] = counts.T.to_numpy(), 2 * counts.T.to_numpy()
        file["row_attrs/Gene"] = [gene.encode() for gene in counts]
        file["col_attrs/CellID"] = list(counts.index)
        file["col_attrs/age"], file["col_attrs/umap"] = np.arange(12), np.ones((12, 2))


def write_10x(counts, folder, *, prefix="", kinds=None):
    folder.mkdir(parents=True)
    io.mmwrite(folder / f"{prefix}matrix.mtx", sparse.coo_matrix(counts.T.to_numpy(int)))
    genes = pd.DataFrame({"id": IDS, "name": GENES} | ({"kind": kinds} if kinds else {}))
    name = "features" if kinds else "genes"
    genes.to_csv(folder / f"{prefix}{name}.tsv", sep="\t", header=False, index=False)
    (folder / f"{prefix}barcodes.tsv").write_text("\n".join(counts.index))


WRITERS = {
    "x.csv.gz": lambda counts, name: counts.T.to_csv(name),
    "x.tsv": lambda counts, name: counts.T.to_csv(name, sep="\t"),
    "x.xlsx": lambda counts, name: counts.T.to_excel(name, startrow=2, startcol=1),
    "x.parquet": lambda counts, name: counts.T.to_parquet(name),
    "column.parquet": lambda counts, name: counts.T.reset_index().to_parquet(name),
    "x.loom": write_loom,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_values_and_names(counts, name):
    WRITERS[name](counts, name)
    assert_holds(sb.load_dataset(name), counts)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_h5ad_gives_its_layers_raw_symbols_and_obs(counts, layout, monkeypatch):
    monkeypatch.setattr(h5ad, "VALUES_PER_BLOCK", 20)
    data, kept = write_h5ad(counts, layout=layout), counts.iloc[:, :4]
    for layer, expected in {None: kept, "doubled": 2 * kept, "raw": counts}.items():
        dataset = sb.load_dataset("x.h5ad", layer=layer, pseudotime="age")
        assert_holds(dataset, expected)
        assert_holds(sb.load_dataset(data, layer=layer, pseudotime="age"), expected)
        assert sparse.issparse(dataset.expression) == (layout is not np.asarray)
    assert dataset.pseudotime["age"].tolist() == list(range(12))
    assert dataset.metadata["kind"].tolist() == list("ab") * 6
    assert list(sb.load_dataset("x.h5ad", gene_names="index").genes) == IDS[:4]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pseudotime": "dpt"}, "no cell metadata 'dpt'.*'age'"),
        ({"pseudotime": "dpt.csv"}, "Cannot read dpt.csv"),
        ({"pseudotime": "kind"}, "must be numbers"),
        ({"layer": "counts"}, "no layer 'counts'.*'raw', 'doubled'"),
        ({"gene_names": "zzz"}, "'feature_name', 'index'"),
        ({"genome": "mm10"}, "genome does not apply"),
    ],
)
def test_what_an_h5ad_lacks_is_refused_with_what_it_has(counts, settings, message):
    write_h5ad(counts)
    with pytest.raises(sb.InputError, match=message):
        sb.load_dataset("x.h5ad", **settings)


def test_loom_gives_layers_and_cell_attributes(counts):
    write_loom(counts, "x.loom")
    dataset = sb.load_dataset("x.loom", layer="doubled", pseudotime="age")
    assert_holds(dataset, 2 * counts)
    assert dataset.pseudotime["age"].tolist() == list(range(12))


def test_10x_folders_of_each_kind(counts, workspace):
    write_10x(counts, workspace / "v2/mm10")
    assert_holds(sb.load_dataset("v2"), counts)
    write_10x(2 * counts, workspace / "v2/hg19")
    assert_holds(sb.load_dataset("v2", genome="hg19"), 2 * counts)
    with pytest.raises(sb.InputError, match=r"several genomes.*'hg19', 'mm10'"):
        sb.load_dataset("v2")
    kinds = ["Gene Expression"] * 4 + ["Antibody Capture"]
    write_10x(counts, workspace / "geo", prefix="GSM1_", kinds=kinds)
    assert_holds(sb.load_dataset("geo"), counts.iloc[:, :4])
    assert_holds(sb.load_dataset("geo/GSM1_matrix.mtx"), counts.iloc[:, :4])
    (workspace / "geo/GSM1_barcodes.tsv").write_text("a\nb\n")
    with pytest.raises(sb.InputError, match="5 genes and 2 barcodes"):
        sb.load_dataset("geo")


def test_10x_h5_with_two_genomes_and_antibodies(counts):
    matrix = sparse.csr_matrix(counts.to_numpy(np.int32))
    arrays = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    texts = {
        "barcodes": counts.index,
        "features/id": ["mm10___a", "mm10___b", "GRCh38_c", "GRCh38_d", "CD3"],
        "features/name": ["mm10___Sox2", "mm10___T", "GRCh38_SOX2", "GRCh38_T", "CD3"],
        "features/genome": ["mm10", "mm10", "GRCh38", "GRCh38", ""],
        "features/feature_type": ["Gene Expression"] * 4 + ["Antibody Capture"],
    }
    arrays |= {key: np.array(list(names), "S") for key, names in texts.items()}
    with h5py.File("x.h5", "w") as file:
        for key, values in (arrays | {"shape": [5, 12]}).items():
            file[f"matrix/{key}"] = values
    expected = counts.iloc[:, :2].set_axis(["Sox2", "T"], axis=1)
    assert_holds(sb.load_dataset("x.h5", genome="mm10"), expected)
    with pytest.raises(sb.InputError, match="'mm10', 'GRCh38'"):
        sb.load_dataset("x.h5")


@pytest.mark.parametrize("name", ["x.h5ad", "x.loom", "x.xlsx", "x.parquet", "x.csv.gz"])
def test_a_file_that_was_cut_short_is_refused_by_name(counts, name, workspace):
    WRITERS.get(name, write_h5ad)(counts, name)
    content = (workspace / name).read_bytes()
    (workspace / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(sb.InputError, match=f"{name} is (cut short|not a whole)"):
        sb.load_dataset(name)


def test_workbooks_serve_for_every_table_and_their_dates_are_caught(counts):
    counts.T.to_excel("x.xlsx")
    times = pd.DataFrame({"time1": np.arange(12) / 8, "time2": [np.nan, 1.234] * 6}, counts.index)
    times.to_excel("p.xlsx")
    pd.DataFrame({"TF": ["Sox2", 1]}).to_excel("r.xlsx", index=False)
    pd.DataFrame({"TF": ["Sox2"], "target": ["NA"], "sign": [-1]}).to_excel("g.xlsx", index=False)
    dataset = sb.load_dataset("x.xlsx", pseudotime="p.xlsx", regulators="r.xlsx")
    np.testing.assert_array_equal(dataset.pseudotime, times)
    assert list(dataset.regulators) == ["1", "Sox2"]
    assert sb.load_gold_standard("g.xlsx").edges.to_numpy().tolist() == [["Sox2", "NA", -1]]
    counts.rename(columns={"Sox2": pd.Timestamp("2024-09-02")}).T.to_excel("x.xlsx")
    with pytest.raises(sb.InputError, match="into dates: '2024-09-02"):
        sb.load_dataset("x.xlsx")


def test_a_table_with_identifiers_and_symbols_uses_the_symbols(counts):
    table = counts.T.set_axis(IDS)
    table.insert(0, "Gene name", ["A", "B", "", "NA", "E"])
    table.to_csv("x.csv")
    dataset = sb.load_dataset("x.csv", markers=[f"{IDS[1]}.7"])
    assert_holds(dataset, counts.set_axis(["A", "B", *IDS[2:4], "E"], axis=1))
    assert dataset.markers == ("B",)


@pytest.mark.parametrize("truth", ["refNetwork.csv", "GroundTruthNetwork.csv"])
def test_a_beeline_folder_brings_its_truth_and_gene_ordering(counts, write, truth):
    write(f"b/{truth}", "Gene1,Gene2\nSox2,NA\n")
    write("b/GeneOrdering.csv", ",VGAMpValue,Variance\nSox2,0,1\nNA,0,2\n1,0,0.5\nNaN,1,9\n")
    counts.T.to_csv("b/ExpressionData.csv")
    assert list(sb.load_dataset("b", n_trend_genes=2).genes) == ["NA", "Sox2"]
    row = compose_row(given={"dataset": ["b"]}).rows[0]
    assert row.gold_standard.make(None, None).source.endswith(truth)


@pytest.mark.parametrize(
    ("name", "shape", "gene"),
    [
        ("scverse/anndata/tests/data/archives/v0.7.8/adata.h5ad", (30, 20), "gene19"),
        ("aertslab/SCENICprotocol/example/expr_mat.loom", (100, 8146), "PKNOX1"),
        ("gitter-lab/SINGE/data1/X_SCODE_data.mat", (356, 100), "SOX2"),
        ("gitter-lab/SINGE/data1/X_BranchTest.mat", (356, 100), "SOX2"),
        ("gitter-lab/SINGE/data1/X_regix_test.mat", (356, 100), "SOX2"),
        ("gitter-lab/SINGE/data2/X_DiffGenesAllCells.mat", (1886, 626), "Sox2"),
        ("gitter-lab/SINGE/data3/X_BMTF.mat", (3105, 3025), "Gata1"),
        ("gitter-lab/SINGE-supplemental/dyngen/data/X_Dyngen.mat", (1000, 140), "Target1"),
        ("gitter-lab/SINGE-supplemental/dyngen/data/X_Dyngen_TF.mat", (1000, 140), "Target1"),
        ("Murali-group/Beeline/inputs/Simulated/GSD/GSD_2000_0", (2000, 19), "SOX9"),
        (
            "zpliulab/GENELink/Dataset/Benchmark Dataset/Specific Dataset/mDC/TFs+500/"
            "BL--ExpressionData.csv",
            (383, 821),
            "STAT1",
        ),
    ],
)
def test_public_files_load(public_data, name, shape, gene):
    dataset = sb.load_dataset(public_data / name)
    assert dataset.expression.shape == shape
    assert gene in dataset.genes


@pytest.mark.parametrize(
    ("name", "genome", "shape"),
    [
        (TENX + "1.2.0/filtered_gene_bc_matrices/hg19_chr21", None, (12, 343)),
        (TENX + "1.2.0/filtered_gene_bc_matrices_h5.h5", None, (12, 343)),
        (TENX + "1.2.0/multiple_genomes.h5", "hg19_chr21", (12, 343)),
        (TENX + "3.0.0/filtered_feature_bc_matrix", None, (1107, 507)),
        (TENX + "3.0.0/filtered_feature_bc_matrix.h5", None, (1107, 507)),
        (
            "LeidenCBC/MGC-BioSB-SingleCellAnalysis2020/session-qc-normalization/"
            "pbmc_1k_v2_filtered_feature_bc_matrix.h5",
            None,
            (996, 33538),
        ),
    ],
)
def test_public_10x_files_agree_with_scanpy(public_data, name, genome, shape):
    path = public_data / name
    with warnings.catch_warnings(action="ignore"):
        import scanpy

        if path.is_dir():
            expected = scanpy.read_10x_mtx(path, make_unique=False)
        else:
            expected = scanpy.read_10x_h5(path, genome=genome)
    assert expected.shape == shape
    totals = pd.Series(expected.X.sum(axis=0).A1, expected.var_names).groupby(level=0).max()
    dataset = sb.load_dataset(path, genome=genome)
    assert list(dataset.cells) == sorted(expected.obs_names)
    assert dict(zip(dataset.genes, dataset.expression.sum(axis=0), strict=True)) == dict(totals)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("scverse/anndata/tests/data/archives/v0.11.4/adata.h5ad", "has no X"),
        (TENX + "1.2.0/multiple_genomes.h5", "several genomes.*'another_genome', 'hg19_chr21'"),
        ("gitter-lab/SINGE/data1/gene_list.mat", "no variable 'X'"),
        ("gitter-lab/SINGE-supplemental/files/Data_S1.zip", "not a text table"),
        ("gitter-lab", "neither BEELINE's"),
    ],
)
def test_public_files_with_no_one_matrix_are_refused(public_data, name, reason):
    with pytest.raises(sb.InputError, match=reason):
        sb.load_dataset(public_data / name)


@pytest.mark.parametrize("name", ["allTFs_hg38.txt", "allTFs_mm.txt"])
def test_public_tf_lists_lose_no_name(public_data, name):
    path = public_data / "aertslab/SCENICprotocol/example" / name
    assert set(read_regulators(path)) == set(path.read_text().split())


def test_other_public_mat_files_are_refused_as_holding_no_expression(public_data):
    paths = [path for path in public_data.rglob("*.mat") if not path.name.startswith("X_")]
    assert paths
    for path in paths:
        with pytest.raises(sb.InputError, match="no variable"):
            sb.load_dataset(path)


@pytest.mark.parametrize(
    ("name", "shape", "gene", "label"),
    [
        ("worm_embryo", (1805, 10_000), "aap-1", "embryo.time"),
        ("kang_muscat", (1556, 1267), "ISG15", "cluster_id"),
        ("kang_harmony", (2000, 9015), "ISG15", "condition"),
        ("pbmc4k_half", (2170, 33_694), "CD3E", "Annotation"),
    ],
)
def test_derived_h5ad_files_load(derived, name, shape, gene, label):
    dataset = sb.load_dataset(derived / f"{name}.h5ad")
    assert dataset.expression.shape == shape
    assert dataset.is_counts
    assert gene in dataset.genes
    assert label in dataset.metadata


def test_a_gzipped_binary_file_and_a_lone_mat_file_say_what_to_do(public_data, workspace):
    (workspace / "x.loom.gz").write_bytes(gzip.compress(b"x"))
    with pytest.raises(sb.InputError, match="Unzip it"):
        sb.load_dataset("x.loom.gz")
    shutil.copy(public_data / "gitter-lab/SINGE/data1/X_SCODE_data.mat", "x.mat")
    with pytest.raises(sb.InputError, match=r"no file gene_list\.mat"):
        sb.load_dataset("x.mat")
