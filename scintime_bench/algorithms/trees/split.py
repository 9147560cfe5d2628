"""Find the split that scikit-learn's regression tree would choose, without sorting.

Two kinds of int64 keep the loops free of branches.

- A *tally* holds a weight in its low bits, and the weighted response in fixed point above them.
  One addition sums both, and exactly, so regulators that divide a node alike tie exactly, and the
  first drawn wins. The response keeps 40 bits at 2,000 cells, and 30 at 50,000.
- A *cut* is the bits of a float64 score, with the lowest rank of the upper side written over the
  low bits. The larger integer is the better cut, and 0 is no cut.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from scintime_bench.algorithms.trees.ranks import Ranked
from scintime_bench.algorithms.trees.vector import best_cut, sum_uppers
from scintime_bench.algorithms.trees.workspace import (
    Workspace,
    draw_next,
    inlined,
    signed,
    unsigned,
)

# These choose between routes to the same answer, so they affect only the speed.
MAX_SMALL_NODE = 16
MAX_PAIRWISE = 128
MAX_WALK_RATIO = 8
NO_CEILING = np.iinfo(np.int64).max


@inlined
def fixed_point_scale(largest: float, low_bits: int) -> float:
    """Return the factor for responses of size up to `largest`, at which no tally can overflow."""
    return float(1 << (62 - 2 * low_bits)) / largest


@inlined
def unit_tally(scaled_response: float, low_bits: int) -> int:
    """Return the tally of a cell of weight 1."""
    return (signed(np.rint(scaled_response)) << low_bits) + 1


@inlined
def find_split(
    ranked: Ranked, work: Workspace, cells: np.ndarray, ceiling: int
) -> tuple[int, int, float]:
    """Return the regulator, the lowest rank of the upper side, and the fall in squared error.

    As in scikit-learn, regulators that are constant in the node count as tried, but the draws go
    on until one is not. The rank is 0 if all are. A cut that scores `ceiling` ends the search.
    """
    n_cells, low_mask = len(cells), (1 << work.low_bits) - 1
    total = 0
    for i in range(n_cells):
        work.ordered_tallies[i] = work.tallies[cells[i]]
        total += work.ordered_tallies[i]
    is_small = n_cells <= MAX_SMALL_NODE
    if not is_small:
        for i in range(n_cells):
            work.node_tallies[cells[i]] = work.ordered_tallies[i]

    best, best_regulator = 0, unsigned(0)
    for n_drawn in range(len(work.candidates)):
        regulator = unsigned(draw_next(work.random_state, work.candidates, n_drawn))
        cut_ranks = work.cut_ranks
        if is_small:
            for i in range(n_cells):
                cut_ranks[i] = ranked.ranks[regulator, cells[i]]
            sum_uppers(cut_ranks, work.ordered_tallies, n_cells, work.uppers)
            n_cuts = n_cells
        elif _is_walk_quicker(ranked, regulator, n_cells):
            n_cuts, cut_ranks = _walk_column(ranked, work, regulator), work.every_rank
        else:
            n_cuts = _gather_node(ranked, work, regulator, cells)
        cut = best_cut(cut_ranks, work.uppers, n_cuts, total, work.low_bits)
        # The rank must not settle a tie between regulators, but any cut beats none.
        is_better = (cut > (best | low_mask)) | (best == 0)
        best_regulator = regulator if is_better else best_regulator
        best = cut if is_better else best
        if best >= ceiling or (n_drawn + 1 >= work.n_tried and best > 0):
            break

    if not is_small:
        for i in range(n_cells):
            work.node_tallies[cells[i]] = 0
    score = np.int64(best & ~low_mask).view(np.float64)
    return best_regulator, best & low_mask, score / (total & low_mask)


@inlined
def _is_walk_quicker(ranked: Ranked, regulator: int, n_cells: int) -> bool:
    n_listed = ranked.starts[regulator + unsigned(1)] - ranked.starts[regulator]
    n_all = ranked.ranks.shape[1]
    return n_listed * n_all < n_cells * (n_all + MAX_WALK_RATIO * n_listed)


@inlined
def _walk_column(ranked: Ranked, work: Workspace, regulator: int) -> int:
    """Set the upper tally of every rank from the regulator's sorted list: for large nodes."""
    upper = 0
    start, end = ranked.starts[regulator], ranked.starts[regulator + unsigned(1)]
    for i in range(unsigned(start), unsigned(end)):
        upper += work.node_tallies[ranked.listed_cells[i]]
        work.uppers[ranked.listed_ranks[i]] = upper
    work.uppers[0] = 0
    return ranked.top_ranks[regulator] + 1


@inlined
def _gather_node(ranked: Ranked, work: Workspace, regulator: int, cells: np.ndarray) -> int:
    """List the cuts among the node's cells above rank 0, and return how many there are."""
    n_kept = unsigned(0)
    for i in range(len(cells)):
        rank = ranked.ranks[regulator, cells[i]]
        work.cut_ranks[n_kept] = rank
        work.kept_tallies[n_kept] = work.ordered_tallies[i]
        n_kept += unsigned(rank > 0)
    if n_kept <= unsigned(MAX_PAIRWISE):
        sum_uppers(work.cut_ranks, work.kept_tallies, signed(n_kept), work.uppers)
        return signed(n_kept)

    upper = 0
    for i in range(signed(n_kept)):
        rank = unsigned(work.cut_ranks[i])
        work.buckets[rank] += work.kept_tallies[i]
        work.occupied[rank >> unsigned(6)] |= unsigned(1) << (rank & unsigned(63))
        upper += work.kept_tallies[i]
    n_cuts = unsigned(0)
    for word in range(ranked.top_ranks[regulator] // 64 + 1):
        bits = work.occupied[word]
        work.occupied[word] = 0
        while bits:
            rank = unsigned(64 * word) + trailing_zeros(bits)  # type: ignore[call-arg]
            bits &= bits - unsigned(1)
            work.cut_ranks[n_cuts] = rank
            work.uppers[n_cuts] = upper
            upper -= work.buckets[rank]
            work.buckets[rank] = 0
            n_cuts += unsigned(1)
    return signed(n_cuts)


@inlined
def partition(cells: np.ndarray, keys: np.ndarray, limit: float, spare: np.ndarray) -> int:
    """Move the cells whose key is at most `limit` to the front, in order, and count them."""
    n_lower, n_upper = unsigned(0), unsigned(0)
    for i in range(len(cells)):
        cell = cells[i]
        is_lower = unsigned(keys[cell] <= limit)
        cells[n_lower] = spare[n_upper] = cell
        n_lower += is_lower
        n_upper += unsigned(1) - is_lower
    for i in range(n_upper):
        cells[n_lower + i] = spare[i]
    return signed(n_lower)
