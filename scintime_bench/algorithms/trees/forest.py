"""GENIE3's random forest: fully grown trees on bootstrap samples."""

import math

import numpy as np

from scintime_bench.algorithms.trees.ranks import Ranked
from scintime_bench.algorithms.trees.split import (
    NO_CEILING,
    find_split,
    fixed_point_scale,
    partition,
    unit_tally,
)
from scintime_bench.algorithms.trees.vector import best_cut
from scintime_bench.algorithms.trees.workspace import (
    Workspace,
    draw_below,
    draw_next,
    inlined,
    kernel,
    make_workspace,
    unsigned,
)

# In larger nodes, a candidate is too unlikely to make the best cut there can be.
MAX_CEILING_NODE = 8


def forest_importances(
    ranked: Ranked, response: np.ndarray, candidates: np.ndarray, *, n_trees: int, seed: int
) -> np.ndarray:
    """Return each regulator's share of a tree's fall in squared error, averaged over the trees."""
    n_cells = len(response)
    work = make_workspace(n_cells, candidates, n_tried=math.isqrt(len(candidates)), seed=seed)
    centred = response - response.mean()
    importances, gains = np.zeros((2, len(ranked.ranks)))
    _grow_forest(
        ranked,
        work,
        centred / np.abs(centred).max(),
        np.argsort(response, kind="stable").astype(np.uint32),
        n_trees,
        np.zeros(n_cells, np.int64),
        np.zeros(n_cells + 1, np.int64),
        gains,
        importances,
    )
    return importances / (importances.sum() or 1.0)


@kernel
def _grow_forest(
    ranked: Ranked,
    work: Workspace,
    response: np.ndarray,
    order: np.ndarray,
    n_trees: int,
    weights: np.ndarray,
    ends: np.ndarray,
    gains: np.ndarray,
    importances: np.ndarray,
) -> None:
    """Add each tree's shares to `importances`. `order` sorts the response, which is within ±1."""
    n_cells, scale = len(response), fixed_point_scale(1.0, work.low_bits)
    for _ in range(n_trees):
        for _ in range(n_cells):
            weights[draw_below(work.random_state, n_cells)] += 1
        n_sampled = 0
        for i in range(n_cells):
            cell = order[i]
            work.cells[n_sampled] = cell
            work.tallies[cell] = weights[cell] * unit_tally(response[cell] * scale, work.low_bits)
            n_sampled += weights[cell] > 0
            weights[cell] = 0
        tree_gain = _grow_tree(ranked, work, response, n_sampled, ends, gains)
        if tree_gain > 0:
            for regulator in range(len(gains)):
                importances[regulator] += gains[regulator] / tree_gain
                gains[regulator] = 0


@inlined
def _grow_tree(
    ranked: Ranked,
    work: Workspace,
    response: np.ndarray,
    n_sampled: int,
    ends: np.ndarray,
    gains: np.ndarray,
) -> float:
    """Add each split's fall in squared error to `gains`, and return their sum.

    Nodes are visited left to right, so a stack of their `ends` describes all that are waiting.
    The cells of every node stay sorted by response.
    """
    tree_gain, start, depth = 0.0, 0, 0
    ends[0] = n_sampled
    while depth >= 0:
        end = ends[depth]
        cells = work.cells[start:end]
        if response[cells[0]] < response[cells[-1]]:
            if len(cells) == 2:
                regulator, gain = _split_pair(ranked, work, cells[0], cells[1])
                rank = 0
            else:
                regulator, rank, gain = find_split(ranked, work, cells, _ceiling(work, cells))
            gains[regulator] += gain
            tree_gain += gain
            if rank > 0:
                depth += 1
                n_lower = partition(cells, ranked.ranks[regulator], rank - 1, work.spare_cells)
                ends[depth] = start + n_lower
                continue
        start, depth = end, depth - 1
    return tree_gain


@inlined
def _split_pair(ranked: Ranked, work: Workspace, first: int, second: int) -> tuple[int, float]:
    """Return the first regulator drawn that tells two cells apart (all such tie), and the gain."""
    for n_drawn in range(len(work.candidates)):
        regulator = unsigned(draw_next(work.random_state, work.candidates, n_drawn))
        if ranked.ranks_by_cell[first, regulator] != ranked.ranks_by_cell[second, regulator]:
            one, other = work.tallies[first], work.tallies[second]
            low_mask = (1 << work.low_bits) - 1
            weight, other_weight = one & low_mask, other & low_mask
            contrast = float(
                (one >> work.low_bits) * other_weight - (other >> work.low_bits) * weight
            )
            return regulator, contrast * contrast / (
                weight * other_weight * (weight + other_weight)
            )
    return unsigned(0), 0.0


@inlined
def _ceiling(work: Workspace, cells: np.ndarray) -> int:
    """Return a score that no regulator can beat: that of cutting on the response itself."""
    if len(cells) > MAX_CEILING_NODE or len(cells) > work.n_tried:
        return NO_CEILING
    total = 0
    for i in range(len(cells)):
        work.uppers[i] = total
        total += work.tallies[cells[i]]
    cut = best_cut(work.every_rank, work.uppers, len(cells), total, work.low_bits)
    return max(cut >> work.low_bits << work.low_bits, 1)
