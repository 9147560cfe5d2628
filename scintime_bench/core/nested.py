"""Nested settings, made fit to be written out."""

import json
from collections.abc import Mapping
from typing import Any


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Turn `{"a": {"b": 1}}` into `{"a.b": 1}`."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        name = f"{prefix}{key}"
        flat |= flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def plain(value: object) -> Any:
    """Return a copy that strict JSON can hold: NaN becomes None, and other objects text."""
    return json.loads(json.dumps(value, default=str), parse_constant=lambda _: None)
