"""Run Generalised Lasso Granger over a grid of settings and random masks, and rank the edges.

This is SINGE (Deshpande et al., Cell Reports 38:110333, 2022), which ONIDsc runs at one penalty.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from scintime_bench.algorithms.granger.borda import borda_scores
from scintime_bench.algorithms.granger.design import (
    Design,
)
from scintime_bench.algorithms.granger.lasso import block_targets, fit_lasso, sum_lags
from scintime_bench.algorithms.granger.members import Ensemble, Member, design_member, shuffle_genes
from scintime_bench.algorithms.granger.ridge import fit_ridge
from scintime_bench.core.errors import require
from scintime_bench.core.network import Network
from scintime_bench.core.parallel import Division, accumulate

logger = logging.getLogger(__name__)

_BLOCKS_A_PART = 16
"""Each part of a divided member builds the design again, so it must have targets to repay that."""

Ranking = tuple[np.ndarray, np.ndarray]
"""Flat positions in the regulators x targets matrix, and their scores."""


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


def fit_member(design: Design, penalties: Sequence[float]) -> Iterator[sparse.coo_array]:
    """Yield signed genes x targets weights for each penalty, from the largest down."""
    if positive := sorted(filter(None, penalties), reverse=True):
        for coefficients in fit_lasso(design, positive):
            yield sum_lags(design, coefficients)
    for _ in range(len(penalties) - len(positive)):
        yield fit_ridge(design)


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
    _, genes = shuffle_genes(ensemble, member)
    by_penalty = zip(*parts, strict=True)
    return [_rank(ensemble, genes, sparse.hstack(part, format="coo")) for part in by_penalty]
