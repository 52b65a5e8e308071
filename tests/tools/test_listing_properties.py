"""Seeded properties of every function that presents a schema. A fuzzer imports these tests."""

import itertools
import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from agentkit import Tool
from agentkit.prompting.listing import list_tool
from agentkit.tools.constraints import simplify, to_gbnf
from agentkit.tools.schema.shapes import format_shape

LEAVES = ("string", "integer", "enum")
CONTAINERS = ("object", "array", "tuple", "map", "pattern_map", "nullable", "union", "reference", "recursion")
OBJECT_PARTS = ("allOf", "anyOf", "oneOf", "extends", "if", "dependentRequired", "dependentSchemas")


class SchemaBuilder:
    """Builds a schema from a list of choices, and records each field name that it makes required."""

    def __init__(self, choices):
        self._choices = iter(choices)
        self._names = (f"f{number}x" for number in itertools.count())
        self.definitions = {}
        self.required, self.conditionally_required = [], []

    def build_root(self):
        return self._build_object(0, self.required) | {"$defs": self.definitions}

    def _choose(self, options):
        return options[next(self._choices, 0) % len(options)]

    def _add_definition(self, schema):
        name = f"D{len(self.definitions)}"
        style = self._choose(("pointer", "$anchor", "$id"))
        self.definitions[name] = schema if style == "pointer" else schema | {style: name}
        # An absolute `$id` keeps references valid inside a subschema that has its own base URI.
        if style == "$id":
            self.definitions[name]["$id"] = f"urn:test:{name}"
        references = {"pointer": f"urn:test:root#/$defs/{name}", "$anchor": f"urn:test:root#{name}"}
        return {"$ref": references.get(style, f"urn:test:{name}")}

    def _build_value(self, depth, required):
        kind = self._choose(LEAVES + CONTAINERS * 2 if depth < 5 else LEAVES)
        if kind in LEAVES:
            return {"enum": ["a", 1]} if kind == "enum" else {"type": kind}
        if kind == "object":
            return self._build_object(depth + 1, required)
        if kind == "recursion":
            return {"$ref": "urn:test:root"}
        inner = self._build_value(depth + 1, required)
        match kind:
            case "array":
                return {"type": "array", "items": inner}
            case "tuple":
                return {"type": "array", "prefixItems": [inner, self._build_value(depth + 1, required)]}
            case "map":
                return {"type": "object", "additionalProperties": inner}
            case "pattern_map":
                return {"type": "object", "patternProperties": {"^k": inner}}
            case "nullable":
                return {"anyOf": [inner, {"type": "null"}]}
            case "union":
                return {"oneOf": [inner, self._build_value(depth + 1, required)]}
        reference = self._add_definition(inner)
        return {"type": "array", "prefixItems": [reference, reference]}

    def _build_object(self, depth, required):
        name, optional = next(self._names), next(self._names)
        required.append(name)
        schema = self._choose(({"type": "object"}, {})) | {"required": [name]}
        if self._choose((True, True, False)):
            schema["properties"] = {key: self._build_value(depth, required) for key in (optional, name)}
        conditional = self.conditionally_required
        match part := self._choose((None, None, *OBJECT_PARTS) if depth < 5 else (None,)):
            case "allOf" | "anyOf" | "oneOf":
                schema[part] = [self._build_object(depth + 1, required) for _ in range(2)]
            case "extends":
                schema |= self._add_definition(self._build_object(depth + 1, required))
            case "if":
                schema["if"] = {"required": [optional]}
                schema |= {key: self._build_object(depth + 1, conditional) for key in ("then", "else")}
            case "dependentSchemas":
                schema[part] = {optional: self._build_object(depth + 1, conditional)}
            case "dependentRequired":
                conditional.append(next(self._names))
                schema[part] = {optional: conditional[-1:]}
        return schema


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.binary(min_size=8, max_size=60))
def test_every_required_field_appears_in_listing(choices):
    builder = SchemaBuilder(choices)
    tool = Tool("f", "", builder.build_root() | {"$id": "urn:test:root"})
    listing = list_tool(tool)
    # A name followed by "?" would be shown as optional.
    shown = set(re.findall(r"f\d+x(?!\?)", listing))
    assert shown >= {*builder.required, *builder.conditionally_required}, listing
    shape = format_shape(tool.parameters)
    assert "\n" not in shape
    if "..." not in shape:
        assert set(re.findall(r'"(f\d+x)":', shape)) >= set(builder.required), shape
    simplified = simplify(tool.parameters)
    assert "$ref" not in json.dumps(simplified)
    assert to_gbnf(simplified).startswith("root ::= ")
