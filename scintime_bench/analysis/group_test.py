"""Test whether cases and controls differ in having each relation, with patients as the unit."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

MIN_PER_GROUP = 3
MIN_RELABELLINGS = 40
"""With fewer, no two-sided permutation p-value can reach 0.05."""
_ENTRIES_AT_ONCE = 2**20
_STEPS_PER_UNIT = 1000


def can_test(patients: Sequence[str], is_case: np.ndarray) -> bool:
    """Tell whether the samples' labels can be dealt out in enough ways."""
    is_paired = pd.Index(patients).duplicated(keep=False)
    single = is_case[~is_paired]
    n_ways = 2 ** (int(is_paired.sum()) // 2) * math.comb(len(single), int(single.sum()))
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
    """Return the weaker of `score_test`'s results with the covariates and without them.

    So they can explain a difference away, but never make one. Where they nearly tell the groups
    apart, the test with them rests on a patient or two.
    """
    scores, p_values = score_test(present, measured, labels, covariates[:, :0])
    if not covariates.size:
        return scores, p_values
    adjusted, adjusted_p_values = score_test(present, measured, labels, covariates)
    agree = scores * adjusted > 0
    weaker = np.where(adjusted_p_values > p_values, adjusted, scores)
    return np.where(agree, weaker, 0), np.where(agree, np.maximum(p_values, adjusted_p_values), 1)


def score_test(
    present: np.ndarray, measured: np.ndarray, labels: np.ndarray, covariates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each relation's score, positive if cases have it more, and its two-sided p-value.

    `present` and `measured` are (n_relations, n_samples), `labels` are `relabel`'s, and
    `covariates` are (n_samples, n_covariates). Over the samples that measured a relation, the null
    model is logit P(present) = a + logit(the sample's share of all the relations). The score is the
    correlation of its residuals with the labels, given the covariates, times the root of the
    degrees of freedom. All relations' relabelled scores form one null, so that a p-value can be
    far smaller than 1 / n_permutations, as an FDR over thousands of relations needs.
    """
    shares = (present.sum(axis=0) + 0.5) / (measured.sum(axis=0) + 1)
    offsets = np.log(shares / (1 - shares))
    design = np.column_stack([np.ones(len(offsets)), covariates - covariates.mean(axis=0)])
    n_steps = math.ceil(_STEPS_PER_UNIT * math.sqrt(len(offsets))) + 1
    scores, null = np.empty(len(present)), np.zeros(n_steps, dtype=np.int64)
    n_at_once = max(1, _ENTRIES_AT_ONCE // len(labels))
    for start in range(0, len(present), n_at_once):
        block = slice(start, start + n_at_once)
        residuals = _residuals(present[block], measured[block], offsets)
        relabelled = _scores(residuals, measured[block], design, labels.T.astype(np.float64))
        scores[block] = relabelled[:, 0]
        null += np.bincount(_steps(relabelled).ravel(), minlength=n_steps)
    n_as_large = np.cumsum(null[::-1])[::-1]
    return scores, n_as_large[_steps(scores)] / max(null.sum(), 1)


def _steps(scores: np.ndarray) -> np.ndarray:
    """Round magnitudes, so that the null is a histogram whatever the number of relations."""
    return np.rint(np.abs(scores) * _STEPS_PER_UNIT).astype(np.intp)


def _residuals(present: np.ndarray, measured: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Fit each relation's intercept by bisection, which cannot overshoot as Newton's steps can."""
    intercepts = np.zeros((len(present), 1))
    for step in 16 * 0.5 ** np.arange(30):
        residuals = (present - expit(intercepts + offsets)) * measured
        intercepts += step * np.sign(residuals.sum(axis=1, keepdims=True))
    varies = present.any(axis=1) & (measured & ~present).any(axis=1)
    return residuals * varies[:, np.newaxis]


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
