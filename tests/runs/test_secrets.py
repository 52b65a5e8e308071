"""Which values are secret, and which runs they are masked in."""

import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentkit import Agent, ModelError, Store, defer, tool
from agentkit.events import CallRefused
from agentkit.history import plain, to_dict
from agentkit.loop.replay import replayer
from agentkit.runs.masking import MASK, mask_url_credentials
from tests.scripts import Script, call, of_type
from tests.servers import free_port


@tool(secret=["password"])
def login(password: str) -> str:
    return f"Accepted {password}."


@tool
def transfer(amount: str) -> str:
    return f"Sent {amount}."


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "record" / "runs.db") as store:
        yield store


def make_agent(store, *replies, **options):
    return Agent(Script(*replies), **{"tools": [login, transfer], "store": store, **options})


def read_files(store):
    return b"".join(path.read_bytes() for path in store.path.parent.iterdir()).decode("latin-1")


def export_run(store, run_id):
    return json.dumps(plain(store.get(run_id)))


WORDS = st.sampled_from(["yes", "5000", "Sent", "open"]) | st.text(min_size=1, max_size=20).filter(str.strip)
STEPS = st.tuples(st.integers(0, 2), st.sampled_from(["answer", "login", "transfer"]), WORDS, WORDS)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    steps=st.lists(STEPS, min_size=2, max_size=6),
    callers=st.tuples(*[st.sampled_from([None, "ana"])] * 3),
    is_serialized=st.booleans(),
)
def test_masking_changes_no_other_conversation(steps, callers, is_serialized):
    """Interleave three conversations that share tasks, values and callers."""
    histories, owners, exports = [[], [], []], {}, {}
    with Store(":memory:") as store:
        for conversation, action, task, value in steps:
            calls = {"login": [call("login", password=value)], "transfer": [call("transfer", amount=value)]}
            agent = make_agent(store, *calls.get(action, []), "Done.", system="yes 5000")
            run = agent.run(task, messages=histories[conversation], caller=callers[conversation])
            histories[conversation] = list(map(to_dict, run.messages)) if is_serialized else run.messages
            owners[run.id] = conversation
            for run_id, owner in owners.items():
                exported = export_run(store, run_id)
                assert owner == conversation or exported == exports[run_id]
                exports[run_id] = exported
            for event in store.get(run.id).of_kind("call_started") if action == "login" else ():
                assert event["call"]["arguments"] == {"password": MASK}


@pytest.mark.parametrize("callers", [("a", "b"), (None, None)])
def test_same_task_in_another_conversation_is_not_masked(store, callers):
    first = make_agent(store, call("transfer", amount="5000"), "Sent 5000.").run("yes", caller=callers[0])
    expected = export_run(store, first.id)
    agent = make_agent(store, "Sure?", call("login", password="5000"), "Done.")
    opening = agent.run("My PIN is 5000", caller=callers[1])
    agent.run("yes", messages=opening.messages, caller=callers[1])
    assert export_run(store, first.id) == expected
    assert store.get(opening.id).summary.task == "My PIN is [secret]"


def test_link_to_another_callers_run_is_not_followed(store):
    first = make_agent(store, call("transfer", amount="5000"), "Sent.").run("Send 5000", caller="a")
    second = make_agent(store, call("login", password="5000"), "Ok.").run(
        "Go", caller="b", previous_run=first.id
    )
    assert MASK not in export_run(store, first.id)
    assert [run.id for run in store.list_conversation(second.id)] == [second.id]


def test_replay_does_not_mask_its_original(store):
    agent = make_agent(store, "Hi.")
    original = agent.run("Send 5000", messages=agent.run("Hello 5000").messages)
    record = store.get(original.id)
    replayer(record, model=Script(call("login", password="5000"), "Ok."), store=store).run(record.opening())
    assert [MASK in run.task for run in store.runs()] == [True, False, False]


@pytest.mark.parametrize("link", ["messages", "json", "previous_run", "record"])
def test_earlier_runs_and_their_replays_are_masked(store, link):
    agent = make_agent(
        store,
        "Who?",
        "Ready?",
        call("login", password="hunter-two"),
        "Done.",
        metadata={"note": "hunter-two"},
    )
    run = agent.run("It is hunter-two.")
    replayer(store.get(run.id), model=Script("Hm."), store=store).run(store.get(run.id).opening())
    for task in ("I am ana.", "Log in."):
        options = {
            "messages": {"messages": run.messages},
            "json": {"messages": json.loads(json.dumps(list(map(to_dict, run.messages))))},
            "previous_run": {"previous_run": run.id},
            "record": {"messages": store.get(run.id).messages()},
        }
        run = agent.run(task, **options[link])
    assert "hunter-two" not in read_files(store)


def test_conversation_survives_deletion_and_follows_newest_branch(store):
    agent, ids = make_agent(store, "Ok."), [None]
    for _ in range(3):
        ids.append(agent.run("Go.", previous_run=ids[-1]).id)
    store.delete(ids[2])
    assert [run.id for run in store.list_conversation(ids[1])] == [ids[1], ids[3]]
    branch = agent.run("Go.", previous_run=ids[1]).id
    assert [run.id for run in store.list_conversation(ids[1])] == [ids[1], branch]
    assert [run.id for run in store.list_conversation(ids[3])] == [ids[1], ids[3]]


def test_prose_is_not_a_source_of_secrets(store):
    answer = "To reset your password: open Settings."
    run = make_agent(store, f"{answer} {call('transfer')}", answer).run("How do I open it?")
    assert MASK not in export_run(store, run.id)


@pytest.mark.parametrize(
    "reply",
    [
        '<tool-call>{"name": "login", "arguments": {"password": "hunter-two", "x": 1}}</tool-call>',
        '<tool-call>{"name": "logn", "arguments": {"password": "hunter-two"}}</tool-call>',
        '<tool-call>{"name": "login", "arguments": {"password": "hunter-two',
    ],
)
def test_secret_in_invalid_call_stays_masked_in_later_runs(store, reply):
    agent = make_agent(store, reply, "Sorry.")
    agent.run("Thanks.", messages=agent.run("Use hunter-two").messages)
    assert "hunter-two" not in read_files(store)


@pytest.mark.parametrize("inner_has_store", [False, True])
def test_secret_of_inner_agent_is_masked_in_outer_conversation(store, inner_has_store):
    inner = make_agent(
        store if inner_has_store else None, "Which?", call("login", password="hunter-two"), "Used hunter-two."
    )
    replies = [call("agent", task="Hold hunter-two"), "Held.", call("agent", task="Use hunter-two"), "Done."]
    outer, messages = make_agent(store, *replies, tools=[inner]), None
    for task in ("It is hunter-two.", "Log in.", "Thanks."):
        messages = outer.run(task, messages=messages).messages
    assert "hunter-two" not in read_files(store)


def test_background_task_of_tool_is_not_part_of_conversation(store):
    async def main():
        tasks, finished = [], asyncio.Event()

        async def run_later():
            await finished.wait()
            await make_agent(store, call("login", password="5000"), "Ok.").arun("Log in.")

        async def spawn():
            tasks.append(asyncio.create_task(run_later()))

        run = await make_agent(store, call("spawn"), "Ok.", tools=[spawn]).arun("Send 5000")
        finished.set()
        await tasks[0]
        return run.id

    assert MASK not in export_run(store, asyncio.run(main()))


def test_truncated_secret_is_masked(store):
    secret = "".join(f"q{number}z" for number in range(100))
    definition = {"properties": {"password": {"type": "string", "maxLength": 5}}}
    strict = type(login)("login", "", definition, function=lambda password: None, secret=["password"])
    make_agent(store, call("login", password=secret), "Sorry.", tools=[strict]).run("Go.")
    make_agent(store, call("login", password=secret), "Done.", max_result_chars=100).run("Go.")
    assert "q1zq2z" not in read_files(store)


@pytest.mark.parametrize("secret", ["abc<|xyz", "abc<s>xyz", "abcObservation:xyz"])
def test_escaped_secret_is_masked(store, secret):
    run = make_agent(store, call("login", password=secret), "Done.").run(f"Use {secret}")
    assert "xyz" not in export_run(store, run.id)


def test_url_password_is_not_recorded(store):
    url = f"http://ana:s3cret-pw@127.0.0.1:{free_port()}"
    for options in ({"model": "openai:m", "base_url": f"{url}/v1"}, {"model": f"llamacpp:{url}"}):
        with pytest.raises(ModelError):
            Agent(**options, store=store, metadata={"options": options}).run("Hi.")
    assert len(store.runs(status="error")) == 2
    assert "s3cret-pw" not in read_files(store)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at postgres://u:p@ss@db/x failed", "at postgres://***@db/x failed"),
        ("https://h/v1?key=1 and a@b.c", "https://h/v1?*** and a@b.c"),
        ("mysql://u:a/b#c@db/x", "mysql://***@db/x"),
        ("https://h:8080/@ana", "https://h:8080/@ana"),
        ("Is https://h/a up?", "Is https://h/a up?"),
    ],
)
def test_url_credentials_are_masked(text, expected):
    assert mask_url_credentials(text) == expected


@pytest.mark.parametrize("reply", [call("login", password=MASK), call("transfer", amount=f"to {MASK}")])
def test_tool_never_receives_mask_from_record(store, reply):
    run = make_agent(store, call("login", password="hunter-two"), "Done.").run("Use hunter-two")
    history = store.get(run.id).get_followup_messages()
    events = list(make_agent(store, reply, "Which?").stream("Again.", messages=history))
    assert ([event.reason for event in of_type(events, CallRefused)], events[-1].run.calls) == (
        ["masked"],
        [],
    )


def test_mask_typed_by_user_is_ordinary_text(store):
    run = make_agent(store, call("transfer", amount=MASK), "Done.").run(f"Send {MASK}")
    assert run.calls[0].result == "Sent [secret]."


def test_preview_is_recorded_masked_and_restored(store):
    previewed = tool(login, approval=True, preview=lambda password: {"Password": password, "Site": "shop"})
    run = make_agent(store, call("login", password="hunter-two"), tools=[previewed], approver=defer).run(
        "Go."
    )
    (event,) = store.get(run.id).of_kind("approval_requested")
    assert event["approval"]["preview"] == {"Password": MASK, "Site": "shop"}
    assert store.waiting(run.pending.id).pending == run.pending
