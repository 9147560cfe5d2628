"""Find each regulator's range in a leaf of a Jump3 tree.

Most splits peel a few cells off one large leaf. That leaf's extremes are followed inwards along
the regulators' sorted values, so that it need not be scanned after each split.
"""

from typing import NamedTuple

import numpy as np

from scintime_bench.algorithms.jump3_model import lean_kernel


class Predictors(NamedTuple):
    """The regulators' expression. It is only compared with thresholds, so it is float32."""

    values: np.ndarray
    """Cells x regulators."""
    sorted_cells: np.ndarray
    sorted_values: np.ndarray
    """Regulators x cells, ascending."""


def sort_predictors(values: np.ndarray) -> Predictors:
    """Prepare a cells x regulators array."""
    values = np.ascontiguousarray(values, dtype=np.float32)
    by_regulator = values.T.copy()
    cells = by_regulator.argsort(axis=1).astype(np.uint32)
    by_regulator.sort(axis=1)
    return Predictors(values, cells, by_regulator)


@lean_kernel
def scan_ranges(table: np.ndarray, cells: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> None:
    """Fill in the range of each column of `table` over these `cells`."""
    for column in range(len(lows)):
        lows[column] = highs[column] = table[cells[0], column]
    for cell in cells[1:]:
        for column in range(len(lows)):
            lows[column] = min(lows[column], table[cell, column])
            highs[column] = max(highs[column], table[cell, column])


@lean_kernel
def narrow_ranges(
    predictors: Predictors,
    regulators: np.ndarray,
    leaf_of: np.ndarray,
    leaf: int,
    extremes: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
) -> None:
    """Fill in the ranges of these `regulators` in a leaf that lies within the last call's.

    `extremes` is regulators x 2: the places in the sorted cells that bounded that leaf.
    """
    for column, regulator in enumerate(regulators):
        first, last = extremes[regulator, 0], extremes[regulator, 1]
        while leaf_of[predictors.sorted_cells[regulator, first]] != leaf:
            first += np.uint64(1)
        while leaf_of[predictors.sorted_cells[regulator, last]] != leaf:
            last -= np.uint64(1)
        extremes[regulator, 0], extremes[regulator, 1] = first, last
        lows[column] = predictors.sorted_values[regulator, first]
        highs[column] = predictors.sorted_values[regulator, last]
