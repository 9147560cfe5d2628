"""Choose ONIDsc's one penalty from cross-validated lassos of each gene on the others."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scintime_bench.algorithms.granger.cross_validation import cross_validate
from scintime_bench.algorithms.granger.masks import name_keys, salt_keys
from scintime_bench.core.errors import UnsuitableDataError

MIN_NONZERO = 4
_N_BINS = 30


@dataclass(frozen=True, eq=False)
class PenaltySearch:
    """The modes over genes of two penalties, which bound the optimal range."""

    best_mode: float
    one_se_mode: float
    genes: pd.DataFrame
    """`gene`, its `best_penalty` of least error, and the largest within a standard error of that,
    `one_se_penalty`."""
    curves: pd.DataFrame
    """`gene, penalty, error, standard_error`: held-out mean squared error along each path."""

    @property
    def penalty(self) -> float:
        """The geometric mean of the modes. The paper picks a value between them by eye."""
        return math.sqrt(self.best_mode * self.one_se_mode)


def search_penalty(expression: pd.DataFrame, seed: int, *, max_genes: int = 300) -> PenaltySearch:
    """Cross-validate up to `max_genes` genes, drawn by seed and name, each on all the others.

    Genes that are constant or have fewer than four non-zero values are left out altogether.
    """
    values = expression.to_numpy(dtype=np.float64).T
    usable = np.flatnonzero(
        (np.count_nonzero(values, axis=1) >= MIN_NONZERO) & (np.ptp(values, axis=1) > 0)
    )
    if len(usable) < 2:
        raise UnsuitableDataError(
            f"The penalty search needs 2 varying genes with {MIN_NONZERO} or more non-zero values, "
            f"and found {len(usable)}. Set the penalties yourself, such as penalties=[0.01]."
        )
    keys = salt_keys(name_keys(expression.columns[usable]), ("search", int(seed)))
    shuffled = usable[np.argsort(keys)]
    names = expression.columns[shuffled[:max_genes]].to_numpy()
    curves = cross_validate(np.ascontiguousarray(values[shuffled]), np.arange(len(names)))

    best, one_se = curves.choose()
    genes = pd.DataFrame({"gene": names, "best_penalty": best, "one_se_penalty": one_se})
    fitted = ~np.isnan(curves.errors)
    points = pd.DataFrame(
        {
            "gene": np.repeat(names, fitted.sum(axis=1)),
            "penalty": curves.penalties[fitted],
            "error": curves.errors[fitted],
            "standard_error": curves.standard_errors[fitted],
        }
    )
    return PenaltySearch(
        best_mode=histogram_mode(best),
        one_se_mode=histogram_mode(one_se),
        genes=genes.sort_values("gene", ignore_index=True),
        curves=points.sort_values("gene", kind="stable", ignore_index=True),
    )


def histogram_mode(values: np.ndarray) -> float:
    """Return the centre of the fullest of 30 equal bins, the lowest if several tie.

    Values above three times the 90th percentile are dropped, or one of them would set the width.
    """
    typical = values[values <= 3 * np.percentile(values, 90)]
    if np.ptp(typical) <= 1e-9 * typical.max():
        return float(typical[0])
    counts, edges = np.histogram(typical, bins=_N_BINS)
    fullest = counts.argmax()
    return float(edges[fullest] + edges[fullest + 1]) / 2
