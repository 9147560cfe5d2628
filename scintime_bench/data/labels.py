"""Turn labels into gene and cell names, and check them."""

import re
from collections.abc import Iterable

import pandas as pd

from scintime_bench.core.errors import InputError, quote_some

_MONTH = "(jan|feb|mar|mrz|mär|apr|may|jun|jul|aug|sept?|oct|okt|nov|dec|dez)"
# `Oct-4` and the worm's `sep-1` are genes, so a month that comes first needs two digits.
_DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}\.?([-./ ]\d+)?|{_MONTH}[- ]\d\d"
    r"|(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.](\d\d|\d{4}))([ T][\d:]+)?",
    re.IGNORECASE,
)


def as_names(labels: pd.Index | pd.Series, what: str) -> pd.Index:
    """Return labels as strings. `what` starts the error for a missing one."""
    codes, distinct = pd.factorize(labels.to_numpy())
    if (codes < 0).any():
        raise InputError(
            f"{what} number {codes.argmin() + 1} has no name. "
            "If a gene is called NA, read the table with keep_default_na=False."
        )
    return pd.Index([str(label) for label in distinct]).take(codes)


def require_unique(names: pd.Index, what: str) -> None:
    """Refuse names that appear twice. `what` is a plural, with its source."""
    if not names.is_unique:
        repeated = quote_some(names[names.duplicated()].unique())
        raise InputError(f"{what} appear more than once: {repeated}. Give each its own name.")


def find_dates(names: Iterable[str]) -> list[str]:
    """Return the names that a spreadsheet has turned into dates, as `Sept2` into `2-Sep`."""
    return [name for name in names if _DATE.fullmatch(name)]
