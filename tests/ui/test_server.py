import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest

from agentkit import Agent, Store, tool
from agentkit.prompting.template import prompt_source
from agentkit.tools.builtin import calc
from agentkit.ui.rerun import get_editable_prompts
from agentkit.ui.view import build_transcript
from tests.scripts import Script, action, call, final, relay

REFUND = action("refund_order", order_id="ORD-1002")


def send_request(site, path, body=None, **headers):
    headers = {"authorization": f"Bearer {site.token}"} | headers
    method = "GET" if body is None else "POST"
    return httpx.request(
        method, site.origin + path, json=body, headers=headers, trust_env=False, verify=False
    )


def wait_for_run(site, response):
    return json.loads(send_request(site, f"/api/runs/{response.json()['id']}").text.splitlines()[-1])["run"]


def test_only_same_origin_requests_with_the_token_are_served(serve):
    site = serve(final("How can I help?"))
    task = {"task": "Hello"}
    assert send_request(site, "/").status_code == 401
    assert send_request(site, "/?token=%C3%A9").status_code == 401
    assert send_request(site, f"/api/runs?token={site.token}", authorization="").status_code == 401
    assert send_request(site, "/api/runs", task, authorization="Bearer wrong").status_code == 401
    assert send_request(site, "/api/runs", task, origin="http://other.example").status_code == 403
    assert send_request(site, "/api/runs", task, origin="http://127.0.0.1:1").status_code == 403
    assert send_request(site, "/api/runs", task, host="other.example").status_code == 403
    assert send_request(site, "/api/runs", {"task": "x" * 2_000_001}).status_code == 413
    assert site.agent.store.runs() == []
    page = send_request(site, f"/?token={site.token}")
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert send_request(site, "/api/runs", task, origin=site.origin).status_code == 200


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/api/runs", [], "JSON object"),
        ("/api/runs", {"task": 5}, '"task"'),
        ("/api/runs", {"task": " "}, "empty"),
        ("/api/runs", {"task": "Hi", "after": "nothing"}, "no run"),
        ("/api/runs?limit=-1", None, "limit"),
        ("/api/runs/nothing/retry", {}, "no run"),
        ("/api/approvals/x", {"approved": "yes"}, '"approved"'),
        ("/api/approvals/x", {"approved": True}, "No call waits"),
    ],
)
def test_bad_request_names_its_cause(serve, path, body, cause):
    response = send_request(serve(""), path, body)
    assert (response.status_code, cause in response.text) == (400, True)


def test_unexpected_exception_names_its_cause(serve):
    site = serve("", tools=[calc], system=lambda caller: {}[caller])
    response = send_request(site, "/api/runs", {"task": "Hello"})
    assert (response.status_code, "KeyError: 'ana@example.com'" in response.text) == (500, True)


def test_conversation_continues_only_from_its_newest_run(serve):
    site = serve("Hello.", tools=[calc])
    first = wait_for_run(site, send_request(site, "/api/runs", {"task": "Hello"}))
    assert "cannot be retried" in send_request(site, f"/api/runs/{first['id']}/retry", {}).text
    follow_up = {"task": "And?", "after": first["id"]}
    with ThreadPoolExecutor() as pool:
        responses = list(pool.map(lambda _: send_request(site, "/api/runs", follow_up), range(2)))
    assert sorted(response.status_code for response in responses) == [200, 400]
    assert len(site.agent.store.runs()) == 2


def test_follow_up_does_not_record_an_inner_agents_secret(serve):
    @tool(secret=["password"])
    def log_in(password: str) -> str:
        """Log in."""
        return "Logged in."

    inner = Agent(Script(call("log_in", password="hunter2x"), "Done."), tools=[log_in], name="accounts")
    site = serve(call("accounts", task="Log in with hunter2x."), "Done.", tools=[inner.as_tool()])
    first = wait_for_run(site, send_request(site, "/api/runs", {"task": "Log in with hunter2x."}))
    wait_for_run(site, send_request(site, "/api/runs", {"task": "Thanks.", "after": first["id"]}))
    assert "hunter2x" not in repr(list(site.agent.store.records()))


def test_prompts_of_a_format_1_run_are_labelled_as_substitutes():
    with Store(":memory:") as store:
        record = store.get(Agent(Script("Hello."), store=store).run("Hello").id)
    prompts = get_editable_prompts(replace(record, setup={"system": None, "prompt": "deleted.md"}))
    assert "not recorded" in prompts["current"]
    assert prompts["templates"][prompts["current"]] == prompt_source("default")


def test_approval_survives_a_restart_and_belongs_to_its_agent(serve):
    first = serve(REFUND)
    run = wait_for_run(first, send_request(first, "/api/runs", {"task": "Refund ORD-1002."}))
    path = f"/api/approvals/{run['steps'][-1]['approval']}"
    assert "Another agent" in send_request(serve(relay, desk="other"), path, {"approved": True}).text
    restarted = serve(relay, caller=None)
    assert "RFD-1042" in wait_for_run(restarted, send_request(restarted, path, {"approved": True}))["answer"]
    assert send_request(restarted, path, {"approved": True}).status_code == 400
    # Another caller cannot take over a conversation, and with it what its tools returned.
    assert send_request(restarted, "/api/runs", {"task": "And?", "after": run["id"]}).status_code == 400


@pytest.mark.parametrize(
    ("reply", "marks"),
    [
        (call("calc", expr="1"), []),
        ('Sure. <tool-call>{"name": "calc", "arguments": {"expr": "1",}}</tool-call>', [(",", "")]),
        ('<tool-call>{"name": "Calc", "arguments": {"expr": "1"}</tool-call>', [("Calc", "calc"), ("", "}")]),
    ],
)
def test_repairs_are_marked_at_their_offsets(reply, marks):
    with Store(":memory:") as store:
        run = Agent(Script(reply, "1"), tools=[calc], store=store).run("Go.")
        steps = build_transcript(store.get(run.id), is_live=False)["steps"]
    segments = steps[0]["requests"][0]["segments"]
    assert "".join(item["text"] for item in segments) == reply
    assert [(item["text"], item["to"]) for item in segments if item.get("mark") == "repaired"] == marks
