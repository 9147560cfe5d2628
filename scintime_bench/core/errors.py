"""The errors that a user can fix, and help with wording them."""

import difflib
import sysconfig
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

Value = TypeVar("Value")


class InputError(ValueError):
    """Bad input. The message is one line: what was found, where, and the fix."""


class UnsuitableDataError(InputError):
    """Valid data that one method or ordering cannot use. A sweep skips that row and goes on."""


class MethodError(RuntimeError):
    """A method ran, but gave no usable network."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """Return a sentence with the nearest valid name, or with all of them if none is near."""
    by_folded = {option.casefold(): option for option in sorted(valid)}
    if nearest := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    if not by_folded:
        return "There are none."
    return f"Choose from {quote_some(by_folded.values(), limit=30)}."


def pick(kind: str, name: str, available: Mapping[str, Value]) -> Value:
    """Look a name up, suggesting the nearest if it is unknown."""
    if name not in available:
        raise InputError(f"There is no {kind} {name!r}. {suggest(str(name), available)}")
    return available[name]


def quote_some(names: Iterable[object], *, limit: int = 5) -> str:
    """Quote the first few names, and count the rest."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def require(condition: object, message: str) -> None:
    """Raise `InputError` unless the condition holds."""
    if not condition:
        raise InputError(message)


def describe_crash(error: BaseException) -> str:
    """Name an unexpected error, with the last line of the user's own code that led to it."""
    libraries = [str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib"))]
    places = [
        f" ({Path(frame.filename).name}, line {frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_file()
        and not any(map(Path(frame.filename).is_relative_to, libraries))
    ]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"
