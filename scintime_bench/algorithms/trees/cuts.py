"""Ways to list one regulator's cuts in a node, which differ only in speed.

Each fills `work.uppers` with the tally at or above each cut's rank, and returns the number of cuts.
Tallies are described in `split`.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from scintime_bench.algorithms.trees.ranks import Ranked
from scintime_bench.algorithms.trees.vector import sum_uppers
from scintime_bench.algorithms.trees.workspace import Workspace, inlined, signed, unsigned

# Up to this many cells, comparing all pairs in vectors beats sorting them into buckets.
MAX_PAIRWISE = 128
# What it costs to sort a cell, in steps of a walk.
SORTING_COST = 8


@inlined
def count_ranks(
    ranked: Ranked, work: Workspace, ranks: np.ndarray, regulator: int, cells: np.ndarray
) -> int:
    """Set the upper tally of every rank from a bucket each: for regulators with few values."""
    for i in range(len(cells)):
        work.buckets[ranks[regulator, cells[i]]] += work.ordered_tallies[i]
    upper, top_rank = 0, ranked.top_ranks[regulator]
    for n_above in range(top_rank + 1):
        rank = unsigned(top_rank - n_above)
        upper += work.buckets[rank]
        work.uppers[rank], work.buckets[rank] = upper, 0
    return top_rank + 1


@inlined
def is_walk_quicker(ranked: Ranked, regulator: int, n_cells: int) -> bool:
    """Weigh one step for each listed cell against gathering the node and sorting its share."""
    n_listed = ranked.starts[regulator + unsigned(1)] - ranked.starts[regulator]
    n_all = ranked.ranks.shape[1]
    return n_listed * n_all < n_cells * (n_all + SORTING_COST * n_listed)


@inlined
def walk_column(ranked: Ranked, work: Workspace, regulator: int) -> int:
    """Set the upper tally of every rank from the regulator's sorted list: for large nodes."""
    upper = 0
    start, end = ranked.starts[regulator], ranked.starts[regulator + unsigned(1)]
    for i in range(unsigned(start), unsigned(end)):
        upper += work.node_tallies[ranked.listed_cells[i]]
        work.uppers[ranked.listed_ranks[i]] = upper
    work.uppers[0] = 0
    return ranked.top_ranks[regulator] + 1


@inlined
def gather_node(
    ranked: Ranked, work: Workspace, ranks: np.ndarray, regulator: int, cells: np.ndarray
) -> int:
    """Set `work.cut_ranks` and their upper tallies from the node's cells above rank 0."""
    n_kept = unsigned(0)
    for i in range(len(cells)):
        rank = ranks[regulator, cells[i]]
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
