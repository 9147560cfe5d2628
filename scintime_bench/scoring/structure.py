"""What the top k edges look like as a graph: their signs, motifs, and near misses."""

import itertools

import numpy as np
from scipy import sparse

from scintime_bench.scoring.align import Aligned, stored_values
from scintime_bench.scoring.candidates import Candidates
from scintime_bench.scoring.top_edges import TopEdges

MOTIFS = ("feed_forward_loop", "three_cycle", "mutual_pair")
MAX_PATH_LENGTH = 5
BLOCK_ROWS = 512
WORD_BITS = 64


def sign_agreement(aligned: Aligned, top: TopEdges) -> dict[str, float]:
    """Compare signs on the true top edges that have one. Only a negative weight shows signs."""
    candidates = aligned.candidates
    if aligned.by_value or stored_values(aligned.weights).min(initial=0) == 0:
        return {}
    pairs, in_top, in_truth = np.intersect1d(
        top.pairs, candidates.true_pairs, assume_unique=True, return_indices=True
    )
    signs = candidates.true_signs[in_truth]
    chances = top.chances[in_top] * (signs != 0)
    if not chances.any():
        return {}
    agrees = np.sign(aligned.weights_at(pairs)) == signs
    return {
        "sign_agreement": float(np.average(agrees, weights=chances)),
        "n_signed_edges": float(chances.sum()),
    }


def motifs(candidates: Candidates, top: TopEdges) -> dict[str, float]:
    """Count each motif among the top edges, and over the truth's count where that is not 0."""
    found = _count_motifs(top, len(candidates.genes))
    truth = TopEdges(candidates.true_pairs, candidates.true_pairs[:0], 0)
    metrics = {}
    for name, n_found, n_true in zip(
        MOTIFS, found, _count_motifs(truth, len(candidates.genes)), strict=True
    ):
        metrics[f"n_{name}s"] = n_found
        if n_true:
            metrics[f"{name}_ratio"] = n_found / n_true
    return metrics


def _count_motifs(top: TopEdges, n_genes: int) -> tuple[float, float, float]:
    """Return the expected counts. Graph 0 has the certain edges, and graph 1 the tied ones."""
    graphs = [
        sparse.csr_array((np.ones(len(pairs)), np.divmod(pairs, n_genes)), (n_genes, n_genes))
        for pairs in (top.certain, top.tied)
    ]
    backwards = [graph.T.tocsr() for graph in graphs]
    present = [kind for kind, graph in enumerate(graphs) if graph.nnz]
    n_loops = n_cycles = n_mutual = 0.0
    for first, second in itertools.product(present, repeat=2):
        n_mutual += top.chance_of(first + second) * (graphs[first] * backwards[second]).sum()
        # Hubs can join nearly all pairs in two steps, so those are never held at once.
        for start in range(0, n_genes, BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            two_steps = graphs[first][rows] @ graphs[second]
            for third in present:
                chance = top.chance_of(first + second + third)
                n_loops += chance * (two_steps * graphs[third][rows]).sum()
                n_cycles += chance * (two_steps * backwards[third][rows]).sum()
    return float(n_loops), float(n_cycles / 3), float(n_mutual / 2)


def paths(candidates: Candidates, top: TopEdges) -> dict[str, float]:
    """Count the false top edges by the length of the shortest true path that they skip."""
    lengths = _path_lengths(candidates, top.pairs)
    counts = np.bincount(lengths, weights=top.chances, minlength=MAX_PATH_LENGTH + 1)
    names = {length: f"n_false_path_{length}" for length in range(2, MAX_PATH_LENGTH + 1)}
    return {
        name: float(counts[length]) for length, name in (names | {0: "n_false_no_path"}).items()
    }


def _path_lengths(candidates: Candidates, pairs: np.ndarray) -> np.ndarray:
    """Return each pair's distance in the truth, or 0 if that is over `MAX_PATH_LENGTH`.

    It is a breadth-first search from 64 regulators at once: each has a bit in every gene's word.
    """
    n_genes = len(candidates.genes)
    parents, children = np.divmod(candidates.true_pairs, n_genes)
    regulators, targets = np.divmod(pairs, n_genes)
    batches, bits = np.divmod(np.unique(regulators, return_inverse=True)[1], WORD_BITS)
    masks = np.uint64(1) << bits.astype(np.uint64)
    order = np.argsort(children, kind="stable")
    parents, (children, starts) = parents[order], np.unique(children[order], return_index=True)
    lengths = np.zeros(len(pairs), dtype=np.intp)
    for batch in np.split(np.argsort(batches), np.cumsum(np.bincount(batches))[:-1]):
        reached = np.zeros(n_genes, dtype=np.uint64)
        reached[regulators[batch]] = masks[batch]
        waiting = batch
        for length in range(1, MAX_PATH_LENGTH + 1):
            reached[children] |= np.bitwise_or.reduceat(reached[parents], starts)
            has_arrived = (reached[targets[waiting]] & masks[waiting]) != 0
            lengths[waiting[has_arrived]] = length
            waiting = waiting[~has_arrived]
    return lengths
