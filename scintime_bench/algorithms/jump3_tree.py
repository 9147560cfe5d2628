"""Grow one Jump3 tree: split the cells, best split first, while the target's likelihood rises."""

from typing import NamedTuple

import numpy as np

from scintime_bench.algorithms.jump3_model import (
    TargetModel,
    kernel,
    lean_kernel,
    log_likelihood,
    pull,
)
from scintime_bench.algorithms.jump3_ranges import Predictors, narrow_ranges, scan_ranges
from scintime_bench.algorithms.jump3_split import (
    NARROW,
    cell_terms,
    draw_thresholds,
    product_changes,
    random_fraction,
)

MIN_GAIN = 1e-10
"""Keeps rounding from making splits."""


class Workspace(NamedTuple):
    """The arrays of a tree. They are allocated once a target, and each tree overwrites them."""

    regulators: np.ndarray
    """Of each column: the regulators in this tree's order, then the first few again."""
    table: np.ndarray
    """Cells x columns."""
    cells: np.ndarray
    """Grouped by leaf, and in time order within each."""
    spans: np.ndarray
    """Leaves x 2: where each leaf starts and stops in `cells`."""
    lows: np.ndarray
    highs: np.ndarray
    """Leaves x columns: the range of each regulator in each leaf."""
    extremes: np.ndarray
    leaf_of: np.ndarray
    previous: np.ndarray
    """Each cell's predecessor in its leaf, from which its link was computed."""
    state: np.ndarray
    links: np.ndarray
    terms: np.ndarray
    thresholds: np.ndarray
    sums: np.ndarray


def make_workspace(n_cells: int, n_regulators: int, n_candidates: int) -> Workspace:
    """Allocate room for a tree. Rows of leaves that never grow take no physical memory."""
    # Scoring a few spare candidates is quicker than a loop that ends in part of a vector.
    n_scored = n_candidates + -n_candidates % NARROW
    shape = (n_cells, n_scored + (n_regulators if n_candidates < n_regulators else 0))
    return Workspace(
        regulators=np.empty(shape[1], np.uint32),
        table=np.empty(shape, np.float32),
        cells=np.empty(n_cells, np.int64),
        spans=np.empty((n_cells, 2), np.int64),
        lows=np.empty(shape, np.float32),
        highs=np.empty(shape, np.float32),
        # The target may be one more regulator.
        extremes=np.empty((n_regulators + 1, 2), np.uint64),
        leaf_of=np.empty(n_cells, np.int32),
        previous=np.full(n_cells, -1),
        state=np.empty(n_cells),
        links=np.empty(n_cells),
        terms=np.empty((n_cells, 5)),
        thresholds=np.empty(n_scored),
        sums=np.empty((4, n_scored)),
    )


@kernel
def grow_tree(
    model: TargetModel,
    predictors: Predictors,
    order: np.ndarray,
    n_candidates: int,
    first_wins: bool,
    counter: np.uint64,
    work: Workspace,
) -> np.ndarray:
    """Return the log-likelihood gained by the splits on each column of `predictors`.

    `order` is a shuffled list of the columns that may regulate. Each round, a leaf tries a run of
    `n_candidates` of them from a random start. That is a uniform sample, and is contiguous in
    memory. Of equal splits the first tried wins, or with `first_wins` that on the lowest column.
    `counter` is where the tree's random numbers start.
    """
    _plant(model, predictors, order, work)
    gains = np.zeros(predictors.values.shape[1])
    n_leaves, regulator, likelihood = 1, -1, 0.0
    while True:
        u_pull = pull(work.state, model.precision, model.carry)
        uu = uv = uz = 0.0
        for cell, state in enumerate(work.state):
            uu += state * u_pull[cell]
            uv += state * model.v_pull[cell]
            uz += state * model.z_pull[cell]
        previous, likelihood = likelihood, log_likelihood(uu, uv, uz, model.vv, model.vz)
        if regulator >= 0:
            if not likelihood - previous > MIN_GAIN:
                return gains
            gains[regulator] += likelihood - previous

        cell_terms(model, work.state, u_pull, work.links, work.terms)
        leaf, column, threshold = _best_split(
            model, (uu, uv, uz), n_leaves, order, n_candidates, first_wins, counter, work
        )
        if leaf < 0:
            return gains
        counter += np.uint64(n_leaves * (n_candidates + 1))
        regulator = order[column % len(order)]
        n_leaves = _split(model, predictors, leaf, column, threshold, n_leaves, work)


@lean_kernel
def _plant(model: TargetModel, predictors: Predictors, order: np.ndarray, work: Workspace) -> None:
    """Put all the cells in one leaf, with the promoter off."""
    table, regulators = work.table, work.regulators
    for column in range(len(regulators)):
        regulators[column] = order[column % len(order)]
    for regulator in range(len(work.extremes)):
        work.extremes[regulator, 0], work.extremes[regulator, 1] = 0, len(table) - 1
    for cell in range(len(table)):
        work.cells[cell], work.state[cell] = cell, 0.0
        row, values = table[cell], predictors.values[cell]
        for column in range(len(regulators)):
            row[column] = values[regulators[column]]
    _make_leaf(model, predictors, 0, 0, len(table), work)


@lean_kernel
def _best_split(
    model: TargetModel,
    products: tuple[float, float, float],
    n_leaves: int,
    order: np.ndarray,
    n_candidates: int,
    first_wins: bool,
    counter: np.uint64,
    work: Workspace,
) -> tuple[int, int, float]:
    """Return the leaf, column and threshold of the best fresh candidate. Leaf -1 means none."""
    uu, uv, uz = products
    vv, vz, thresholds, sums = model.vv, model.vz, work.thresholds, work.sums
    best, split = log_likelihood(uu, uv, uz, vv, vz) + MIN_GAIN, (-1, -1, np.inf)
    n_starts, winner = len(order) if n_candidates < len(order) else 1, -1
    for leaf in range(n_leaves):
        cells = work.cells[work.spans[leaf, 0] : work.spans[leaf, 1]]
        if len(cells) < 2:
            continue
        draws = counter + np.uint64(leaf * (n_candidates + 1))
        first = int(random_fraction(draws + np.uint64(n_candidates)) * n_starts)
        draw_thresholds(work.lows[leaf, first:], work.highs[leaf, first:], draws, thresholds)
        is_on = work.state[cells[0]] > 0
        product_changes(work.table, first, thresholds, cells, is_on, work.terms, sums)
        n_better = 0
        for i in range(len(thresholds)):
            sums[3, i] = log_likelihood(uu + sums[0, i], uv + sums[1, i], uz + sums[2, i], vv, vz)
            n_better += sums[3, i] >= best
        # Few leaves beat the best so far, which spares most this loop that cannot vectorise.
        for i in range(n_candidates if n_better else 0):
            if sums[3, i] >= best:
                regulator = order[(first + i) % len(order)]
                if sums[3, i] > best or (first_wins and regulator < winner):
                    best, winner, split = sums[3, i], regulator, (leaf, first + i, thresholds[i])
    return split


@kernel
def _split(
    model: TargetModel,
    predictors: Predictors,
    leaf: int,
    column: int,
    threshold: float,
    n_leaves: int,
    work: Workspace,
) -> int:
    """Apply a split, and return the new number of leaves."""
    start, stop = work.spans[leaf, 0], work.spans[leaf, 1]
    members = work.cells[start:stop].copy()
    middle = start
    for cell in members:
        work.state[cell] = work.table[cell, column] >= threshold
        middle += work.state[cell] == 0
    if not start < middle < stop:
        return n_leaves
    next_off, next_on = start, middle
    for cell in members:
        if work.state[cell]:
            work.cells[next_on], next_on = cell, next_on + 1
        else:
            work.cells[next_off], next_off = cell, next_off + 1
    # The new leaf comes first, so that the old one's ranges leave out the cells that it lost.
    _make_leaf(model, predictors, n_leaves, middle, stop, work)
    _make_leaf(model, predictors, leaf, start, middle, work)
    return n_leaves + 1


@lean_kernel
def _make_leaf(
    model: TargetModel, predictors: Predictors, leaf: int, start: int, stop: int, work: Workspace
) -> None:
    """Record a leaf's span, the links between its cells, and the ranges of the regulators."""
    cells, lows, highs = work.cells[start:stop], work.lows[leaf], work.highs[leaf]
    work.spans[leaf, 0], work.spans[leaf, 1] = start, stop
    previous = 0
    for cell in cells:
        if work.previous[cell] != previous:
            # A flip of cell 0 has no effect, so it has no echo either.
            log_link = model.log_carry[cell] - model.log_carry[previous]
            work.links[cell] = np.exp(log_link) if previous else 0.0
        work.leaf_of[cell], work.previous[cell], previous = leaf, previous, cell
    # Leaves with most of the cells lie one within another.
    if 2 * len(cells) > len(work.cells):
        narrow_ranges(predictors, work.regulators, work.leaf_of, leaf, work.extremes, lows, highs)
    elif len(cells) > 1:
        scan_ranges(work.table, cells, lows, highs)
