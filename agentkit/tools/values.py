"""JSON values as a model wrote them, and their limits."""

import json
from collections.abc import Collection, Hashable
from typing import Any, cast

MAX_DEPTH = 100  # Real arguments nest a few levels; validation takes several stack frames for each.
MAX_NUMBER_LENGTH = 1000  # Converting digits to an integer takes quadratic time.
_MAX_SHOWN_LENGTH = 120
_MAX_LISTED = 30

KEYWORD_VALUES = {"true": True, "false": False, "null": None, "none": None}
TYPE_NAMES: dict[type, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
    list: "array",
    dict: "object",
}


class Raw(str):
    """Text that was written without quotes, so that only the schema can say what type it has."""

    __slots__ = ()


class Numeral(float):
    """A float with its source text: given for a string, `1.10` must not become "1.1"."""

    __slots__ = ("text",)
    text: str


class InvalidValueError(Exception):
    """A value that no schema may accept, or a limit that was passed."""

    def __init__(self, got: str, expected: str, *, limit: bool = False) -> None:
        self.got, self.expected, self.limit = got, expected, limit
        self.path: list[str | int] = []


def make_depth_error() -> InvalidValueError:
    return InvalidValueError("", f"nesting <= {MAX_DEPTH} levels", limit=True)


def read_integer(text: str) -> int:
    if len(text) > MAX_NUMBER_LENGTH:
        raise _make_length_error(text)
    return int(text)


def read_float(text: str) -> float:
    if len(text) > MAX_NUMBER_LENGTH:
        raise _make_length_error(text)
    number = float(text)
    if repr(number) == text:
        return number
    numeral = Numeral(number)
    numeral.text = text
    return numeral


def _make_length_error(text: str) -> InvalidValueError:
    return InvalidValueError(
        truncate_text(text), f"number length <= {MAX_NUMBER_LENGTH} characters", limit=True
    )


def read_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object. A key may come twice only with the same value."""
    members = dict(pairs)
    if len(members) != len(pairs):
        for key, value in pairs:
            if value is not members[key] and not json_equal(value, members[key]):
                raise InvalidValueError(
                    ", ".join(f"{format_value(key)}: {format_value(item)}" for item in (value, members[key])),
                    "unique keys",
                )
    return members


def json_equal(left: Any, right: Any) -> bool:
    """Compare JSON values: key order is free and `5` equals `5.0`, but `true` is not `1`."""
    return make_json_key(left) == make_json_key(right)


def make_json_key(value: Any) -> Hashable:
    """Return a key for sets and dicts. Two keys are equal exactly if their values are `json_equal`."""
    if isinstance(value, dict):
        return frozenset((key, make_json_key(item)) for key, item in value.items())
    if isinstance(value, list):
        return (list, *map(make_json_key, value))
    return (bool, value) if isinstance(value, bool) else cast(Hashable, value)


STRICT_JSON = json.JSONDecoder(object_pairs_hook=read_object, parse_float=read_float, parse_int=read_integer)
_encode = json.JSONEncoder(ensure_ascii=False, default=repr).encode


def truncate_text(text: str) -> str:
    """Truncate a model's text, and escape lone surrogates, for a correction."""
    short = text if len(text) <= _MAX_SHOWN_LENGTH else text[:_MAX_SHOWN_LENGTH] + "..."
    return short if short.isascii() else short.encode("utf-8", "backslashreplace").decode()


def format_value(value: Any) -> str:
    """Return `value` as truncated JSON."""
    try:
        return truncate_text(_encode(value))
    except RecursionError, ValueError, TypeError:
        return "..."


def format_json_path(steps: Any) -> str:
    """Format a sequence of keys and indexes as `$.attendees[0].email`."""
    return "$" + "".join(
        f".{truncate_text(step)}"
        if isinstance(step, str) and step.isidentifier()
        else f"[{format_value(step)}]"
        for step in steps
    )


def join_names(names: Collection[str], separator: str = ", ") -> str:
    """Join names for a message. A long list ends in an ellipsis."""
    return separator.join([*names][:_MAX_LISTED] + ["..."] * (len(names) > _MAX_LISTED))
