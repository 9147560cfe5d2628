"""A ranking, reduced to the steps at which it finds true edges."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Steps:
    """One entry for each group of tied candidates that holds a true edge, best first."""

    n_above: np.ndarray
    """Candidates ranked strictly above the group."""
    n_called: np.ndarray
    """Candidates in or above the group."""
    n_found: np.ndarray
    """True edges in or above the group."""
    n_pairs: int

    @property
    def n_true(self) -> int:
        return int(self.n_found[-1])

    @property
    def n_gained(self) -> np.ndarray:
        """True edges in the group."""
        return _gains(self.n_found)

    @property
    def precision(self) -> np.ndarray:
        return self.n_found / self.n_called

    @property
    def recall(self) -> np.ndarray:
        return self.n_found / self.n_true


def find_steps(scores: np.ndarray, true_scores: np.ndarray, *, n_pairs: int, n_true: int) -> Steps:
    """Place the true edges among the ascending `scores` of the predicted candidates.

    `true_scores` is the part of `scores` that belongs to true edges, in any order. The rest of
    the `n_pairs` candidates and `n_true` true edges were not predicted, and tie for last.
    """
    ordered = np.sort(true_scores)
    starts_tie = np.ones(len(ordered), dtype=bool)
    starts_tie[1:] = ordered[1:] != ordered[:-1]
    firsts = starts_tie.nonzero()[0][::-1]
    levels, n_found = ordered[firsts], len(ordered) - firsts
    n_above = len(scores) - scores.searchsorted(levels, side="right")
    n_called = len(scores) - scores.searchsorted(levels, side="left")
    if len(true_scores) < n_true:
        n_above = np.append(n_above, len(scores))
        n_called = np.append(n_called, n_pairs)
        n_found = np.append(n_found, n_true)
    return Steps(n_above, n_called, n_found, n_pairs)


def mean_precision(steps: Steps, *, recall_limit: float = 1.0) -> float:
    """Return the area under the precision-recall steps up to `recall_limit`, over that limit."""
    widths = _gains(np.minimum(steps.recall, recall_limit)) / recall_limit
    return float((widths * steps.precision).sum())


def area_under_roc(steps: Steps) -> float:
    """Return the chance that a true edge outranks a false one; a tie counts a half."""
    n_false = steps.n_pairs - steps.n_true
    if n_false == 0:
        return float("nan")
    n_gained = steps.n_gained
    n_false_above = steps.n_above - (steps.n_found - n_gained)
    n_false_called = steps.n_called - steps.n_found
    n_beaten = n_false - (n_false_above + n_false_called) / 2
    return float((n_gained * n_beaten).sum() / (steps.n_true * n_false))


def expected_true_in_top(steps: Steps, n_top: int) -> float:
    """Count the true edges among the best `n_top`, averaged over all the ways to break ties."""
    n_inside = np.clip(n_top - steps.n_above, 0, steps.n_called - steps.n_above)
    return float(np.sum(steps.n_gained * (n_inside / (steps.n_called - steps.n_above))))


def precision_recall_curve(
    steps: Steps, *, recall_limit: float, max_points: int = 1000
) -> pd.DataFrame:
    """Return `recall` and `precision` from recall 0. Each precision holds back to the point before.

    A long curve is thinned, with half of its points at or below `recall_limit`.
    """
    recall = np.append(0.0, steps.recall)
    precision = np.append(steps.precision[0], steps.precision)
    kept = np.arange(len(recall))
    if len(recall) > max_points:
        n_early = np.count_nonzero(recall <= recall_limit)
        early = np.linspace(0, n_early - 1, max_points // 2)
        late = np.linspace(min(n_early, kept[-1]), kept[-1], max_points // 2)
        kept = np.unique(np.rint(np.append(early, late)).astype(np.intp))
    return pd.DataFrame({"recall": recall[kept], "precision": precision[kept]})


def _gains(totals: np.ndarray) -> np.ndarray:
    """Return `np.diff(totals, prepend=0)`, whose overhead would count once for each regulator."""
    gains = totals.copy()
    gains[1:] -= totals[:-1]
    return gains
