"""Build the lagged design matrix that all the targets of an ensemble member share."""

from dataclasses import dataclass

import numpy as np

from scintime_bench.algorithms.granger.simd import kernel, padded_zeros
from scintime_bench.algorithms.granger.smoothing import Smoother

CONSTANT = 1e-6
"""A column is constant if its deviation is below this share of its gene's largest value.

The far tail of a kernel is never exactly flat. Scaled to unit variance it would pass for a
predictor, with a coefficient large enough to take the top rank from every real edge.
"""

_ENTRIES_AT_ONCE = 2**18
_MIN_GENES_AT_ONCE = 24


@dataclass(frozen=True, eq=False)
class Design:
    """One member's regressions. Every gene is a target, and the first ones are the regulators."""

    padded_columns: np.ndarray
    """`columns`, each followed by zeros."""
    scales: np.ndarray
    """The deviation over all rows by which each column was divided."""
    floors: np.ndarray
    """The deviation of each stored column below which it is constant."""
    responses: np.ndarray
    """(n_genes, n_rows) expression."""
    kept: np.ndarray
    """(n_genes, n_rows): the rows on which each target is fitted."""
    n_lags: int
    n_regulators: int

    @property
    def columns(self) -> np.ndarray:
        """(n_genes * n_lags, n_rows) float32, gene by gene; shifted, of unit deviation or zero."""
        return self.padded_columns[:, : self.kept.shape[1]]

    @property
    def regulator_columns(self) -> np.ndarray:
        """The regulators' `padded_columns`."""
        return self.padded_columns[: self.n_regulators * self.n_lags]

    def count_columns(self, targets: np.ndarray) -> np.ndarray:
        """Return how many columns each target has: its own lags and the other regulators'."""
        return self.n_lags * (self.n_regulators + (targets >= self.n_regulators))

    def centred_responses(self, targets: np.ndarray) -> np.ndarray:
        """Return the targets' expression, centred over their kept rows and zero elsewhere."""
        kept, responses = self.kept[targets], self.responses[targets]
        # Subtracting a kept value first leaves a constant response at exactly zero.
        first = np.take_along_axis(responses, kept.argmax(axis=1, keepdims=True), axis=1)
        shifted = (responses - first) * kept
        n_kept = np.maximum(kept.sum(axis=1, keepdims=True), 1)
        return (shifted - shifted.sum(axis=1, keepdims=True) / n_kept) * kept


def scale_pseudotime(pseudotime: np.ndarray) -> np.ndarray:
    """Scale so that the latest time is 100, shifting first only if some are negative."""
    shifted = pseudotime - min(np.nanmin(pseudotime), 0)
    return 100 * shifted / np.nanmax(shifted)


def has_enough_rows(times: np.ndarray, *, step: float, n_lags: int) -> bool:
    """Tell whether more cells follow the longest lag than own lags and a mean can fit exactly."""
    return bool(np.count_nonzero(times > step * n_lags) > n_lags + 1)


def build_design(
    values: np.ndarray,
    mask: np.ndarray,
    times: np.ndarray,
    *,
    n_regulators: int,
    step: float,
    n_lags: int,
    width: float,
) -> Design:
    """Smooth every gene at `n_lags` earlier times, for each cell later than the longest lag.

    `values` and `mask` are (n_genes, n_cells), with the cells in order of `times`. Column (j, l)
    at row i is the mean of gene j's kept cells c under exp(-(t_i - l step - t_c)^2 / width).
    """
    first_row = int(np.searchsorted(times, step * n_lags, side="right"))
    n_genes, n_rows = len(values), len(times) - first_row
    queries = times[first_row:] - step * np.arange(1, n_lags + 1)[:, np.newaxis]
    smoother = Smoother(times, queries.ravel(), width=width)
    limits = CONSTANT * np.repeat(np.maximum(values.max(axis=1), -values.min(axis=1)), n_lags)

    columns = padded_zeros(n_genes * n_lags, n_rows, dtype=np.float32)
    scales = np.empty(len(columns))
    n_at_once = max(_MIN_GENES_AT_ONCE, _ENTRIES_AT_ONCE // queries.size)
    for start in range(0, n_genes, n_at_once):
        genes = slice(start, start + n_at_once)
        part = slice(start * n_lags, (start + n_at_once) * n_lags)
        lagged = smoother.average(values[genes], mask[genes]).reshape(-1, n_lags, n_rows)
        # A rare gene's column is flat but for a bump. Moving the flat part to zero, as a median
        # does and a mean does not, lets float32 serve the targets that drop the bump's rows.
        sample = np.sort(lagged[..., :: max(1, n_rows // 8)])
        shifts = sample[..., sample.shape[-1] // 2].flatten()
        _standardise(lagged, shifts, limits[part], scales[part], columns[part])
    return Design(
        padded_columns=columns,
        scales=scales,
        floors=limits / scales,
        responses=np.ascontiguousarray(values[:, first_row:]),
        kept=np.ascontiguousarray(mask[:, first_row:]),
        n_lags=n_lags,
        n_regulators=n_regulators,
    )


@kernel
def _standardise(
    lagged: np.ndarray, shifts: np.ndarray, limits: np.ndarray, scales: np.ndarray, out: np.ndarray
) -> None:
    """Shift and scale the columns whose deviation is above its limit, and skip the others."""
    _, n_lags, n_rows = lagged.shape
    for column, shift in enumerate(shifts):
        values, stored = lagged[column // n_lags, column % n_lags], out[column]
        total = squares = 0.0
        for row in range(n_rows):
            total += values[row] - shift
            squares += (values[row] - shift) ** 2
        variance = squares / n_rows - (total / n_rows) ** 2
        scales[column] = 1.0
        if variance > limits[column] ** 2:
            scales[column] = np.sqrt(variance)
            scaling = 1 / scales[column]
            for row in range(n_rows):
                value = (values[row] - shift) * scaling
                # Squares of smaller values would be subnormal in float32, which is slow.
                stored[row] = value if abs(value) > 1e-15 else 0.0
