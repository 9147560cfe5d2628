"""Small random networks and gold standards, with the masks that brute force needs."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.network import Network
from scintime_bench.scoring.candidates import find_candidates


def names(n_genes):
    return pd.Index([f"g{number}" for number in range(n_genes)])


def table(mask):
    regulators, targets = mask.nonzero()
    genes = names(mask.shape[0])
    return pd.DataFrame({"regulator": genes[regulators], "target": genes[targets], "sign": 0})


def network_of(frame, layout=np.asarray):
    return Network(layout(frame.to_numpy()), frame.index, frame.columns)


def random_case(seed, kind, n_genes=14):
    """Return weights with ties and zeros, a gold standard, and masks of true and judged pairs."""
    rng = np.random.default_rng(seed)
    shape, off_diagonal = (n_genes, n_genes), ~np.eye(n_genes, dtype=bool)
    truth = rng.random(shape) < 0.25
    truth[0] = True
    truth[-3:] = False
    judged = {
        "complete": off_diagonal,
        "experimental": off_diagonal & (truth & off_diagonal).any(axis=1, keepdims=True),
        "labelled": off_diagonal & (truth | (rng.random(shape) < 0.5)),
    }[kind]
    false_edges = table(judged & ~truth) if kind == "labelled" else None
    gold = GoldStandard("g", table(truth), kind == "complete", false_edges)
    weights = np.round(rng.normal(size=shape) + truth, seed % 3) * (rng.random(shape) < 0.8)
    return pd.DataFrame(weights, names(n_genes), names(n_genes)), gold, truth, judged


def one_regulator(scores, labels):
    genes = names(len(scores) + 1)
    edges = pd.DataFrame({"regulator": "g0", "target": genes[1:]})
    labels = np.asarray(labels, dtype=bool)
    candidates = find_candidates(GoldStandard("g", edges[labels], false_edges=edges[~labels]))
    return Network(np.array([scores]), genes[:1], genes[1:]), candidates


KINDS = pytest.mark.parametrize("kind", ["complete", "experimental", "labelled"])
LAYOUTS = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
