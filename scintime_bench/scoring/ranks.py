"""Rank millions of scores at the speed of a plain sort."""

import numpy as np


def count_at_least(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count, for each non-zero float, the scores that are as high, itself included.

    Return the int32 counts in the order of `scores`, and in that of the ascending scores.
    """
    order, starts_tie = _sort_order(scores)
    ascending = np.arange(len(scores), dtype=np.int32)
    ascending *= starts_tie
    np.maximum.accumulate(ascending, out=ascending)
    np.subtract(len(scores), ascending, out=ascending)
    counts = np.empty_like(ascending)
    counts[order] = ascending
    return counts, ascending


def _sort_order(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return an argsort, and where along it the score changes.

    Sorting integers that hold a score's leading bits and then its position is several times as
    quick as `np.argsort`.
    """
    n_bits, position_bits = 8 * scores.itemsize, len(scores).bit_length()
    bits = scores.view(f"i{scores.itemsize}")
    if scores.min() < 0:
        # As integers, negative floats run backwards.
        bits = np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)
    keys = np.left_shift(bits, 64 - n_bits, dtype=np.int64)
    mask = (1 << position_bits) - 1
    keys &= ~mask
    keys |= np.arange(len(scores), dtype=np.int32)
    keys.sort()
    order = keys.astype(np.int32)
    order &= mask
    keys >>= position_bits
    starts_tie = np.append(True, keys[1:] != keys[:-1])
    if n_bits + position_bits > 64:
        # The bits that were cut off decide among equal keys.
        unsure = np.flatnonzero(~(starts_tie & np.append(starts_tie[1:], True)))
        values = scores[order[unsure]]
        again = values.argsort(kind="stable")
        order[unsure], values = order[unsure[again]], values[again]
        starts_tie[unsure[1:]] = values[1:] != values[:-1]
    return order, starts_tie
