"""Arguments that must reach a tool exactly, or be refused."""

import asyncio
import json
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import Field

from agentkit import Call, Tool, Toolbox, extract, tool
from agentkit.tools.values import Raw, json_equal

STRING, INTEGER, BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
STRINGS = {"type": "array", "items": STRING}
DELETE = {"properties": {"path": STRING, "dry_run": BOOLEAN}, "required": ["path"]}


def check_arguments(schema, arguments):
    return Toolbox([{"name": "f", "parameters": schema}]).check("f", arguments)


def check_value(schema, value):
    return check_arguments({"properties": {"x": schema}}, {"x": value})


@pytest.mark.parametrize("key", ["dryrun", "dryRun", "dry-run", "DRY_RUN", "dry_rn", "simulate", "试运行"])
@pytest.mark.parametrize("schema", [DELETE, {"allOf": [DELETE]}, {"anyOf": [DELETE, {"required": ["id"]}]}])
def test_undeclared_key_for_an_omitted_parameter_is_corrected(schema, key):
    (correction,) = check_arguments(schema, {"path": "a", key: True})
    assert (correction.kind, correction.got, correction.suggestion) == ("unknown_argument", key, "dry_run")


def test_misspelt_key_is_corrected_in_nested_objects():
    (correction,) = check_value({"type": "array", "items": DELETE}, [{"path": "a", "dryrun": "yes"}])
    assert (correction.path, correction.suggestion) == ("$.x[0].dryrun", "dry_run")


@pytest.mark.parametrize("extra", [{"note": "x"}, {"dry_run": True, "dryrun": True}])
def test_unrelated_undeclared_key_is_accepted(extra):
    assert check_arguments(DELETE, {"path": "a"} | extra) == Call("f", {"path": "a"} | extra)


def test_function_with_kwargs_refuses_only_other_spellings():
    def delete(dry_run: bool = False, **options): ...

    assert Toolbox([delete]).check("delete", {"dryRun": True})[0].suggestion == "dry_run"
    assert Toolbox([delete]).check("delete", {"force": True}) == Call("delete", {"force": True})


@pytest.mark.parametrize("numeral", ["12345678901234567.89", "0.1", "1234567890123456789012", "1e-400"])
def test_decimal_keeps_every_digit(numeral):
    @tool
    def pay(amount: Decimal, parts: list[Decimal | None]):
        return [amount, *parts]

    reply = f'<tool-call>{{"name": "pay", "arguments": {{"amount": {numeral}, "parts": [{numeral}]}}}}'
    (call,) = extract(reply, [pay]).calls
    stored = json.loads(json.dumps(call.arguments))
    assert asyncio.run(pay.invoke(stored)) == [Decimal(numeral)] * 2


@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        (STRINGS, "['a', 1.10, -2.50, 1e3,]", ["a", "1.10", "-2.50", "1e3"]),
        (STRINGS, """["it's", 'True, ]']""", ["it's", "True, ]"]),
        (STRINGS, "[urgent] call back", ["[urgent] call back"]),
        ({"type": "object"}, "{'a': None, 'b': True}", {"a": None, "b": True}),
        ({"type": "integer, number"}, "1.5", 1.5),
        ({"type": ["string", "object"]}, Raw('{"size": 14}'), {"size": 14}),
        ({"type": ["string", "object"]}, '{"size": 14}', '{"size": 14}'),
        ({"type": ["string", "object"]}, Raw("{size}"), "{size}"),
        ({"anyOf": [STRING, STRINGS]}, Raw('["a"]'), ["a"]),
        ({"anyOf": [STRING, {"type": "null"}]}, Raw('["a"]'), '["a"]'),
        ({"anyOf": [STRING, INTEGER]}, Raw("2"), 2),
        ({"anyOf": [STRING, INTEGER]}, Raw("007"), "007"),
        ({"anyOf": [STRING, INTEGER]}, Raw("true"), "true"),
        ({"type": ["string", "number"]}, Raw("1.10"), "1.10"),
        (INTEGER, Raw('"123"'), 123),
        (INTEGER, Raw(r"\"123\""), 123),
        (STRINGS, Raw(r"[\"a\"]"), ["a"]),
        (STRING, Raw('"123"'), '"123"'),
        ({"enum": ["auto", 1, 2]}, Raw("2"), 2),
        ({"enum": ["none", "all"]}, Raw("None"), "none"),
    ],
)
def test_text_is_coerced_without_loss(schema, value, expected):
    assert json_equal(check_value(schema, value).arguments, {"x": expected})


def test_raw_null_is_dropped_for_an_optional_enum():
    assert check_value(STRING | {"enum": ["a"]}, Raw("null")).arguments == {}


@pytest.mark.parametrize("text", ["['a', 0x10]", "['a', 1_000]", "['a' 'b']", "[sea, dusk", "[,]"])
def test_unreadable_list_is_refused(text):
    assert [correction.kind for correction in check_value(STRINGS, text)] == ["invalid_value"]


@pytest.mark.parametrize(
    ("name", "valid", "invalid"),
    [
        (
            "email",
            ["mia@example.test", '"m a"@[IPv6:::1]'],
            ["@", "mia@", "a b@c.d", "a@b.c, d@e.f", "a@b\n"],
        ),
        ("time", ["10:00", "10:00:05.5-03:30"], ["10:00:00+10:60", "24:00", "10", "1000", "10:00:00+01"]),
        ("date-time", ["2030-03-04 10:00", "2030-03-04t10:00:00z"], ["2030-03-04", "2030-02-30T10:00:00Z"]),
        ("date", ["2028-02-29"], ["20280229", "2028-W09-2", "2030-02-29", "٢٠٢٨-02-29"]),
        ("uuid", ["0" * 8 + "-0000" * 4 + "0" * 8], ["0" * 32, "0" * 8 + "-0000" * 4 + "0" * 6 + "_0"]),
        ("ipv6", ["::1"], ["fe80::1%eth0"]),
    ],
)
def test_format_is_enforced(name, valid, invalid):
    assert [
        text for text in valid + invalid if isinstance(check_value({"format": name}, text), Call)
    ] == valid


@pytest.mark.parametrize(
    ("pattern", "valid", "invalid"),
    [
        (r"^\d+$", "42", "٤٢"),
        (r"^[\d.]+$", "4.2", "４"),
        (r"^[^\D]$", "4", "٤"),
        (r"^[\w-.]+$", "a-b.c", "é"),
        (r"^[\S]\s$", "é\ufeff", "\xa0 "),
        (r"\bb", "éb", "ab"),
        (r"^[^]+$", "a\nb", ""),
        (r"a[]|b", "b", "a]"),
        (r"^.$", "é", "\r"),
        (r"^\cI\u{1F600}[\ud83d\ude00]$", "\t😀😀", "cI"),
        (r"^(?<x>a|b)\k<x>$", "aa", "ab"),
        (r"^[$.]\$$", "$$", "a$"),
    ],
)
def test_pattern_follows_ecma_262(pattern, valid, invalid):
    assert [isinstance(check_value({"pattern": pattern}, text), Call) for text in (valid, invalid)] == [
        True,
        False,
    ]


def test_word_class_in_a_type_hint_accepts_any_script():
    def greet(name: Annotated[str, Field(pattern=r"^\w+$")]): ...

    assert Toolbox([greet]).check("greet", {"name": "Zoë"}) == Call("greet", {"name": "Zoë"})


def test_preview_receives_typed_arguments():
    def preview_payment(amount: Decimal):
        return {"total": amount * 2}

    assert asyncio.run(Tool("pay", preview=preview_payment).get_preview({"amount": 0.1})) == {"total": "0.2"}
    assert asyncio.run(Tool("pay").get_preview({})) is None


def test_json_equality_distinguishes_booleans_from_numbers():
    assert json_equal({"a": [5], "b": None}, {"b": None, "a": [5.0]})
    assert not any(json_equal(*pair) for pair in [([True], [1]), ({}, []), ([1, 2], [2, 1]), ("1", 1)])
