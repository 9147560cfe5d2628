import numpy as np
import pandas as pd
import pytest
from scipy import stats

from scintime_bench.analysis.enrichment import gsea, over_representation, restrict, running_score
from scintime_bench.core.errors import InputError

GENES = [f"Gene{number}" for number in range(200)]


def test_over_representation_is_fishers_test_within_the_tested_genes():
    untested = [f"other{number}" for number in range(500)]
    sets = {
        "strong": [gene.upper() for gene in GENES[:15]] + untested,
        "weak": GENES[17:60],
        "missed": GENES[100:130],
    }
    found = over_representation([*GENES[:20], "other1"], sets, background=GENES)
    tables = [[[15, 5], [0, 180]], [[3, 17], [40, 140]]]
    p_values = [stats.fisher_exact(table, alternative="greater").pvalue for table in tables]
    assert found["gene_set"].tolist() == ["strong", "weak"]
    assert found["set_size"].tolist() == [15, 43]
    assert found["genes"][1] == "Gene17;Gene18;Gene19"
    assert found["fold_enrichment"][0] == pytest.approx(10)
    np.testing.assert_allclose(found["p_value"], p_values, rtol=1e-9)
    # The set with no hit was tested too.
    np.testing.assert_allclose(found["fdr"], [3 * p_values[0], min(1, 1.5 * p_values[1])])


def test_no_hit_gives_an_empty_table():
    found = over_representation(GENES[:5], {"missed": GENES[100:]}, background=GENES)
    assert found.empty and "fdr" in found


def test_sets_of_another_species_are_refused():
    with pytest.raises(InputError, match="'ISG15' against 'Gene0'"):
        restrict({"human": ["ISG15"]}, GENES)


def enrichment_scores(scores, is_member):
    """Subramanian et al. (2005), for each row of `is_member`."""
    hits, misses = np.cumsum(is_member * scores, axis=1), np.cumsum(~is_member, axis=1)
    walks = hits / hits[:, -1:] - misses / misses[:, -1:]
    return walks[np.arange(len(walks)), np.abs(walks).argmax(axis=1)]


def test_gsea_matches_its_definition_and_a_permutation_test():
    rng = np.random.default_rng(0)
    ranked = pd.Series(np.sort(rng.exponential(size=200))[::-1], index=GENES)
    sets = {"top": GENES[:30:2], "mild": GENES[3:150:10], "small": GENES[:3]}
    found = gsea(ranked.sample(frac=1, random_state=0), sets).set_index("gene_set")
    assert found.index.tolist() == ["top", "mild"]
    is_member = np.array([ranked.index.isin(sets[name]) for name in found.index])
    expected = enrichment_scores(ranked.to_numpy(), is_member)
    np.testing.assert_allclose(found["es"], expected, atol=1e-6)
    assert running_score(ranked, sets["mild"]).max() == pytest.approx(expected[1])
    assert found["leading_edge"]["top"].split(";") == sets["top"]
    null = enrichment_scores(ranked.to_numpy(), rng.permuted(is_member[[1] * 4000], axis=1))
    null = null[null > 0]
    assert found["p_value"]["mild"] == pytest.approx((null >= expected[1]).mean(), abs=0.05)
    assert found["nes"]["top"] == pytest.approx(expected[0] / null.mean(), rel=0.05)
    assert found["fdr"]["top"] < 1e-5
