"""Small datasets with a planted answer, on which the contract of a method is checked."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from scintime_bench.core.dataset import Dataset
from scintime_bench.data.assemble import make_dataset

N_PAIRS, N_CELLS = 8, 400
DELAY_CELLS, SMOOTHING_CELLS = 20, 10


def planted_pairs(*, counts: bool) -> tuple[Dataset, list[tuple[str, str]]]:
    """Return independent pairs of genes, in each of which the target trails its regulator in time.

    Names say nothing: half of the regulators sort before their target, and cells are shuffled.
    """
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(N_CELLS + DELAY_CELLS, N_PAIRS))
    signal = gaussian_filter1d(noise, SMOOTHING_CELLS, axis=0, mode="wrap")
    signal /= signal.std(axis=0)
    values = np.hstack([signal[DELAY_CELLS:], signal[:N_CELLS]])
    values = np.maximum(3 + values + rng.normal(scale=0.2, size=values.shape), 0)
    pairs = [(f"G{pair}a", f"G{pair}b")[:: 1 if pair % 2 else -1] for pair in range(N_PAIRS)]
    expression = pd.DataFrame(
        rng.poisson(20 * values) if counts else values,
        index=[f"C{number:03}" for number in rng.permutation(N_CELLS)],
        columns=[pair[side] for side in (0, 1) for pair in pairs],
    )
    pseudotime = pd.Series(np.linspace(0, 1, N_CELLS), index=expression.index)
    dataset = make_dataset(expression, name="planted pairs", pseudotime=pseudotime)
    return dataset, [(regulator, target) for regulator, target in pairs]


def renamed(names: pd.Index) -> pd.Index:
    """Give other names, which sort in another order."""
    return pd.Index(
        [f"N{number:03}" for number in np.random.default_rng(1).permutation(len(names))]
    )


def with_cell_names(dataset: Dataset, cells: pd.Index) -> Dataset:
    """Return the same data under other cell names."""
    pseudotime = None if dataset.pseudotime is None else dataset.pseudotime.set_axis(cells)
    return replace(dataset, cells=cells, pseudotime=pseudotime)


def with_constant_genes(dataset: Dataset) -> Dataset:
    """Add a gene that is always 0, and one that is always 2."""
    constants = np.tile([0.0, 2.0], (len(dataset.cells), 1))
    return replace(
        dataset,
        expression=np.hstack([dataset.expression, constants]),
        genes=dataset.genes.append(pd.Index(["Absent", "Housekeeping"])),
    )


def with_two_branches(dataset: Dataset) -> Dataset:
    """Keep the first half of the cells as a trunk, and deal the later ones to two branches."""
    time = np.linspace(0, 1, N_CELLS)
    on_branch = {
        f"branch{side}": (time < 0.5) | (np.arange(N_CELLS) % 2 == side) for side in (0, 1)
    }
    columns = {name: np.where(kept, time, np.nan) for name, kept in on_branch.items()}
    return replace(dataset, pseudotime=pd.DataFrame(columns, index=dataset.cells))
