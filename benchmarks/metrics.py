"""Time scoring on 10 million candidates beside scikit-learn, in CPU time on one core.

Usage: uv run python benchmarks/metrics.py

Ours starts from a network and a gold standard's table of edges, and includes matching the names.
scikit-learn is handed the flat labels and scores, and computes average precision and AUROC only.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from measurement import Measurement, best_of, require_agreement
from scaling_data import make_network, make_truth
from sklearn.metrics import average_precision_score, roc_auc_score
from threadpoolctl import threadpool_limits

import scintime_bench as sb

N_GENES = 3163
SETTINGS = {
    "every metric": ({"views": False, "n_permutations": 0}, 3),
    "with every view": ({"n_permutations": 0}, 3),
    "with every view and 2 x 1,000 permutations": ({}, 3),
}
"""Keywords of `score`, and the target. The last is the default."""


def measure() -> Iterator[Measurement]:
    network, truth = make_network(N_GENES, "dense"), make_truth(N_GENES)
    labels = np.zeros((N_GENES, N_GENES), dtype=bool)
    ends = (network.targets.get_indexer(truth.edges[end]) for end in ("regulator", "target"))
    labels[tuple(ends)] = True
    network.weights[labels] *= 2
    is_candidate = ~np.eye(N_GENES, dtype=bool)
    flat = labels[is_candidate], np.abs(network.weights[is_candidate])
    with threadpool_limits(1):
        peer_s, expected = best_of(
            lambda: [average_precision_score(*flat), roc_auc_score(*flat)], n_runs=2
        )
        for name, (settings, target) in SETTINGS.items():
            our_s, found = best_of(partial(sb.score, network, truth, **settings), n_runs=2)
            gap = np.abs(np.subtract([found["average_precision"], found["auroc"]], expected)).max()
            work = f"Scoring {found['n_candidates'] / 1e6:.0f} million candidates: {name}"
            yield Measurement(
                work=work,
                ours=our_s,
                peer="scikit-learn",
                theirs=peer_s,
                target=target,
                agreement=require_agreement(gap < 1e-12, work, f"areas differ by {gap:.0e}"),
            )


if __name__ == "__main__":
    for row in measure():
        print(row, flush=True)
