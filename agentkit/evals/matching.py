"""The patterns of a suite: which values an argument accepts, and what an answer must mention."""

import json
import unicodedata
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any

import regex

from agentkit.errors import UsageError
from agentkit.tools.values import Numeral, json_equal

OPERATORS = ("$one_of", "$not", "$regex", "$contains", "$exact", "$any", "$optional", "$unordered")
_TEXT_OPERATORS = OPERATORS[:4]
_MAX_UNORDERED = 7  # Every order is tried.
_REGEX_SECONDS = 2
# Digits inside an identifier, such as the 7 of "web-07" or "A7", are not a number that the text states.
_NUMBER = regex.compile(r"(?<![A-Za-z\d]|[A-Za-z\d]-|\d[.,])[-−]?\d+(?:[.,\u00a0\u202f]\d+)*")
_GROUPED = regex.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?|-?\d+(\.\d+)?")


def accepts(pattern: Any, value: Any) -> bool:
    """Return whether an argument's value fits. Strings are compared without case, accents or extra spaces."""
    operator, operand = _parse_operator(pattern)
    match operator:
        case "$any":
            return True
        case "$exact":
            return json_equal(operand, value)
        case "$optional":
            return value is None or accepts(operand, value)
        case "$contains":
            return mentions(operand, to_text(value))
        case "$unordered":
            return isinstance(value, list) and any(accepts(list(one), value) for one in permutations(operand))
        case str():
            return _apply_operator(operator, operand, value, accepts)
    if isinstance(pattern, dict):
        return isinstance(value, dict) and not list_wrong_keys(pattern, value)
    if isinstance(pattern, list):
        return (
            isinstance(value, list)
            and len(value) == len(pattern)
            and all(map(accepts, pattern, value, strict=True))
        )
    if isinstance(value, str) and pattern is not None:  # YAML makes a number of an unquoted ID or postcode.
        return _normalize_text(to_text(pattern)) == _normalize_text(value)
    return json_equal(pattern, value)


def list_wrong_keys(pattern: dict[str, Any], value: dict[str, Any]) -> list[str]:
    """Return the keys of `value` that do not match `pattern` or are not in it, and those that are missing."""
    mismatched_keys = [
        key
        for key, one in pattern.items()
        if not (accepts(one, value[key]) if key in value else is_optional(one))
    ]
    return [*mismatched_keys, *(key for key in value if key not in pattern)]


def mentions(pattern: Any, text: str) -> bool:
    """Return whether a text holds a phrase, from the start of a word, or a number in any usual spelling."""
    operator, operand = _parse_operator(pattern)
    if operator == "$contains":
        return mentions(operand, text)
    if operator:
        return _apply_operator(operator, operand, text, mentions)
    if isinstance(pattern, list):
        return all(mentions(one, text) for one in pattern)
    if not isinstance(pattern, str):
        return pattern in _parse_numbers(text)
    phrase = _normalize_text(pattern)
    start = r"(?<![a-z\d])" if regex.match(r"[a-z\d]", phrase) else ""
    end = r"(?!\d)" if phrase[-1].isdigit() else ""
    return regex.search(start + regex.escape(phrase) + end, _normalize_text(text)) is not None


def is_object_pattern(pattern: Any) -> bool:
    return isinstance(pattern, dict) and _parse_operator(pattern)[0] is None


def is_optional(pattern: Any) -> bool:
    return _parse_operator(pattern)[0] == "$optional"


def validate_pattern(pattern: Any, *, text: bool = False) -> None:
    """Raise `UsageError` for a malformed pattern. With `text`, validate it as a pattern for `mentions`."""
    operator, operand = _parse_operator(pattern)
    allowed = _TEXT_OPERATORS if text else OPERATORS
    if operator is None:
        if isinstance(pattern, dict) and (text or any(key.startswith("$") for key in pattern)):
            raise UsageError(f"{format_json(pattern)} must have one key, from {', '.join(allowed)}")
        if text and (pattern is None or isinstance(pattern, bool) or not _normalize_text(str(pattern))):
            raise UsageError(f"{format_json(pattern)} is not a phrase or a number to look for")
        inner = (
            pattern.values() if isinstance(pattern, dict) else pattern if isinstance(pattern, list) else ()
        )
        for one in inner:
            validate_pattern(one, text=text)
    elif operator not in allowed:
        raise UsageError(f"{operator} does not apply to text. Use {', '.join(allowed)}")
    elif operator in ("$one_of", "$unordered") and not (isinstance(operand, list) and operand):
        raise UsageError(f"{operator} takes a list that is not empty")
    elif operator == "$unordered" and len(operand) > _MAX_UNORDERED:
        raise UsageError(f"$unordered takes at most {_MAX_UNORDERED} items")
    elif operator == "$any" and operand is not True:
        raise UsageError("$any takes the value true")
    elif operator == "$regex":
        try:
            regex.compile(operand)
        except (regex.error, TypeError) as error:
            raise UsageError(f"{format_json(operand)} is not a regular expression: {error}") from None
    elif operator != "$exact":
        validate_pattern(operand, text=text or operator == "$contains")


def to_text(value: Any) -> str:
    """Return a value as it was written: the version 1.10 is not 1.1."""
    return (
        value.text if isinstance(value, Numeral) else value if isinstance(value, str) else format_json(value)
    )


def format_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _parse_operator(pattern: Any) -> tuple[str | None, Any]:
    if isinstance(pattern, dict) and len(pattern) == 1 and (key := next(iter(pattern))) in OPERATORS:
        return key, pattern[key]
    return None, None


def _apply_operator(operator: str, operand: Any, value: Any, test: Callable[[Any, Any], bool]) -> bool:
    if operator == "$one_of":
        return any(test(one, value) for one in operand)
    if operator == "$not":
        return not test(operand, value)
    text = to_text(value)
    try:
        return regex.search(operand, text, regex.IGNORECASE, timeout=_REGEX_SECONDS) is not None
    except TimeoutError:
        raise UsageError(f"The pattern {operand} took over {_REGEX_SECONDS} seconds. Simplify it.") from None


def _normalize_text(text: str) -> str:
    # Only Latin accents go: in other scripts a mark makes another letter.
    plain = regex.sub(r"(?<=[a-z])\p{Mn}+", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(unicodedata.normalize("NFC", plain).replace("’", "'").split())


def _parse_numbers(text: str) -> Iterator[float]:
    """Yield both interpretations of each number, since 1,234.5 is 1.234,5 in much of the world."""
    for found in _NUMBER.findall(text):
        digits = regex.sub(r"\s", "", found).replace("−", "-")
        swapped = digits.translate(str.maketrans(".,", ",."))
        candidates = [one for one in (digits, swapped) if _GROUPED.fullmatch(one)]
        yield from (float(one.replace(",", "")) for one in candidates)
