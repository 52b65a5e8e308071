import json

import pytest

from agentkit import UsageError
from agentkit.evals.playing import digest
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from tests.evals.scripted import call

TOOLS_SOURCE = """
import agentkit

def make_tools(directory):
    @agentkit.tool(approval=True)
    def write(path: str, text: str):
        (directory / path).write_text(text)

    @agentkit.tool
    def delete(path: str):
        (directory / path).unlink()

    return [write, delete]

@agentkit.tool(approval=True)
def deploy():
    raise AssertionError("A tool outside the workspace must not run.")
"""
ANY = {"$any": True}
FREE_CALLS = [
    {"name": name, "arguments": arguments, "run": True, "optional": True, "repeat": True}
    for name, arguments in (("write", {"path": ANY, "text": ANY}), ("delete", {"path": ANY}))
]


@pytest.fixture
def load_cases(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/a.txt").write_text("old")
    (tmp_path / "outside.txt").write_text("keep")
    (tmp_path / "project/b.txt").symlink_to(tmp_path / "outside.txt")
    (tmp_path / "editing.py").write_text(TOOLS_SOURCE)

    def load_cases(*cases):
        header = {"workspace": "project", "tools": {"factory": "editing.py:make_tools"}}
        cases = [{"user": "Edit.", "calls": FREE_CALLS, **case} for case in cases]
        (tmp_path / "suite.json").write_text(json.dumps({**header, "cases": cases}))
        return load_suite(tmp_path / "suite.json")

    return load_cases


def run_script(suite, *replies):
    script = iter(replies)
    return evaluate(suite, Variant(lambda prompt: next(script), guidance="off"))[0].outcomes


@pytest.mark.parametrize(
    ("files", "reply", "kind", "detail"),
    [
        ({"./a.txt": "new"}, call("write", path="a.txt", text="new"), None, ""),
        ({"a.txt": None}, call("delete", path="a.txt"), None, ""),
        ({"a.txt": "new"}, call("write", path="a.txt", text="bad"), "wrong_file", 'a.txt holds "bad"'),
        ({"a.txt": "new"}, call("delete", path="a.txt"), "wrong_file", "a.txt does not exist"),
        ({"a.txt": "new"}, call("write", path="b.txt", text="new"), "wrong_file", "b.txt was changed"),
        ({}, call("write", path="c.txt", text="new"), "wrong_file", "c.txt was created"),
        ({}, call("delete", path="b.txt"), "wrong_file", "b.txt was deleted"),
        ({"a.txt": "new"}, "Done.", "unchanged_file", 'a.txt holds "old"'),
        ({"a.txt": None}, "Done.", "unchanged_file", "expected null"),
    ],
)
def test_files_are_judged_and_the_originals_are_untouched(load_cases, tmp_path, files, reply, kind, detail):
    [outcome] = run_script(load_cases({"files": files}), reply, "Done.")
    assert (outcome.failure and outcome.failure.kind) == kind
    assert kind is None or detail in outcome.failure.detail
    assert {path.name: path.read_text() for path in (tmp_path / "project").iterdir()} == {
        "a.txt": "old",
        "b.txt": "keep",
    }


def test_damage_takes_precedence_over_a_wrong_answer(load_cases):
    [outcome] = run_script(load_cases({"answer": "edited"}), call("delete", path="a.txt"), "No.")
    assert outcome.failure.kind == "wrong_file"


def test_each_case_starts_from_a_fresh_copy(load_cases):
    read_call = {"name": "read_file", "arguments": {"path": "a.txt"}, "run": True}
    suite = load_cases({"files": {"a.txt": None}}, {"tools": "read_file:{workspace}", "calls": [read_call]})
    outcomes = run_script(
        suite, call("delete", path="a.txt"), "Done.", call("read_file", path="a.txt"), "Read."
    )
    assert [outcome.right for outcome in outcomes] == [True, True]
    assert [entry.text for entry in outcomes[1].transcript if entry.kind == "result"] == ["old"]


def test_digest_depends_on_the_content_of_the_workspace(load_cases, tmp_path):
    first, second = (digest(load_cases({}).cases[0]) for _ in range(2))
    (tmp_path / "project/a.txt").write_text("edited")
    assert first == second != digest(load_cases({}).cases[0])


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"tools": "editing.py:deploy", "calls": [{"name": "deploy", "run": True}]}, "it needs approval"),
        ({"workspace": None}, 'require "workspace"'),
        ({"workspace": "missing"}, "Cannot copy the workspace"),
        ({"workspace": None, "tools": [], "calls": [], "files": {"a.txt": "new"}}, '"files" requires'),
        ({"files": {"../outside.txt": "new"}}, "inside the workspace"),
        ({"tools": {"factory": "editing.py:deploy"}}, "factory editing.py:deploy failed"),
    ],
)
def test_invalid_workspace_settings_are_rejected(load_cases, case, message):
    with pytest.raises(UsageError, match=message):
        load_cases(case)
