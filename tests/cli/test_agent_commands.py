"""`run`, `chat`, `triage` and `runs`."""

import json
import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from agentkit import Store
from agentkit.cli import main
from agentkit.models import open_model
from tests.scripts import Script, action, call, final, relay
from tests.servers import free_port

SUM = call("calc", expr="47 * 89 + 12")
TOOLS = '''
from pathlib import Path
from agentkit import tool

@tool(approval=True, secret=["key"])
def unlock(key: str) -> str:
    """Unlock the door."""
    Path("door").write_text(key)
    return "Opened with " + key
'''


@pytest.fixture
def cli(monkeypatch, tmp_path):
    """Run a command, with scripted replies in place of whichever model it names."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tools.py").write_text(TOOLS)

    def cli(*arguments, replies=("",), input=None):
        cli.model = Script(*replies)
        monkeypatch.setattr("agentkit.loop.agent.open_model", lambda *_, **__: open_model(cli.model))
        return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)

    return cli


def test_run_shows_steps_on_stderr_and_the_answer_on_stdout(cli):
    result = cli("run", "Sum?", "--tools", "calc", replies=[call("calc"), SUM, "4195\x1b[2J"])
    assert (result.exit_code, result.stdout) == (0, "4195\\x1b[2J\n")
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["correction", "call", "result"]


def test_json_and_the_exit_code_without_an_answer(cli):
    result = cli("run", "-", "--tools", "calc", "--json", "--max-steps", "2", replies=[SUM], input="Sum?")
    data = json.loads(result.stdout)
    assert (result.exit_code, data["answer"], data["stop_reason"]) == (1, None, "max_steps")
    assert data["calls"] == [
        {"name": "calc", "arguments": {"expr": "47 * 89 + 12"}, "result": 4195, "is_error": False}
    ]
    assert "prompt_tokens" in data["usage"]
    assert "Raise --max-steps" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--tools", "missing.py"], "missing.py"),
        (["--tools", "calc", "--allow", "clac"], "clac"),
        (["--prompt", "nothing"], "nothing"),
        (["--guidance", "magic"], "magic"),
        (["--max-steps", "0"], "max-steps"),
        (["--tool-choice", "calc"], "tool_choice"),
        (["--approvals", "wait", "--no-record"], "--no-record"),
    ],
)
def test_usage_error_exits_with_2(cli, arguments, cause):
    result = cli("run", "Go.", *arguments)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_chat_keeps_history_until_new_command(cli):
    result = cli("chat", replies=["One.", "Two.", "Three."], input="\ufeffalpha\r\n\r\nbeta\n/new\ngamma\n")
    assert (result.exit_code, result.stdout) == (0, "One.\nTwo.\nThree.\n")
    assert ["alpha" in prompt for prompt in cli.model.prompts] == [True, True, False]


def test_approval_is_denied_without_a_terminal_unless_allowed(cli, tmp_path):
    replies = [call("unlock", key="sesame"), "Over."]
    result = cli("run", "Go.", "--tools", "tools.py", replies=replies, input="y\n")
    assert ("--allow" in result.stderr, (tmp_path / "door").exists()) == (True, False)
    result = cli("run", "Go.", "--tools", "tools.py", "--allow", "unlock", replies=replies)
    assert ((tmp_path / "door").read_text(), "sesame" in result.stderr) == ("sesame", False)


def test_pending_run_is_approved_from_another_directory(cli, tmp_path, monkeypatch):
    arguments = ["--tools", "tools.py", "--approvals", "wait", "--json"]
    approval = json.loads(cli("run", "Go.", *arguments, replies=[call("unlock", key="sesame")]).stdout)[
        "approval"
    ]
    assert f"agentkit runs approve {approval}" in cli("runs", "show", "last").stdout
    monkeypatch.chdir(tmp_path.parent)
    result = cli("runs", "approve", approval, replies=["Open."])
    assert (result.stdout, (tmp_path / "door").read_text()) == ("Open.\n", "sesame")
    assert "sesame" not in result.stderr + cli("runs", "export").stdout
    assert cli("runs", "deny", approval).exit_code == 2


def test_triage_takes_a_desk_and_a_customer(cli, tmp_path):
    arguments = ["--data", "desk", "--customer", "ana@example.com", "--approvals", "wait", "--json"]
    result = cli("triage", "Refund it.", *arguments, replies=[action("refund_order", order_id="ORD-1001")])
    result = cli("runs", "approve", json.loads(result.stdout)["approval"], replies=[relay])
    assert "RFD-1042" in result.stdout
    assert (tmp_path / "desk/refunds/ORD-1001.json").exists()
    assert cli("triage", replies=[final("What is wrong?")], input="Help\n").stdout == "What is wrong?\n"


def test_runs_are_listed_shown_exported_replayed_and_deleted(cli):
    cli("run", "Unrecorded.", "--no-record", replies=["Hi."])
    assert "No runs" in cli("runs").stderr
    cli("run", "The\nsum?\x1b", "--tools", "calc", replies=[SUM, "4195"])
    prompt = cli.model.prompts[0]
    assert cli("runs", "list").stdout.endswith("The sum?\\x1b\n")
    assert json.loads(cli("runs", "list", "--search", "calc", "--json").stdout)[0]["answer"] == "4195"
    assert SUM in cli("runs", "show", "last", "--prompts").stdout
    exported = json.loads(cli("runs", "export").stdout)
    assert exported["format"] == 2
    assert prompt in [event.get("prompt") for event in exported["events"]]
    again = cli(
        "runs",
        "replay",
        "last",
        "--prompt",
        "action",
        replies=[action("calc", expr="47 * 89 + 12"), final("Ok")],
    )
    assert (again.stdout, "Observation: 4195" in cli.model.prompts[1]) == ("Ok\n", True)
    assert cli("runs", "delete").exit_code == 2
    assert cli("runs", "delete", "--all", input="n\n").exit_code == 1
    assert "Deleted 0" in cli("runs", "delete", "--older-than", "1", "--yes").stderr
    assert "Deleted 1" in cli("runs", "delete", "last").stderr
    assert "Deleted 1" in cli("runs", "delete", "--all", "--yes").stderr


def test_unreachable_server_prints_one_error_line():
    command = [
        sys.executable,
        "-m",
        "agentkit",
        "run",
        "Hi.",
        "--model",
        f"llamacpp:http://127.0.0.1:{free_port()}",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert result.stderr.startswith("Error: ")


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_during_a_tool_ends_quietly_and_is_recorded(tmp_path):
    # In short naps: Python does not act on a signal that comes just before a sleep until that ends.
    (tmp_path / "tools.py").write_text(
        "import time, agentkit\n@agentkit.tool\ndef hang():\n    print(flush=True)\n"
        "    for _ in range(900): time.sleep(0.1)\n"
    )
    program = (
        "import signal, agentkit.models as models; opened = models.open_model;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"models.open_model = lambda *a, **k: opened(lambda prompt: {call('hang')!r});"
        "import agentkit.__main__"
    )
    command = [sys.executable, "-c", program, "run", "Go.", "--tools", tmp_path / "tools.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in errors) == (130, False)
    with Store() as store:
        assert store.get("last").summary.status == "interrupted"


def test_output_schema_constrains_answer(cli, tmp_path):
    (tmp_path / "schema.json").write_text(
        '\ufeff{"type": "array", "items": {"type": "integer"}}\r\n', "utf-8"
    )
    result = cli(
        "run", "List 1 and 2.", "--output-schema", "schema.json", "--json", replies=['["a"]', "[1, 2]"]
    )
    assert json.loads(result.stdout)["output"] == [1, 2]
    (tmp_path / "schema.json").write_text("[]")
    result = cli("run", "Go.", "--output-schema", "schema.json")
    assert (result.exit_code, "schema.json must hold" in result.stderr) == (2, True)


def test_sampling_options_and_agent_id_are_recorded(cli):
    cli(
        "run",
        "Go.",
        "-t",
        "calc",
        "-t",
        "./tools.py",
        "--seed",
        "7",
        "--top-p",
        "0.5",
        "--think",
        replies=["Hi."],
    )
    cli("run", "Go.", "-t", "tools.py", "-t", "calc", replies=["Hi."])
    first, second = map(json.loads, cli("runs", "export").stdout.splitlines())
    assert first["setup"].items() >= {"seed": 7, "top_p": 0.5, "think": True}.items()
    assert first["metadata"]["agent"] == second["metadata"]["agent"]


def test_base_url_password_is_kept_only_for_resuming(cli):
    url = "http://ana:s3cret-pw@127.0.0.1:1/v1"
    arguments = ["--tools", "tools.py", "--approvals", "wait", "--json", "-m", "openai:m", "--base-url", url]
    approval = json.loads(cli("run", "Go.", *arguments, replies=[call("unlock", key="k")]).stdout)["approval"]
    assert "s3cret-pw" not in cli("runs", "export").stdout
    with Store() as store:
        assert store.waiting(approval).metadata["options"]["base_url"] == url


def test_chat_keeps_calls_of_failed_run(cli, monkeypatch):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: True, raising=False)
    cli("chat", "--tools", "calc", replies=[SUM, lambda prompt: 1 / 0, "Ok."], input="Sum?\nGo on.\n")
    assert "4195" in cli.model.prompts[2]
    assert "stopped before it was finished" in cli.model.prompts[2]
