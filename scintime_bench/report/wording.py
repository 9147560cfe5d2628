"""How the report writes metrics, numbers and lists."""

import math
from collections.abc import Iterable

import pandas as pd

MISSING = "\N{EN DASH}"
TITLES = {
    "average_precision": "Average precision",
    "early_precision": "Early precision",
    "early_recall": "Early recall",
    "top_k_precision": "Top-k precision",
    "top_k_precision_ratio": "Early precision ratio",
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "early_auprc": "Early AUPRC",
}


def in_sentence(metric: str) -> str:
    """Name a metric in the middle of a sentence."""
    title = TITLES[metric]
    return title if title.isupper() else title[0].lower() + title[1:]


def entry_name(entry: str, *, is_control: bool) -> str:
    """Name an entry, and say if it is a control."""
    return f"{entry} (control)" if is_control else entry


def decimals(values: Iterable[float]) -> int:
    """Return the decimals that give the largest of a column three significant digits."""
    largest = max((abs(value) for value in values if pd.notna(value)), default=0)
    if largest > 1:
        return 2
    return min(max(2 - math.floor(math.log10(largest or 1)), 3), 6)


def format_p(p_value: float, *, prefix: bool = False) -> str:
    """Write a p-value, alone or as "p = 0.012"."""
    if pd.isna(p_value):
        return MISSING
    if p_value < 0.001:
        return "p < 0.001" if prefix else "< 0.001"
    return f"{'p = ' if prefix else ''}{p_value:.3f}"


def format_seconds(seconds: float) -> str:
    """Write a runtime, which may be missing but is never zero."""
    if pd.isna(seconds):
        return MISSING
    if seconds < 0.01:
        return "< 0.01"
    return f"{seconds:,.{2 if seconds < 10 else 1 if seconds < 100 else 0}f}"


def counted(number: int, noun: str) -> str:
    """Write "1 seed" or "4 seeds"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[object], *, limit: int = 1000) -> str:
    """Write "a, b and c", and count those beyond the limit."""
    words = [str(name) for name in names]
    if len(words) > limit:
        words[limit:] = [f"{len(words) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
