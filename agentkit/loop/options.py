"""Validate the sampling options and the system prompt of an `Agent`."""

import inspect
import math
from annotationlib import Format
from collections.abc import Callable
from typing import Any

from agentkit.errors import UsageError

type SystemPrompt = str | Callable[[Any], str] | Callable[[], str]

# The type, minimum and maximum of each sampling option.
_SAMPLING_RANGES: dict[str, tuple[type, float, float]] = {
    "seed": (int, 0, 2**32 - 1),
    "top_p": (float, 0, 1),
    "top_k": (int, 0, math.inf),
    "min_p": (float, 0, 1),
    "presence_penalty": (float, -2, 2),
    "frequency_penalty": (float, -2, 2),
}


def validate_sampling(**options: float | None) -> dict[str, float]:
    sampling = {name: value for name, value in options.items() if value is not None}
    for name, value in sampling.items():
        kind, minimum, maximum = _SAMPLING_RANGES[name]
        if isinstance(value, bool) or not isinstance(value, (int, kind)) or not minimum <= value <= maximum:
            expected = "an integer" if kind is int else "a number"
            raise UsageError(f"{name} must be {expected} from {minimum} to {maximum}, not {value!r}.")
    return sampling


def validate_system(system: SystemPrompt | None) -> SystemPrompt | None:
    if system is None or isinstance(system, str):
        return system
    if not callable(system) or _count_required_parameters(system) > 1:
        raise UsageError(f"system must be a string, or a function of the caller, not {system!r:.60}.")
    return system


def render_system(system: Any, caller: Any) -> str:
    if not callable(system):
        return system or ""
    text = system(caller) if _count_required_parameters(system) else system()
    if not isinstance(text, str):
        raise UsageError(f"The system function returned {text!r:.60}. Return a string.")
    return text


def _count_required_parameters(function: Callable[..., Any]) -> int:
    parameters = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
    return sum(item.default is item.empty and item.kind is not item.VAR_KEYWORD for item in parameters)
