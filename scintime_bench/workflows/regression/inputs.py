"""Checksums that tell a changed input from a changed method.

Unlike the cache's keys, they are part of the baseline's format: they must stay the same across
releases, library versions and CPUs.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scintime_bench.core.dataset import Dataset
from scintime_bench.data.blocks import cell_blocks
from scintime_bench.scoring.candidates import Candidates


def dataset_checksum(dataset: Dataset) -> str:
    """Sum up the expression, its names and the regulators, whether dense or sparse."""

    def parts() -> Iterator[bytes]:
        regulators = dataset.genes if dataset.regulators is None else dataset.regulators
        yield from map(_names, (dataset.cells, dataset.genes, sorted(regulators)))
        for _, block in cell_blocks(dataset.expression, np.arange(len(dataset.cells))):
            block.sort_indices()
            yield from (_integers(block.indptr), _integers(block.indices), _rounded(block.data))

    return _checksum(parts())


def pseudotime_checksum(pseudotime: pd.DataFrame) -> str:
    """Sum up each cell's time on each branch."""
    return _checksum([_rounded(pseudotime.fillna(np.inf))])


def gold_standard_checksum(candidates: Candidates) -> str:
    """Sum up the pairs that are judged, and those that are true."""
    listed = () if candidates.listed_pairs is None else candidates.listed_pairs
    numbers = (candidates.regulators, candidates.true_pairs, listed)
    return _checksum([_names(candidates.genes), *map(_integers, numbers)])


def _checksum(parts: Iterable[bytes]) -> str:
    digests = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(digests).hexdigest()[:12]


def _names(names: Iterable[str]) -> bytes:
    return json.dumps(list(names)).encode()


def _integers(values: ArrayLike) -> bytes:
    return np.asarray(values, dtype="<i8").tobytes()


def _rounded(values: ArrayLike) -> bytes:
    """Single precision drops the last bits, in which two machines' logarithms may differ."""
    return np.asarray(values, dtype="<f4").tobytes()
