"""Kill a working support desk at random points, and check what it left behind."""

import json
import os
import subprocess
import sys
from collections import Counter

import pytest

from agentkit import Store


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_a_hundred_kills_lose_no_step_break_no_ticket_and_repeat_no_refund(tmp_path, pytestconfig):
    command = [sys.executable, "-m", "tests.triage.victim", tmp_path, "100"]
    subprocess.run(command, cwd=pytestconfig.rootpath, check=True)
    journal = [line.split() for line in (tmp_path / "journal").read_text().splitlines()]
    assert sum(what == "killed" for what, *_ in journal) == 100

    with Store(tmp_path / "runs.db") as store:
        with store.database.read() as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        records = list(store.records())
    recorded = Counter((record.summary.id, event["kind"]) for record in records for event in record.events)
    announced = Counter(tuple(rest) for what, *rest in journal if what == "step")
    assert announced.total() > 500
    assert announced <= recorded
    # The kills fell all over the run, and not in one place.
    assert len({record.events[-1]["kind"] for record in records if record.summary.status != "answer"}) >= 5

    started = [event["call"] for record in records for event in record.of_kind("call_started")]
    results = [event["result"] for record in records for event in record.of_kind("call_finished")]
    assert all("already been refunded" in result["result"] for result in results if result["is_error"])
    tickets = {path.stem: json.loads(path.read_text()) for path in (tmp_path / "desk/tickets").iterdir()}
    assert all(ticket["id"] == id and ticket["summary"].endswith("end") for id, ticket in tickets.items())
    issued = [result["result"]["ticket_id"] for result in results if result["name"] == "create_ticket"]
    assert len(issued) == len(set(issued)) > 10
    assert set(issued) <= tickets.keys()
    assert len(tickets) <= sum(call["name"] == "create_ticket" for call in started)

    payments = Counter(rest[0] for what, *rest in journal if what == "paid")
    refunds = [json.loads(path.read_text()) for path in (tmp_path / "desk/refunds").iterdir()]
    approved = [call for call in started if call["name"] == "refund_order"]
    assert set(payments.values()) == {1}
    assert len(payments) > 10
    assert payments.keys() <= {refund["order_id"] for refund in refunds}
    assert {refund["order_id"] for refund in refunds} <= {call["arguments"]["order_id"] for call in approved}
    assert len({call["id"] for call in approved}) == len(approved)
