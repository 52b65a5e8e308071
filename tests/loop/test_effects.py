"""Each effect happens once, in the declared order, and the answer reports it truthfully."""

import asyncio
import dataclasses
import sqlite3
import threading
from contextlib import closing

import pytest

from agentkit import Agent, Policy, RateLimit, Store, ToolError, UsageError, tool
from agentkit.events import CallRefused, Guided, Text
from agentkit.history import to_dict
from agentkit.loop.answers import state_denials
from agentkit.loop.replay import replayer
from tests.scripts import Script, call, of_type


def make_tools(log):
    def make_function(name):
        def function(value: str = "") -> str:
            if value == "!":
                raise ToolError("Invalid value.")
            log.append(name + value)
            return "ok"

        return function

    return [tool(make_function(name), name=name, read_only=name == "r") for name in "abcr"]


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ("a b | a b | a b | a b", "a b"),
        ("a b | b a", "a b"),
        ("a b a b a b", "a b"),
        ("a b | a b c | a b c", "a b c"),
        ("a b c | a b", "a b c"),
        ("a1 a2 | a1", "a1 a2"),
        ("a1 a2 | a3 a1 a2", "a1 a2 a3"),
        ("a b! | a b! | a b1", "a b1"),
        ("a! b | a1 b", "b a1"),
        ("a | b! | a", "a"),
        ("a b a", "a b a"),
        ("b | a b", "b a b"),
        ("a1 b | a2 b", "a1 b a2 b"),
        ("r a | r", "r a r"),
        ("a! r | a1 r", "r a1 r"),
    ],
)
def test_repeated_group_runs_once(replies, expected):
    log = []
    texts = ["".join(call(item[0], value=item[1:]) for item in reply.split()) for reply in replies.split("|")]
    Agent(Script(*texts, "Done."), tools=make_tools(log)).run("Go.")
    assert log == expected.split()


@pytest.mark.parametrize(
    ("options", "expected"), [({}, 1), ({"repeatable": True}, 1), ({"read_only": True}, 3)]
)
def test_timed_out_call_is_not_started_again(options, expected):
    release = threading.Event()
    slow = tool(lambda: release.wait(30), name="slow", timeout=0.05, **options)
    agent = Agent(Script(call("slow"), call("slow"), "Unknown.", call("slow"), "Unknown."), tools=[slow])
    runs = [agent.run("Go."), agent.run("Again.")]
    release.set()
    assert sum(len(run.calls) for run in runs) == expected


def test_prerequisite_must_have_succeeded():
    log = []
    a, b, *_ = make_tools(log)
    model = Script(call("b"), call("a", value="!") + call("b"), call("a") + call("b"), "Done.")
    events = list(Agent(model, tools=[a, tool(b, requires=["a"])]).stream("Go."))
    assert (log, [event.reason for event in of_type(events, CallRefused)]) == (["a", "b"], ["requires"] * 2)
    assert "a must succeed first" in model.prompts[1]
    with pytest.raises(UsageError, match="requires"):
        Agent(model, tools=[tool(b, requires=["a"])])


def test_terminal_tool_ends_run_only_on_success():
    log = []
    a, b, *_ = make_tools(log)
    model = Script(call("a", value="!"), call("a") + call("b"))
    with Store(":memory:") as store:
        run = Agent(model, tools=[tool(a, terminal=True), b], max_steps=2, store=store).run("Go.")
        assert store.get(run.id).messages() == run.messages
    assert (run.stop_reason, run.answer, log, len(model.prompts)) == ("answer", "ok", ["a"], 2)


def test_terminal_result_is_subject_to_answer_checks():
    policy = Policy(answer_checks=[lambda answer, context: "Too short." if answer == "ok" else None])
    agent = Agent(
        Script(call("a"), "It worked."), tools=[tool(make_tools([])[0], terminal=True)], policy=policy
    )
    assert agent.run("Go.").answer == "It worked."


def test_terminal_result_is_validated_as_output():
    point = dataclasses.make_dataclass("Point", [("x", int)])
    submit = tool(lambda: point(1), name="submit", terminal=True)
    assert Agent(Script(call("submit")), tools=[submit], output_type=point).run("Go.").output == point(1)
    for output_type in (int, {"type": "integer"}):
        with pytest.raises(UsageError, match="submit"):
            Agent(Script(call("submit")), tools=[submit], output_type=output_type).run("Go.")


@pytest.mark.parametrize("is_async", [False, True])
def test_read_only_calls_run_concurrently(is_async):
    barrier = threading.Barrier(3, timeout=10)

    def read(key: str) -> str:
        barrier.wait()
        return key

    async def read_async(key: str) -> str:
        return await asyncio.to_thread(read, key)

    reader = tool(read_async if is_async else read, name="read", read_only=True)
    run = Agent(Script("".join(call("read", key=key) for key in "xyz"), "Done."), tools=[reader]).run("Go.")
    assert [message.content for message in run.messages[2:5]] == list("xyz")


def test_reads_do_not_overtake_a_write_or_a_rate_limit():
    log = []
    reply = call("r", value="1") + call("a") + call("r", value="2") + call("r", value="3")
    policy = Policy(rate_limits=[RateLimit("2/hour", tool="r")])
    run = Agent(Script(reply, "Done."), tools=make_tools(log), policy=policy).run("Go.")
    assert log == ["r1", "a", "r2"]
    assert [message.call_id for message in run.messages[2:6]] == [item.id for item in run.messages[1].calls]


def test_concurrent_reads_can_use_callers_sqlite_connection():
    with closing(sqlite3.connect(":memory:")) as db:
        query = tool(lambda n: db.execute("SELECT ?", [n]).fetchone()[0], name="query", read_only=True)
        run = Agent(Script(call("query", n=1) + call("query", n=2), "Done."), tools=[query]).run("Go.")
    assert [result.result for result in run.calls] == [1, 2]


REFUND = tool(lambda: "Refunded.", name="refund", approval=True)
DENIAL = "Not done: approval was denied for refund."


@pytest.mark.parametrize("claim", ["Your refund is done.", "返金が完了しました。"])
def test_answer_after_denial_is_not_a_claim_of_success(claim):
    model = Script(call("refund"), claim)
    with Store(":memory:") as store:
        events = list(
            Agent(model, tools=[REFUND], approver=lambda approval: False, store=store).stream("Go.")
        )
        record = store.get("last")
    run = events[-1].run
    assert run.answer == "".join(event.text for event in of_type(events, Text)) == DENIAL
    assert (len(model.prompts), len(of_type(events, Guided)), record.messages()) == (2, 1, run.messages)
    assert replayer(record, model=Script(call("refund"), claim)).run(record.opening()).answer == DENIAL
    assert state_denials("Sorry.", run.messages, is_verified=True) == f"{DENIAL}\n\nSorry."


def test_denial_applies_only_until_success_or_next_message():
    decisions = iter([False, True, False])
    model = Script(call("refund"), call("refund"), "Refunded.", call("refund"), "No.", "Welcome.")
    agent = Agent(model, tools=[REFUND], approver=lambda approval: next(decisions))
    assert agent.run("Go.").answer == "Refunded."
    assert agent.run("Thanks.", messages=agent.run("Go.").messages).answer == "Welcome."


def test_typed_run_has_no_output_after_denial():
    run = Agent(Script(call("refund"), "true"), tools=[REFUND], output_type=bool).run("Go.")
    assert (run.stop_reason, run.output) == ("denied", None)


def lookup():
    raise ConnectionError(
        "no route to postgres://app:hunter2@db.internal:5432/shop for user=admin of Paris-1"
    )


FAILURE = "lookup failed with an internal error."


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (
            "Sorry. It said: no route to postgres://app:hunter2@db.internal:5432/shop. Try later.",
            f"Sorry. {FAILURE} Try later.",
        ),
        ("Der Server db.internal antwortet nicht.", FAILURE),
        ("ConnectionErrorが発生しました。", FAILURE),
        ("The lookup for Paris-1 failed: no route.", "The lookup for Paris-1 failed: no route."),
    ],
)
def test_answer_does_not_quote_exception(answer, expected):
    model = Script(call("lookup"), answer)
    agent = Agent(model, tools=[lookup])
    events = list(agent.stream("Look up Paris-1."))
    run = events[-1].run
    assert run.answer == "".join(event.text for event in of_type(events, Text)) == expected
    assert agent.run("Why?", messages=list(map(to_dict, run.messages))).answer == expected
    assert "hunter2" not in run.calls[0].result + model.prompts[1]


def test_typed_answer_that_quotes_exception_is_corrected():
    model = Script(call("lookup"), '"db.internal is down"', '"unknown"')
    assert Agent(model, tools=[lookup], output_type=str).run("Go.").output == "unknown"


def test_tool_error_may_be_quoted():
    run = Agent(Script(call("a", value="!"), "Invalid value."), tools=make_tools([])).run("Go.")
    assert run.answer == "Invalid value."


def test_rejected_answer_is_not_streamed():
    policy = Policy(answer_checks=[lambda answer, context: "No promises." if "promise" in answer else None])
    events = list(Agent(Script("I promise.", "I will try."), policy=policy).stream("Go."))
    assert of_type(events, Text) == [Text("I will try.")]


@pytest.mark.parametrize(
    ("error", "answer", "is_replaced"),
    [
        (KeyError("price"), "The price is unknown.", False),
        (OSError("disk is full"), "The disk is full.", True),
        (OSError("rejected password=sesame"), "It rejected sesame.", True),
    ],
)
def test_ordinary_words_are_quotes_only_in_current_exchange(error, answer, is_replaced):
    def lookup():
        raise error

    agent = Agent(Script(call("lookup"), answer), tools=[lookup])
    run = agent.run("Go.")
    assert run.answer == (FAILURE if is_replaced else answer)
    assert agent.run("And the other one?", messages=run.messages).answer == answer
