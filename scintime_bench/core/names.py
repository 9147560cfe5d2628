"""Match gene names between sources."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def locate(names: Iterable[str], genes: pd.Index) -> np.ndarray:
    """Return each name's position in the unique `genes`, or -1.

    An exact match wins. Otherwise letter case is ignored, if that leaves a single gene.
    """
    wanted = pd.Index(list(names), dtype=object)
    positions = genes.get_indexer(wanted)
    missing = positions < 0
    if missing.any():
        folded = pd.Index([gene.casefold() for gene in genes], dtype=object)
        unambiguous = np.flatnonzero(~folded.duplicated(keep=False))
        found = folded[unambiguous].get_indexer([name.casefold() for name in wanted[missing]])
        positions[missing] = np.append(unambiguous, -1)[found]
    return positions
