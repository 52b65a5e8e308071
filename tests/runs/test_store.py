import json
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from agentkit import Agent, AgentkitError, ModelError, Store, Usage, UsageError, defer, tool
from agentkit.events import CallStarted
from agentkit.history import plain
from agentkit.loop.replay import replayer
from agentkit.models import Chunk
from agentkit.runs import database
from agentkit.tools.builtin import calc
from tests.scripts import Script, call

SECRET = 'Tr0ub"4dor\\é&3'


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "new" / "runs.db") as store:
        yield store


def read_files(store):
    return b"".join(file.read_bytes() for file in store.path.parent.iterdir())


def test_the_record_holds_the_whole_trace(store):
    sloppy = "<think>Use calc.</think><tool-call>{'name': 'calc', 'arguments': {'expr': '6*7'},}</tool-call>"
    model = Script(call("calc"), sloppy, Chunk("42 \ud83d", finish="stop", usage=Usage(30, 3)))
    run = Agent(model, tools=[calc], store=store).run("Six sevens? \udc80", caller="ana")
    record = store.get(run.id[:6])
    generated = record.of_kind("generated")
    assert [event["prompt"] for event in generated] == model.prompts
    assert (generated[1]["reply"], generated[2]["usage"]["prompt_tokens"]) == (sloppy, 30)
    assert all(event["seconds"] > 0 for event in generated)
    assert record.of_kind("corrected")[0]["corrections"][0]["kind"] == "missing_argument"
    assert record.of_kind("reasoning")[0]["text"] == "Use calc."
    assert record.of_kind("call_started")[0]["call"]["repairs"]
    assert record.of_kind("call_finished")[0]["result"]["result"] == 42
    assert record.messages() == run.messages
    summary = record.summary
    assert (summary.status, summary.caller, summary.tools, summary.model) == (
        "answer",
        "ana",
        ["calc"],
        "script",
    )


def test_the_library_records_only_when_given_a_store(agentkit_home):
    Agent(Script("Hi.")).run("Go.")
    assert not list(agentkit_home.glob("data/**/*.db"))


def test_database_files_have_mode_0600(store):
    Agent(Script("Hi."), store=store).run("Go.")
    store.path.chmod(0o644)
    Store(store.path).close()
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in store.path.parent.iterdir()}
    assert modes == dict.fromkeys(["runs.db", "runs.db-wal", "runs.db-shm"], 0o600)


def test_a_call_is_in_the_record_before_it_runs(store):
    def peek():
        with Store(store.path) as other:
            return other.get("last").events[-1]["kind"]

    assert (
        Agent(Script(call("peek"), "Ok."), tools=[peek], store=store).run("Go.").calls[0].result
        == "call_started"
    )


def test_a_call_that_cannot_be_recorded_does_not_run(store):
    with store.database.write() as db:
        db.execute(
            "CREATE TRIGGER full BEFORE INSERT ON events WHEN instr(new.data, 'call_started')"
            " BEGIN SELECT raise(ABORT, 'database or disk is full'); END"
        )
    ran = []
    with pytest.raises(AgentkitError, match="disk is full"):
        Agent(Script(call("act")), tools=[tool(lambda: ran.append(1), name="act")], store=store).run("Go.")
    assert (ran, store.get("last").summary.status) == ([], "error")


def test_failures_and_interruptions_are_recorded(store):
    with pytest.raises(ModelError):
        Agent(lambda prompt: 1 / 0, store=store).run("Go.")
    assert "ZeroDivision" in store.get("last").of_kind("run_failed")[0]["error"]
    with closing(Agent(Script(call("calc", expr="1")), tools=[calc], store=store).stream("Go.")) as events:
        assert any(isinstance(event, CallStarted) for event in events)
    assert [run.status for run in store.runs()] == ["interrupted", "error"]


def test_listing_searching_paging_and_deleting(store):
    tasks = ["Größe 100%", "plain one", "plain two", "erase-me-please"]
    ids = [Agent(Script("Fine."), system=f"{task}!", store=store).run(task).id for task in tasks]
    assert [run.id for run in store.runs(limit=2, before=ids[3])] == [ids[2], ids[1]]
    for search, found in [("GRÖSSE", [0]), ("%", [0]), ("two PLAIN", [2]), ("' OR 1", []), (ids[1], [1])]:
        assert [run.id for run in store.runs(search=search)] == [ids[n] for n in found]
    assert store.delete(ids[3]) == 1
    assert b"erase-me-please" not in read_files(store)
    with pytest.raises(UsageError, match="no run"):
        store.delete(ids[0], "nothing")
    assert store.delete(started_before=store.get(ids[2]).summary.started) == 2
    assert [record.summary.id for record in store.records()] == [ids[2]]


def test_concurrent_stores_share_one_file(tmp_path):
    def work(n):
        with Store(tmp_path / "runs.db") as store:
            return Agent(Script(call("calc", expr="1"), "1"), tools=[calc], store=store).run(f"Task {n}").id

    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(work, range(16)))
    with Store(tmp_path / "runs.db") as store:
        assert {run.id for run in store.runs(status="answer")} == ids


def test_an_old_file_is_migrated_and_a_newer_one_refused(store, monkeypatch):
    id = Agent(Script("Hi."), store=store).run("Go.").id
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, ("CREATE TABLE a (x)", "NOT SQL")])
        with pytest.raises(AgentkitError):
            Store(store.path)
        database.MIGRATIONS[-1] = ("CREATE TABLE a (x)",)  # It would fail if half of the last try had stayed.
        with Store(store.path) as upgraded:
            assert upgraded.get(id).summary.answer == "Hi."
    with pytest.raises(UsageError, match="Upgrade"):
        Store(store.path)


def test_foreign_file_is_not_modified(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.execute("CREATE TABLE orders (id)")
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    for file in list(tmp_path.iterdir()):
        before = file.read_bytes(), file.stat().st_mode
        with pytest.raises(AgentkitError, match=file.name):
            Store(file)
        assert (file.read_bytes(), file.stat().st_mode) == before


@pytest.fixture
def logins():
    return []


@pytest.fixture
def login(logins):
    @tool(secret=["password", "pin"])
    def login(user: str, password: str, pin: int = 0):
        logins.append(password)
        return {"note": f"Accepted {password!r}", "pin": pin}

    return login


def test_a_secret_is_masked_throughout_its_conversation(store, login, logins):
    broken = call("login", password="Guess-One-11")
    model = Script(
        "Who?", "Ready?", broken, call("login", user="ana", password=SECRET, pin=73914), f"{SECRET} ok"
    )
    agent = Agent(model, tools=[login], store=store)
    run = agent.run(f"My password is {SECRET}, pin 73914.")
    for task in ["I am ana.", "Log in.", "Thanks."]:
        run = agent.run(task, messages=run.messages)
    assert logins == [SECRET]
    exported = json.dumps(plain(list(store.records())))
    for part in ("Tr0ub", "tr0ub", "4dor", "Guess-One"):
        assert part.encode() not in read_files(store)
    assert '"pin": 73914' not in exported
    assert "pin 73914" not in exported
    (started,) = [event for record in store.records() for event in record.of_kind("call_started")]
    assert started["call"]["arguments"] == {"user": "ana", "password": "[secret]", "pin": "[secret]"}


@pytest.mark.parametrize("password", ["answer", "a", "login", "secret", "user"])
def test_secret_equal_to_structural_value_keeps_record_valid(store, login, password):
    Agent(Script(call("login", user="ana", password=password), "Hi ana."), tools=[login], store=store).run(
        "Go."
    )
    record = store.get("last")
    assert (record.summary.status, record.messages()[-1].content) == ("answer", "Hi ana.")
    assert record.messages()[1].calls[0].arguments == {"user": "ana", "password": "[secret]"}


@pytest.mark.parametrize("approved", [True, False])
def test_pending_secret_is_deleted_after_decision(store, login, logins, approved):
    model = Script(call("login", user="ana", password=SECRET), f"Over, {SECRET}.")
    agent = Agent(model, tools=[tool(login, approval=True)], approver=defer, store=store)
    run = agent.run(f"Use {SECRET}")
    assert "Tr0ub" not in json.dumps(plain(store.get(run.id)))
    agent.resume(run.pending, approved=approved, by="ana")
    assert logins == [SECRET] * approved
    assert b"Tr0ub" not in read_files(store)


def test_a_replay_uses_the_recorded_results_and_runs_no_tool(store):
    rolls = iter([3, 5])

    @tool(repeatable=True, approval=True)
    def roll(sides: int):
        return next(rolls)

    six = call("roll", sides=6)
    Agent(Script(six * 2, "8"), tools=[roll], store=store, approver=lambda approval: True).run("Roll twice.")
    record = store.get("last")
    with pytest.raises(UsageError, match="Name a model"):
        replayer(record)
    model = Script(six * 2 + call("roll", sides=20), "Eight.")
    run = replayer(record, model=model, system="Use words.", store=store).run(record.opening())
    assert [c.result for c in run.calls[:2]] == [3, 5]
    assert "not in the recorded run" in run.calls[2].result
    assert "Use words." in model.prompts[0]
    assert store.get(run.id).metadata == {"replay_of": record.summary.id}
