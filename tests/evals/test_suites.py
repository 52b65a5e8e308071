import json
from collections import Counter

import pytest

from agentkit import Call, Toolbox, UsageError
from agentkit.evals.cases import judge
from agentkit.evals.matching import mentions
from agentkit.evals.playing import digest
from agentkit.evals.suites import load_suite

TOOL = {
    "name": "book",
    "parameters": {
        "type": "object",
        "properties": {"what": {"type": "string"}, "seats": {"type": "integer", "default": 1}, "note": {}},
    },
}
CASE = {"user": "Un café", "calls": [{"name": "book", "arguments": {"what": "café"}}]}
HEAD = f"tools: [{json.dumps(TOOL)}]\n"


@pytest.fixture
def load(tmp_path):
    def load(text, name="suite.yaml", **options):
        (tmp_path / name).write_bytes(text.encode())
        return load_suite(tmp_path / name, **options).cases

    return load


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", f"\n{json.dumps({'tools': [TOOL]})}\n\n{json.dumps(CASE, ensure_ascii=False)}\n\n"),
        ("a.JSONL", json.dumps({**CASE, "tools": TOOL})),
        ("a.json", json.dumps([{**CASE, "tools": [{"type": "function", "function": TOOL}]}])),
        (
            "a.yml",
            HEAD + "cases:\n- user: Un café\n  calls: {name: book, arguments: {what: café}} # A note\n",
        ),
    ],
)
@pytest.mark.parametrize("windows", [False, True])
def test_all_file_formats_load_the_same_case(load, name, text, windows):
    [reference] = load(json.dumps({"tools": [TOOL], "cases": [CASE]}), "reference.json")
    [case] = load("\ufeff" + text.replace("\n", "\r\n") if windows else text, name)
    assert (case.id, digest(case), case.messages[0].content) == ("1", digest(reference), "Un café")


@pytest.mark.parametrize("written", ["no", "on", "14:30", "0123", "2027-03-04", "1e3", "1_000", "2.8.1"])
def test_yaml_strings_are_not_coerced(load, written):
    [case] = load(
        HEAD + f"cases:\n- user: {written}\n  calls:\n  - name: book\n    arguments:\n      what: {written}"
    )
    assert case.messages[0].content == case.expected[0].arguments["what"] == written


def test_an_unquoted_number_keeps_its_spelling_where_text_is_meant(load):
    [case] = load(HEAD + "cases:\n- {id: 1.10, user: 2.50, calls: {name: book, arguments: {what: 3.10}}}")
    assert (case.id, case.messages[0].content) == ("1.10", "2.50")
    assert judge(case, [Call("book", {"what": "3.10"})]) is None
    assert judge(case, [Call("book", {"what": "3.1"})]).kind == "wrong_value"


@pytest.mark.parametrize(
    ("wanted", "given", "kind"),
    [
        ({}, {"seats": 1, "note": None}, None),
        ({"seats": 1}, {}, None),
        ({"seats": 2}, {}, "missing_argument"),
        ({}, {"seats": 2}, "extra_argument"),
        ({"note": {"$optional": "x"}}, {}, None),
        ({"note": {"$optional": "x"}}, {"note": "y"}, "wrong_value"),
    ],
)
def test_omitted_argument_equals_its_default(load, wanted, given, kind):
    [case] = load(HEAD + f"cases: [{{user: x, calls: {{name: book, arguments: {json.dumps(wanted)}}}}}]")
    failure = judge(case, [Call("book", given)])
    assert (failure and failure.kind) == kind


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ("[]", "has no cases"),
        ("[{user: x}]", "case 1: it checks nothing"),
        ("[{calls: []}]", "nothing is asked"),
        ("[hello]", "must be a mapping"),
        ("[{user: x, calls: [], answr: y}]", '"answr": no such key'),
        ("[{user: x, calls: [{name: bok}]}]", "its tools are: book"),
        ("[{user: x, calls: [{name: book, arguments: {seat: 1}}]}]", 'no argument "seat"'),
        ("[{user: x, calls: [{name: book, result: 1, error: e}]}]", "only one of"),
        ("[{user: x, calls: [{name: book, run: true}]}]", "it has no function"),
        ("[{user: x, calls: [], tools: calc, then: {user: y, calls: {name: calc}}}]", 'requires "expr"'),
        ("[{id: a, user: x, calls: []}, {id: a, user: y, calls: []}]", 'case 2: another case has the id "a"'),
        ("[{user: x, user: y, calls: []}]", r'"user" comes twice \(line 2'),
        ("[]\nversion: 2", "version"),
        ("[{user: x", "not usable YAML"),
        ("!!python/object/apply:os.getcwd []", "not usable YAML"),
        ("[" * 70 + "]" * 70, "limit of 60 levels"),
        ("[" * 100_000, "not usable YAML"),
        ("\n- id: é🙂\n  user: Where is order #1044?\n  calls: []", r"start a comment.*\(line 4"),
        ("&a [*a]", "inside its own anchor"),
        ("[&n0 [1], " + ", ".join(f"&n{n + 1} [*n{n}, *n{n}]" for n in range(40)) + "]", "2,000,000 values"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_suite_error_names_the_cause(load, cases, message):
    with pytest.raises(UsageError, match=message):
        load(f"{HEAD}cases: {cases}")


def test_a_bad_line_is_named_by_its_number(load):
    with pytest.raises(UsageError, match="Line 3 of"):
        load('{"user": "x", "calls": []}\n\n{"user": ', "suite.jsonl")


def test_tool_files_are_found_beside_the_suite(load, tmp_path):
    (tmp_path / "mine.py").write_text("from agentkit import tool\n@tool\ndef ping(): return 1\n")
    (tmp_path / "more.json").write_text(json.dumps([TOOL]))
    [case] = load("tools: [mine.py, more.json, calc]\ncases: [{user: x, calls: []}]")
    assert [tool.name for tool in case.tools] == ["ping", "book", "calc"]


def test_every_third_case_is_held_out_unless_splits_are_explicit(load):
    rows = [{"user": "x", "calls": [], "category": "ab"[n % 2]} for n in range(6)]

    def ids(split):
        return sorted(case.id for case in load(json.dumps(rows), "suite.json", split=split))

    assert (ids("tune"), ids("test")) == (["1", "2", "3", "4"], ["5", "6"])
    rows[0]["split"] = "test"
    assert (ids("tune"), ids("test")) == (["2", "3", "4", "5", "6"], ["1"])


def test_choosing_cases():
    assert [case.id for case in load_suite("agent", "tune", limit=2, categories=["chain"]).cases] == [
        "chain-1",
        "chain-5",
    ]
    with pytest.raises(UsageError, match='category "chains"'):
        load_suite("agent", categories=["chains"])


def test_the_agent_suite_is_balanced_and_its_checks_can_fail():
    tune, test = (load_suite("agent", split).cases for split in ("tune", "test"))
    tune_counts, test_counts = (Counter(case.category for case in split) for split in (tune, test))
    assert tune_counts == test_counts + test_counts
    assert len({case.id for case in tune + test}) == len({case.messages for case in tune + test}) == 204
    for case in tune + test:
        assert case.whole and len(Toolbox(case.tools)) >= 6, case.id
        for exchange in case.exchanges:
            assert not mentions(list(exchange.answer), "Lorem ipsum."), case.id
            for want in exchange.expected:
                if not any(isinstance(value, dict) for value in want.arguments.values()):
                    assert Toolbox(case.tools).check(want.name, want.arguments) == Call(
                        want.name, want.arguments
                    )
