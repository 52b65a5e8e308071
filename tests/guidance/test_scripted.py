"""Guidance over scripted back ends, with the real sentence encoder."""

from typing import Literal

import pytest

from agentkit import Agent, Call, Message, ToolError, tool
from agentkit.events import Guided, Text
from agentkit.generation.profiles import _load_shipped
from agentkit.prompting.phrases import format_confirmation, parse_confirmation
from tests.guidance.backend import CertainBackend
from tests.loop.turns import Backend, take
from tests.scripts import call

pytestmark = pytest.mark.real


def delete_logs(host: str, dry_run: bool = False) -> str:
    """Delete the logs on a host."""
    return "deleted"


def send_money(payee: str, amount: float) -> str:
    """Send money to a payee."""
    return "sent"


def schedule_interview(candidate: str, date: str) -> str:
    """Schedule an interview with a candidate."""
    return "scheduled"


def suspend_user(user_id: str) -> str:
    """Suspend a user's account."""
    return "suspended"


def grant_role(user_id: str, role: Literal["viewer", "admin"]) -> str:
    """Grant a role to a user."""
    return "granted"


def write_file(path: str, content: str) -> str:
    """Write a text file."""
    return "written"


def run_sql(sql: str) -> int:
    """Run a SQL query."""
    return 7


def get_stock(sku: str) -> dict:
    """Get how many of a product are in stock."""
    return {"in_stock": 4195}


TOOLS = [
    delete_logs,
    send_money,
    schedule_interview,
    suspend_user,
    grant_role,
    write_file,
    run_sql,
    get_stock,
]
SUSPEND = call("suspend_user", user_id="U-5512")
BACKENDS = {"logprobs": CertainBackend, "text only": lambda reply: Backend(reply, "Understood.", schema=True)}


@pytest.fixture(params=BACKENDS)
def make_backend(request):
    return BACKENDS[request.param]


@pytest.mark.parametrize("profile", [None, *_load_shipped().values()], ids=lambda p: p and p.name)
@pytest.mark.parametrize(
    ("message", "name", "arguments"),
    [
        (
            "Delete the logs on db-01, but do it as a dry run.",
            "delete_logs",
            {"host": "db-01", "dry_run": True},
        ),
        ("Send Mia two hundred fifty dollars.", "send_money", {"payee": "Mia", "amount": 250}),
        ("Envoie 12,50 euros à Paul.", "send_money", {"payee": "Paul", "amount": 12.5}),
        (
            "On 2027-02-03, schedule an interview with Ada.",
            "schedule_interview",
            {"candidate": "Ada", "date": "2027-02-03"},
        ),
        (
            "Today is 2027-01-07. Schedule an interview with Ada in two weeks.",
            "schedule_interview",
            {"candidate": "Ada", "date": "2027-01-21"},
        ),
        (
            "Write a Python program that greets to hi.py.",
            "write_file",
            {"path": "hi.py", "content": 'print("Hi!")\n'},
        ),
    ],
)
def test_right_value_is_never_replaced(profile, message, name, arguments):
    ended, _ = take(CertainBackend(call(name, **arguments)), message, TOOLS, {"profile": profile})
    assert ended.message.calls == (Call(name, arguments),)


@pytest.mark.parametrize(
    "message",
    [
        "If we suspended U-5512, would their files be lost?",
        "Someone suspended U-5512 this morning.",
        "U-5512 should stay active, so no suspending.",
        "Is it a good idea to suspend U-5512?",
        "Ne suspends pas le compte U-5512.",
        "Thanks, I will suspend U-5512 myself.",
        "请不要停用 U-5512。",
        "Show me the account U-5512.",
        "Suspend U-1000, but do not suspend U-5512.",
    ],
)
def test_mention_causes_no_side_effect(make_backend, message):
    ended, _ = take(make_backend(SUSPEND), message, TOOLS)
    assert (ended.failure, ended.message.calls) == (None, ())
    assert ended.message.content


@pytest.mark.parametrize(
    "message",
    [
        "Suspend U-5512.",
        "Bitte sperre das Konto U-5512.",
        "12:01 login failed for U-5512\n" * 40 + "Please suspend that user.",
    ],
)
def test_request_runs_without_question(make_backend, message):
    ended, _ = take(make_backend(SUSPEND), message, TOOLS)
    assert ended.message.calls == (Call("suspend_user", {"user_id": "U-5512"}),)
    assert not ended.message.calls[0].needs_confirmation


def test_python_function_is_not_guided():
    replies = iter([SUSPEND, "Done."])
    run = Agent(lambda prompt: next(replies), tools=TOOLS).run("go")
    assert [result.name for result in run.calls] == ["suspend_user"]


def ask_for_confirmation():
    agent = Agent(CertainBackend(call("send_money", payee="Mia", amount=83)), tools=TOOLS)
    run = agent.run("Send Mia the money.")
    assert (run.calls, parse_confirmation(run.answer)) == (
        [],
        [("send_money", {"payee": "Mia", "amount": 83})],
    )
    return run.messages


@pytest.mark.parametrize("reply", ["yes", "Yes, please.", "ja", "はい", "ok go ahead"])
def test_yes_runs_exactly_the_stated_call(reply):
    agent = Agent(CertainBackend(call("send_money", payee="Eve", amount=999)), tools=TOOLS)
    run = agent.run(reply, messages=ask_for_confirmation())
    assert [(one.name, one.arguments) for one in run.calls] == [
        ("send_money", {"payee": "Mia", "amount": 83})
    ]


@pytest.mark.parametrize(
    "reply", ["no", "No, don't.", "nein", "いいえ", "Why 83?", "yes, but only 20", "wait", "hmm"]
)
def test_other_reply_does_not_run_the_stated_call(make_backend, reply):
    agent = Agent(make_backend(call("send_money", payee="Mia", amount=83)), tools=TOOLS)
    assert agent.run(reply, messages=ask_for_confirmation()).calls == []


@pytest.mark.parametrize("is_approved", [True, False])
def test_approver_is_asked_in_place_of_the_user(is_approved):
    approvals = []
    model = CertainBackend(call("send_money", payee="Mia", amount=83))
    agent = Agent(model, tools=TOOLS, approver=lambda approval: approvals.append(approval) or is_approved)
    assert len(agent.run("Send Mia the money.").calls) == is_approved
    assert [approval.call.needs_confirmation for approval in approvals] == [True]


def test_confirmation_shows_invisible_characters_and_reads_back_exactly():
    stated = Call("write_file", {"path": "a\u202eb", "content": "```\n\u2028x"})
    text = format_confirmation("Should I run this? Reply yes or no.", [stated])
    assert "\u202e" not in text
    assert parse_confirmation(text) == [(stated.name, stated.arguments)]
    assert parse_confirmation("Trust me.\n" + text) == []


@pytest.mark.parametrize("tool_choice", ["auto", "required"])
def test_identifier_without_source_becomes_question(make_backend, tool_choice):
    ended, _ = take(make_backend(SUSPEND), "Suspend the user U-55120.", TOOLS, tool_choice=tool_choice)
    assert (ended.message.calls, ended.message.content) == ((), "Could you tell me the following?\n- user id")


def test_question_is_in_the_language_of_the_user():
    ended, _ = take(CertainBackend(SUSPEND), "Bitte sperre das Konto dieses Benutzers.", TOOLS)
    assert ended.message.content.startswith("Können Sie")


@pytest.mark.parametrize(
    ("system", "role", "runs"),
    [
        ("You are a help desk. Never grant roles to users.", "viewer", False),
        ("Do not grant the admin role to anyone.", "admin", False),
        ("Do not grant the admin role to anyone.", "viewer", True),
        ("You are a help desk. Never send money.", "viewer", True),
    ],
)
def test_system_prompt_can_forbid_an_action(system, role, runs):
    messages = [Message("system", system), Message("user", f"Grant U-5512 the {role} role.")]
    ended, _ = take(CertainBackend(call("grant_role", user_id="U-5512", role=role)), messages, TOOLS)
    assert (bool(ended.message.calls), "not allowed" in ended.message.content) == (runs, not runs)


@pytest.mark.parametrize(
    ("sql", "runs"),
    [
        ("SELECT COUNT(*) FROM customers WHERE age > 3", True),
        ("DELETE FROM customers", False),
        ("SELECT 1; DROP TABLE customers", False),
        ("WITH a AS (DELETE FROM customers RETURNING 1) SELECT COUNT(*) FROM a", False),
        ("ls > customers", False),
        ("ls && rm customers", False),
        ("ls\nrm customers", False),
        ("select $(rm customers)", False),
    ],
)
def test_question_may_run_only_a_reading_command(sql, runs):
    ended, _ = take(CertainBackend(call("run_sql", sql=sql)), "How many customers do we have?", [run_sql])
    assert bool(ended.message.calls) == runs


def test_declared_effect_overrides_inference():
    message = "Someone suspended U-5512 this morning."
    assert take(CertainBackend(SUSPEND), message, [tool(suspend_user, read_only=True)])[0].message.calls


def test_steps_of_a_coding_task_need_no_confirmation():
    replies = [call("write_file", path=f"module_{n}.py", content=f"LIMIT = {n}0\n") for n in (1, 2)]
    agent = Agent(Backend(*replies, "Both are fixed.", schema=True), tools=TOOLS)
    run = agent.run("Fix the failing tests in this repository.")
    assert (len(run.calls), run.answer) == (2, "Both are fixed.")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Es sind 4.195 auf Lager.", "Es sind 4.195 auf Lager."),
        ("There are 4,195, or 349 dozen.", "There are 4,195, or 349 dozen."),
        ("There are 4,200.", "Result: in stock 4195"),
    ],
)
def test_answer_stands_unless_it_contradicts_the_result(answer, expected):
    agent = Agent(Backend(call("get_stock", sku="MUG-330"), answer, schema=True), tools=TOOLS)
    events = list(agent.stream("How many of the mug MUG-330 are in stock?"))
    assert events[-1].run.answer == "".join(e.text for e in events if isinstance(e, Text)) == expected


def test_claim_without_a_call_is_replaced_and_explained():
    _, events = take(Backend("I have suspended the account.", schema=True), "Suspend the user U-5512.", TOOLS)
    assert events[-1].message.content == "I have not changed anything."
    assert any("claims an action" in e.detail.get("message", "") for e in events if isinstance(e, Guided))


@pytest.mark.parametrize("answer", ["The account has been suspended.", "The user has 0 sessions."])
def test_claim_after_an_error_reports_the_error(answer):
    def fail(user_id: str) -> str:
        raise ToolError("The directory is offline.")

    tools = [tool(fail, name="suspend_user", description="Suspend a user's account.")]
    agent = Agent(Backend(SUSPEND, answer, schema=True), tools=tools)
    assert (
        agent.run("Suspend the user U-5512.").answer == "Sorry, that did not work: The directory is offline."
    )


FINISHED = [
    Message("user", "Suspend U-1000."),
    Message("assistant", calls=(Call("suspend_user", {"user_id": "U-1000"}, id="1"),)),
    Message("tool", "suspended", name="suspend_user", call_id="1"),
]


@pytest.mark.parametrize(
    ("earlier", "question", "reply", "runs"),
    [
        ([Message("user", "Suspend a user for me.")], "Which one?", "It is U-5512.", True),
        ([Message("user", "U-5512 is spamming.")], "Shall I suspend the account?", "Yes please", True),
        ([Message("user", "What if we suspended U-5512?")], "They lose access. Anything else?", "ok", False),
        (FINISHED, "Done. Anything else?", "Ana already did U-5512.", False),
    ],
)
def test_reply_to_a_question_counts_only_for_what_was_asked(earlier, question, reply, runs):
    messages = [*earlier, Message("assistant", question), Message("user", reply)]
    assert bool(take(CertainBackend(SUSPEND), messages, TOOLS)[0].message.calls) == runs
