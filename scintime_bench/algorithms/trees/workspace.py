"""The memory and the random numbers with which one target's trees are grown."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from scintime_bench.algorithms.trees.vector import PADDING

# The kernels allocate nothing, so numba's reference counts are turned off: at a few atomic
# operations for each array in each call, they would cost more than a small node does.
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
# numba's cache watches only a kernel's own file. Delete __pycache__ after editing what it inlines.
kernel = njit(cache=True, **OPTIONS)
inlined = njit(forceinline=True, **OPTIONS, **NO_WRAPPERS)

# An unsigned index spares numba's test for a negative one.
unsigned: Any = np.uint64
signed: Any = np.int64


class Workspace(NamedTuple):
    """One target's settings and buffers. Tallies are described in `split`."""

    n_tried: int
    """Candidates drawn for a split."""
    low_bits: int
    """Bits that hold any weight or rank."""
    random_state: np.ndarray
    candidates: np.ndarray
    """The regulators allowed for this target, in any order."""
    cells: np.ndarray
    """The tree's sample. Each node owns a slice."""
    tallies: np.ndarray
    """By cell, for the whole sample."""
    node_tallies: np.ndarray
    """By cell, and zero outside the node being searched."""
    ordered_tallies: np.ndarray
    """In the order of the node's cells."""
    kept_tallies: np.ndarray
    cut_ranks: np.ndarray
    uppers: np.ndarray
    buckets: np.ndarray
    """Tallies by rank, and zero between searches."""
    occupied: np.ndarray
    """One bit for each bucket."""
    every_rank: np.ndarray
    spare_cells: np.ndarray


def make_workspace(n_cells: int, candidates: np.ndarray, *, n_tried: int, seed: int) -> Workspace:
    """Allocate the buffers for one target."""
    size = n_cells + PADDING
    return Workspace(
        n_tried=max(n_tried, 1),
        low_bits=n_cells.bit_length(),
        random_state=np.random.SeedSequence(seed).generate_state(1, np.uint64),
        candidates=candidates.astype(np.uint32),
        cells=np.arange(n_cells, dtype=np.uint32),
        tallies=np.zeros(size, np.int64),
        node_tallies=np.zeros(size, np.int64),
        ordered_tallies=np.zeros(size, np.int64),
        kept_tallies=np.zeros(size, np.int64),
        cut_ranks=np.zeros(size, np.int32),
        uppers=np.zeros(size, np.int64),
        buckets=np.zeros(size, np.int64),
        occupied=np.zeros(size // 64 + 1, np.uint64),
        every_rank=np.arange(size, dtype=np.int32),
        spare_cells=np.zeros(size, np.uint32),
    )


@inlined
def draw_below(state: np.ndarray, limit: int) -> int:
    """Draw from range(limit) with SplitMix64 (Steele et al., OOPSLA 2014)."""
    bits = state[0] + unsigned(0x9E3779B97F4A7C15)
    state[0] = bits
    bits = (bits ^ (bits >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> unsigned(27))) * unsigned(0x94D049BB133111EB)
    return ((bits >> unsigned(32)) * unsigned(limit)) >> unsigned(32)


@inlined
def draw_next(state: np.ndarray, items: np.ndarray, n_drawn: int) -> int:
    """Swap a random one of `items[n_drawn:]` into position `n_drawn`, and return it."""
    here = unsigned(n_drawn)
    there = here + draw_below(state, len(items) - n_drawn)
    item = items[there]
    items[there] = items[here]
    items[here] = item
    return item
