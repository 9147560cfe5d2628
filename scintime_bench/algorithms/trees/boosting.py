"""GRNBoost2's stochastic gradient boosting, with arboreto's settings and early stop."""

import numpy as np

from scintime_bench.algorithms.trees.ranks import Ranked
from scintime_bench.algorithms.trees.split import (
    NO_CEILING,
    find_split,
    fixed_point_scale,
    partition,
    unit_tally,
)
from scintime_bench.algorithms.trees.workspace import (
    Workspace,
    draw_next,
    inlined,
    kernel,
    make_workspace,
)

DEPTH = 3
LEARNING_RATE = 0.01
REGULATOR_FRACTION = 0.1
CELL_FRACTION = 0.9
STOP_WINDOW = 25
N_INNER_NODES = 2**DEPTH - 1


def boosting_importances(
    ranked: Ranked,
    response: np.ndarray,
    candidates: np.ndarray,
    *,
    n_trees: int,
    seed: int,
    paired: bool = False,
) -> np.ndarray:
    """Return each regulator's share of all the fall in squared error, times the trees grown.

    A tree's out-of-bag improvement is a loss before it, less its own on the cells that it left out.
    Today's scikit-learn takes the previous tree's loss, on other cells. If `paired`, both losses
    are on the same cells, as when GRNBoost2 was published.
    """
    n_cells = len(response)
    n_tried = int(REGULATOR_FRACTION * len(candidates))
    work = make_workspace(n_cells, candidates, n_tried=n_tried, seed=seed)
    gains = np.zeros(len(ranked.ranks))
    n_grown = _boost(
        ranked,
        work,
        response - response.mean(),
        n_cells - max(int(CELL_FRACTION * n_cells), 1),
        n_trees,
        np.zeros((2 * N_INNER_NODES + 1, 4), np.int64),
        np.zeros(STOP_WINDOW),
        gains,
        paired,
    )
    return n_grown * gains / (gains.sum() or 1.0)


@kernel
def _boost(
    ranked: Ranked,
    work: Workspace,
    residuals: np.ndarray,
    n_left_out: int,
    n_trees: int,
    nodes: np.ndarray,
    improvements: np.ndarray,
    gains: np.ndarray,
    paired: bool,
) -> int:
    """Fit trees to `residuals` until the early stop, and return how many."""
    before = 0.0
    for n_grown in range(1, n_trees + 1):
        for n_drawn in range(n_left_out):
            draw_next(work.random_state, work.cells, n_drawn)
        left_out = work.cells[:n_left_out]
        if paired or n_grown == 1:
            before = _squared_error(residuals, left_out)
        _fit_tree(ranked, work, residuals, n_left_out, nodes, gains)
        loss = _squared_error(residuals, left_out)
        improvements[n_grown % STOP_WINDOW], before = before - loss, loss
        total = 0.0
        for place in range(STOP_WINDOW):
            total += improvements[place]
        if n_grown >= STOP_WINDOW and total < 0:
            return n_grown
    return n_trees


@inlined
def _fit_tree(
    ranked: Ranked,
    work: Workspace,
    residuals: np.ndarray,
    n_left_out: int,
    nodes: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Grow one tree, add to `gains`, and take its step off the residuals of all the cells.

    A row of `nodes` bounds a node's left-out cells, then its sampled ones, in `work.cells`.
    """
    largest = 1e-100
    for cell in range(len(residuals)):
        largest = max(largest, abs(residuals[cell]))
    scale = fixed_point_scale(largest, work.low_bits)
    for cell in range(len(residuals)):
        work.tallies[cell] = unit_tally(residuals[cell] * scale, work.low_bits)

    _set_node(nodes, 0, 0, n_left_out, n_left_out, len(residuals))
    for node in range(len(nodes)):
        out_start, out_end = nodes[node, 0], nodes[node, 1]
        start, end = nodes[node, 2], nodes[node, 3]
        left_out, cells = work.cells[out_start:out_end], work.cells[start:end]
        if node < N_INNER_NODES:
            # A node that cannot split passes whole to its first child, and leaves the other empty.
            out_middle, middle = out_end, end
            if _varies(work.tallies, cells):
                regulator, rank, gain = find_split(ranked, work, cells, NO_CEILING)
                if rank > 0:
                    gains[regulator] += gain / scale / scale
                    n_lower = partition(cells, ranked.ranks[regulator], rank - 1, work.spare_cells)
                    values = ranked.values[regulator]
                    threshold = _midpoint(values, cells, n_lower)
                    middle = start + n_lower
                    out_middle = out_start + partition(
                        left_out, values, threshold, work.spare_cells
                    )
            _set_node(nodes, 2 * node + 1, out_start, out_middle, start, middle)
            _set_node(nodes, 2 * node + 2, out_middle, out_end, middle, end)
        elif len(cells):
            total = 0
            for cell in cells:
                total += work.tallies[cell]
            step = LEARNING_RATE * (total >> work.low_bits) / (scale * len(cells))
            for cell in cells:
                residuals[cell] -= step
            for cell in left_out:
                residuals[cell] -= step


@inlined
def _set_node(
    nodes: np.ndarray, node: int, out_start: int, out_end: int, start: int, end: int
) -> None:
    nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3] = out_start, out_end, start, end


@inlined
def _varies(tallies: np.ndarray, cells: np.ndarray) -> bool:
    i = 1
    while i < len(cells) and tallies[cells[i]] == tallies[cells[0]]:
        i += 1
    return i < len(cells)


@inlined
def _midpoint(values: np.ndarray, cells: np.ndarray, n_lower: int) -> float:
    """Return the value halfway between the two sides, which routes the left-out cells."""
    below, above = values[cells[0]], values[cells[n_lower]]
    for cell in cells[:n_lower]:
        below = max(below, values[cell])
    for cell in cells[n_lower:]:
        above = min(above, values[cell])
    return below / 2.0 + above / 2.0


@inlined
def _squared_error(residuals: np.ndarray, cells: np.ndarray) -> float:
    total = 0.0
    for cell in cells:
        total += residuals[cell] * residuals[cell]
    return total
