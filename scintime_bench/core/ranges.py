"""Annotations for numbers with a range, so that a bad setting is refused before any work."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Annotated, Any, TypeAlias


@dataclass(frozen=True, kw_only=True)
class Range:
    """The limits of `pydantic.Field`, without pydantic's import in every job's time and memory."""

    gt: float | None = None
    ge: float | None = None
    lt: float | None = None
    le: float | None = None

    def __get_pydantic_core_schema__(self, source: type, handler: Callable[[type], Any]) -> Any:
        limits = {name: limit for name, limit in asdict(self).items() if limit is not None}
        return handler(source) | limits


Count: TypeAlias = Annotated[int, Range(ge=1)]
Positive: TypeAlias = Annotated[float, Range(gt=0)]
NonNegative: TypeAlias = Annotated[float, Range(ge=0)]
Probability: TypeAlias = Annotated[float, Range(ge=0, le=1)]
BelowOne: TypeAlias = Annotated[float, Range(ge=0, lt=1)]
