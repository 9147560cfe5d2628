"""Read what a function needs from its signature: positional inputs and keyword-only settings."""

import inspect
from collections.abc import Callable, Collection, Mapping
from inspect import Parameter
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from scintime_bench.core.errors import InputError, quote_some, suggest

NUMBER = int | float | None
IMPLIED_BY_DEFAULT: dict[type, object] = {bool: bool | None, int: NUMBER, float: NUMBER}
"""How a setting with no annotation is checked."""


def requested_inputs(function: Callable[..., Any], valid: Collection[str]) -> dict[str, bool]:
    """Map each positional name to whether the function cannot do without that input."""
    inputs = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is Parameter.KEYWORD_ONLY:
            continue
        if name not in valid or parameter.kind is not Parameter.POSITIONAL_OR_KEYWORD:
            raise InputError(
                f"{inspect.getfile(inspect.unwrap(function))} asks for the input {name!r}, but the "
                f"inputs are {quote_some(valid, limit=20)}. Put settings after a `*`."
            )
        inputs[name] = parameter.default is Parameter.empty
    return inputs


def setting_parameters(*functions: Callable[..., Any]) -> dict[str, Parameter]:
    """Return the keyword-only parameters of the functions."""
    return {
        name: parameter
        for function in functions
        for name, parameter in _signature(function).parameters.items()
        if parameter.kind is Parameter.KEYWORD_ONLY
    }


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function, eval_str=True)
    except NameError:
        # An annotation names something that is imported only for type checkers.
        return inspect.signature(function)


def with_defaults(
    parameters: Mapping[str, Parameter], values: Mapping[str, Any], *, owner: str
) -> dict[str, Any]:
    """Lay `values` over the defaults. A setting with neither is "???", as in Hydra."""
    for name in values:
        if name not in parameters:
            raise InputError(f"{owner} has no setting {name!r}. {suggest(name, parameters)}")
    return {
        name: values.get(name, "???" if parameter.default is Parameter.empty else parameter.default)
        for name, parameter in parameters.items()
    }


def check_settings(
    parameters: Mapping[str, Parameter], values: Mapping[str, Any], *, owner: str
) -> dict[str, Any]:
    """Return every setting, with each given value checked against its annotation."""
    settings = with_defaults(parameters, values, owner=owner)
    for name, value in settings.items():
        if isinstance(value, str) and value == "???":
            raise InputError(f"{owner} needs a value for its setting {name!r}.")
        default = parameters[name].default
        # Configs turn tuples into lists, which must not make a default look like a new value.
        if repr(value).replace("[", "(").replace("]", ")") == repr(default):
            settings[name] = default
        else:
            settings[name] = _convert(value, parameters[name], owner)
    return settings


def _is_numeric(annotation: Any) -> bool:
    """Tell whether it allows only numbers, with or without a range, and perhaps None."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _is_numeric(parts[0])
    if origin in (Union, UnionType):
        return all(part is NoneType or _is_numeric(part) for part in parts)
    return annotation in (int, float)


def _convert(value: Any, parameter: Parameter, owner: str) -> Any:
    annotation, refusal = parameter.annotation, f"{owner} cannot take {parameter.name}={value!r}."
    if annotation is Parameter.empty or isinstance(annotation, str):
        annotation = IMPLIED_BY_DEFAULT.get(type(parameter.default))
    if annotation is None:
        return value
    if isinstance(value, bool) and _is_numeric(annotation):
        raise InputError(f"{refusal} It should be a number.")
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    config = ConfigDict(
        arbitrary_types_allowed=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )
    adapter = TypeAdapter(annotation, config=config)
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"]
    try:
        # One value stands for a list of one, so that `penalties=0.01,0.02` sweeps.
        return adapter.validate_python([value])
    except ValidationError:
        raise InputError(f"{refusal} {reason}.") from None
