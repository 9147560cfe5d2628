"""Score the candidate splits of one leaf of a Jump3 tree, in time proportional to its size.

A leaf's cells share a promoter state, and a candidate flips it in some of them. Candidates run
along the last axis of every array, so that each inner loop compiles to vector instructions.
"""

import numpy as np

from scintime_bench.algorithms.jump3_model import TargetModel, kernel

Sums = tuple[float, float, float, float]
Terms = tuple[float, float, float, float, float]

THRESHOLD_MARGIN = 1e-6
_NEGLIGIBLE = 1e-100
"""Keeps a fading sum out of the subnormal range, where some processors are very slow."""


@kernel
def random_fraction(counter: np.uint64) -> float:
    """Return SplitMix64's number in [0, 1) at this position. Unlike a generator, it vectorises."""
    bits = counter * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int32(bits >> np.uint64(33)) * 2.0**-31


@kernel
def draw_thresholds(
    lows: np.ndarray, highs: np.ndarray, counter: np.uint64, thresholds: np.ndarray
) -> None:
    """Fill `thresholds` uniformly within each range. No cell reaches that of an empty range."""
    for candidate in range(len(thresholds)):
        low, high = lows[candidate] + THRESHOLD_MARGIN, highs[candidate]
        fraction = random_fraction(counter + np.uint64(candidate))
        thresholds[candidate] = low + fraction * (high - low) if low <= high else np.inf


@kernel
def cell_terms(
    model: TargetModel, state: np.ndarray, u_pull: np.ndarray, links: np.ndarray, terms: np.ndarray
) -> None:
    """Fill cells x 5 `terms` with what flipping each cell adds to the products.

    `links` is the product of the carries since the previous cell of the same leaf.
    """
    for cell in range(len(state)):
        sign = 1 - 2 * state[cell]
        terms[cell, 0] = links[cell]
        terms[cell, 1] = model.self_pull[cell] + 2 * sign * u_pull[cell]
        terms[cell, 2] = 2 * model.self_pull[cell]
        terms[cell, 3] = sign * model.v_pull[cell]
        terms[cell, 4] = sign * model.z_pull[cell]


@kernel
def product_changes(
    table: np.ndarray,
    first_column: int,
    thresholds: np.ndarray,
    cells: np.ndarray,
    is_on: bool,
    terms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill the first three rows of `sums` with each candidate's change in <u,u>, <u,v> and <u,z>.

    Candidate i turns the promoter on in those `cells` where column `first_column` + i of `table`
    reaches its threshold, and off in the others. The fourth row is working space.
    """
    for row in range(4):
        for i in range(len(thresholds)):
            sums[row, i] = 0.0
    # Four cells a pass nearly halves the time, which goes on loading and storing the sums.
    # Cell 0 has no effect, so it pads the last pass.
    for start in range(0, len(cells), 4):
        n_left = len(cells) - start
        a = cells[start]
        b = cells[start + 1] if n_left > 1 else 0
        c = cells[start + 2] if n_left > 2 else 0
        d = cells[start + 3] if n_left > 3 else 0
        of_a, of_b, of_c, of_d = _row(terms, a), _row(terms, b), _row(terms, c), _row(terms, d)
        for i in range(len(thresholds)):
            # A signed index might wrap around, which would stop the loop from vectorising.
            column, threshold = np.uint64(first_column + i), thresholds[i]
            running = sums[0, i], sums[1, i], sums[2, i], sums[3, i]
            running = _add_cell(running, of_a, (table[a, column] >= threshold) != is_on)
            running = _add_cell(running, of_b, (table[b, column] >= threshold) != is_on)
            running = _add_cell(running, of_c, (table[c, column] >= threshold) != is_on)
            running = _add_cell(running, of_d, (table[d, column] >= threshold) != is_on)
            sums[0, i], sums[1, i], sums[2, i], sums[3, i] = running


@kernel
def _row(terms: np.ndarray, cell: int) -> Terms:
    return terms[cell, 0], terms[cell, 1], terms[cell, 2], terms[cell, 3], terms[cell, 4]


@kernel
def _add_cell(sums: Sums, terms: Terms, is_flipped: bool) -> Sums:
    """Add a cell to the sums. `echo` is what reaches it from the flips earlier in its leaf."""
    uu, uv, uz, echo = sums
    link, uu_alone, uu_per_echo, uv_term, uz_term = terms
    flip = 1.0 if is_flipped else 0.0
    echo = echo * link + _NEGLIGIBLE
    uu += flip * (uu_alone + uu_per_echo * echo)
    return uu, uv + flip * uv_term, uz + flip * uz_term, echo + flip
