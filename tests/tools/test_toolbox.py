import copy
import json
import subprocess
import sys

import pytest

from agentkit import Call, Correction, Tool, Toolbox, UsageError
from agentkit.tools.validation import patterns
from agentkit.tools.values import Raw, json_equal


def check_value(schema, value, **root):
    parameters = {"properties": {"x": schema}, "required": ["x"], **root}
    return Toolbox([{"name": "f", "parameters": parameters}]).check("f", {"x": value})


def make_array(items):
    return {"type": "array", "items": items}


INTEGER, STRING, NULL = {"type": "integer"}, {"type": "string"}, {"type": "null"}
POINT = {"type": "object", "properties": {"a": INTEGER}, "required": ["a"], "additionalProperties": False}


@pytest.mark.parametrize("key", ["parameters", "input_schema", "inputSchema"])
def test_flat_and_wrapped_definitions_are_accepted(key):
    flat = {"name": "f", "description": "Do.", key: POINT}
    for definition in flat, {"type": "function", "function": flat}, {"type": "function", **flat}:
        (made,) = Toolbox([definition])
        assert (made.name, made.description, made.parameters) == ("f", "Do.", POINT)


def test_toolbox_supports_collection_protocol():
    class Helper:
        def as_tool(self):
            return Tool("c")

    toolbox = Toolbox([{"name": "a"}, Tool("b"), Helper()])
    assert (len(toolbox), "b" in toolbox, "B" in toolbox, toolbox["c"].name) == (3, True, False, "c")
    assert [tool.name for tool in toolbox.subset(["c", "a"])] == ["c", "a"]
    assert Toolbox([{"name": "a"}])["a"] is toolbox["a"]


def test_ambiguous_folded_name_requires_exact_match():
    toolbox = Toolbox([{"name": "get-x"}, {"name": "get_x"}])
    assert toolbox.check("functions.get-x", {}) == Call("get-x", {})
    assert toolbox.check("GET_X", {})[0].kind == "unknown_tool"


@pytest.mark.parametrize(
    ("given_schema", "normalised"),
    [
        ({"type": "dict"}, {"type": "object"}),
        ({"type": "tuple", "items": {"type": "float"}}, make_array({"type": "number"})),
        ({"type": "any"}, {}),
        ("String", STRING),
        ({"type": "str", "nullable": True}, {"type": ["string", "null"]}),
        ({"type": "array", "items": [INTEGER]}, {"type": "array", "prefixItems": [INTEGER]}),
        ({"minimum": 1, "exclusiveMinimum": True}, {"exclusiveMinimum": 1}),
        ({"type": "array", "enum": ["a"]}, make_array({"enum": ["a"]})),
        ({"properties": {"type": {"required": True}}}, {"properties": {"type": {}}, "required": ["type"]}),
        ({"$schema": "x", "default": {"type": "dict"}}, {"default": {"type": "dict"}}),
        ({"$ref": "#/definitions/n", "description": "N."}, {"type": "integer", "description": "N."}),
    ],
)
def test_schema_is_normalised(given_schema, normalised):
    parameters = {"type": "dict", "properties": {"x": given_schema}, "definitions": {"n": {"type": "int"}}}
    before = copy.deepcopy(parameters)
    made = Tool("f", "", parameters)
    assert made.parameters == {"type": "object", "properties": {"x": normalised}}
    assert parameters == before
    assert Tool("f", "", made.parameters).parameters == made.parameters


EXPONENTIAL_DEFINITIONS = {f"n{i}": {"allOf": [{"$ref": f"#/$defs/n{i + 1}"}] * 9} for i in range(9)} | {
    "n9": {}
}


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"properties": {"x": {"$ref": "https://example.com/s.json"}}}, "must point into the same schema"),
        ({"properties": {"x": {"$ref": "file:///s.json"}}}, "must point into the same schema"),
        ({"properties": {"x": {"$ref": "#/$defs/gone"}}}, "points at nothing"),
        ({"$ref": "#"}, "without end"),
        ({"$ref": "#/$defs/n0", "$defs": EXPONENTIAL_DEFINITIONS}, "limit of 50000"),
        (json.loads('{"not":' * 80 + "{}" + "}" * 80), "limit of 64"),
        ({"properties": {"x": {"type": "strnig"}}}, "not a type"),
        ({"properties": {"x": {"pattern": "("}}}, r"\$.properties.x.pattern"),
        ({"properties": {"x": {"pattern": "((a{999}){999}){999}"}}}, r"\$.properties.x.pattern"),
        ({"properties": {"x": {"minimum": "3"}}}, "minimum"),
        ({"properties": [], "required": "x"}, "properties|required"),
        ({"patternProperties": {"a": {}}, "unevaluatedProperties": False}, "cannot be combined"),
        ({"type": "string"}, "type object"),
        ({"city": {"type": "string"}}, 'inside "properties"'),
        ({"city": "string"}, 'inside "properties"'),
        ([{"name": "x"}], "JSON Schema object"),
    ],
)
def test_invalid_schema_is_rejected_on_construction(parameters, cause):
    with pytest.raises(UsageError, match=f"'f'.*({cause})"):
        Toolbox([{"name": "f", "parameters": parameters}])


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ([{"name": "f"}, {"name": "f", "description": "Other."}], "Two tools"),
        ([{"description": "x"}], "name"),
        ([{"name": "a\nb"}], "one line"),
        ([{"name": "f", "params": POINT}], 'where "parameters" belongs'),
        ([3], "not a tool"),
        ({"name": "f"}, "as a list"),
    ],
)
def test_invalid_toolbox_item_is_rejected(items, cause):
    with pytest.raises(UsageError, match=cause):
        Toolbox(items)


@pytest.mark.parametrize(
    ("schema", "value", "coerced"),
    [
        (INTEGER, 1.0, 1),
        (INTEGER, "12345678901234567890123", 12345678901234567890123),
        ({"type": ["integer", "string"]}, "5", "5"),
        ({"anyOf": [INTEGER, STRING]}, "5", "5"),
        ({"anyOf": [INTEGER, {"type": "number"}]}, 5.5, 5.5),
        ({"anyOf": [make_array(INTEGER), INTEGER]}, "5", 5),
        ({"anyOf": [POINT, NULL]}, '{"a": "1"}', {"a": 1}),
        ({"anyOf": [STRING, NULL]}, Raw("null"), None),
        ({"allOf": [INTEGER, {"minimum": 1}]}, "5", 5),
        ({"enum": [1, 5]}, "5", 5),
        ({"enum": ["a", "A"]}, "A", "A"),
        ({}, "5", "5"),
        ({}, Raw("5"), 5),
        ({}, Raw("05"), "05"),
        ({"type": "object"}, {"type": "string", "value": "x"}, {"type": "string", "value": "x"}),
        (
            make_array({"type": "object"}),
            {"type": "string", "value": "x"},
            [{"type": "string", "value": "x"}],
        ),
        ({"type": "array", "prefixItems": [INTEGER, STRING]}, ["1", 2], [1, "2"]),
        ({"type": "number", "multipleOf": 0.01}, 19.99, 19.99),
        ({"pattern": r"^\p{L}+$"}, "Zürich", "Zürich"),
        ({"format": "date-time"}, "2030-03-04T10:00", "2030-03-04T10:00"),
    ],
)
def test_value_is_coerced_to_schema_type(schema, value, coerced):
    found = check_value(schema, value).arguments["x"]
    assert json_equal(found, coerced)
    assert type(found) is type(coerced)


@pytest.mark.parametrize(
    ("schema", "value", "path", "got", "expected"),
    [
        (INTEGER, True, "$.x", "true", "integer"),
        ({"type": "integer", "maximum": 14}, 30, "$.x", "30", "integer <= 14"),
        ({"minimum": 0, "maximum": 1}, float("nan"), "$.x", "NaN", "finite number"),
        ({"enum": ["ab", "AB"]}, "Ab", "$.x", '"Ab"', '"ab" | "AB"'),
        (make_array(POINT), [{"a": 1}, {"a": "b"}], "$.x[1].a", '"b"', "integer"),
        ({"anyOf": [POINT, NULL]}, {"a": []}, "$.x.a", "[]", "integer"),
        ({"anyOf": [INTEGER, NULL]}, "b", "$.x", '"b"', "integer | null"),
        ({"pattern": "^a$"}, "a\n", "$.x", '"a\\n"', "pattern ^a$"),
        ({"format": "date"}, "tomorrow", "$.x", '"tomorrow"', "format date"),
        ({"uniqueItems": True}, [[1], [True], [1]], "$.x", "[[1], [true], [1]]", "uniqueItems true"),
        (STRING, "\ud83c", "$.x", '"\\ud83c"', "valid Unicode"),
    ],
)
def test_correction_has_path_actual_and_expected_value(schema, value, path, got, expected):
    assert check_value(schema, value) == [Correction("invalid_value", "f", path, got, expected)]


def test_the_nearest_argument_is_suggested():
    schema = {**POINT, "properties": {"query": STRING, "limit": INTEGER}, "required": ["query"]}
    assert set(check_value(schema, {"qeury": "a"})) == {
        Correction("missing_argument", "f", "$.x.query", "", "string"),
        Correction("unknown_argument", "f", "$.x.qeury", "qeury", "query, limit", "query"),
    }


def test_recursive_schema_coerces_nested_values():
    tree = {"type": "object", "properties": {"n": INTEGER, "more": make_array({"$ref": "#/$defs/t"})}}
    found = check_value({"$ref": "#/$defs/t"}, {"more": [{"more": [{"n": "1"}]}]}, **{"$defs": {"t": tree}})
    assert found.arguments == {"x": {"more": [{"more": [{"n": 1}]}]}}


SLOW, BACKTRACKING_INPUT = "^(a|aa)+$", "a" * 80 + "!"
AMBIGUOUS_UNION = {
    "anyOf": [
        make_array({"$ref": "#/properties/x"}),
        {**make_array({"$ref": "#/properties/x"}), "minItems": 1},
    ]
}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": SLOW}, BACKTRACKING_INPUT),
        (
            make_array(
                {"pattern": SLOW, "$schema": "http://json-schema.org/draft-07/schema#", "format": "x"}
            ),
            [BACKTRACKING_INPUT] * 99,
        ),
        ({"patternProperties": {SLOW: {}}, "additionalProperties": False}, {BACKTRACKING_INPUT: 1}),
        (AMBIGUOUS_UNION, json.loads("[" * 60 + "null" + "]" * 60)),
    ],
)
def test_slow_validation_times_out(schema, value, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.05)
    (correction,) = check_value(schema, value)
    assert (correction.kind, correction.expected) == ("limit", "validation time <= 0.05 seconds")


def test_extraction_imports_no_heavy_library():
    code = (
        "import sys; from agentkit import extract; from agentkit.tools.builtin import calc;"
        "assert extract('<tool-call>{\"expr\": 1}', [calc]).calls;"
        "assert not {'pydantic', 'asyncio', 'hypothesis'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("clac", "calc"),
        ("serach", "search"),
        ("get_wether", "get_weather"),
        ("getWeather", "get_weather"),
        ("weather_get", "get_weather"),
        ("web_search", "search"),
        ("send_mail", "send_email"),
        ("book_flight", None),
        ("delete_user", None),
    ],
)
def test_tool_is_suggested_only_for_a_similar_name(given, expected):
    toolbox = Toolbox(
        {"name": name} for name in ("calc", "search", "get_weather", "send_email", "write_file")
    )
    assert toolbox.check(given, {})[0].suggestion == expected


def test_recursive_array_schema_does_not_wrap_leaves():
    tree = {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/tree"}}, {"type": "integer"}]}
    schema = {"properties": {"shape": {"$ref": "#/$defs/tree"}}, "$defs": {"tree": tree}}
    toolbox = Toolbox([{"name": "plant", "parameters": schema}])
    assert toolbox.check("plant", {"shape": [1, [2, "3"]]}).arguments == {"shape": [1, [2, 3]]}
    assert {fault.kind for fault in toolbox.check("plant", {"shape": ["oak"]})} <= {
        "wrong_type",
        "invalid_value",
    }
