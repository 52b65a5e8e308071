"""Composed schemas in listings, shapes, constraints and corrections."""

import copy
import json
from typing import Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel

from agentkit import Call, Tool, Toolbox, UsageError, tool
from agentkit.prompting.listing import fields, list_tool
from agentkit.tools.constraints import simplify, to_gbnf
from agentkit.tools.schema.shapes import format_shape

STRING, INTEGER = {"type": "string"}, {"type": "integer"}


def make_object(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def list_lines(schema):
    return list_tool(Tool("f", "", schema)).splitlines()[1:]


def check_arguments(schema, arguments):
    return Toolbox([Tool("f", "", schema)]).check("f", arguments)


class Card(BaseModel):
    kind: Literal["card"]
    number: str


class Bank(BaseModel):
    """A bank transfer."""

    kind: Literal["bank"]
    iban: str


class Node(BaseModel):
    label: str
    children: list[Node] = []


@tool
def pay(method: Card | Bank, retries: int = 3, note: str | None = None): ...


@tool
def draw(tree: Node, grid: list[list[Card]], accounts: dict[str, Bank]): ...


def test_listing_shows_union_variants_and_defaults():
    assert list_tool(pay).splitlines()[1:] == [
        "- method (object)",
        "  variant 1:",
        '    - kind ("card")',
        "    - number (string)",
        "  variant 2: A bank transfer.",
        '    - kind ("bank")',
        "    - iban (string)",
        "- retries? (integer, default 3)",
        "- note? (string)",
    ]


def test_listing_shows_recursive_types_nested_arrays_and_map_values():
    assert list_tool(draw).splitlines()[1:] == [
        "- tree (Node = object)",
        "  - label (string)",
        "  - children? ([Node], default [])",
        "- grid ([[object]])",
        '  - kind ("card")',
        "  - number (string)",
        "- accounts (object)",
        "  - <key> (object): A bank transfer.",
        '    - kind ("bank")',
        "    - iban (string)",
    ]


def test_shape_shows_nested_fields():
    assert format_shape(pay.parameters) == (
        '{"method": {"kind": "card", "number": string} | {"kind": "bank", "iban": string},'
        ' "retries"?: integer, "note"?: string}'
    )
    assert (
        format_shape(draw.parameters["properties"]["tree"]) == 'Node = {"label": string, "children"?: [Node]}'
    )


def test_long_shape_omits_only_nested_optional_fields():
    nested = {"properties": {f"option_{i}": STRING for i in range(50)}, "required": ["option_7"]}
    assert format_shape(make_object(a=nested)) == '{"a": {"option_7": string, ...}}'


def test_correction_describes_the_intended_variant():
    toolbox = Toolbox([pay])
    (missing_field,) = toolbox.check("pay", {"method": {"kind": "bank"}})
    assert (missing_field.kind, missing_field.path) == ("missing_argument", "$.method.iban")
    for arguments in {}, {"method": {}}, {"method": 5}:
        (correction,) = toolbox.check("pay", arguments)
        assert '"number": string' in correction.expected and '"iban": string' in correction.expected


A, B = make_object(a=STRING), make_object(b=INTEGER)
BOTH = {"a": "x", "b": 1}


@pytest.mark.parametrize(
    ("schema", "shape"),
    [
        ({"allOf": [A, B]}, '{"a": string, "b": integer}'),
        (A | {"$ref": "#/$defs/b", "$defs": {"b": B}}, '{"a": string, "b": integer}'),
        (
            A | {"oneOf": [B, make_object(c=STRING)]},
            '{"a": string, "b": integer} | {"a": string, "c": string}',
        ),
        (
            {"properties": {"a": STRING, "b": INTEGER}, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]},
            '{"a": string, "b"?: integer} | {"a"?: string, "b": integer}',
        ),
    ],
)
def test_composed_root_is_shown_constrained_and_callable(schema, shape):
    def function(a=None, b=None, c=None): ...

    composed = Tool("f", "", schema, function)
    assert format_shape(composed.parameters) == shape
    constraint = Draft202012Validator(simplify(composed.parameters))
    assert constraint.is_valid(BOTH) and not constraint.is_valid({})
    assert Toolbox([composed]).check("f", BOTH) == Call("f", BOTH)
    assert [c.kind for c in Toolbox([composed]).check("f", BOTH | {"z": []})] == ["unknown_argument"]


def test_fields_merges_all_of():
    assert fields(Tool("f", "", {"allOf": [A, B]}).parameters) == [("a", STRING, True), ("b", INTEGER, True)]


@pytest.mark.parametrize(
    "condition",
    [{"if": {"required": ["a"]}, "then": B}, {"dependentSchemas": {"a": B}}, {"dependencies": {"a": ["b"]}}],
)
def test_conditionally_required_field_is_listed_and_allowed_by_the_constraint(condition):
    parameters = Tool("f", "", A | condition).parameters
    assert list_lines(parameters)[-1] in ("  - b (integer)", "if a: required b")
    assert Draft202012Validator(simplify(parameters)).is_valid(BOTH)
    assert [(c.kind, c.path) for c in check_arguments(parameters, {"a": "x"})] == [
        ("missing_argument", "$.b")
    ]


def test_constraint_covers_map_values():
    simplified = simplify({"type": "object", "additionalProperties": INTEGER})
    assert not Draft202012Validator(simplified).is_valid({"a": "x"})
    assert 'string ":" ws integer' in to_gbnf(simplified)


@pytest.mark.parametrize(
    ("root_id", "identifier", "reference"),
    [
        (None, {"$anchor": "count"}, "#count"),
        (None, {"$id": "#count"}, "#count"),
        (None, {"$id": "count.json"}, "count.json"),
        ("https://example.test/a/root.json", {"$id": "b/count.json"}, "https://example.test/a/b/count.json"),
        ("urn:example:root", {}, "urn:example:root#/$defs/n"),
    ],
)
def test_reference_by_anchor_or_id_is_resolved(root_id, identifier, reference):
    schema = make_object(x={"$ref": reference}) | {"$id": root_id, "$defs": {"n": INTEGER | identifier}}
    assert Tool("f", "", schema).parameters == make_object(x=INTEGER)


def test_reference_cycle_through_an_already_visited_definition_is_rejected():
    schema = make_object(x={"$ref": "#/$defs/b"}) | {"allOf": [{"$ref": "#/$defs/b"}]}
    with pytest.raises(UsageError, match="without end"):
        Tool("f", "", schema | {"$defs": {"b": {"allOf": [{"$ref": "#"}], "type": "object"}}})


def test_recursion_through_an_alias_is_validated():
    definitions = {"node": {"properties": {"n": INTEGER, "next": {"$ref": "#/$defs/alias"}}}}
    schema = {"$ref": "#/$defs/node", "$defs": definitions | {"alias": {"$ref": "#/$defs/node"}}}
    assert check_arguments(schema, {"next": {"next": {"n": "x"}}})[0].path == "$.next.next.n"


def test_copied_schema_keeps_its_references():
    tree = copy.deepcopy(draw.parameters)["properties"]["tree"]
    assert format_shape(tree).startswith('Node = {"label"')


@pytest.mark.parametrize(
    "make_level",
    [
        lambda child: make_object(left=child, right=child),
        lambda child: {"anyOf": [make_object(left=child), make_object(right=child)]},
        lambda child: {"allOf": [make_object(left=child), make_object(right=child)]},
        lambda child: make_object(left=child) | child,
    ],
)
def test_shared_definitions_are_not_expanded_exponentially(make_level):
    definitions = {f"d{i}": make_level({"$ref": f"#/$defs/d{i + 1}"}) for i in range(12)}
    definitions["d12"] = make_object(leaf=STRING | {"description": "x" * 500})
    parameters = Tool("f", "", make_object(x={"$ref": "#/$defs/d0"}) | {"$defs": definitions}).parameters
    # Expanded, the schema would have 4096 leaves and over two million characters.
    for text in json.dumps(parameters), "\n".join(list_lines(parameters)), format_shape(parameters):
        assert "leaf" in text and len(text) < 30_000
    assert len(to_gbnf(simplify(parameters))) < 100_000
    assert len(check_arguments(parameters, {})[0].expected) < 30_000
