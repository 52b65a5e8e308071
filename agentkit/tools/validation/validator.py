"""jsonschema, made safe for untrusted schemas: nothing is fetched, and no check can hang."""

import itertools
import json
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import jsonschema
import referencing
from jsonschema import Draft202012Validator, ValidationError

from agentkit.errors import UsageError
from agentkit.tools.schema.keywords import APPLICATORS, MAP_APPLICATORS
from agentkit.tools.schema.references import Reference
from agentkit.tools.validation.formats import FORMAT_CHECKS
from agentkit.tools.validation.patterns import compile_pattern, get_remaining_time, matches_pattern
from agentkit.tools.values import format_json_path, make_json_key

type Errors = Iterator[ValidationError]


def _check_format(validator: Any, name: str, value: Any, schema: Any) -> Errors:
    if isinstance(value, str) and name in FORMAT_CHECKS and not FORMAT_CHECKS[name](value):
        yield ValidationError("invalid format")


def _check_pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Errors:
    if isinstance(value, str) and not matches_pattern(pattern, value):
        yield ValidationError("no match")


def _check_pattern_properties(validator: Any, patterns: Any, value: Any, schema: Any) -> Errors:
    for name in value if isinstance(value, dict) else ():
        for pattern, member in patterns.items():
            if matches_pattern(pattern, name):
                yield from validator.descend(value[name], member, path=name)


def _check_additional_properties(validator: Any, additional: Any, value: Any, schema: Any) -> Errors:
    patterns = schema.get("patternProperties", ())
    for name in value if isinstance(value, dict) else ():
        if name not in schema.get("properties", ()) and not any(matches_pattern(p, name) for p in patterns):
            if additional is False:
                yield ValidationError("unknown", path=[name])
            else:
                yield from validator.descend(value[name], additional, path=name)


def _check_required(validator: Any, names: Any, value: Any, schema: Any) -> Errors:
    if isinstance(value, dict):
        yield from (ValidationError("missing", path=[name]) for name in names if name not in value)


def _check_dependent_required(validator: Any, dependencies: Any, value: Any, schema: Any) -> Errors:
    for name in value if isinstance(value, dict) else ():
        yield from _check_required(validator, dependencies.get(name, ()), value, schema)


def _check_reference(validator: Any, reference: Reference, value: Any, schema: Any) -> Errors:
    get_remaining_time()
    yield from validator.descend(value, reference.target)


def _check_multiple_of(validator: Any, divisor: Any, value: Any, schema: Any) -> Errors:
    """In binary floating point, 19.99 is no multiple of 0.01."""
    if type(value) in (int, float) and Fraction(Decimal(repr(value))) % Fraction(Decimal(repr(divisor))):
        yield ValidationError("not a multiple")


def _check_unique_items(validator: Any, unique: bool, value: Any, schema: Any) -> Errors:
    """The stock check takes quadratic time on objects."""
    if unique and isinstance(value, list) and len(set(map(make_json_key, value))) < len(value):
        yield ValidationError("duplicate items")


_Validator = jsonschema.validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator,
    {
        "$ref": _check_reference,
        "additionalProperties": _check_additional_properties,
        "dependentRequired": _check_dependent_required,
        "format": _check_format,
        "multipleOf": _check_multiple_of,
        "pattern": _check_pattern,
        "patternProperties": _check_pattern_properties,
        "required": _check_required,
        "uniqueItems": _check_unique_items,
    },
)


def _build_metaschema() -> dict[str, Any]:
    """Constrain the keywords that are applied. The official metaschema's dynamic references are slow."""
    metaschema: dict[str, Any] = {"type": ["object", "boolean"]}
    schema_map = {"type": "object", "additionalProperties": metaschema}
    names = {"type": "array", "items": {"type": "string"}}
    bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
    counts = [end + noun for end in ("min", "max") for noun in ("Length", "Items", "Contains", "Properties")]
    metaschema["properties"] = {
        **dict.fromkeys(APPLICATORS, metaschema),
        **dict.fromkeys([*MAP_APPLICATORS, "$defs"], schema_map),
        **{
            keyword: {"type": "array", "items": metaschema, "minItems": 1}
            for keyword in ("allOf", "anyOf", "oneOf", "prefixItems")
        },
        **{keyword: {"type": "number"} for keyword in bounds},
        **{keyword: {"type": "integer", "minimum": 0} for keyword in counts},
        "patternProperties": schema_map | {"propertyNames": {"format": "regex"}},
        "pattern": {"type": "string", "format": "regex"},
        "format": {"type": "string"},
        "description": {"type": "string"},
        "enum": {"type": "array"},
        "multipleOf": {"type": "number", "exclusiveMinimum": 0},
        "uniqueItems": {"type": "boolean"},
        "required": names,
        "dependentRequired": {"type": "object", "additionalProperties": names},
    }
    metaschema["properties"] = dict(sorted(metaschema["properties"].items()))
    return metaschema


_SCHEMA_FORMATS = jsonschema.FormatChecker([])
_SCHEMA_VALIDATOR = Draft202012Validator(_build_metaschema(), format_checker=_SCHEMA_FORMATS)


@_SCHEMA_FORMATS.checks("regex", ValueError)
def _is_pattern(value: object) -> bool:
    return not isinstance(value, str) or compile_pattern(value) is not None


def check_schema(schema: dict[str, Any]) -> None:
    """Raise UsageError unless `Validator` can apply the normalised `schema` safely."""
    if error := next(_SCHEMA_VALIDATOR.iter_errors(schema), None):
        raise UsageError(f"at {format_json_path(error.absolute_path)}, {error.message:.200}")
    text = json.dumps(schema, default=repr)
    if '"unevaluatedProperties":' in text and '"patternProperties":' in text:
        # jsonschema would match those patterns again by itself, with no timeout.
        raise UsageError("unevaluatedProperties cannot be combined with patternProperties")


class Validator:
    """Validates against a normalised schema or one of its subschemas."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self._root = _Validator(schema, registry=referencing.Registry())

    def list_errors(self, value: Any, subschema: Any, limit: int) -> list[ValidationError]:
        return list(itertools.islice(self._root.evolve(schema=subschema).iter_errors(value), limit))

    def is_valid(self, value: Any, subschema: Any) -> bool:
        return not self.list_errors(value, subschema, 1)
