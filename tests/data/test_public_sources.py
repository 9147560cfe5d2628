import numpy as np
import pandas as pd
import pytest

import scintime_bench as sb
from scintime_bench.config.sweep import compose_sweep
from scintime_bench.data.catalogue import fetch
from scintime_bench.workflows.loader import Loader

pytestmark = pytest.mark.usefixtures("public_data")

# Genes, cells, branches, true edges and judged pairs.
EXPECTED = {
    "beeline_gsd": (19, 2000, 2, 76, 19 * 18),
    "beeline_hsc": (11, 2000, 4, 26, 11 * 10),
    "beeline_vsc": (8, 2000, 5, 15, 8 * 7),
    "beeline_mcad": (5, 2000, 2, 13, 5 * 4),
    "beeline_dyn_li": (7, 2000, 1, 7, 7 * 6),
    "beeline_dyn_ll": (18, 2000, 1, 18, 18 * 17),
    "beeline_dyn_cy": (6, 2000, 1, 6, 6 * 5),
    "beeline_dyn_bf": (7, 2000, 2, 10, 7 * 6),
    "beeline_dyn_bfc": (10, 2000, 2, 15, 10 * 9),
    "beeline_dyn_tf": (8, 2000, 3, 17, 8 * 7),
    "dyngen": (140, 1000, 1, 164, 140 * 139),
    "sergio_ds4": (100, 900, 0, 137, 100 * 99),
    "scode_mouse_esc": (100, 356, 1, 594, 45 * 46),
    "scode_mef": (100, 373, 1, 651, 40 * 39),
    "scode_human_esc": (100, 758, 1, 366, 45 * 48),
    "esc_endoderm": (100, 356, 1, 652, 1881),
    "retinoic_acid": (626, 1886, 1, 1862, 7500),
}


def test_no_public_dataset_is_left_untested():
    listed = sb.list_options("dataset").query("source != ''")
    assert set(listed["name"]) == {*EXPECTED, "bone_marrow"}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_dataset_runs_against_its_gold_standard(name):
    n_genes, n_cells, n_branches, n_true, n_pairs = EXPECTED[name]
    (row,) = compose_sweep([f"dataset={name}", "method=pearson", "controls=[]"]).rows
    loader = Loader()
    dataset = loader.dataset(row.dataset)
    truth = loader.gold_standard(row.gold_standard, row.dataset)
    assert dataset.expression.shape == (n_cells, n_genes)
    assert f"{n_genes} genes x {n_cells:,} cells" in row.config["dataset"]["description"]
    assert (0 if dataset.pseudotime is None else dataset.pseudotime.shape[1]) == n_branches
    assert dataset.is_counts == (name == "retinoic_acid")
    assert truth.complete == (n_pairs == n_genes * (n_genes - 1))
    scores = sb.score(sb.infer("pearson", dataset), truth, dataset, n_permutations=0, views=False)
    assert (scores["n_true_edges"], scores["n_candidates"]) == (n_true, n_pairs)
    if name in ("dyngen", "sergio_ds4"):
        # Names that were off by one would leave correlation at chance.
        assert scores["auroc"] > 0.65


def test_the_beeline_experiment_loads_every_distinct_simulation_once(public_data):
    rows = compose_sweep(["experiment=beeline", "method=pearson", "controls=[]"]).rows
    folders = (public_data / "Murali-group/Beeline/inputs").glob("*/*/*/ExpressionData.csv")
    assert len(rows) == len({path.read_bytes() for path in folders}) == 112
    seen, loader = set(), Loader()
    for row in rows:
        dataset, settings = loader.dataset(row.dataset), row.config["dataset"]
        n_genes, _, _, n_true, _ = EXPECTED[dataset.name]
        assert dataset.expression.shape == (settings["n_cells"], n_genes)
        assert dataset.pseudotime.notna().any(axis=1).mean() > 0.9
        assert np.mean(dataset.expression == 0) == pytest.approx(
            settings["dropout_level"] / 200, abs=0.01
        )
        assert len(loader.gold_standard(row.gold_standard, row.dataset).edges) == n_true
        seen.add(dataset.expression.tobytes())
    assert len(seen) == len(rows)


@pytest.mark.parametrize(("replicate", "first"), [(8, 0), (9, 1)])
def test_a_repeated_replicate_loads_with_a_warning(caplog, replicate, first):
    original = sb.load_dataset("beeline_gsd", replicate=first)
    assert "repeats" not in caplog.text
    repeat = sb.load_dataset("beeline_gsd", replicate=replicate)
    assert f"repeats replicate {first}" in caplog.text
    np.testing.assert_array_equal(repeat.expression, original.expression)


def test_an_absent_simulation_lists_those_there_are():
    there = "replicate=0,1,2,3,4,5,6,7,8,9; n_cells=2000 dropout_level=20 replicate=0;"
    with pytest.raises(sb.InputError, match=f"no replicate=3 .* {there}"):
        sb.load_dataset("beeline_hsc", replicate=3, dropout_level=50)


def test_bone_marrow_has_its_regulators_and_no_gold_standard(cli):
    dataset = sb.load_dataset("bone_marrow")
    assert (dataset.expression.shape, dataset.is_counts) == ((3105, 3025), False)
    assert len(dataset.regulators) == 149 and "Fos" in dataset.regulators
    assert "no gold standard" in cli("run dataset=bone_marrow method=pearson").err


def test_scodes_first_set_is_esc_endoderm_in_another_order():
    ours, theirs = (sb.load_dataset(name) for name in ("scode_mouse_esc", "esc_endoderm"))
    assert ours.genes.equals(theirs.genes)
    np.testing.assert_array_equal(
        *(data.expression[np.argsort(data.pseudotime.to_numpy()[:, 0])] for data in (ours, theirs))
    )


@pytest.mark.parametrize(
    ("name", "column", "counts"),
    [
        ("scode_mouse_esc", "time", {0: 70, 12: 66, 24: 70, 48: 74, 72: 76}),
        ("scode_mef", "time", {0: 73, 2: 128, 5: 55, 20: 33, 22: 84}),
        ("scode_human_esc", "time", {0: 92, 12: 102, 24: 66, 36: 172, 72: 138, 96: 188}),
        ("sergio_ds4", "cell_type", {0: 300, 1: 300, 2: 300}),
    ],
)
def test_cell_labels_become_metadata(name, column, counts):
    assert sb.load_dataset(name).metadata[column].value_counts().to_dict() == counts


def test_dyngen_keeps_its_signs_and_every_true_regulator():
    edges = sb.load_gold_standard("planted", "dyngen").edges
    assert edges["sign"].value_counts().to_dict() == {1: 133, -1: 31}
    assert edges["regulator"].nunique() == 31
    assert sb.load_dataset("dyngen").regulators is None


def test_sergio_has_few_regulators_and_many_targets():
    edges = sb.load_gold_standard("planted", "sergio_ds4").edges
    assert (edges["regulator"].nunique(), edges["target"].nunique()) == (10, 94)


def test_factors_with_one_motif_share_their_targets_and_not_their_regulators():
    edges = sb.load_gold_standard("scode_mef_reference").edges
    family = {"FOS", "FOSB", "FOSL1", "FOSL2", "JUN", "JUNB"}
    outward = edges[~edges["target"].isin(family)].groupby("regulator")["target"].agg(frozenset)
    inward = edges[~edges["regulator"].isin(family)].groupby("target")["regulator"].agg(frozenset)
    assert outward[list(family)].nunique() == 1
    assert inward[list(family)].nunique() == len(family)


@pytest.mark.parametrize("name", ["scode_mouse_esc", "scode_mef", "scode_human_esc"])
def test_scodes_references_point_as_chip_seq_does(name):
    edges = sb.load_gold_standard(f"{name}_reference").edges
    pairs = set(zip(edges["regulator"], edges["target"], strict=True))
    chip = pd.read_csv(
        fetch("Murali-group/Beeline/Networks/mouse/Non-Specific-ChIP-seq-network.csv")
    )
    bound = set(zip(chip["Gene1"], chip["Gene2"], strict=True))
    n_along, n_against = len(pairs & bound), len({pair[::-1] for pair in pairs} & bound)
    assert n_along > n_against


@pytest.mark.parametrize(
    ("name", "n_edges", "n_regulators"),
    [
        ("beeline_human_hepg2_chip", 342_823, 84),
        ("beeline_human_string", 99_146, 1489),
        ("beeline_mouse_chip", 99_990, 1452),
        ("beeline_mouse_string", 78_567, 1350),
        ("beeline_mouse_dc_chip", 30_650, 36),
        ("beeline_mouse_esc_perturbation", 104_174, 55),
    ],
)
def test_beelines_networks_have_the_size_that_is_listed(name, n_edges, n_regulators):
    edges = sb.load_gold_standard(name).edges
    assert (len(edges), edges["regulator"].nunique()) == (n_edges, n_regulators)
    description = sb.list_options("gold_standard").set_index("name").loc[name, "description"]
    assert f"{n_edges:,} edges from {n_regulators:,} regulators" in description


@pytest.mark.parametrize("species", ["mouse", "human"])
def test_a_tf_list_is_chosen_by_its_short_name_in_any_letter_case(species):
    listed = pd.read_csv(fetch(f"Murali-group/Beeline/{species}-tfs.csv"))["TF"]
    dataset = sb.load_dataset("retinoic_acid", regulators=f"{species}_tfs")
    assert set(dataset.regulators) == set(dataset.genes[dataset.genes.str.upper().isin(listed)])
    assert "Sox2" in dataset.regulators
