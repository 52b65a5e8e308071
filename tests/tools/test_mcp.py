import asyncio
import json
import os
import signal
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest

from agentkit import Agent, AgentkitError, ToolError
from agentkit.errors import CallInterruptedError
from agentkit.tools.mcp import MCPTools
from tests import servers

SERVER = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}


def make_config(**fields):
    return {"mcpServers": {"sample": SERVER | fields}}


def invoke_tool(tools, tool, /, **arguments):
    return asyncio.run(next(found for found in tools if found.name == tool).invoke(arguments))


def make_scripted_model(*calls):
    """A model that makes these calls, one in each turn, and then answers. `prompts` is what it read."""
    replies = [f"<tool-call>{json.dumps({'name': n, 'arguments': a})}</tool-call>" for n, a in calls]

    def model(prompt):
        model.prompts.append(prompt)
        return replies.pop(0) if replies else "Done."

    model.prompts = []
    return model


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.fixture(scope="module")
def tools():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAMPLE_TOKEN", "s3cret")
        settings = make_config(env={"TOKEN": "${SAMPLE_TOKEN}", "PORT": 80}, autoApprove=["env.get"])
        with MCPTools(settings, allow=["fail"]) as opened:
            yield opened


def test_tools_have_schemas_and_run_on_any_event_loop(tools):
    add = next(iter(tools))
    assert (add.name, add.description, add.parameters["required"]) == ("add", "Add two numbers.", ["a", "b"])
    assert [invoke_tool(tools, "add", a=2, b=n) for n in (3, 4)] == ["5", "6"]


def test_only_the_user_can_lift_approval(tools):
    assert {tool.name for tool in tools if not tool.approval} == {"env_get", "fail"}
    assert {tool.name: tool.read_only for tool in tools if tool.read_only_hint} == {"add": None}


def test_server_receives_only_configured_environment(tools):
    values = [invoke_tool(tools, "env_get", name=name) for name in ("TOKEN", "PORT", "SAMPLE_TOKEN")]
    assert values == ["s3cret", "80", "unset"]


def test_errors_and_binary_data_become_text(tools):
    with pytest.raises(ToolError, match="the account is closed"):
        invoke_tool(tools, "fail")
    assert invoke_tool(tools, "picture") == "A chart:\n[image image/png]"


def test_call_is_denied_without_approver(tools):
    run = Agent(make_scripted_model(("add", {"a": 1, "b": 2})), tools=tools).run("Add 1 and 2.")
    (result,) = [message for message in run.messages if message.role == "tool"]
    assert run.calls == [] and result.is_error and result.name == "add"
    run = Agent(make_scripted_model(("add", {"a": 1, "b": 2})), tools=tools, approver=lambda _: True).run(
        "Add 1 and 2."
    )
    assert [call.result for call in run.calls] == ["3"]


def test_run_continues_after_server_dies():
    with MCPTools(make_config(), allow=["die", "add"]) as tools:
        run = Agent(make_scripted_model(("die", {}), ("add", {"a": 1, "b": 2})), tools=tools).run("Go.")
    assert [call.is_error for call in run.calls] == [True, False] and run.answer == "Done."


def test_unresponsive_server_times_out_and_is_terminated():
    with MCPTools(make_config(timeout=45), allow=["hang"]) as tools:
        assert {tool.timeout for tool in tools} == {45}
        pids = invoke_tool(tools, "spawn").split()
        run = Agent(make_scripted_model(("hang", {})), tools=[replace(t, timeout=0.3) for t in tools]).run(
            "Go."
        )
    assert [call.is_error for call in run.calls] == [True] and run.answer == "Done."
    assert not any(map(is_running, pids))


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_server_processes_exit_with_parent(ending, tmp_path):
    file = tmp_path / "mcp.json"
    file.write_bytes(json.dumps(make_config(), indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
    script = f"""
import asyncio, os, sys
from agentkit.tools.loading import load_tools
print(asyncio.run(load_tools(sys.argv[1])[-1].invoke({{}})), flush=True)
{ending}
"""
    done = subprocess.run([sys.executable, "-c", script, file], capture_output=True, text=True)
    pids = done.stdout.split()
    assert len(pids) == 2 and done.stderr == ""
    servers.wait_until(lambda: not any(map(is_running, pids)), 5)


@pytest.mark.parametrize(("transport", "path"), [("streamable-http", "/mcp"), ("sse", "/sse?key=1")])
def test_http_server_is_called_and_reconnected(transport, path):
    port = servers.free_port()
    entry = {"url": f"http://127.0.0.1:{port}{path}", "headers": {"X-Team": "blue"}, "timeout": 5}
    with (
        servers.running([sys.executable, *SERVER["args"], transport, port], port) as process,
        MCPTools({"mcpServers": {"a": entry, "b.c": entry}}, allow=["a_add"]) as tools,
    ):
        assert [tool.name for tool in tools if tool.name.endswith("add")] == ["a_add", "b_c_add"]
        assert invoke_tool(tools, "b_c_header", name="x-team") == "blue"
        process.kill()
        process.wait()
        run = Agent(make_scripted_model(("a_add", {"a": 1, "b": 2})), tools=tools).run("Go.")
        assert [call.is_error for call in run.calls] == [True]
        with servers.running([sys.executable, *SERVER["args"], transport, port], port):
            assert invoke_tool(tools, "a_add", a=1, b=2) == "3"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"command": "no-such-program"}, "cannot run no-such-program"),
        ({"command": sys.executable, "args": ["-c", "exit('API_KEY is missing')"]}, "API_KEY is missing"),
        ({"command": "sleep", "args": [600], "timeout": 0.2}, "did not answer within 0.2 seconds"),
    ],
)
def test_startup_failure_reports_cause(entry, message):
    with pytest.raises(AgentkitError, match=f"'bad' did not start.*{message}"):
        MCPTools({"mcpServers": {"bad": entry}})


def make_minimal_entry(mode="paged", **fields):
    return {
        "command": sys.executable,
        "args": [str(Path(__file__).with_name("minimal_mcp_server.py")), mode],
    } | fields


@pytest.fixture(scope="module")
def minimal_tools():
    with MCPTools({"mcpServers": {"minimal": make_minimal_entry()}}) as opened:
        yield opened


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        (make_minimal_entry(), ["first", "second"]),
        (make_minimal_entry("repeats_cursor"), ["first"]),
        (make_minimal_entry("rejects_cursor"), ["first"]),
        (make_minimal_entry(excludeTools=["first"]), ["second"]),
    ],
)
def test_every_page_is_listed_beside_a_server_without_tools(entry, names):
    with MCPTools({"mcpServers": {"prompts": make_minimal_entry("no_tools"), "other": entry}}) as tools:
        assert [tool.name for tool in tools] == names


@pytest.mark.parametrize(
    ("texts", "structured", "expected"),
    [
        (["Found 1 row."], {"rows": [7]}, 'Found 1 row.\n{"rows": [7]}'),
        (['{"b": 2, "a": 1}'], {"a": 1, "b": 2}, '{"b": 2, "a": 1}'),
        (["1", "2"], {"result": [1, 2]}, "1\n2"),
    ],
)
def test_structured_content_is_kept_unless_the_text_states_it(minimal_tools, texts, structured, expected):
    result = {"content": [{"type": "text", "text": text} for text in texts], "structuredContent": structured}
    assert invoke_tool(minimal_tools, "first", result=result) == expected


def test_server_log_is_not_stored(minimal_tools):
    tracemalloc.start()
    try:
        assert invoke_tool(minimal_tools, "first", log_megabytes=200)["stderr_size"] < 1_000_000
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_server_is_restarted_without_repeating_the_interrupted_call(minimal_tools, tmp_path):
    first_pid = invoke_tool(minimal_tools, "first")["pid"]
    with pytest.raises(CallInterruptedError, match="may or may not have run"):
        invoke_tool(minimal_tools, "first", log_file=str(tmp_path / "calls"))
    assert invoke_tool(minimal_tools, "first")["pid"] != first_pid
    assert (tmp_path / "calls").read_text() == "called\n"


def test_server_that_died_while_idle_is_restarted_before_the_call(minimal_tools):
    first_pid = invoke_tool(minimal_tools, "first")["pid"]
    os.kill(first_pid, signal.SIGKILL)
    servers.wait_until(lambda: minimal_tools._servers[0]._connection.is_lost, 10)
    assert invoke_tool(minimal_tools, "first")["pid"] != first_pid


def test_agent_does_not_rerun_an_interrupted_call_after_restart(minimal_tools, tmp_path):
    call = ("first", {"log_file": str(tmp_path / "calls")})
    Agent(make_scripted_model(call, call), tools=minimal_tools, approver=lambda _: True).run("Go.")
    assert (tmp_path / "calls").read_text() == "called\n"


def test_closed_server_is_not_restarted():
    with MCPTools({"mcpServers": {"minimal": make_minimal_entry()}}) as tools:
        pass
    with pytest.raises(ToolError, match="has been closed"):
        invoke_tool(tools, "first")


@pytest.mark.real
def test_the_embedded_model_uses_a_published_server(gguf, tmp_path):
    entry = {"command": servers.program("mcp-server-time"), "args": ["--local-timezone", "UTC"]}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"time": entry}}))
    command = [sys.executable, "-m", "agentkit", "run", "What time is it now in the timezone Asia/Tokyo?"]
    command += ["--tools", tmp_path / "mcp.json", "--allow", "get_current_time", "--json"]
    run = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    (call,) = run["calls"]
    assert (call["name"], call["arguments"]) == ("get_current_time", {"timezone": "Asia/Tokyo"})
    assert json.loads(call["result"])["datetime"][13:16] in run["answer"], "the answer gives the minute"
