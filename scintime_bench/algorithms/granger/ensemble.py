"""Run Generalised Lasso Granger over a grid of settings and random masks, and rank the edges.

This is SINGE (Deshpande et al., Cell Reports 38:110333, 2022), which ONIDsc runs at one penalty.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.algorithms.granger.borda import borda_scores
from scintime_bench.algorithms.granger.design import (
    Design,
    build_design,
    has_enough_rows,
    scale_pseudotime,
)
from scintime_bench.algorithms.granger.lasso import block_targets, fit_lasso, sum_lags
from scintime_bench.algorithms.granger.masks import draw_mask, name_keys, salt_keys
from scintime_bench.algorithms.granger.ridge import fit_ridge
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.core.network import Network
from scintime_bench.core.parallel import Division, accumulate

logger = logging.getLogger(__name__)

_NARROWEST_KERNEL = 1e-3
_BLOCKS_A_PART = 16
"""Each part of a divided member builds the design again, so it must have targets to repay that."""

Ranking = tuple[np.ndarray, np.ndarray]
"""Flat positions in the regulators x targets matrix, and their scores."""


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


def run_ensemble(ensemble: Ensemble, penalties: Sequence[float]) -> Network:
    """Return the Borda scores summed over members and penalties, with self-edges at zero."""
    require(
        len(penalties) and all(0 <= penalty < math.inf for penalty in penalties),
        f"penalties={list(penalties)} must list one or more numbers, none of them negative.",
    )
    n_fitted, n_skipped = len(ensemble.members), ensemble.n_skipped
    if n_skipped:
        logger.warning(
            "Skipping %d of %d ensemble members: too few cells come after their longest lag.",
            n_skipped,
            n_fitted + n_skipped,
        )
    regulators = ensemble.genes[ensemble.is_regulator]
    totals = np.zeros((len(regulators), len(ensemble.genes)))
    accumulate(
        partial(_score_member, ensemble, penalties),
        ensemble.members,
        totals,
        _add_rankings,
        unit="members",
        division=_divide_members(ensemble, penalties),
    )
    extras = {"n_members": n_fitted, "n_members_skipped": n_skipped}
    return Network(totals, regulators, ensemble.genes, extras)


def design_member(ensemble: Ensemble, member: Member) -> tuple[Design, np.ndarray]:
    """Return a member's design, and the position in the ensemble of each of its genes."""
    keys, genes = _shuffle_genes(ensemble, member)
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


def fit_member(design: Design, penalties: Sequence[float]) -> Iterator[sparse.coo_array]:
    """Yield signed genes x targets weights for each penalty, from the largest down."""
    if positive := sorted(filter(None, penalties), reverse=True):
        for coefficients in fit_lasso(design, positive):
            yield sum_lags(design, coefficients)
    for _ in range(len(penalties) - len(positive)):
        yield fit_ridge(design)


def _shuffle_genes(ensemble: Ensemble, member: Member) -> tuple[np.ndarray, np.ndarray]:
    """Return each gene's key for this member, and the order of the genes, regulators first."""
    # The branch is left out, so that all branches see one mask.
    keys = salt_keys(ensemble.keys, (member.step, member.n_lags, member.width, member.replicate))
    # Among identical columns the lasso picks by position, so each member shuffles the genes.
    return keys, np.lexsort((keys, ~ensemble.is_regulator))


def _score_member(ensemble: Ensemble, penalties: Sequence[float], member: Member) -> list[Ranking]:
    design, genes = design_member(ensemble, member)
    return [_rank(ensemble, genes, weights) for weights in fit_member(design, penalties)]


def _rank(ensemble: Ensemble, genes: np.ndarray, weights: sparse.coo_array) -> Ranking:
    row_starts = (np.cumsum(ensemble.is_regulator) - 1)[genes] * len(genes)
    scores = borda_scores(weights.data)
    places = row_starts[weights.row]
    places += genes[weights.col]
    # A self-edge may have no row. It adds nothing, so any place will do.
    is_own = weights.row == weights.col
    places[is_own], scores[is_own] = 0, 0
    return places, scores


def _add_rankings(totals: np.ndarray, _: int, rankings: list[Ranking]) -> None:
    for places, scores in rankings:
        np.add.at(totals.ravel(), places, scores)


def _divide_members(ensemble: Ensemble, penalties: Sequence[float]) -> Division | None:
    """Cut large members by target. The ridge stays whole, as ranking it is much of its cost."""
    n_blocks = len(block_targets(len(ensemble.genes)))
    n_parts = round(n_blocks / _BLOCKS_A_PART)
    if n_parts < 2 or not all(penalties):
        return None
    parts = [slice(n_blocks * i // n_parts, n_blocks * (i + 1) // n_parts) for i in range(n_parts)]
    fit = partial(_fit_part, ensemble, sorted(penalties, reverse=True))
    return Division(fit, parts, partial(_join_parts, ensemble))


def _fit_part(
    ensemble: Ensemble, penalties: Sequence[float], piece: tuple[Member, slice]
) -> list[sparse.coo_array]:
    member, part = piece
    design, _ = design_member(ensemble, member)
    return [sum_lags(design, fitted) for fitted in fit_lasso(design, penalties, part)]


def _join_parts(
    ensemble: Ensemble, member: Member, parts: list[list[sparse.coo_array]]
) -> list[Ranking]:
    _, genes = _shuffle_genes(ensemble, member)
    by_penalty = zip(*parts, strict=True)
    return [_rank(ensemble, genes, sparse.hstack(part, format="coo")) for part in by_penalty]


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
