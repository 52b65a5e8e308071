"""The rules of the loop that span turns, through `Agent`."""

import asyncio
import contextvars
import sqlite3
import threading
from contextlib import closing

import pytest

from agentkit import Agent, Caller, ContextError, Message, ModelError, ToolError, Usage, UsageError, tool
from agentkit.events import CallRefused, CallStarted, Corrected, RunEnded, RunStarted, Text, Trimmed
from agentkit.history import get_pending_calls, to_dict
from agentkit.models import Chunk
from agentkit.tools.builtin import calc
from tests.scripts import Script, action, call, final, of_type

SUM = call("calc", expr="47 * 89 + 12")


def test_result_is_sent_to_model():
    model = Script(SUM, "It is 4195.")
    run = Agent(model, tools=[calc], system="Be brief.").run("What is 47 * 89 + 12?")
    assert (run.answer, run.stop_reason) == ("It is 4195.", "answer")
    assert [(c.name, c.arguments, c.result) for c in run.calls] == [("calc", {"expr": "47 * 89 + 12"}, 4195)]
    assert [m.role for m in run.messages] == ["user", "assistant", "tool", "assistant"]
    assert "4195" in model.prompts[1]
    assert all(prompt.count("Be brief.") == 1 for prompt in model.prompts)


@pytest.mark.parametrize(
    ("prompt", "replies", "returned"),
    [
        ("default", [call("calc", expr="2 + 3"), "5"], "<tool-result>"),
        ("base", [call("calc", expr="2 + 3"), "5"], "<tool-result>"),
        ("backslash", ['<\\tool-call>\n{"expr": "2 + 3"}', "5"], "TOOL_RESULT:"),
        ("inline", ['Let me see. {"tool": "calc", "expr": "2 + 3"}', "5"], "5"),
        ("action", [action("calc", expr="2 + 3"), final("5")], "Observation: 5"),
    ],
)
def test_every_prompt_format_completes_a_run(prompt, replies, returned):
    model = Script(*replies)
    run = Agent(model, tools=[calc], prompt=prompt).run("Add two and three.")
    assert (run.answer, run.calls[0].result) == ("5", 5)
    assert returned in model.prompts[1].partition("Add two and three.")[2]


def test_calls_run_in_order_unless_one_is_invalid():
    both = call("calc", expr="1+1") + call("calc", expr="2+2")
    events = list(Agent(Script(SUM + call("calc"), both, "Done."), tools=[calc]).stream("Go."))
    assert len(of_type(events, Corrected)) == 1
    assert [c.result for c in events[-1].run.calls] == [2, 4]
    assert isinstance(events[0], RunStarted)


def make_counter_tool(**options):
    seen = []

    @tool(**options)
    def count(value: bool | int = 0) -> int:
        """Count."""
        seen.append(value)
        return len(seen)

    return count, seen


@pytest.mark.parametrize(
    ("replies", "options", "expected_count"),
    [
        ([call("count")] * 3, {}, 1),
        ([call("count") * 2], {}, 1),
        ([call("count")] * 3, {"repeatable": True}, 3),
        ([call("count"), SUM, call("count")], {}, 2),
        ([call("count", value=1), call("count", value=True)], {}, 2),
    ],
)
def test_duplicate_call_is_skipped_only_after_identical_success(replies, options, expected_count):
    count, seen = make_counter_tool(**options)
    model = Script(*replies, "Done.")
    events = list(Agent(model, tools=[count, calc]).stream("Go."))
    assert len(seen) == expected_count
    assert (
        ("not run again" in model.prompts[-1]) == bool(of_type(events, CallRefused)) == (expected_count == 1)
    )


def test_duplicate_call_runs_after_user_message_or_failure():
    count, seen = make_counter_tool()
    agent = Agent(Script(call("count"), "1", call("count"), "2"), tools=[count])
    agent.run("Again.", messages=agent.run("Go.").messages)
    assert len(seen) == 2
    bad = call("calc", expr="1/0")
    assert len(Agent(Script(bad, bad, "No."), tools=[calc]).run("Go.").calls) == 2


@pytest.mark.parametrize(
    ("error", "expected_text"),
    [
        (KeyError("gone"), "KeyError: 'gone'"),
        (ToolError("Try later."), "Try later."),
        (TimeoutError(), "TimeoutError"),
    ],
)
def test_a_tool_that_raises_gives_an_error_result_once(error, expected_text):
    def fail():
        raise error

    model = Script(call("fail"), "Sorry.")
    run = Agent(model, tools=[fail]).run("Go.")
    assert [(c.result, c.is_error) for c in run.calls] == [(expected_text, True)]
    assert expected_text in model.prompts[1]
    assert "Traceback" not in model.prompts[1]


def test_a_tool_that_cancels_itself_does_not_end_the_run():
    async def fail():
        raise asyncio.CancelledError

    assert Agent(Script(call("fail"), "Sorry."), tools=[fail]).run("Go.").calls[0].is_error


@pytest.fixture
def hang():
    release = threading.Event()

    def hang():
        release.wait()

    yield hang
    release.set()


def test_a_tool_that_times_out_gives_an_error_result(hang):
    run = Agent(Script(call("hang"), "Sorry."), tools=[tool(hang, timeout=0.05)]).run("Go.")
    assert (run.answer, run.calls[0].is_error) == ("Sorry.", True)
    assert "timed out" in run.calls[0].result


def test_run_timeout_stops_tool_and_later_calls(hang):
    run = Agent(Script(call("hang") + SUM), tools=[hang, calc], timeout=1).run("Go.")
    assert (run.answer, run.stop_reason) == (None, "timeout")
    assert [c.name for c in run.calls] == ["hang"]
    assert not get_pending_calls(run.messages)


def test_run_timeout_stops_model(hang):
    run = Agent(lambda prompt: hang(), timeout=0.05).run("Go.")
    assert (run.answer, run.stop_reason) == (None, "timeout")


def raise_context_error(prompt):
    raise ContextError("The prompt does not fit.")


@pytest.mark.parametrize(
    ("reply", "options", "reason"),
    [
        (SUM, {"max_steps": 3}, "max_steps"),
        (call("nothing"), {}, "max_corrections"),
        (Chunk("Once upon a", finish="length"), {}, "max_tokens"),
        (raise_context_error, {}, "context"),
    ],
)
def test_a_limit_is_a_stop_reason_and_no_answer(reply, options, reason):
    model = Script(reply)
    run = Agent(model, tools=[calc], **options).run("Go.")
    assert (run.answer, run.stop_reason) == (None, reason)
    assert len(model.prompts) <= 3


def test_large_result_is_truncated_only_in_prompt():
    model = Script(call("big"), "Long.")
    events = list(Agent(model, tools=[tool(lambda: "x" * 100_000, name="big")]).stream("Go."))
    assert of_type(events, Trimmed)[0].what == "result"
    assert len(model.prompts[1]) < 12_000
    assert len(events[-1].run.calls[0].result) == 100_000


def test_usage_is_summed_over_turns():
    replies = [Chunk(text, finish="stop", usage=Usage(10, 2)) for text in (SUM, "Done.")]
    assert Agent(Script(*replies), tools=[calc]).run("Go.").usage == Usage(20, 4)


@pytest.mark.parametrize("choice", ["required", "calc"])
def test_forced_tool_choice_applies_to_first_turn_only(choice):
    run = Agent(Script("I know it.", SUM, "4195"), tools=[calc]).run("Go.", tool_choice=choice)
    assert (run.answer, len(run.calls)) == ("4195", 1)


def test_tool_choice_none_runs_no_tool():
    run = Agent(Script(SUM, "About 4000."), tools=[calc]).run("Go.", tool_choice="none")
    assert (run.answer, run.calls) == ("About 4000.", [])


def test_dict_history_is_accepted_and_not_mutated():
    history = [
        {"role": "user", "content": "Price?"},
        {"role": "assistant", "tool_calls": [{"name": "get_bitcoin_price_usd", "arguments": "{}"}]},
        {"role": "tool", "name": "get_bitcoin_price_usd", "content": "67250"},
    ]
    model = Script("It is 67250.")
    run = Agent(model, tools=[calc]).run(history)
    assert "67250" in model.prompts[0]
    assert (len(history), len(run.messages), run.calls) == (3, 4, [])
    assert to_dict(run.messages[-1]) == {"role": "assistant", "content": "It is 67250."}


def test_an_unanswered_call_in_a_history_never_runs():
    count, seen = make_counter_tool()
    history = [Message("user", "Go."), {"role": "assistant", "tool_calls": [{"name": "count"}]}]
    assert Agent(Script("No."), tools=[count]).run(history).messages[2].is_error
    assert seen == []


def test_inner_agent_receives_caller():
    def whoami(caller: Caller):
        return caller

    worker = Script(call("whoami"), lambda prompt: "It is ana." if "ana-7" in prompt else "No idea.")
    helper = Agent(worker, tools=[whoami], name="clerk", description="Knows who is calling.")
    model = Script(call("clerk", task="Who is this?"), "Done.")
    run = Agent(model, tools=[helper]).run("Go.", caller="ana-7")
    assert run.calls[0].result == "It is ana."
    assert "Knows who is calling." in model.prompts[0]
    assert "Who is this?" in worker.prompts[0]


def test_an_inner_agent_without_an_answer_is_an_error_result():
    helper = Agent(Script(SUM), tools=[calc], max_steps=1)
    (result,) = Agent(Script(call("agent", task="Go."), "Sorry."), tools=[helper]).run("Go.").calls
    assert result.is_error
    assert "max_steps" in result.result


def test_sync_api_works_inside_running_event_loop():
    request = contextvars.ContextVar("request")

    async def notebook():
        request.set("r1")
        agent = Agent(
            Script(call("which"), "Done.", "Hi."), tools=[tool(lambda: request.get(), name="which")]
        )
        return agent.run("Go."), list(agent.stream("Go."))

    run, events = asyncio.run(notebook())
    assert run.calls[0].result == "r1"
    assert "".join(event.text for event in of_type(events, Text)) == "Hi."


def test_concurrent_runs_share_nothing():
    async def model(prompt):
        await asyncio.sleep(0)
        return prompt.partition("task-")[2][:2]

    async def main():
        agent = Agent(model)
        return await asyncio.gather(*(agent.arun(f"task-{n}") for n in range(10, 30)))

    assert [run.answer for run in asyncio.run(main())] == [str(n) for n in range(10, 30)]


def test_closing_stream_cancels_run():
    count, seen = make_counter_tool()
    events = Agent(Script(call("count")), tools=[count]).stream("Go.")
    assert any(isinstance(event, CallStarted) for event in events)
    events.close()
    assert seen == []


def test_model_error_propagates_from_run_and_stream():
    agent = Agent(lambda prompt: 1 / 0)
    with pytest.raises(ModelError, match="ZeroDivision"):
        agent.run("Go.")
    with pytest.raises(ModelError, match="ZeroDivision"):
        of_type(agent.stream("Go."), RunEnded)


@pytest.mark.parametrize("task", ["", "  ", None, [], {"role": "user"}])
def test_no_task_is_a_usage_error(task):
    with pytest.raises(UsageError):
        Agent(Script("Hi.")).run(task)


def test_a_sync_run_keeps_its_tools_in_the_callers_thread():
    with closing(sqlite3.connect(":memory:")) as db:

        def query():
            return db.execute("SELECT ?", [asyncio.run(asyncio.sleep(0, 7))]).fetchone()[0]

        agent = Agent(Script(call("query"), "7", call("query"), "7"), tools=[query])
        assert agent.run("Go.").calls[0].result == 7
        assert list(agent.stream("Go."))[-1].run.calls[0].result == 7


def test_sync_tool_does_not_block_event_loop():
    both = threading.Barrier(2, timeout=30)

    async def main():
        agents = [
            Agent(Script(call("meet"), "Met."), tools=[tool(lambda: both.wait(), name="meet")]) for _ in "ab"
        ]
        return await asyncio.gather(*(agent.arun("Go.") for agent in agents))

    assert {run.calls[0].result for run in asyncio.run(main())} == {0, 1}
