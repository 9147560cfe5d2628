"""Ways for `accumulate` to put a piece's result into a regulators x targets matrix."""

import numpy as np


def add_whole(totals: np.ndarray, index: int, piece: np.ndarray) -> None:
    totals += piece


def set_column(totals: np.ndarray, index: int, column: np.ndarray) -> None:
    totals[:, index] = column


def set_rows(totals: np.ndarray, index: int, rows: np.ndarray, *, size: int) -> None:
    """Fill block number `index`, where all blocks but the last have `size` rows."""
    totals[index * size : (index + 1) * size] = rows


def set_columns(totals: np.ndarray, index: int, columns: np.ndarray, *, size: int) -> None:
    set_rows(totals.T, index, columns.T, size=size)
