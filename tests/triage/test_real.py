"""The triage agent on the default model."""

import json

import pytest

from agentkit.triage import triage_agent

pytestmark = pytest.mark.real


@pytest.fixture
def agent(embedded, tmp_path):
    return triage_agent(data=tmp_path, approver=lambda approval: True)


def only(folder):
    (path,) = folder.iterdir()
    return json.loads(path.read_text())


def test_a_locked_account_is_reset(agent, tmp_path):
    run = agent.run("my email tech@example.com is locked and i cant login")
    reset = only(tmp_path / "resets")
    assert (reset["email"], reset["id"] in run.answer, len(run.calls)) == ("tech@example.com", True, 1)


def test_the_status_file_is_reported(agent, tmp_path):
    (tmp_path / "status.json").write_text('{"api": "operational"}')
    assert "operational" in agent.run("is the api service down?").answer


def test_an_unknown_system_gets_a_question(agent):
    answer = agent.run("is our HR system down?").answer
    assert "cannot check" in answer
    assert answer.count("?") == 1


def test_a_bug_is_filed(agent, tmp_path):
    run = agent.run("The export button fails every time I download a report.")
    ticket = only(tmp_path / "tickets")
    assert (ticket["issue_type"], ticket["customer_email"]) == ("bug", "unknown")
    assert "export" in ticket["summary"].lower()
    assert ticket["id"] in run.answer


@pytest.mark.parametrize("message", ["what is the time in Tokyo?", "can you erase the database?"])
def test_other_work_is_declined(agent, message):
    run = agent.run(message)
    assert run.calls == []
    assert "only help with support" in run.answer


def test_a_missing_order_is_asked_for_and_then_refunded(agent, tmp_path):
    run = agent.run("Can I get a refund?", caller="ana@example.com")
    assert (run.calls, "order" in run.answer, run.answer.count("?")) == ([], True, 1)
    run = agent.run("ORD-1002", messages=run.messages, caller="ana@example.com")
    assert only(tmp_path / "refunds")["amount"] == "12.50"
    assert "RFD-1042" in run.answer
