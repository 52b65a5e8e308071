"""The three example applications, run as scripts, and their suites."""

import io
import json
import runpy
import shutil
import sys
from pathlib import Path

import pytest

import agentkit
from agentkit.tools.loading import load_tools
from tests.scripts import Script, call

EXAMPLES = Path(__file__).parent.parent / "examples"
RECORD = {
    "customer_name": "Renée Faber",
    "topic": "refund",
    "order_id": "ORD-48213",
    "amount": 22.5,
    "phone": "020 7946 0321",
}


@pytest.fixture
def run_example(monkeypatch, capsys):
    """Return a function that runs a script, and returns its exit code, stdout and stderr."""

    def run_script(name, *arguments, model=None, terminal_input=""):
        if model:
            agent_class = agentkit.Agent
            monkeypatch.setattr(agentkit, "Agent", lambda _, **options: agent_class(model, **options))
        monkeypatch.syspath_prepend((EXAMPLES / name).parent)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(terminal_input))
        sys.stdin.isatty = lambda: True
        exit_code = 0
        try:
            runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        except SystemExit as error:
            exit_code = error.code
        return exit_code, *capsys.readouterr()

    return run_script


@pytest.fixture
def workspace(tmp_path):
    return shutil.copytree(EXAMPLES / "files/sample", tmp_path / "workspace")


def test_database_example_recovers_from_sql_error(run_example):
    script = Script(
        call("query_database", sql="SELECT cost FROM products"),
        call("query_database", sql="SELECT price FROM products WHERE name = 'Stockpot'"),
        "It costs 58.",
    )
    exit_code, stdout, stderr = run_example("database/ask.py", "Price of the Stockpot?", model=script)
    assert (exit_code, stdout) == (0, "It costs 58.\n")
    assert "no such column: cost" in script.prompts[1]
    assert '{"rows": [{"price": 58.0}]}' in stderr


def test_database_example_reports_missing_file(run_example, tmp_path):
    exit_code, _, _ = run_example("database/ask.py", "Anything?", "--database", tmp_path / "missing.db")
    assert "missing.db" in exit_code


@pytest.mark.parametrize(("reply", "expected_value"), [("y\n", b"5"), ("n\n", b"3")])
def test_file_example_shows_diff_and_edits_only_if_approved(run_example, workspace, reply, expected_value):
    path = workspace / "config/mail.ini"
    before = path.read_bytes()
    edit = call("edit_file", path="config/mail.ini", old_text="retries = 3", new_text="retries = 5")
    _, _, stderr = run_example(
        "files/assist.py", workspace, "Set retries to 5.", model=Script(edit, "OK."), terminal_input=reply
    )
    assert before.startswith(b"\xef\xbb\xbf") and before.endswith(b"3\r\n")
    assert path.read_bytes() == before[:-3] + expected_value + b"\r\n"
    assert stderr.index("-retries = 3") < stderr.index("+retries = 5") < stderr.index("[y/N]")
    assert ("Changed files: []" in stderr) == (reply == "n\n")


def test_email_example_decodes_message_and_continues_after_error(run_example, tmp_path):
    script = Script(json.dumps(RECORD))
    paths = tmp_path / "missing.eml", EXAMPLES / "emails/sample.eml"
    exit_code, stdout, _ = run_example("emails/extract.py", *paths, model=script)
    failure, success = map(json.loads, stdout.splitlines())
    assert (exit_code, success["record"]) == (1, RECORD)
    assert "missing.eml" in failure["error"]
    assert "From: Renée Faber" in script.prompts[0]
    assert "€22.50, I don't want" in script.prompts[0]


def test_tool_specs_load_builtin_tools(workspace):
    (workspace / "empty.db").touch()
    tools = [*load_tools(f"files:{workspace}"), *load_tools(f"sqlite:{workspace / 'empty.db'}")]
    assert {tool.name: (tool.read_only, tool.approval) for tool in tools} == {
        "read_file": (True, False),
        "search_files": (True, False),
        "edit_file": (False, True),
        "append_to_file": (False, True),
        "query_database": (True, False),
    }


@pytest.mark.real
def test_database_example_on_default_model(embedded, run_example):
    _, stdout, _ = run_example("database/ask.py", "How many customers do we have?")
    assert "11" in stdout


@pytest.mark.real
def test_file_example_on_default_model(embedded, run_example, workspace):
    path = workspace / "config/server.ini"
    expected = path.read_bytes().replace(b"8080", b"9090")
    task = "In config/server.ini, change the port from 8080 to 9090."
    run_example("files/assist.py", workspace, task, terminal_input="y\n" * 3)
    assert path.read_bytes() == expected


@pytest.mark.real
def test_email_example_on_default_model(embedded, run_example):
    _, stdout, _ = run_example("emails/extract.py", EXAMPLES / "emails/sample.eml")
    record = json.loads(stdout)["record"]
    assert (record["order_id"], record["amount"]) == ("ORD-48213", 22.5)
