"""The JSON Schema keywords that hold subschemas, and the spellings of type names."""

from collections.abc import Mapping
from typing import Any

TYPE_ALIASES = {
    "object": "dict dictionary map hashmap",
    "array": "list tuple set arraylist",
    "string": "str char text",
    "integer": "int long",
    "number": "float double decimal",
    "boolean": "bool",
    "null": "none nonetype",
}
CANONICAL_TYPES = {alias: name for name, text in TYPE_ALIASES.items() for alias in (name, *text.split())}

# In-place applicators describe the same value as their parent, and child applicators a member of it.
IN_PLACE_APPLICATORS = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}
CHILD_APPLICATORS = {
    *("properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("items", "prefixItems", "unevaluatedItems", "contains"),
}
APPLICATORS = IN_PLACE_APPLICATORS | CHILD_APPLICATORS
MAP_APPLICATORS = {"properties", "patternProperties", "dependentSchemas"}
DEFINITION_KEYWORDS = ("$defs", "definitions")
ANNOTATIONS = {"description", "default", "title", "examples", "deprecated"}


def list_subschemas(schema: Mapping[str, Any]) -> list[Any]:
    """Return the direct subschemas under every applicator of `schema`."""
    subschemas: list[Any] = []
    for keyword, value in schema.items():
        if keyword in MAP_APPLICATORS and isinstance(value, Mapping):
            subschemas += value.values()
        elif keyword in APPLICATORS:
            subschemas += value if isinstance(value, list | tuple) else [value]
    return subschemas
