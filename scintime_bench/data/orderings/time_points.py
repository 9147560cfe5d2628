"""Order cells by the time at which they were collected."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, UnsuitableDataError, quote_some, require
from scintime_bench.data.orderings.metadata import as_label, metadata_column

# The "-" of "day -1" is a sign, but that of "day-1" is a hyphen.
_NUMBER = re.compile(r"(?:(?<![^\s_])-)?(?:\d+(?:\.\d+)?|(?<!\w)\.\d+)(?:e[+-]\d+)?")


def time_points(
    dataset: Dataset, *, column: str | None = None, order: Sequence[str] = ()
) -> pd.DataFrame:
    """Read times from a metadata column of numbers, or of labels such as "E8.5" or "day 2".

    `order`, or an ordered categorical, ranks any labels. They are then one step apart, unless
    they hold numbers that rise in that order. A cell without a label is left out.
    """
    values = metadata_column(dataset, column, setting="column")
    labels = values.astype(object).dropna().map(as_label)
    labels = labels[labels != ""]
    if labels.empty:
        raise UnsuitableDataError(f"Column {column!r} of {dataset.name!r} is empty. Name another.")
    if not order and isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        order = list(values.cat.categories)
    found = sorted(set(labels))
    times = _times_in_order(found, order, column) if order else _times_in_labels(found, column)
    return labels.map(times).astype(np.float64).reindex(dataset.cells).to_frame("time_points")


def _times_in_labels(labels: Sequence[str], column: str | None) -> dict[str, float]:
    """Take the one number in each label, provided that the words around it are always the same."""
    fix = "List the labels from first to last with 'pseudotime.order=[A,B]'."
    numbers = {label: _NUMBER.findall(label) for label in labels}
    unclear = [label for label in labels if len(numbers[label]) != 1]
    require(not unclear, f"Column {column!r}: no single time in {quote_some(unclear)}. {fix}")
    by_wording = {_wording(label): label for label in labels}
    require(
        len(by_wording) == 1,
        f"Column {column!r}: {quote_some(by_wording.values())} may be in different units. {fix}",
    )
    return {label: float(numbers[label][0]) for label in labels}


def _wording(label: str) -> str:
    """Reduce "Day 1", "day_2" and "days 3" to the same text."""
    return re.sub(r"(?<=[a-z]{2})s\b|[\s_]", "", _NUMBER.sub("#", label).casefold())


def _times_in_order(
    labels: Sequence[str], order: Sequence[str], column: str | None
) -> dict[str, float]:
    listed = pd.Index([as_label(label) for label in order])
    require(
        listed.is_unique,
        f"pseudotime.order repeats {quote_some(listed[listed.duplicated()])}. List each once.",
    )
    unlisted = [label for label in labels if label not in listed]
    require(
        not unlisted,
        f"Column {column!r} has {quote_some(unlisted)}, which pseudotime.order lacks. Add them.",
    )
    steps = {label: float(step) for step, label in enumerate(listed)}
    try:
        times = _times_in_labels(list(listed), column)
    except InputError:
        return steps
    return times if (np.diff(list(times.values())) > 0).all() else steps
