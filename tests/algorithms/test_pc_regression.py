import numpy as np
import pandas as pd
import pytest
from esc_parity import esc_inputs
from pcnet_by_definition import pcnet_by_definition
from scipy.linalg import block_diag
from scipy.stats import zscore

from scintime_bench.algorithms import pc_regression
from scintime_bench.algorithms.secular import solve_downdated
from scintime_bench.methods.pcnet import infer


def pcnet(expression, regulators, n_components):
    total = np.zeros((len(regulators), expression.shape[1]), dtype=np.float32)
    network = pc_regression.fit_network(expression, regulators, n_components=n_components)
    pc_regression.add_network(total, network)
    return total


def with_spectrum(rng, values, n_cells=15, n_genes=12):
    left = np.linalg.qr(rng.normal(size=(n_cells, len(values))))[0]
    right = np.linalg.qr(rng.normal(size=(n_genes, len(values))))[0]
    return left * values @ right.T


CASES = {
    "tall": lambda rng: rng.normal(size=(40, 12)),
    "wide": lambda rng: rng.normal(size=(12, 40)),
    "uncentred": lambda rng: rng.normal(100, size=(30, 20)),
    "unequal scales": lambda rng: rng.normal(size=(30, 12)) * np.logspace(-2, 2, 12),
    "tiny": lambda rng: 1e-100 * rng.normal(size=(20, 10)),
    "duplicated genes": lambda rng: rng.normal(size=(20, 8))[:, [*range(8), 0, 0, 3]],
    "zero genes": lambda rng: rng.normal(size=(20, 12)) * (np.arange(12) % 3 > 0),
    "sparse counts": lambda rng: rng.poisson(0.2, (15, 30)) * rng.random(30),
    "low rank, tall": lambda rng: with_spectrum(rng, [3, 2, 1]),
    "low rank, wide": lambda rng: with_spectrum(rng, [3, 2, 1], n_cells=6),
    "fewer genes than components": lambda rng: rng.normal(size=(20, 4)),
    "two genes": lambda rng: rng.normal(size=(20, 2)),
    "repeated eigenvalues": lambda rng: with_spectrum(rng, [3, 3, 3, 2, 2, 1, 0.5]),
    "close eigenvalues": lambda rng: with_spectrum(rng, [3, 3 - 1e-13, 3 - 1e-8, 2, 1, 0.5]),
    "separate blocks": lambda rng: block_diag(rng.normal(size=(9, 5)), rng.normal(size=(7, 6))),
    "a gene of its own": lambda rng: block_diag(with_spectrum(rng, [3, 2, 1]), [[2.5]]),
    "orthogonal genes": lambda rng: np.linalg.qr(rng.normal(size=(20, 8)))[0] * np.arange(1, 9),
    "all zero": lambda rng: np.zeros((8, 6)),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("step", [1, 2, 50], ids=["all", "half", "one"])
def test_pcnet_matches_one_svd_per_gene(case, step):
    for seed in range(5):
        expression = CASES[case](np.random.default_rng(seed))
        regulators = np.arange(expression.shape[1])[::-step]
        for n_components in (3, 5):
            expected = pcnet_by_definition(expression, regulators, n_components)
            found = pcnet(expression, regulators, n_components)
            np.testing.assert_allclose(found, expected, atol=1e-5)


def test_blocks_and_the_pruned_search_for_the_largest_weight_change_nothing(monkeypatch):
    monkeypatch.setattr(pc_regression, "GENES_PER_BLOCK", 16)
    monkeypatch.setattr(pc_regression, "GENES_PER_SOLVE", 3)
    for seed in range(5):
        expression = np.random.default_rng(seed).standard_t(3, size=(30, 70))
        expected = pcnet_by_definition(expression, np.arange(70), 5)
        np.testing.assert_allclose(pcnet(expression, np.arange(70), 5), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_the_root_finder_reaches_double_precision_beside_poles(seed):
    rng = np.random.default_rng(seed)
    spectrum = np.array([1, 1, 0.7, 0.7 - 1e-12, 0.5, 0.2, 0.1, 0.01])
    vectors = rng.normal(size=(200, 8)) * 10.0 ** rng.choice([0, 0, -3, -9, -20], size=(200, 8))
    vectors *= np.sqrt(spectrum) / np.linalg.norm(vectors, axis=1, keepdims=True) * 0.9
    values, bases = np.linalg.eigh(np.diag(spectrum) - vectors[:, :, None] * vectors[:, None])
    expected = np.einsum("nik,njk,nj,nk->ni", *[bases[..., 3:]] * 2, vectors, 1 / values[:, 3:])
    found = solve_downdated(spectrum, vectors, n_components=5, cutoff=1e-14)
    np.testing.assert_allclose(found, expected, atol=1e-11)


def test_pcnet_matches_the_authors_r_function(public_data, reference):
    expression, _, _ = esc_inputs()
    expected = pd.read_csv(reference / "esc_endoderm_scintime_pcnet.tsv", sep="\t", index_col=0)
    found = pcnet(expression[expected.columns].to_numpy(), np.arange(100), 5)
    assert np.abs(found - expected.to_numpy()).max() < 1e-4


def test_the_plain_method_is_pcnet_on_z_scores_with_three_components():
    frame = pd.DataFrame(np.random.default_rng(0).gamma(2, size=(40, 8)), columns=list("ABCDEFGH"))
    expected = pcnet_by_definition(zscore(frame.to_numpy(), ddof=1), np.arange(8), 3)
    np.testing.assert_allclose(infer(frame, frame.columns), expected, atol=1e-5)
