"""A run is in the record from submission, and can be continued however it ended."""

import asyncio
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from agentkit import Agent, ModelError, Store, defer, tool
from agentkit.events import CallRefused, RunStarted
from agentkit.loop.replay import replayer
from agentkit.models.function import FunctionModel
from agentkit.prompting.template import prompt_source
from agentkit.tools.builtin import calc
from tests.scripts import Script, call, of_type
from tests.servers import free_port


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "runs.db") as store:
        yield store


@pytest.fixture
def hanging_url():
    """A server that accepts connections and never replies."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


@pytest.mark.parametrize("model", ["ollama:m", "llamacpp:", "openai:m"])
def test_timeout_covers_hanging_server(store, hanging_url, model):
    run = Agent(model, base_url=hanging_url, timeout=0.3, store=store).run("Hi.")
    assert (run.stop_reason, store.get(run.id).summary.status) == ("timeout", "timeout")


def test_run_can_be_cancelled_before_server_replies(store, hanging_url):
    async def main():
        events = Agent("llamacpp:", base_url=hanging_url, store=store).astream("Hi.")
        assert isinstance(await anext(events), RunStarted)
        assert store.get("last").summary.status == "unfinished"
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(events), 0.1)

    asyncio.run(main())
    assert store.get("last").summary.status == "interrupted"


def test_timeout_excludes_model_loading():
    class SlowToLoad(FunctionModel):
        async def load(self):
            await asyncio.sleep(1.1)

    assert Agent(SlowToLoad(Script("Hi.")), timeout=1).run("Hi.").answer == "Hi."


def test_denial_is_recorded_while_server_is_down(store):
    options = {"tools": [tool(calc, approval=True)], "approver": defer, "store": store}
    run = Agent(Script(call("calc", expr="1")), **options).run("Go.")
    with pytest.raises(ModelError):
        Agent(f"llamacpp:http://127.0.0.1:{free_port()}", **options).resume(
            run.pending, approved=False, by="ana"
        )
    record = store.get(run.id)
    assert (record.approval, record.of_kind("call_refused")[0]["reason"]) == (None, "denied")


def test_write_lock_does_not_block_event_loop(store):
    async def main():
        with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            task = asyncio.create_task(Agent(Script("Hi."), store=store).arun("Go."))
            await asyncio.sleep(0.2)
            assert (store.runs(), task.done()) == ([], False)
            other.execute("COMMIT")  # Reached only if the waiting write has left the loop free.
            return await task

    assert asyncio.run(main()).answer == "Hi."


def test_cancelled_tool_may_have_run_and_is_not_repeated(store):
    started, release, payments = threading.Event(), threading.Event(), []

    def pay():
        payments.append(1)
        started.set()
        release.wait(30)

    async def cancel_during_tool():
        task = asyncio.create_task(agent.arun("Pay."))
        await asyncio.to_thread(started.wait, 30)
        task.cancel()
        await asyncio.wait([task])

    model = Script(call("pay") + call("calc", expr="1"), *[call("pay"), "Unknown."] * 2)
    agent = Agent(model, tools=[pay, calc], store=store)
    asyncio.run(cancel_during_tool())
    record = store.get("last")
    assert [message.status for message in record.messages()[2:]] == ["interrupted", "stopped"]
    followup = list(agent.stream("Go on.", messages=record.get_followup_messages()))
    release.set()
    retry = list(Agent(model, tools=[pay, calc]).stream(messages=record.messages()))
    assert "may or may not have had its effect" in model.prompts[1]
    assert [event.reason for event in of_type(followup + retry, CallRefused)] == ["in_doubt"] * 2
    assert payments == [1]


def test_unanswered_request_without_calls_is_dropped_from_followup(store):
    agent = Agent(Script("Hi.", lambda prompt: 1 / 0), store=store)
    first = agent.run("Hello.")
    with pytest.raises(ModelError):
        agent.run("File a ticket.", messages=first.messages)
    record = store.get("last")
    assert record.get_followup_messages() == first.messages
    assert record.messages()[-1].content == "File a ticket."


def test_record_keeps_prompt_text_that_run_used(store, tmp_path):
    path, original = (
        tmp_path / "prompt.md",
        prompt_source("default").replace("{{ tools }}", "ORIGINAL {{ tools }}"),
    )
    path.write_text(original)
    edit = tool(lambda: path.write_text(original.replace("ORIGINAL", "EDITED")), name="edit")
    model = Script(call("edit"), "Done.")
    record = store.get(Agent(model, tools=[edit], prompt=path, store=store).run("Go.").id)
    assert record.setup["template"]["source"] == original
    path.unlink()
    replayer(record, model=model).run(record.opening())
    assert ["ORIGINAL" in prompt for prompt in model.prompts] == [True] * 3


def test_record_keeps_prompt_that_profile_selected(store):
    template = store.get(Agent(Script("Hi."), store=store).run("Go.").id).setup["template"]
    assert template["source"] == prompt_source(template["name"])


def test_search_covers_arguments_and_results(store):
    run = Agent(Script(call("calc", expr="111*7"), "Done."), tools=[calc], store=store).run("Go.")
    assert [summary.id for summary in store.runs(search="111*7 777")] == [run.id]


def test_command_leaves_no_unclosed_database():
    program = (
        "import agentkit.models as models; original = models.open_model;"
        "models.open_model = lambda *a, **k: original(lambda prompt: 'Hi.');"
        "import agentkit.__main__"
    )
    command = [sys.executable, "-W", "error", "-c", program, "run", "Go."]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("Hi.\n", "")
