"""Labels, and one cell type's consensus, on subsets that are written out."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import scintime_bench as sb
from scintime_bench.analysis.consensus import count_by_chance
from scintime_bench.workflows.cohort.across import find_pathways
from scintime_bench.workflows.cohort.labels import Sample, find_samples, label_caveats
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.cohort.subsets import Subset
from scintime_bench.workflows.cohort.within import find_consensus, why_untestable

GENES = pd.Index([f"g{index}" for index in range(20)])


def subset(patient, is_case, n_measured=20):
    sample, is_measured = Sample(str(patient), is_case, np.arange(1)), np.arange(20) < n_measured
    return Subset(sample, None, sample.rows, is_measured, None, ((3, 5),), 1, 1)


def consensus(relations, matched=None):
    networks = (
        {own: np.array(codes, dtype=np.int64) for own, codes in each.items()}
        for each in (relations, matched or {})
    )
    return find_consensus(*networks, GENES, CohortSettings(threshold=2), seed=0)


def test_case_only_relations_and_their_background_need_half_of_the_controls():
    cases = {subset(name, True): [1, 15] for name in "ab"}
    controls = {subset(index, False, n): [] for index, n in enumerate([20, 10, 5, 5])}
    found = consensus(cases | controls)
    assert found.relations["case_only"].tolist() == [True, False]
    assert found.genes["case_only"].tolist() == [True, True, False]
    untested = pd.DataFrame(columns=["cell_type", "regulator", "target", "fdr"])
    pathways = find_pathways({"T": found}, untested, {"set": list(GENES[:5])}, fdr=0.05)
    p_value = pathways.set_index("network").loc["case only", "p_value"]
    assert p_value == pytest.approx(stats.hypergeom.sf(1, 10, 5, 2))


def test_case_only_must_hold_on_the_shared_lags():
    one, other, control = subset("a", True), subset("b", True), subset("c", False)
    whole = {one: [1, 2, 3], other: [1, 2, 3], control: []}
    found = consensus(whole, {one: [1, 2], other: [1, 2], control: [2]})
    assert found.relations["case_only"].tolist() == [True, False, False]
    assert found.genes.query("case_only")["gene"].tolist() == ["g1"]


def test_the_consensus_by_chance_is_binomial():
    codes = np.array([40 * gene + (gene + step) % 40 for gene in range(40) for step in range(1, 6)])
    found = count_by_chance([codes] * 8, [np.ones(40, bool)] * 8, 3, np.random.default_rng(0))
    assert found == pytest.approx(40 * 39 * stats.binom.sf(2, 8, 5 / 39), rel=0.1)


def test_missing_values_saved_as_text_are_no_labels():
    patients = ["a", "nan", "NA", "<NA>", "", "b", "c", "d"]
    groups = ["case"] * 5 + ["NA", "nan", "none"]
    metadata = pd.DataFrame({"patient": patients, "group": groups}, index=list("stuvwxyz"))
    counts = pd.DataFrame(np.arange(16).reshape(8, 2), metadata.index, ["g0", "g1"])
    samples = find_samples(sb.make_dataset(counts, metadata=metadata), CohortSettings())
    assert [(own.patient, own.is_case) for own in samples] == [("a", True), ("d", False)]


def test_ids_in_both_groups_are_said_to_be_paired():
    subsets = [subset(index, is_case) for is_case in (True, False) for index in range(5)]
    assert "with 5 in both and so treated as paired" in why_untestable(subsets)
    dataset = SimpleNamespace(name="cells", metadata=pd.DataFrame({"group": ["control"]}))
    (note,) = label_caveats(dataset, [own.sample for own in subsets], CohortSettings())
    assert "paired: 5 here" in note
