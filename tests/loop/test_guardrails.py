import asyncio
import gc
import io
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentkit import (
    Agent,
    Caller,
    Decision,
    Policy,
    RateLimit,
    Store,
    UsageError,
    ask_in_terminal,
    defer,
    tool,
)
from agentkit.events import ApprovalDecided, ApprovalRequested, CallRefused, CallStarted
from agentkit.tools.builtin import calc
from tests.scripts import Script, call, of_type

PAY = call("pay", amount=5)


@pytest.fixture
def payments():
    return []


@pytest.fixture
def pay(payments):
    @tool(approval=True)
    def pay(amount: int, caller: Caller) -> str:
        """Pay."""
        payments.append((amount, caller))
        return "Paid."

    return pay


@pytest.fixture
def pay_without_approval(pay):
    return tool(pay, approval=False, repeatable=True)


def test_a_tool_outside_the_allow_list_is_neither_shown_nor_run(pay_without_approval, payments):
    policy = Policy(allow=lambda caller: ["calc", "pay"] if caller == "boss" else ["calc"])
    model = Script(PAY, "No.")
    Agent(model, tools=[calc, pay_without_approval], policy=policy).run("Go.", caller="guest")
    assert (payments, "Pay." in model.prompts[0]) == ([], False)
    Agent(Script(PAY, "Yes."), tools=[calc, pay_without_approval], policy=policy).run("Go.", caller="boss")
    assert payments == [(5, "boss")]


def test_model_cannot_read_or_set_caller(pay_without_approval, payments):
    model = Script(call("pay", amount=5, caller="boss"), PAY, "Done.")
    Agent(model, tools=[pay_without_approval]).run("Go.", caller="guest-17")
    assert payments == [(5, "guest-17")]
    assert not any("guest-17" in prompt for prompt in model.prompts)
    assert "caller" not in model.prompts[0]


@pytest.mark.parametrize(
    "options",
    [
        {"allow": ["clac"]},
        {"allow": "calc"},
        {"approve": ["clac"]},
        {"rate_limits": [RateLimit("1/day", "clac")]},
    ],
)
def test_unknown_tool_name_in_policy_is_rejected(options):
    with pytest.raises(UsageError, match="policy"):
        Agent(Script(""), tools=[calc], policy=Policy(**options))


def test_call_check_runs_before_approval(pay, payments):
    def check_amount(call, context):
        return f"Too much for {context.caller}." if call.arguments["amount"] > 3 else None

    model = Script(PAY, "Sorry.")
    agent = Agent(
        model, tools=[pay], policy=Policy(call_checks=[check_amount]), approver=lambda approval: True
    )
    events = list(agent.stream("Go.", caller="ana"))
    assert (payments, of_type(events, ApprovalRequested)) == ([], [])
    assert "Too much for ana." in model.prompts[1]


def test_check_that_returns_false_raises_usage_error(pay_without_approval, payments):
    with pytest.raises(UsageError, match="returned False"):
        Agent(Script(PAY), tools=[pay_without_approval], policy=Policy(call_checks=[lambda *_: False])).run(
            "Go."
        )
    assert payments == []


def test_a_failed_answer_check_sends_a_correction():
    def check_quotation(answer, context):
        return None if context.results[-1].content in answer else "Quote the result."

    model = Script(call("calc", expr="6*7"), "It is 41.", "It is 42.")
    assert (
        Agent(model, tools=[calc], policy=Policy(answer_checks=[check_quotation])).run("Go.").answer
        == "It is 42."
    )
    assert "Quote the result." in model.prompts[2]
    run = Agent(
        Script(call("calc", expr="6*7"), "41"), tools=[calc], policy=Policy(answer_checks=[check_quotation])
    ).run("?")
    assert (run.answer, run.stop_reason) == (None, "max_corrections")


async def approve_async(approval):
    return Decision(True, by="the boss")


@pytest.mark.parametrize(
    ("approver", "decision"),
    [
        (None, Decision(False, "no approver")),
        (lambda approval: False, Decision(False, "<lambda>")),
        (lambda approval: "no", Decision(False, "<lambda>")),
        (lambda approval: True, Decision(True, "<lambda>")),
        (approve_async, Decision(True, "the boss")),
    ],
)
def test_only_true_approves_call(pay, payments, approver, decision):
    model = Script(PAY, "Over.")
    events = list(Agent(model, tools=[pay], approver=approver).stream("Go."))
    assert of_type(events, ApprovalDecided)[0].decision == decision
    assert len(payments) == decision.approved
    assert ("denied" in model.prompts[1]) != decision.approved


def test_the_policy_can_ask_for_approval_by_arguments(pay_without_approval, payments):
    policy = Policy(approve=lambda call, context: call.arguments["amount"] > 3)
    Agent(Script(PAY + call("pay", amount=2), "Done."), tools=[pay_without_approval], policy=policy).run(
        "Go."
    )
    assert payments == [(2, None)]


def test_listeners_cannot_mutate_arguments(pay, payments):
    def mutate_arguments(approval):
        approval.call.arguments["amount"] = 1000
        return True

    for event in Agent(Script(PAY, "Done."), tools=[pay], approver=mutate_arguments).stream("Go."):
        if isinstance(event, CallStarted) or hasattr(event, "call"):
            event.call.arguments["amount"] = 2000
        for made in getattr(getattr(event, "message", None), "calls", ()):
            made.arguments["amount"] = 3000
    assert payments == [(5, None)]


@pytest.mark.parametrize(
    ("typed", "tty", "runs"), [("y\n", True, 1), ("\n", True, 0), ("", True, 0), ("y\n", False, 0)]
)
def test_terminal_approver_requires_yes_on_tty(pay, payments, monkeypatch, capsys, typed, tty, runs):
    stdin = io.StringIO(typed)
    stdin.isatty = lambda: tty
    monkeypatch.setattr("sys.stdin", stdin)
    Agent(Script(PAY, "Over."), tools=[pay], approver=ask_in_terminal).run("Go.")
    assert len(payments) == runs
    assert ('Run pay {"amount": 5}?' in capsys.readouterr().err) == tty


def test_timeout_excludes_approval_wait(pay):
    async def slow(approval):
        await asyncio.sleep(1.1)
        return True

    assert Agent(Script(PAY, "Done."), tools=[pay], approver=slow, timeout=1).run("Go.").answer == "Done."


@pytest.fixture
def make_deferring_agent(pay, tmp_path):
    """Makes a new agent and connection each time, as after a restart."""

    def make(*replies, **options):
        return Agent(
            Script(*replies), tools=[pay, calc], approver=defer, store=tmp_path / "runs.db", **options
        )

    return make


def test_deferred_run_resumes_after_restart(make_deferring_agent, payments):
    reply = call("calc", expr="1+1") + PAY + call("pay", amount=6)
    first = make_deferring_agent(reply).run("Go.", caller={"id": 7})
    assert (first.stop_reason, first.pending.call.arguments, payments) == ("approval", {"amount": 5}, [])
    second = make_deferring_agent("").resume(first.pending.id, approved=True, by="ana")
    assert (second.pending.call.arguments, payments) == ({"amount": 6}, [(5, {"id": 7})])
    with pytest.raises(
        UsageError, match="has been decided"
    ):  # A second click must not approve the next call.
        make_deferring_agent("").resume(first.pending, approved=True, by="ana")
    agent = make_deferring_agent("Done.")
    last = agent.resume(second.pending, approved=False, by="ben")
    assert (last.id, [c.name for c in last.calls]) == (first.id, ["calc", "pay"])
    assert last.answer == "Not done: approval was denied for pay. Other calls that succeeded: calc, pay."
    record = agent.store.get(last.id)
    assert [event["decision"]["by"] for event in record.of_kind("approval_decided")] == ["ana", "ben"]
    assert (record.summary.status, record.messages()) == ("answer", last.messages)


def test_only_one_concurrent_approval_succeeds(make_deferring_agent, payments):
    pending = make_deferring_agent(PAY).run("Go.").pending
    streams = [
        make_deferring_agent("Done.").astream_resume(pending, approved=True, by=str(n)) for n in range(6)
    ]

    async def drain(events):
        return [event async for event in events][-1].run.answer

    with ThreadPoolExecutor(6) as pool:
        outcomes = [pool.submit(asyncio.run, drain(events)) for events in streams]
    assert (
        sorted(type(outcome.exception()).__name__ for outcome in outcomes)
        == ["NoneType"] + ["UsageError"] * 5
    )
    assert len(payments) == 1
    assert make_deferring_agent("").store.get(pending.run).summary.status == "answer"


def test_approved_call_is_checked_against_current_policy(make_deferring_agent, payments):
    pending = make_deferring_agent(PAY).run("Go.").pending
    assert (
        make_deferring_agent("No.", policy=Policy(allow=["calc"]))
        .resume(pending, approved=True, by="ana")
        .calls
        == []
    )
    assert payments == []


def test_an_approved_call_does_not_run_on_a_tool_that_has_changed(make_deferring_agent, tmp_path):
    @tool(approval=True)
    def pay(amount: str, to: str = "anyone"):
        pytest.fail("It ran.")

    pending = make_deferring_agent(PAY).run("Go.").pending
    agent = Agent(Script("No."), tools=[pay], store=tmp_path / "runs.db")
    assert agent.resume(pending, approved=True, by="ana").calls == []


def test_step_count_persists_across_resume(make_deferring_agent):
    pending = make_deferring_agent(PAY, max_steps=1).run("Go.").pending
    assert (
        make_deferring_agent("Done.", max_steps=1).resume(pending, approved=True, by="ana").stop_reason
        == "max_steps"
    )


@pytest.mark.parametrize("method", ["run", "stream"])
def test_a_run_interrupted_at_the_prompt_can_be_resumed(
    pay, payments, make_deferring_agent, tmp_path, caplog, method
):
    def interrupt(approval):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(
            getattr(Agent(Script(PAY), tools=[pay], approver=interrupt, store=tmp_path / "runs.db"), method)(
                "Go."
            )
        )
    gc.collect()
    assert caplog.records == []
    agent = make_deferring_agent("Done.")
    assert agent.resume(agent.store.get("last").approval, approved=True, by="ana").answer == "Done."
    assert len(payments) == 1


def test_deferring_needs_a_store():
    with pytest.raises(UsageError, match="store"):
        Agent(Script(""), approver=defer)


@pytest.mark.parametrize(
    ("limit", "callers"),
    [
        (RateLimit("2/hour", tool="pay"), "aabb"),
        (RateLimit("2/hour", tool="pay", per_caller=False), "aa"),
        (RateLimit("2/hour"), "ab"),
    ],
)
def test_rate_limits_per_tool_and_per_caller(pay_without_approval, payments, limit, callers):
    replies = [call("calc", expr="1") + PAY * 3, "Done."] * 2
    agent = Agent(Script(*replies), tools=[pay_without_approval, calc], policy=Policy(rate_limits=[limit]))
    events = [*agent.stream("Go.", caller="a"), *agent.stream("Go.", caller="b")]
    assert "".join(caller for _, caller in payments) == callers
    assert {event.reason for event in of_type(events, CallRefused)} == {"rate_limit"}


def test_rate_limit_persists_until_window_expires(pay_without_approval, payments, tmp_path, monkeypatch):
    def run():
        with Store(tmp_path / "runs.db") as store:
            policy = Policy(rate_limits=[RateLimit("1/hour")])
            store.delete(
                Agent(Script(PAY, "Over."), tools=[pay_without_approval], policy=policy, store=store)
                .run("Go.")
                .id
            )
        return len(payments)

    assert (run(), run()) == (1, 1)
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert run() == 2


def test_invalid_rate_is_named_in_error():
    with pytest.raises(UsageError, match="'often'"):
        RateLimit("often")
