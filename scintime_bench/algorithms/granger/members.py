"""List the members of a Granger ensemble, and build each one's design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from scintime_bench.algorithms.granger.design import (
    Design,
    build_design,
    has_enough_rows,
    scale_pseudotime,
)
from scintime_bench.algorithms.granger.masks import draw_mask, name_keys, salt_keys
from scintime_bench.core.errors import UnsuitableDataError, require

_NARROWEST_KERNEL = 1e-3


class Member(NamedTuple):
    """One design matrix, which is fitted at every penalty."""

    step: float
    n_lags: int
    width: float
    replicate: int
    branch: int


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The members to run, on data and settings that have been checked."""

    values: np.ndarray
    """(n_genes, n_cells)."""
    times: np.ndarray
    """(n_branches, n_cells) scaled pseudotime, NaN off a branch."""
    genes: pd.Index
    keys: np.ndarray
    """A hash of the seed and each gene's name."""
    is_regulator: np.ndarray
    members: Sequence[Member]
    n_skipped: int
    drop_sample_probability: float
    drop_zero_probability: float


def plan_ensemble(
    expression: pd.DataFrame,
    branches: pd.DataFrame,
    regulators: pd.Index,
    seed: int,
    *,
    lags: Sequence[Sequence[float]],
    kernel_widths: Sequence[float],
    replicates: int,
    drop_sample_probability: float,
    drop_zero_probability: float,
) -> Ensemble:
    """Check the settings, and list the members that have enough cells to be fitted."""
    _check_grid(lags, kernel_widths, replicates)
    require(
        0 <= drop_sample_probability < 1,
        f"drop_sample_probability={drop_sample_probability} must be at least 0 and below 1.",
    )
    require(
        0 <= drop_zero_probability <= 1,
        f"drop_zero_probability={drop_zero_probability} must be between 0 and 1.",
    )
    pseudotime = branches.to_numpy(dtype=np.float64).T
    if len(np.unique(pseudotime[~np.isnan(pseudotime)])) < 2:
        raise UnsuitableDataError("All cells have the same pseudotime. Use another ordering.")
    is_regulator = expression.columns.isin(regulators)
    if not is_regulator.any():
        raise UnsuitableDataError("No regulator is among the genes. Check the regulator list.")
    times = scale_pseudotime(pseudotime)
    grid = [
        Member(float(step), int(n_lags), float(width), replicate, branch)
        for (step, n_lags), width, replicate, branch in product(
            lags, kernel_widths, range(replicates), range(len(times))
        )
    ]
    members = [
        member
        for member in grid
        if has_enough_rows(times[member.branch], step=member.step, n_lags=member.n_lags)
    ]
    if not members:
        raise UnsuitableDataError(
            f"Too few of the {len(expression)} cells come after the longest lag of any of "
            f"lags={list(lags)}, on a pseudotime scaled to 100. Use more cells or shorter lags."
        )
    return Ensemble(
        values=np.ascontiguousarray(expression.to_numpy(dtype=np.float64).T),
        times=times,
        genes=expression.columns,
        keys=salt_keys(name_keys(expression.columns), int(seed)),
        is_regulator=is_regulator,
        members=members,
        n_skipped=len(grid) - len(members),
        drop_sample_probability=drop_sample_probability,
        drop_zero_probability=drop_zero_probability,
    )


def design_member(ensemble: Ensemble, member: Member) -> tuple[Design, np.ndarray]:
    """Return a member's design, and the position in the ensemble of each of its genes."""
    keys, genes = shuffle_genes(ensemble, member)
    mask = draw_mask(
        ensemble.values,
        keys,
        drop_sample_probability=ensemble.drop_sample_probability,
        drop_zero_probability=ensemble.drop_zero_probability,
    )
    times = ensemble.times[member.branch]
    cells = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    design = build_design(
        ensemble.values[genes].take(cells, axis=1),
        mask[genes].take(cells, axis=1),
        times[cells],
        n_regulators=int(ensemble.is_regulator.sum()),
        step=member.step,
        n_lags=member.n_lags,
        width=member.width,
    )
    return design, genes


def shuffle_genes(ensemble: Ensemble, member: Member) -> tuple[np.ndarray, np.ndarray]:
    """Return each gene's key for this member, and the order of the genes, regulators first."""
    # The branch is left out, so that all branches see one mask.
    keys = salt_keys(ensemble.keys, (member.step, member.n_lags, member.width, member.replicate))
    # Among identical columns the lasso picks by position, so each member shuffles the genes.
    return keys, np.lexsort((keys, ~ensemble.is_regulator))


def _check_grid(
    lags: Sequence[Sequence[float]], kernel_widths: Sequence[float], replicates: int
) -> None:
    require(
        len(lags)
        and all(
            len(pair) == 2 and pair[0] > 0 and pair[1] >= 1 and pair[1] % 1 == 0 for pair in lags
        ),
        f"lags={list(lags)} must list pairs of a positive step and a whole number of lags, "
        "such as [[3, 5], [5, 9]].",
    )
    require(
        len(kernel_widths)
        and all(_NARROWEST_KERNEL <= width < math.inf for width in kernel_widths),
        f"kernel_widths={list(kernel_widths)} must list one or more widths of at least "
        f"{_NARROWEST_KERNEL}, on a pseudotime scaled to 100.",
    )
    require(replicates >= 1, f"replicates={replicates} must be 1 or more.")
