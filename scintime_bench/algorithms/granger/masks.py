"""Draw the entries that an ensemble member keeps, keyed by gene name.

Every draw is a hash of the member, the gene's name and the cell's position, so a gene's mask is
the same whichever other genes are present, and in whatever order.
"""

import hashlib
from collections.abc import Iterable

import numpy as np

_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)
_ENTRIES_AT_ONCE = 2**16


def name_keys(names: Iterable[object]) -> np.ndarray:
    """Return a 64-bit key for each name, the same in every process."""
    digests = (hashlib.blake2b(str(name).encode(), digest_size=8).digest() for name in names)
    return np.frombuffer(b"".join(digests), dtype="<u8")


def salt_keys(keys: np.ndarray, salt: object) -> np.ndarray:
    """Return fresh keys, independent of those for any other `salt`."""
    return _scramble(keys ^ name_keys([salt]))


def draw_mask(
    values: np.ndarray,
    keys: np.ndarray,
    *,
    drop_sample_probability: float,
    drop_zero_probability: float,
) -> np.ndarray:
    """Mark the kept entries of `values` (n_genes, n_cells), given one key per gene.

    Each zero is dropped with `drop_zero_probability`, and then each remaining entry with
    `drop_sample_probability`.
    """
    n_genes, n_cells = values.shape
    steps = np.arange(1, n_cells + 1, dtype=np.uint64) * _GOLDEN_STEP
    keep_value = (1 - drop_sample_probability) * 2.0**32
    keep_zero = keep_value * (1 - drop_zero_probability)
    mask = np.empty(values.shape, dtype=bool)
    n_at_once = max(1, _ENTRIES_AT_ONCE // n_cells)
    for start in range(0, n_genes, n_at_once):
        genes = slice(start, start + n_at_once)
        draws = (_scramble(keys[genes, np.newaxis] + steps) >> np.uint64(32)).astype(np.uint32)
        mask[genes] = (draws < keep_zero) | ((draws < keep_value) & (values[genes] != 0))
    return mask


def _scramble(state: np.ndarray) -> np.ndarray:
    """Apply the output function of the SplitMix64 generator."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))
