"""The options of `Agent` that reach the turn: approver, output type, sampling and system prompt."""

import dataclasses
import enum
import inspect
import io

import pydantic
import pytest

from agentkit import Agent, Call, Message, Policy, Store, Usage, UsageError, ask_in_terminal, defer, tool
from agentkit.cli.display import format_event
from agentkit.events import Corrected, TurnEnded
from agentkit.loop import dispatcher
from agentkit.loop.replay import replayer
from agentkit.tools.builtin import calc
from tests.scripts import Script, call, of_type


@pytest.fixture
def stub_turns(monkeypatch):
    """Replace the turn with one that returns the given messages, and collect the requests."""

    def install(*messages):
        requests = []

        async def take_turn(model, turn, settings):
            requests.append(turn)
            yield TurnEnded(messages[len(requests) - 1], Usage())

        monkeypatch.setattr(dispatcher, "take_turn", take_turn)
        return requests

    return install


@pytest.mark.parametrize(
    ("approver", "is_terminal", "expected"),
    [
        (None, True, False),
        (defer, False, True),
        (bool, False, True),
        (ask_in_terminal, False, False),
        (ask_in_terminal, True, True),
    ],
)
def test_turn_has_approver_only_if_someone_can_decide(
    stub_turns, monkeypatch, approver, is_terminal, expected
):
    stdin = io.StringIO()
    stdin.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stdin", stdin)
    requests = stub_turns(Message("assistant", "Hi."))
    Agent(Script(""), approver=approver, store=":memory:").run("Hi.")
    assert requests[0].has_approver is expected


def test_each_doubtful_call_needs_approval_across_resumes(stub_turns):
    calls = tuple(
        Call("pay", {"amount": n}, id=f"c{n}", confidence=0.25, needs_confirmation=True) for n in (1, 2)
    )
    stub_turns(Message("assistant", calls=calls), Message("assistant", "Paid."))
    payments, confidences = [], []
    pay = tool(lambda amount: payments.append(amount), name="pay")
    policy = Policy(call_checks=[lambda call, context: confidences.append(call.confidence)])
    agent = Agent(Script(""), tools=[pay], policy=policy, approver=defer, store=":memory:")
    run = agent.resume(agent.run("Hm.").pending, approved=True, by="ana")
    assert (payments, run.pending.call.needs_confirmation, set(confidences)) == ([1], True, {0.25})
    record = agent.store.get(run.id)
    assert "confidence 25%" in format_event(record.of_kind("call_started")[0])[2]
    assert "not have been requested" in format_event(record.of_kind("approval_requested")[1])[2]


def test_trace_shows_guidance_message():
    assert (
        format_event({"kind": "guided", "step": "ground", "detail": {"message": "Dropped x."}})[2]
        == "Dropped x."
    )


class Size(enum.Enum):
    SMALL = "small"


@dataclasses.dataclass
class Point:
    x: int
    size: Size


class Order(pydantic.BaseModel):
    count: int

    @pydantic.field_validator("count")
    @classmethod
    def check_even(cls, value):
        if value % 2:
            raise ValueError("count must be even")
        return value


@pytest.mark.parametrize(
    ("output_type", "answer", "expected"),
    [
        (Order, '{"count": 2}', Order(count=2)),
        (Point, '{"x": 2, "size": "small"}', Point(2, Size.SMALL)),
        (Size, '"small"', Size.SMALL),
        (list[Point], '[{"x": 2, "size": "small"}]', [Point(2, Size.SMALL)]),
        ({"type": "array", "items": {"type": "integer"}}, "[2]", [2]),
    ],
)
@pytest.mark.parametrize("tools", [[], [calc]])
def test_output_has_requested_type(output_type, answer, expected, tools):
    model = Script(*[call("calc", expr="1+1") for _ in tools], answer)
    run = Agent(model, tools=tools, output_type=output_type).run("Report 1+1, which is 2 and small.")
    assert (run.stop_reason, run.output, len(run.calls)) == ("answer", expected, len(tools))


def test_validator_failure_becomes_correction():
    events = list(Agent(Script('{"count": 3}', '{"count": 4}'), output_type=Order).stream("3 or 4."))
    assert "$.count: Value error, count must be even" in of_type(events, Corrected)[0].message
    assert events[-1].run.output == Order(count=4)
    run = Agent(Script('{"count": 3}'), output_type=Order).run("3.")
    assert (run.stop_reason, run.answer, run.output) == ("max_corrections", None, None)


def test_question_is_not_typed_output(stub_turns):
    stub_turns(Message("assistant", "Which order?"))
    run = Agent(Script(""), output_type=Order).run("Count it.")
    assert (run.stop_reason, run.output, run.messages[-1].content) == ("question", None, "Which order?")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("output_type", io.StringIO, "output_type"),
        ("output_type", "schema.json", "output_type"),
        ("output_type", {"type": "word"}, r"at \$.type"),
        ("top_p", 2, "top_p"),
        ("top_k", 0.5, "top_k must be an integer"),
        ("seed", "1", "seed"),
        ("think_budget", 0, "think_budget"),
        ("system", ["Be brief."], "system"),
        ("system", lambda a, b: "", "system"),
    ],
)
def test_invalid_option_is_named(name, value, message):
    with pytest.raises(UsageError, match=message):
        Agent(Script(""), **{name: value})


def test_sampling_options_reach_settings_and_replay():
    with Store(":memory:") as store:
        agent = Agent(Script("Hi."), seed=0, top_p=0.9, think=True, think_budget=9, store=store)
        replay = replayer(store.get(agent.run("Hi.").id), model=Script(""))
    for settings in (agent.settings, replay.settings):
        assert (settings.sampling, settings.think, settings.think_budget) == (
            {"seed": 0, "top_p": 0.9},
            True,
            9,
        )


@pytest.mark.parametrize("system", ["Serve ana.", lambda: "Serve ana.", lambda caller: f"Serve {caller}."])
def test_system_prompt_of_one_run_survives_resume(system):
    model = Script(call("calc", expr="1"), "1")
    options = {"tools": [tool(calc, approval=True)], "approver": defer, "store": ":memory:"}
    agent = Agent(model, system="Default.", **options)
    agent.resume(agent.run("Go.", caller="ana", system=system).pending, approved=True, by="ben")
    agent.run("Again.")
    assert ["Serve ana." in prompt for prompt in model.prompts] == [True, True, False]
    assert ["Default." in prompt for prompt in model.prompts] == [False, False, True]


@pytest.mark.parametrize(
    "policy", [Policy(approve=lambda call, context: None), Policy(allow=lambda caller: None)]
)
def test_policy_function_that_returns_none_is_an_error(policy):
    with pytest.raises(UsageError, match="returned None"):
        Agent(
            Script(call("fail")), tools=[tool(lambda: pytest.fail("It ran."), name="fail")], policy=policy
        ).run("Go.")


def test_constructor_signature_can_be_inspected():
    assert "output_type" in inspect.signature(Agent.__init__).parameters


@pytest.mark.real
def test_default_model_returns_typed_output(embedded):
    person = dataclasses.make_dataclass("Person", [("name", str), ("age", int)])
    run = Agent(embedded, output_type=person, max_tokens=60).run("Maria Lopez is 34 years old.")
    assert run.output == person("Maria Lopez", 34)
