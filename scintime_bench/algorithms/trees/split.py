"""Find the split that scikit-learn's regression tree would choose, without sorting.

Two kinds of int64 keep the loops free of branches.

- A *tally* holds a weight in its low bits, and the weighted response in fixed point above them.
  One addition sums both, and exactly, so regulators that divide a node alike tie exactly, and the
  first drawn wins. The response keeps 40 bits at 2,000 cells, and 30 at 50,000.
- A *cut* is the bits of a float64 score, with the lowest rank of the upper side written over the
  low bits. The larger integer is the better cut, and 0 is no cut.
"""

import numpy as np

from scintime_bench.algorithms.trees.cuts import (
    count_ranks,
    gather_node,
    is_walk_quicker,
    walk_column,
)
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
MAX_NODE_BY_CELL = 64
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

    ranks = ranked.ranks_by_cell.T if n_cells <= MAX_NODE_BY_CELL else ranked.ranks
    best, best_regulator = 0, unsigned(0)
    for n_drawn in range(len(work.candidates)):
        regulator = unsigned(draw_next(work.random_state, work.candidates, n_drawn))
        cut_ranks = work.cut_ranks
        if is_small:
            for i in range(n_cells):
                cut_ranks[i] = ranked.ranks_by_cell[cells[i], regulator]
            sum_uppers(cut_ranks, work.ordered_tallies, n_cells, work.uppers)
            n_cuts = n_cells
        elif is_walk_quicker(ranked, regulator, n_cells):
            n_cuts, cut_ranks = walk_column(ranked, work, regulator), work.every_rank
        elif ranked.top_ranks[regulator] < n_cells:
            n_cuts, cut_ranks = count_ranks(ranked, work, ranks, regulator, cells), work.every_rank
        else:
            n_cuts = gather_node(ranked, work, ranks, regulator, cells)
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
