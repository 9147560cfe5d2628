"""Test whether cases and controls differ in having each relation, with patients as the unit."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scintime_bench.analysis.relation_model import fit_chances, sample_effects

MIN_PER_GROUP = 3
MIN_RELABELLINGS = 40
"""With fewer, no two-sided permutation p-value can reach 0.05."""
_ENTRIES_AT_ONCE = 2**20
_STEPS_PER_UNIT = 1000
_SMALLEST_P = 1e-40


def count_pairs(patients: Sequence[str]) -> int:
    """Count the patients that have a sample in each group."""
    return len(patients) - len(set(patients))


def count_relabellings(patients: Sequence[str], is_case: np.ndarray) -> int:
    """Count the ways in which the samples' labels can be dealt out."""
    single = is_case[~pd.Index(patients).duplicated(keep=False)]
    return 2 ** count_pairs(patients) * math.comb(len(single), int(single.sum()))


def can_test(patients: Sequence[str], is_case: np.ndarray) -> bool:
    """Tell whether the samples' labels can be dealt out in enough ways."""
    n_ways = count_relabellings(patients, is_case)
    return min(is_case.sum(), (~is_case).sum()) >= MIN_PER_GROUP and n_ways >= MIN_RELABELLINGS


def relabel(
    patients: Sequence[str], is_case: np.ndarray, n_permutations: int, rng: np.random.Generator
) -> np.ndarray:
    """Return (1 + n_permutations, n_samples) labels, the true ones first.

    A patient with a sample in each group can only swap the two. The others are shuffled.
    """
    codes, _ = pd.factorize(pd.Index(patients))
    is_paired = pd.Index(patients).duplicated(keep=False)
    labels = is_case ^ (rng.random((n_permutations, codes.max() + 1)) < 0.5)[:, codes]
    labels[:, ~is_paired] = rng.permuted(np.tile(is_case[~is_paired], (n_permutations, 1)), axis=1)
    return np.vstack([is_case, labels])


def compare_groups(
    present: np.ndarray, measured: np.ndarray, labels: np.ndarray, covariates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each relation's score, positive if cases have it more, and its two-sided p-value.

    `present` and `measured` are (n_relations, n_samples), `labels` are `relabel`'s, and
    `covariates` are (n_samples, n_covariates). The p-value is the larger of two, as each test errs
    where the other holds. Permuting errs when the groups' edge counts or covariates lie far apart,
    since patients are then not exchangeable. The exact test errs when the covariates' effect is
    larger than its shrunken slopes allow, or when patients differ more than its model says.
    """
    spreads = np.where(np.ptp(covariates, axis=0) > 1e-9, covariates.std(axis=0), np.inf)
    scaled = (covariates - covariates.mean(axis=0)) / spreads
    design = np.column_stack([np.ones(len(scaled)), scaled])
    effects = sample_effects(present, measured)
    scores, permuted = score_test(present, measured, labels, effects, design)
    excesses, exact = exact_test(present, measured, labels[0], effects, design)
    return scores, np.where(scores * excesses > 0, np.maximum(permuted, exact), 1.0)


def score_test(
    present: np.ndarray,
    measured: np.ndarray,
    labels: np.ndarray,
    effects: np.ndarray,
    design: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return scores, and p-values from the relabellings.

    A score is the correlation of the labels with what the samples' effects leave unexplained,
    given the covariates, times the root of the degrees of freedom.
    """
    scores = np.empty(len(present))
    null = np.zeros(_steps(np.sqrt(len(design))) + 2)
    for block in _blocks(len(present), len(labels)):
        has, saw = present[block], measured[block]
        residuals = has - fit_chances(has, saw, effects, design[:, :1])
        relabelled = _scores(residuals, saw, design, labels.T.astype(np.float64))
        scores[block] = relabelled[:, 0]
        null += np.bincount(_steps(relabelled).ravel(), minlength=len(null))
    return scores, _pooled(scores, null)


def exact_test(
    present: np.ndarray,
    measured: np.ndarray,
    is_case: np.ndarray,
    effects: np.ndarray,
    design: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return how many more cases than expected have each relation, and p-values.

    This is Fisher's exact test, where each sample has its own fitted odds.
    """
    excesses, surprises = np.empty((2, len(present)))
    null = np.zeros(_steps(np.log(_SMALLEST_P)) + 2)
    for block in _blocks(len(present), len(design)):
        has = present[block]
        chances = fit_chances(has, measured[block], effects, design)
        cases, controls = (_count_chances(chances[:, own]) for own in (is_case, ~is_case))
        rest = has.sum(axis=1, keepdims=True) - np.arange(cases.shape[1])
        possible = rest.clip(0, controls.shape[1] - 1)
        masses = cases * np.take_along_axis(controls, possible, axis=1) * (rest == possible)
        masses /= masses.sum(axis=1, keepdims=True)
        tails = np.minimum(masses.cumsum(axis=1), masses[:, ::-1].cumsum(axis=1)[:, ::-1])
        logs, n_cases = np.log(np.clip(2 * tails, _SMALLEST_P, 1)), has[:, is_case].sum(axis=1)
        excesses[block] = n_cases - masses @ np.arange(masses.shape[1])
        surprises[block] = logs[np.arange(len(logs)), n_cases]
        null += np.bincount(_steps(logs).ravel(), masses.ravel(), len(null))
    return excesses, _pooled(surprises, null)


def _count_chances(chances: np.ndarray) -> np.ndarray:
    """Return, for each relation, the chance that 0, 1, ... of these samples have it."""
    counts = np.zeros((len(chances), chances.shape[1] + 1))
    counts[:, 0] = 1
    for chance in chances.T[:, :, np.newaxis]:
        moved = counts * chance
        counts -= moved
        counts[:, 1:] += moved[:, :-1]
    return counts


def _blocks(n_relations: int, width: int) -> list[slice]:
    n_at_once = max(1, _ENTRIES_AT_ONCE // width)
    return [slice(start, start + n_at_once) for start in range(0, n_relations, n_at_once)]


def _steps(statistics: np.ndarray) -> np.ndarray:
    """Round magnitudes, so that the null is a histogram whatever the number of relations."""
    return np.rint(np.abs(statistics) * _STEPS_PER_UNIT).astype(np.intp)


def _pooled(statistics: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Return the share of all the relations' null statistics that are as large as each.

    So a p-value can be far below 1 / n_permutations, and a relation too rare to reach a level
    costs nothing in the FDR at that level.
    """
    as_large = np.cumsum(null[::-1])[::-1]
    return as_large[_steps(statistics)] / max(as_large[0], 1e-300)


def _scores(
    residuals: np.ndarray, measured: np.ndarray, design: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Return (n_relations, n_labellings) scores. Each relation has its own samples, and basis."""
    bases, lengths, _ = np.linalg.svd(measured[:, :, np.newaxis] * design, full_matrices=False)
    is_used = lengths > 1e-8
    label_squares = measured @ labels
    for basis in (bases * is_used[:, np.newaxis]).transpose(2, 0, 1):
        residuals = residuals - basis * np.vecdot(basis, residuals)[:, np.newaxis]
        label_squares -= (basis @ labels) ** 2
    squares = np.vecdot(residuals, residuals)[:, np.newaxis] * label_squares
    n_free = (measured.sum(axis=1) - is_used.sum(axis=1))[:, np.newaxis]
    return (residuals @ labels) * np.sqrt(n_free / np.where(squares > 1e-10, squares, np.inf))
