import numpy as np
import pandas as pd
import pytest
from matplotlib.cbook import boxplot_stats

import scintime_bench as sb
from scintime_bench.data.pseudotime import ORDERINGS
from scintime_bench.workflows.regulators.data import prepare
from scintime_bench.workflows.regulators.settings import RegulatorSettings
from scintime_bench.workflows.rows import Choice


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    means = np.outer(rng.lognormal(0, 0.4, 300), np.r_[130, np.full(29, 50), np.full(10, 0.045)])
    genes = ["mt-Co1", *(f"g{number:02}" for number in range(39))]
    return pd.DataFrame(rng.poisson(means), [f"c{number:03}" for number in range(300)], genes)


def prepared(counts, pseudotime=None, filters=None, **settings):
    times = np.arange(len(counts), dtype=float) if pseudotime is None else pseudotime
    return prepare(
        sb.make_dataset(counts, pseudotime=times),
        Choice("given", ORDERINGS["given"]),
        filters or {},
        RegulatorSettings(**settings),
        encoding="utf-8",
    )


def test_quality_control_is_sctenifoldnets(counts):
    deep = counts[counts.sum(axis=1) >= 1000]
    (box,) = boxplot_stats(deep.sum(axis=1))
    usual = deep[deep.sum(axis=1).between(box["whislo"], box["whishi"])]
    alive = usual[usual["mt-Co1"] <= 0.1 * usual.sum(axis=1)]
    expected = alive.loc[:, (alive > 0).mean() >= 0.05]
    assert len(counts) > len(deep) > len(usual) > len(alive) and 30 < expected.shape[1] < 40
    dataset = prepared(counts).dataset
    assert dataset.cells.tolist() == expected.index.tolist()
    assert dataset.genes.tolist() == sorted(expected.columns)


def test_the_users_filters_replace_the_papers(counts):
    lifted = {"min_umis": None, "max_umis": None, "max_mito_share": None}
    assert len(prepared(counts, filters=lifted).dataset.cells) == 300
    assert prepared(counts, quality_control=False).dataset.expression.shape == (300, 40)
    assert "kept only" in prepared(counts, filters={"min_umis": 2000}).caveats[0]


def test_normalised_data_are_not_filtered_and_that_is_said(counts):
    found = prepared(np.log1p(counts))
    assert found.dataset.expression.shape == (300, 40)
    assert "not raw counts" in found.caveats[0]


def test_branches_are_pooled_aloud_or_one_is_followed(counts):
    times = pd.DataFrame({"left": np.arange(300.0), "right": np.arange(300.0)}, counts.index)
    times.iloc[200:, 0] = times.iloc[100:200, 1] = np.nan
    pooled = prepared(counts, times, quality_control=False)
    assert len(pooled.dataset.cells) == 300 and "pooled" in pooled.caveats[0]
    left = prepared(counts, times, quality_control=False, branch="left")
    assert left.dataset.cells.tolist() == counts.index[:200].tolist() and not left.caveats
    with pytest.raises(sb.InputError, match="right"):
        prepared(counts, times, branch="rigth")


def test_too_little_data_is_refused_with_the_fix(counts):
    with pytest.raises(sb.UnsuitableDataError, match=r"Lower dataset\.min_umis"):
        prepared(counts // 10)
    with pytest.raises(sb.UnsuitableDataError, match=r"needs 20 cells .* left with 12 "):
        prepared(counts[:12], quality_control=False)
    with pytest.raises(sb.UnsuitableDataError, match=r"10 genes .* left with 300 and 6"):
        prepared(counts.iloc[:, :6], quality_control=False)
