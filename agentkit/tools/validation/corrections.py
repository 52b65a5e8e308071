"""Turn validation errors into corrections. `expected` is schema notation; the sentences are in prompts/."""

import functools
import json
import operator
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from agentkit.messages import Correction
from agentkit.tools.schema.shapes import format_shape
from agentkit.tools.values import InvalidValueError, format_json_path, format_value, join_names, truncate_text

if TYPE_CHECKING:
    from jsonschema import ValidationError

_OPERATORS = {"minimum": ">=", "maximum": "<=", "exclusiveMinimum": ">", "exclusiveMaximum": "<"}
_MAX_BRANCH_ERRORS = 30
_MIN_SIMILARITY = 0.5


def find_nearest_name(name: str, candidates: Collection[str]) -> str | None:
    """Return the candidate that `name` was most likely meant to be."""
    best = max(candidates, key=lambda candidate: get_similarity(name, candidate), default=None)
    if best is not None and get_similarity(name, best) >= _MIN_SIMILARITY:
        return best
    word = name[:100].lower()
    return next((c for c in candidates if len(word) > 2 and (word in c.lower() or c.lower() in word)), None)


def get_similarity(first: str, second: str) -> float:
    """Return the Dice coefficient of the names' letters and bigrams. difflib takes ten times as long."""
    left, right = _get_ngrams(first[:100].lower()), _get_ngrams(second[:100].lower())
    return 2 * len(left & right) / (len(left) + len(right))


@functools.lru_cache(maxsize=4096)
def _get_ngrams(word: str) -> frozenset[str]:
    return frozenset([*word, *map(operator.add, " " + word, word + " ", strict=False)])


def explain_invalid_value(error: InvalidValueError, tool: str | None) -> Correction:
    if error.limit:
        return Correction("limit", tool, "$", error.got, error.expected)
    return Correction("invalid_value", tool, format_json_path(error.path), error.got, error.expected)


def explain_unknown_key(
    tool: str, path: Sequence[str | int], declared: Collection[str], suggestion: str | None
) -> Correction:
    name = truncate_text(str(path[-1]))
    return Correction(
        "unknown_argument", tool, format_json_path(path), name, join_names(declared), suggestion
    )


def explain_error(error: ValidationError, tool: str) -> Iterator[Correction]:
    path, keyword = error.absolute_path, error.validator
    schema: Any = error.schema
    value: Any = error.instance
    if keyword in ("required", "dependentRequired"):
        expected = format_shape(schema.get("properties", {}).get(path[-1], True))
        yield Correction("missing_argument", tool, format_json_path(path), "", expected)
    elif keyword == "additionalProperties":
        declared = schema.get("properties", {})
        omitted = [key for key in declared if key not in value]
        missing = [key for key in schema.get("required", ()) if key in omitted]
        suggestion = find_nearest_name(str(path[-1]), omitted) or (missing[0] if len(missing) == 1 else None)
        yield explain_unknown_key(tool, path, declared, suggestion)
    elif branch_errors := _get_intended_branch_errors(error):
        for branch_error in branch_errors[:_MAX_BRANCH_ERRORS]:
            yield from explain_error(branch_error, tool)
    else:
        yield Correction(
            "invalid_value", tool, format_json_path(path), format_value(value), _format_expected(error)
        )


def _get_intended_branch_errors(error: ValidationError) -> list[ValidationError]:
    """Return the errors of the one union branch that has the value's type and discriminator, if any."""
    grouped: dict[Any, list[ValidationError]] = {}
    for inner in error.context or ():
        grouped.setdefault(next(iter(inner.relative_schema_path), None), []).append(inner)
    branches = [errors for errors in grouped.values() if all(e.validator != "type" or e.path for e in errors)]
    if len(branches) > 1:
        branches = [errors for errors in branches if not any(map(_is_discriminator_error, errors))]
    return branches[0] if len(branches) == 1 else []


def _is_discriminator_error(error: ValidationError) -> bool:
    choices: Any = error.validator_value
    return len(error.path) == 1 and (
        error.validator == "const" or (error.validator == "enum" and len(choices) == 1)
    )


def _format_expected(error: ValidationError) -> str:
    keyword, constraint = str(error.validator), error.validator_value
    if keyword in ("type", "enum", "const", "anyOf", "None") or (keyword == "oneOf" and error.context):
        return format_shape(error.schema)
    if keyword == "oneOf":  # Several branches matched.
        return f"oneOf {format_shape(error.schema)}"
    if keyword in _OPERATORS:
        return f"{format_shape(error.schema)} {_OPERATORS[keyword]} {constraint}"
    text = constraint if isinstance(constraint, str) else json.dumps(constraint, default=repr)
    return f"{keyword} {truncate_text(text)}"
