"""Score each regulator's ranking of its own targets, which hubs cannot inflate."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scintime_bench.scoring import curve
from scintime_bench.scoring.candidates import Candidates

COLUMNS = ["regulator", "n_true", "n_candidates", "average_precision", "auroc"]


def score_regulators(
    candidates: Candidates, by_regulator: Sequence[np.ndarray], true_scores: np.ndarray
) -> pd.DataFrame:
    """Return a line for each regulator that has a true edge.

    `by_regulator` has each judged regulator's ascending scores, and `true_scores` one a true pair.
    """
    lines = []
    for name, scores, n_pairs, (start, stop) in zip(
        candidates.genes[candidates.regulators],
        by_regulator,
        candidates.n_pairs_by_regulator,
        candidates.spans(candidates.true_pairs),
        strict=True,
    ):
        if n_true := stop - start:
            own = true_scores[start:stop]
            steps = curve.find_steps(scores, own[own != 0], n_pairs=n_pairs, n_true=n_true)
            areas = curve.mean_precision(steps), curve.area_under_roc(steps)
            lines.append((name, n_true, n_pairs, *areas))
    return pd.DataFrame(lines, columns=COLUMNS)
