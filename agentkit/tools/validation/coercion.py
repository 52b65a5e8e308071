"""Lossless, schema-directed coercion. A value that the schema accepts as it is never changes."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from agentkit.tools.schema.flattening import list_branches
from agentkit.tools.schema.keywords import CANONICAL_TYPES
from agentkit.tools.validation.patterns import get_remaining_time
from agentkit.tools.values import (
    KEYWORD_VALUES,
    MAX_DEPTH,
    MAX_NUMBER_LENGTH,
    STRICT_JSON,
    TYPE_NAMES,
    InvalidValueError,
    Numeral,
    Raw,
    format_value,
    make_depth_error,
    read_float,
    read_integer,
    truncate_text,
)

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]{1,4})?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LIST_LIKE = re.compile(
    r"""\s*+(?:\[(?:\s*+["'{\[\d]|[^\]]*+\Z|.*\]\s*+\Z)|\(\s*["']|.*["']\]\s*\Z)""", re.DOTALL
)
_ECHOED_KEYWORDS = {"type", "value", "description", "title", "enum", "default", "format", "pattern", "items"}
_ECHOED_KEYWORDS |= {
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minItems",
    "maxItems",
    "required",
}
_PYTHON_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|True|False|None|[\[{]\s*+,|,(?=\s*+[\]}])""")
_PYTHON_KEYWORDS = {"True": "true", "False": "false", "None": "null", ",": ""}
_ANY: dict[str, Any] = {}


class Coercion:
    """One pass over one call's arguments. The result is plain JSON that shares nothing with the input."""

    def __init__(self, is_valid: Callable[[Any, Any], bool]) -> None:
        self.repairs: list[str] = []
        self._is_valid = is_valid
        self._wrapping: set[tuple[int, int]] = set()

    def coerce_value(self, value: Any, schema: Any, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise make_depth_error()
        if type(schema) is not dict:
            schema = _ANY
        if "$ref" in schema:
            get_remaining_time()
            return self.coerce_value(value, schema["$ref"].target, depth)
        if type(value) is Raw:
            value = self._type_raw_text(value, schema, depth)
        if "allOf" in schema:
            for part in schema["allOf"]:
                value = self.coerce_value(value, part, depth)
        if "anyOf" in schema or "oneOf" in schema:
            value = self._coerce_union(value, schema.get("anyOf") or schema["oneOf"], depth)
        types = schema.get("type") or _get_enum_types(schema)
        if TYPE_NAMES.get(type(value)) != types:
            original, value = (
                value,
                self._convert_type(value, schema, (types,) if type(types) is str else types),
            )
            if type(value) is list and value and value[0] is original:
                return self._coerce_wrapped_value(value, schema, depth)
        if type(value) is str:
            if not value.isascii() and _SURROGATE.search(value):
                raise InvalidValueError(format_value(value), "valid Unicode")
            return self._match_choice(value, schema["enum"]) if "enum" in schema else value
        if type(value) is dict:
            return self._coerce_object(value, schema, depth)
        if type(value) is list:
            return self._coerce_array(value, schema, depth)
        if type(value) is float and not math.isfinite(value):
            raise InvalidValueError(format_value(value), "finite number")
        return value

    def _type_raw_text(self, text: Raw, schema: dict[str, Any], depth: int) -> Any:
        """Return the JSON value that `text` spells if `schema` accepts it as a non-string, or else `text`."""
        types, word = _list_allowed_types(schema), text.strip()
        if "string" not in types:
            return _unquote_text(text, types)
        if word in ("null", "None"):
            choices = {str(choice).lower() for choice in schema.get("enum", [word]) if choice is not None}
            return text if word.lower() in choices else None
        try:
            parsed = STRICT_JSON.decode(word) if len(types) > 1 else None
            name = "number" if isinstance(parsed, float) else TYPE_NAMES[type(parsed)]
            if name in ("string", "null") or not types & {name, "number" if name == "integer" else name}:
                return text
            if type(parsed) is Numeral and self._is_valid(str(text), schema):  # 1.10 may be a version.
                return text
            is_valid = self._is_valid(Coercion(self._is_valid).coerce_value(parsed, schema, depth), schema)
        except ValueError, RecursionError, InvalidValueError:
            return text
        return parsed if is_valid else text

    def _coerce_object(self, value: dict[Any, Any], schema: dict[str, Any], depth: int) -> Any:
        properties = schema.get("properties", _ANY)
        if "value" in value and "value" not in properties and properties and _is_schema_echo(value):
            return self._record_repair("schema_echo", self.coerce_value(value["value"], schema, depth + 1))
        other = _ANY if "patternProperties" in schema else schema.get("additionalProperties")
        members = {}
        for name, original in value.items():
            member = properties.get(name, other)
            try:
                if not isinstance(name, str) or (not name.isascii() and _SURROGATE.search(name)):
                    raise InvalidValueError(format_value(name), "valid Unicode")
                item = self.coerce_value(original, member, depth + 1)
            except InvalidValueError as error:
                error.path.insert(0, name)
                raise
            optional = item is None and name in properties and name not in schema.get("required", ())
            if optional and not self._is_valid(None, properties[name]):
                self.repairs.append("null_dropped")
            else:
                members[str(name)] = item
        return members

    def _coerce_array(self, value: list[Any], schema: dict[str, Any], depth: int) -> list[Any]:
        first, rest = schema.get("prefixItems", ()), schema.get("items")
        items: list[Any] = []
        try:
            for index, item in enumerate(value):
                items.append(self.coerce_value(item, first[index] if index < len(first) else rest, depth + 1))
        except InvalidValueError as error:
            error.path.insert(0, len(items))
            raise
        return items

    def _coerce_wrapped_value(self, wrapped: list[Any], schema: dict[str, Any], depth: int) -> list[Any]:
        """Coerce a value that was wrapped in a list. A recursive schema would wrap it without end."""
        if (key := (id(wrapped[0]), id(schema))) in self._wrapping:
            raise InvalidValueError(format_value(wrapped[0]), "array")
        self._wrapping.add(key)
        try:
            return self._coerce_array(wrapped, schema, depth)
        finally:
            self._wrapping.remove(key)

    def _coerce_union(self, value: Any, branches: list[Any], depth: int) -> Any:
        """Choose the branch that needs the fewest repairs."""
        if (
            type(value) is Raw
            and value.strip() in ("null", "None")
            and self._is_valid_for_any(None, branches)
        ):
            return None
        if _is_rounded(value) and self._is_valid_for_any(
            value.text, branches
        ):  # Pydantic's schema for Decimal.
            return self._record_repair("number_to_string", value.text)
        previous, best = self.repairs, None
        for branch in branches:
            self.repairs = []
            try:
                candidate = self.coerce_value(value, branch, depth)
            except InvalidValueError as error:
                if error.limit:
                    raise
                continue
            cost = len(self.repairs) + self.repairs.count("lone_value")
            if (best is None or cost < best[0]) and self._is_valid(candidate, branch):
                best = cost, candidate, self.repairs
                if not cost:
                    break
        self.repairs = previous + best[2] if best else previous
        return best[1] if best else value

    def _is_valid_for_any(self, value: Any, branches: list[Any]) -> bool:
        return any(self._is_valid(value, branch) for branch in branches)

    def _convert_type(self, value: Any, schema: dict[str, Any], types: Any) -> Any:
        """Convert `value` to one of `types`, or leave it for validation to reject."""
        if isinstance(value, str):
            if type(value) is Raw and not types and ("anyOf" in schema or "oneOf" in schema):
                return str(value)
            return self._convert_text(value, schema, types)
        if isinstance(value, tuple):
            value = list(value)
        name = "number" if isinstance(value, float) else TYPE_NAMES.get(type(value))
        if name is None:
            raise InvalidValueError(format_value(value), "JSON value")
        if "string" in types and _is_rounded(value):
            return self._record_repair("number_to_string", value.text)
        if not types or name in types or (name == "integer" and "number" in types):
            return float(value) if name == "number" else value
        if name == "object" and _is_schema_echo(value) and not _accepts_echo_as_item(schema):
            return self._record_repair("schema_echo", self._convert_type(value["value"], schema, types))
        if name in ("integer", "number") and (name == "integer" or math.isfinite(value)):
            text = value.text if type(value) is Numeral else repr(value)
            if "integer" in types and (integer := _parse_exact_integer(text)) is not None:
                return integer
            if "string" in types:
                return self._record_repair("number_to_string", text)
            if "integer" in types and value.is_integer():
                raise InvalidValueError(
                    truncate_text(text), "integer"
                )  # As a float, 5.00000000000000001 would pass.
        if "array" in types and value is not None:
            return self._record_repair("lone_value", [value])
        return float(value) if name == "number" else value

    def _convert_text(self, text: str, schema: dict[str, Any], types: Any) -> Any:
        raw, word = type(text) is Raw, text.strip()
        if raw and word in ("null", "None") and ("string" not in types or "null" in types):
            return None
        if raw and "enum" in schema and text not in schema["enum"]:
            text = word
        if "string" in types or (not types and not raw):
            return str(text)
        read = _parse_text(word, types or TYPE_NAMES.values())
        if read is not None:
            if not raw:
                self.repairs.append("json_in_string" if isinstance(read, list | dict) else "string_to_scalar")
            return self._convert_type(read, schema, types)
        if "array" in types and word and not _LIST_LIKE.match(text):
            return self._record_repair("lone_value", [text])
        return str(text)

    def _match_choice(self, text: str, choices: list[Any]) -> Any:
        if text in choices:
            return text
        matches = [choice for choice in choices if isinstance(choice, str) and choice.lower() == text.lower()]
        return self._record_repair("enum_case", matches[0]) if len(matches) == 1 else text

    def _record_repair(self, repair: str, value: Any) -> Any:
        self.repairs.append(repair)
        return value


def _parse_text(text: str, types: Any) -> Any:
    """Parse `text` as a boolean, number, array or object. Return None unless it is one of `types`."""
    if text[:1] in ("[", "{"):
        expected = "array" if text[0] == "[" else "object"
        return _parse_container(text) if expected in types else None
    if "boolean" in types and len(text) <= 5 and text.lower() in KEYWORD_VALUES:
        return KEYWORD_VALUES[text.lower()]
    if ("number" in types or "integer" in types) and (number := _NUMBER.fullmatch(text)):
        if not number.lastindex:
            return read_integer(text)
        value = read_float(text)
        if "number" not in types:
            return _parse_exact_integer(text)
        return value if Decimal(repr(value)) == Decimal(text) else None
    return None


def _unquote_text(text: Raw, types: set[str]) -> Raw:
    """Undo up to two levels of JSON string encoding, which GLM applies, if that reveals one of `types`."""
    decoded = text.strip()
    for _ in range(2):
        if '"' not in decoded:
            break
        try:
            decoded = json.loads(decoded if decoded.startswith('"') else f'"{decoded}"')
        except ValueError:
            break
        if _parse_text(decoded, types) is not None:
            return Raw(decoded)
    return text


def _parse_container(text: str) -> Any:
    """Parse JSON, or the `str` of a Python list or dict, which chat templates print and models copy."""
    try:
        with suppress(ValueError):
            return STRICT_JSON.decode(text)
        with suppress(ValueError):
            # Rewriting tokens, unlike `ast`, keeps the spelling of numbers: 1.10 may be a version.
            return None if "\\" in text else STRICT_JSON.decode(_PYTHON_TOKEN.sub(_to_json_token, text))
    except RecursionError:
        raise make_depth_error() from None
    return None


def _to_json_token(token: re.Match[str]) -> str:
    if token[0][0] in "'\"":
        return json.dumps(token[0][1:-1])
    return _PYTHON_KEYWORDS.get(token[0], token[0])


def _is_rounded(number: float) -> bool:
    """Return whether a float lost digits of the numeral that the model wrote."""
    try:
        return type(number) is Numeral and Decimal(repr(number)) != Decimal(number.text)
    except InvalidOperation:  # The exponent is out of range.
        return False


def _parse_exact_integer(text: str) -> int | None:
    """Return the integer that equals a numeral exactly, or None."""
    if not _NUMBER.fullmatch(text):
        return None
    number = Decimal(text)
    return int(number) if number.adjusted() < MAX_NUMBER_LENGTH and number == int(number) else None


def _list_allowed_types(schema: dict[str, Any]) -> set[str]:
    """Return the type names that any branch of `schema` states."""
    names: set[str] = set()
    for branch in list_branches(schema):
        types = branch.keywords.get("type") or _get_enum_types(branch.keywords)
        names.update([types] if isinstance(types, str) else types)
    return names


def _get_enum_types(schema: dict[str, Any]) -> Any:
    if "enum" in schema:
        return {TYPE_NAMES.get(type(choice)) for choice in schema["enum"]}
    return (TYPE_NAMES.get(type(schema["const"])),) if "const" in schema else ()


def _is_schema_echo(value: dict[str, Any]) -> bool:
    """Return whether `value` is wrapped in its own schema, as small models write it."""
    name = value.get("type")
    return (
        "value" in value
        and isinstance(name, str)
        and name.lower() in CANONICAL_TYPES
        and value.keys() <= _ECHOED_KEYWORDS
    )


def _accepts_echo_as_item(schema: dict[str, Any]) -> bool:
    """Return whether `{"type": ..., "value": ...}` could be an item of this array in its own right."""
    items = schema.get("items")
    return (
        isinstance(items, dict)
        and items.get("type") == "object"
        and "value" in items.get("properties", ["value"])
    )
