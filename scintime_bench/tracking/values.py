"""Put names and values into the forms that MLflow accepts."""

import json
import math
import re
import time
from collections.abc import Mapping
from numbers import Real
from typing import Any

from mlflow.entities import Metric, Param

MAX_VALUE_LENGTH = 6000


def mlflow_key(name: str) -> str:
    """Replace what MLflow refuses in a key, as one bad key would lose its whole batch."""
    return re.sub(r"[^\w\-. /]|\.(?=\.)|(?<=/)[./]|[./]$", "_", name)[:250]


def as_text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value, default=str))[:MAX_VALUE_LENGTH]


def as_params(values: Mapping[str, Any]) -> list[Param]:
    return [Param(mlflow_key(key), as_text(value)) for key, value in values.items()]


def as_metrics(values: Mapping[str, Any]) -> list[Metric]:
    """Keep the finite numbers."""
    now_ms = int(time.time() * 1000)
    return [
        Metric(mlflow_key(key), float(value), now_ms, 0)
        for key, value in values.items()
        if isinstance(value, Real) and math.isfinite(value)
    ]
