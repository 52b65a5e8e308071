"""`fixtures/format1.db` was written by commit b5ea9d5, and `format1.jsonl` is that commit's export of it."""

import json
import shutil
from pathlib import Path

import pytest

from agentkit import Agent, Caller, Store, tool
from agentkit.history import plain
from agentkit.loop.replay import replayer
from agentkit.tools.builtin import calc
from tests.scripts import Script, call

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def store(tmp_path):
    with Store(shutil.copy(FIXTURES / "format1.db", tmp_path)) as store:
        yield store


def test_format_1_opens_with_all_its_data(store):
    exported = map(json.loads, (FIXTURES / "format1.jsonl").read_text().splitlines())
    for expected, record in zip(exported, store.records(), strict=True):
        actual = plain(record)
        for key in ("events", "setup", "approval"):
            assert actual[key] == expected[key]
        assert actual["summary"].items() >= expected["summary"].items()
        assert actual["metadata"].keys() == expected["metadata"].keys()
        assert record.messages()[0].role == "user"


def test_migration_fills_new_columns(store):
    waiting, _, replay, first = store.runs()
    assert replay.replay_of == first.id
    assert store.runs(search="100+23 123") == [waiting]
    assert store.get(first.id).metadata["agent"] == "/srv/shop: calc pay.py"
    assert "s3cret-pw" not in json.dumps(plain(list(store.records())))
    assert "s3cret-pw" in store.waiting(store.get(waiting.id).approval).metadata["options"]["base_url"]


def test_format_1_approval_resumes(store):
    payments = []

    @tool(approval=True, secret=["pin"])
    def pay(amount: int, pin: str, caller: Caller) -> str:
        payments.append((amount, pin, caller))
        return f"Paid with {pin}."

    model = Script("Paid 123.")
    agent = Agent(model, tools=[calc, pay], system="Be brief.", store=store)
    run = agent.resume(store.get("last").approval, approved=True, by="ben")
    assert (payments, run.answer) == ([(123, "pin-7731", "ana")], "Paid 123.")
    assert [result.name for result in run.calls] == ["calc", "pay"]
    assert "Be brief." in model.prompts[0]
    assert store.get(run.id).summary.status == "answer"
    assert b"pin-7731" not in b"".join(path.read_bytes() for path in store.path.parent.iterdir())


def test_format_1_run_replays(store):
    record = next(store.records())
    run = replayer(record, model=Script(call("calc", expr="6*7"), "42")).run(record.opening())
    assert run.calls[0].result == 42
