"""The steps of a cohort analysis, against planted edges and plain recomputation."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cohort_support import analyse, frame_of, pairs, relabelled, run_here
from scipy import sparse, stats

import scintime_bench as sb
from scintime_bench.core.method import Outcome
from scintime_bench.data.simulate_cohort import ORDER_GENES
from scintime_bench.report.cohort.findings import caveats, findings
from scintime_bench.workflows.rows import Choice


@pytest.fixture(scope="module")
def planted():
    return sb.simulate_cohort(n_cell_types=1)


@pytest.fixture(scope="module")
def small():
    sizes = {"n_cells": 60, "n_genes": 8, "n_shared_edges": 2, "n_case_edges": 2}
    return sb.simulate_cohort(n_cases=3, n_controls=2, **sizes).dataset


def spy_on(seen):
    def run(jobs):
        for job, outcome in zip(jobs, run_here(jobs), strict=True):
            seen.append((job, outcome.network))
            yield outcome

    return run


def test_planted_edges_are_found(planted):
    found = analyse(planted.dataset, threshold=0.7)
    case_only = pairs(planted.edges.query("case_only"))
    assert len(pairs(found.significant)) >= 3 and not caveats(found)
    assert pairs(found.significant) <= case_only
    assert (found.significant["score"] > 0).all()
    assert len(pairs(found.consensus) & pairs(planted.edges)) >= 10
    assert not {*found.comparison["regulator"], *found.comparison["target"]} & {*ORDER_GENES}


def test_the_order_of_genes_and_cells_changes_nothing(planted):
    rng, counts = np.random.default_rng(0), frame_of(planted.dataset)
    counts = counts.iloc[rng.permutation(len(counts)), rng.permutation(counts.shape[1])]
    found = analyse(sb.make_dataset(counts, metadata=planted.dataset.metadata))
    expected = analyse(planted.dataset)
    for table in ("comparison", "consensus", "counts"):
        pd.testing.assert_frame_equal(getattr(found, table), getattr(expected, table))


def test_shuffled_labels_seldom_give_a_discovery(planted):
    labels, rng = planted.dataset.metadata, np.random.default_rng(0)
    groups, n_with_any = labels.groupby("patient")["group"].first(), 0
    for _ in range(6):
        dealt = labels["patient"].map(pd.Series(rng.permutation(groups), groups.index))
        found = analyse(relabelled(planted.dataset, group=dealt), n_permutations=200)
        n_with_any += len(found.significant) > 0
    assert n_with_any <= 1


def test_interferon_level_and_depth_fool_only_the_unadjusted_test():
    differences = {"control_interferon": 0.3, "control_depth": 0.2, "n_case_edges": 0}
    cohorts = [sb.simulate_cohort(n_cell_types=1, **differences, seed=n).dataset for n in (0, 1)]
    for found in map(analyse, cohorts):
        assert found.significant.empty
        assert "do not overlap in marker level" in " ".join(caveats(found))
    assert sum(len(analyse(dataset, adjust=False).significant) for dataset in cohorts) > 0


def test_jobs_get_normalised_logs_in_the_order_of_the_interferon_genes(small):
    seen = []
    analyse(small, run=spy_on(seen))
    counts = frame_of(small)
    logs = np.log1p(counts.div(counts.sum(axis=1), axis=0) * counts.sum(axis=1).median())
    assert len(seen) == 10
    for job, _ in seen:
        cells, genes = job.dataset.cells, job.dataset.genes
        assert len(small.metadata.loc[cells].drop_duplicates()) == 1
        assert set(genes) == set(counts.columns[(counts.loc[cells] > 0).sum() >= 10])
        np.testing.assert_allclose(job.dataset.expression, logs.loc[cells, genes])
        order = logs.loc[cells, list(ORDER_GENES)].sum(axis=1)
        np.testing.assert_allclose(job.dataset.pseudotime.squeeze(), order)


def test_the_tables_count_every_non_zero_edge_under_the_papers_settings(small):
    seen, counts = [], {}
    found = analyse(small, run=spy_on(seen), threshold=2, relations_per_gene=None, min_score=0)
    for job, network in seen:
        _, group, cell_type = small.metadata.loc[job.dataset.cells[0]]
        counts.setdefault((cell_type, group), Counter()).update(pairs(network.edges()))
    kept = {}
    for line in found.summary.itertuples():
        cases, controls = counts[line.cell_type, "case"], counts[line.cell_type, "control"]
        own = kept[line.cell_type] = {pair for pair, count in cases.items() if count >= 2}
        genes = {gene for pair in own for gene in pair}
        assert (line.n_unfiltered, line.n_relations) == (len(cases), len(own))
        assert (line.n_genes, line.n_case_only) == (len(genes), len(own - set(controls)))
        for relation in found.consensus.query("cell_type == @line.cell_type").itertuples():
            pair = relation.regulator, relation.target
            assert (relation.n_cases, relation.n_controls) == (cases[pair], controls[pair])
            assert len(relation.cases.split(";")) == cases[pair]
        for (*pair, _), count in found.counts[line.cell_type].items():
            assert count == cases[tuple(pair)]
    overlaps = found.overlaps.query("kind == 'relations'")
    sizes = dict(zip(overlaps["members"], overlaps["count"], strict=True))
    assert sizes["CD4 T", "Monocytes"] == len(kept["CD4 T"] & kept["Monocytes"])
    assert sizes["innate",] == len(kept["Monocytes"] - kept["CD4 T"])


def test_pathways_are_hypergeometric_against_the_tested_genes(planted):
    edges = planted.edges.query("case_only")
    module = {*edges["regulator"], *edges["target"]}
    found = analyse(planted.dataset, gene_sets={"module": [*module, "UNMEASURED"]}, threshold=0.7)
    p_values = found.pathways.set_index("network")["p_value"]
    tested = {gene for pair in pairs(found.comparison) for gene in pair}
    for network, relations, n_tested in (
        ("consensus", found.consensus, len(planted.dataset.genes)),
        ("differences", found.significant, len(tested)),
    ):
        genes = {gene for pair in pairs(relations) for gene in pair}
        expected = stats.hypergeom.sf(len(genes & module) - 1, n_tested, len(module), len(genes))
        assert p_values[network] == pytest.approx(expected)
    assert p_values["differences"] < 0.01


def test_every_network_has_the_penalty_between_the_modes_over_subsets(small):
    seen = []
    found = analyse(small, run=spy_on(seen), params={"penalties": None}, cell_types=["CD4 T"])
    modes = []
    for column in ("best_mode", "one_se_mode"):
        heights, edges = np.histogram(found.subsets[column], 30)
        modes.append(edges[heights.argmax() :][:2].mean())
    assert found.penalties[0] == pytest.approx(stats.gmean(modes), rel=0.05)
    used = [job.method.params["penalties"] for job, _ in seen if job.method.name == "onidsc"]
    assert used == [list(found.penalties)] * 5


def test_groups_are_compared_on_the_lags_that_all_can_fit(planted):
    counts, labels = frame_of(planted.dataset), planted.dataset.metadata
    # One outlier squeezes the rest of a control's cells into the start of its order.
    cells = labels.index[labels["patient"] == "patient_20"]
    counts.loc[cells, list(ORDER_GENES[3:])] = 0
    counts.loc[cells[0], list(ORDER_GENES)] = 5000
    seen = []
    found = analyse(sb.make_dataset(counts, metadata=labels), run=spy_on(seen))
    assert found.subsets["n_lag_settings"].tolist() == [2] * 19 + [1]
    assert "1 of 2 lag settings, [[3,5]]" in found.notes[0] and "'patient_20'" in found.notes[0]
    both = found.consensus.query("case_only").merge(found.comparison, on=["regulator", "target"])
    assert not both["n_controls_y"].any()
    short = [net for job, net in seen if job.method.params["lags"] == ((3, 5),)]
    assert len(short) == 20
    expected = Counter(
        pair
        for network in short
        for pair in pairs(network.edges(5 * len(network.targets)).query("weight >= 1e-5"))
    )
    for line in found.comparison.itertuples():
        assert line.n_cases + line.n_controls == expected[line.regulator, line.target]


def test_unusable_subsets_are_listed_and_the_rest_goes_on(small):
    counts, labels = frame_of(small), small.metadata
    counts.loc[labels["patient"] == "patient_2", list(ORDER_GENES)] = 0
    tiny = labels.query("patient == 'patient_1' and cell_type == 'CD4 T'").index[2:]
    absent = labels.query("patient == 'patient_4' and cell_type == 'Monocytes'").index
    counts = counts.drop(tiny.union(absent))
    dataset = sb.make_dataset(counts, metadata=labels.loc[counts.index])
    found = analyse(dataset, cell_types=["CD4 T", "Monocytes", "NK"])
    reasons = found.skipped.set_index(["cell_type", "patient"])["reason"]
    assert len(reasons) == 4 + 5
    assert "min_subset_cells" in reasons["CD4 T", "patient_1"]
    assert reasons[:, "patient_2"][:2].str.contains("No cell expresses").all()
    assert "no cells of this type" in reasons["Monocytes", "patient_4"]
    assert reasons["NK"].str.contains("no such type").all()
    assert found.summary[["n_cases", "n_controls"]].to_numpy().tolist() == [[1, 2], [2, 1]]
    assert set(found.consensus["cell_type"]) == {"Monocytes"}
    notes = " ".join(caveats(found))
    assert "Too few donors" in notes and "network of NK" in notes and "CD4 T: No cons" in notes


def test_a_failed_job_loses_only_its_subset(small):
    def run(jobs):
        yield Outcome("failed", "It broke.")
        yield from run_here(jobs[1:])

    found = analyse(small, run=run)
    assert found.skipped[["status", "reason"]].to_numpy().tolist() == [["failed", "It broke."]]
    assert found.summary["n_cases"].tolist() == [2, 3]
    with pytest.raises(sb.MethodError, match="No subset gave a network"):
        analyse(small, run=lambda jobs: [Outcome("failed", "It broke.")] * len(jobs))


def test_rare_genes_would_take_the_top_ranks_and_are_left_out(small):
    rng, counts = np.random.default_rng(0), frame_of(small)
    rare = [f"rare_{index}" for index in range(10)]
    counts[rare] = (rng.random((len(counts), 10)) < 0.03).astype(int)
    dataset = sb.make_dataset(counts, metadata=small.metadata)
    top = {"threshold": 1, "relations_per_gene": 0.2, "cell_types": ["CD4 T"]}
    unfiltered = analyse(dataset, min_gene_cells=1, min_gene_share=0, **top)
    assert unfiltered.consensus["regulator"].isin(rare).mean() > 0.7
    assert not analyse(dataset, **top).genes["gene"].isin(rare).any()
    by_share = analyse(dataset, min_gene_cells=1, min_gene_share=0.2, **top)
    assert not by_share.genes["gene"].isin(rare).any()


def test_max_genes_limits_the_networks_and_not_the_order(small):
    limited, whole = analyse(small, max_genes=4), analyse(small)
    assert (limited.subsets["n_genes"] == 4).all()
    assert limited.subsets["marker_level"].equals(whole.subsets["marker_level"])


def test_marker_rules_and_sparse_storage_give_the_same_consensus(small):
    counts = frame_of(small)
    is_t, is_monocyte = (
        (counts[genes] > 0).all(axis=1) for genes in (["CD3D", "CD4"], ["CD14", "LYZ"])
    )
    labelled = relabelled(small, cell_type=small.metadata["cell_type"].where(is_t | is_monocyte))
    unlabelled = replace(
        small,
        metadata=small.metadata.drop(columns="cell_type"),
        expression=sparse.csr_array(small.expression),
    )
    found, expected = analyse(unlabelled), analyse(labelled)
    assert found.summary["cell_type"].tolist() == ["CD4 T", "Monocytes"]
    assert "lack its markers" in found.skipped.query("cell_type == 'Memory B'")["reason"].iloc[0]
    pd.testing.assert_frame_equal(found.consensus, expected.consensus)


def test_another_ordering_is_not_rooted_in_the_interferon_genes(small):
    def given(dataset):
        assert not dataset.markers
        return dataset.pseudotime

    times = frame_of(small)[["ISG15"]].where(small.metadata["patient"] != "patient_1")
    dataset = replace(small, pseudotime=times)
    found = analyse(dataset, ordering=Choice("given", given), cell_types=["CD4 T"])
    assert found.skipped["reason"].tolist() == ["None of its cells has a pseudotime."]


def test_a_third_group_is_named_or_left_out(small, caplog):
    groups = small.metadata["group"].mask(small.metadata["patient"] == "patient_5", "other")
    dataset = relabelled(small, group=groups)
    found = analyse(dataset)
    assert found.summary["n_controls"].tolist() == [2, 2]
    assert "all count as controls" in caplog.text
    assert "'other' all count as controls" in " ".join(caveats(found))
    assert analyse(dataset, control="control").summary["n_controls"].tolist() == [1, 1]


def test_a_list_of_regulators_does_not_saturate_the_networks(planted):
    regulators = pd.Index(planted.edges.query("case_only")["regulator"].unique()[:4])
    found = analyse(replace(planted.dataset, regulators=regulators))
    assert found.subsets["n_relations"].max() == 5 * 4
    assert pairs(found.significant) & pairs(planted.edges.query("case_only"))


def test_four_against_four_is_called_weak_and_its_consensus_noisy(planted):
    labels = planted.dataset.metadata
    is_kept = labels["patient"].str[-2:].astype(int) % 10 < 4
    found = analyse(relabelled(planted.dataset, group=labels["group"].where(is_kept)), threshold=2)
    assert "a lone relation" in " ".join(caveats(found))
    assert "may be noise" in " ".join(findings(found))
    assert "may be noise" not in " ".join(findings(analyse(planted.dataset, threshold=0.7)))


def test_with_no_groups_every_patient_is_a_case(small):
    found = analyse(replace(small, metadata=small.metadata.drop(columns="group")))
    assert found.summary["n_cases"].tolist() == [5, 5]
    assert "no controls" in found.untested["CD4 T"]
    assert not found.consensus["case_only"].any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"patient": "donor"}, "no metadata column 'donor'. Set patient= to one of 'patient'"),
        ({"case": "lupus"}, "No cell has 'lupus'.*'case', 'control'"),
        ({"control": "case"}, "two groups"),
        ({"min_subset_cells": 61}, "None of the 10 subsets can be used"),
        ({"cell_type": "cell_type", "panel": "default"}, "Set only one"),
        ({"panel": "nowhere.tsv"}, "nowhere.tsv"),
        ({"threshold": 2.5}, "number of patients"),
        ({"min_gene_share": 5}, "share of the cells"),
        ({"max_genes": 1}, "2 or more"),
        ({"gene_sets": {"mouse": ["Xist"]}}, "share no genes"),
    ],
)
def test_bad_settings_are_refused_before_any_job(small, settings, message):
    with pytest.raises(sb.InputError, match=message):
        analyse(small, run=None, **settings)


def test_data_without_interferon_genes_needs_other_markers(small):
    counts = frame_of(small).rename(columns={gene: f"X{gene}" for gene in ORDER_GENES})
    dataset = sb.make_dataset(counts, metadata=small.metadata)
    with pytest.raises(sb.InputError, match=r"dataset\.markers"):
        analyse(dataset)
    found = analyse(replace(dataset, markers=("XISG15",)), cell_types=["CD4 T"])
    assert found.markers == ("XISG15",) and found.skipped.empty
