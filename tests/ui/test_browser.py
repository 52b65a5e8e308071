"""The web UI in Chromium. The tests are in one module, so that they share one browser."""

import json
import re
import socket
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from agentkit import Store, tool
from agentkit.cli.options import make_agent
from agentkit.errors import ModelError
from agentkit.events import Guided, TurnEnded
from agentkit.messages import Call, Message, Usage
from agentkit.prompting.template import prompt_source
from tests.scripts import Script, action, call, final, relay
from tests.servers import wait_until

pytestmark = pytest.mark.real

REFUND = action("refund_order", order_id="ORD-1002")
STATUS = action("check_service_status", service="api")
SORRY = final("Sorry, I cannot do that.")
PAY_BO = call("pay", recipient="Bo", amount=5)
BANK_SOURCE = """
from agentkit import tool

@tool(approval=True)
def pay(recipient: str, amount: int) -> str:
    return f"Paid {recipient}"
"""


@pytest.fixture
def payments():
    return []


@pytest.fixture
def pay(payments):
    @tool(approval=True)
    def pay(recipient: str, amount: int) -> str:
        """Send money."""
        payments.append((recipient, amount))
        return f"Receipt R{len(payments)}x"

    return pay


@pytest.fixture
def hanging_server():
    """The URL of an HTTP server that accepts connections and never sends a byte."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def open_waiting_run(start_command, open_page, tmp_path, monkeypatch):
    """Record a waiting call, then open it in `agentkit ui` with these tools and no model server."""
    (tmp_path / "bank.py").write_text(BANK_SOURCE)
    monkeypatch.chdir(tmp_path)
    agent = make_agent(model=Script(PAY_BO), tools=("calc", "bank.py"), approvals="wait")
    with agent.store, socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))  # It does not listen, so connections are refused.
        model = ["--model", "openai:any", "--base-url", f"http://127.0.0.1:{closed_port.getsockname()[1]}"]
        run = agent.run("Pay Bo 5.")
        yield lambda *tools: open_page(f"{start_command(*model, *tools).url}#{run.id}")


def get_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def send_message(page, text):
    expect(get_button(page, "Send")).to_be_enabled()
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def expect_status(page, *labels):
    """Wait until the runs of the displayed conversation have these statuses."""
    expect(page.locator("#thread .facts .badge:first-child")).to_have_text(labels)


def open_editor(page):
    get_button(page, "Edit prompt and rerun").last.click()
    expect(page.locator("#original .run")).to_be_visible()


def raise_model_error(prompt):
    raise ModelError("The model server is down.")


def test_steps_stream_with_their_prompt_and_repairs(serve, open_page, release):
    sloppy = STATUS.replace('"api"}', '"api",}')
    site = serve(
        action("check_service_status"), sloppy, lambda prompt: release.wait(60) and relay(prompt), SORRY
    )
    page = open_page(site.url)
    page.get_by_role("button", name="is the api service down?").click()
    expect(page.locator(".step.result")).to_contain_text("degraded")
    expect(page.locator(".step.thought").last).to_contain_text("This needs check_service_status.")
    expect(page.locator(".step.correction")).to_contain_text("This JSON is not what the tool expected")
    expect(page.locator(".step.answer")).to_have_count(0)
    page.locator("summary").nth(1).click()
    expect(page.locator("mark.repaired")).to_have_text(",")
    assert page.locator(".request pre").all_text_contents() == [site.model.prompts[1], sloppy]
    release.set()
    expect(page.locator(".step.answer")).to_contain_text("The api service is degraded.")
    expect(page.locator("mark.repaired")).to_be_visible()
    send_message(page, "And a poem?")
    expect(page.locator(".step.answer")).to_have_count(2)
    assert "is the api service down?" in site.model.prompts[-1]


def test_approval_by_keyboard_after_a_reload(serve, open_page):
    site = serve(REFUND, relay)
    page = open_page(site.url)
    page.keyboard.type("Refund ORD-1002.\n")
    approve = page.get_by_role("button", name="Approve")
    expect(approve).to_be_visible()
    page.reload()
    expect(approve).to_be_visible()
    assert not (site.desk / "refunds").exists()
    for _ in range(5):
        if not approve.evaluate("button => button === document.activeElement"):
            page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".step.answer")).to_contain_text("RFD-1042")
    expect(page.locator(".step.call")).to_contain_text("web page")
    assert json.loads((site.desk / "refunds/ORD-1002.json").read_text())["amount"] == "12.50"


def test_denial_on_a_phone_in_dark_mode(serve, open_page):
    site = serve(REFUND, SORRY)
    page = open_page(site.url, viewport={"width": 360, "height": 700}, color_scheme="dark", is_mobile=True)
    send_message(page, "Refund ORD-1002. " + "long" * 40)
    page.get_by_role("button", name="Deny").click()
    expect(page.locator(".step.answer")).to_contain_text("denied")
    assert not (site.desk / "refunds").exists()
    page.locator("summary").first.click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")
    assert page.locator("html, #stage").evaluate_all("nodes => nodes.every(n => n.scrollWidth <= 360)")
    page.get_by_role("button", name="Runs", exact=True).click()
    page.get_by_role("link", name="Refund ORD-1002.").click()
    expect(page.locator(".step.answer")).to_be_visible()


def test_search_then_edit_a_prompt_and_rerun_beside_the_original(serve, open_page):
    ticket = action("create_ticket", summary="Export fails.", issue_type="bug")
    site = serve(ticket, relay, SORRY, ticket, final("Arr, it be TCK-1042."))
    page = open_page(site.url)
    send_message(page, "The export fails.")
    expect(page.locator(".step.answer")).to_be_visible()
    page.get_by_role("button", name="New conversation").click()
    send_message(page, "Write a poem.")
    expect(page.locator("#runs a")).to_have_count(2)
    page.get_by_label("Search runs").fill("tck-1042")
    expect(page.locator("#runs a")).to_have_count(1)
    page.locator("#runs a").click()
    expect(page.locator(".step.answer")).to_contain_text("TCK-1042")
    page.get_by_role("button", name="Edit prompt and rerun").click()
    template, rerun = (
        page.get_by_label("Prompt template"),
        page.get_by_role("button", name="Rerun", exact=True),
    )
    page.get_by_label("System prompt").fill("Talk like a pirate.")
    source = template.input_value()
    template.fill("No front matter.")
    rerun.click()
    expect(page.get_by_role("alert")).to_contain_text("must open with")
    template.fill(source + "\nMind the gap.")
    rerun.click()
    expect(page.locator("#second .answer")).to_contain_text("Arr")
    expect(page.locator("#original .answer")).to_contain_text("Your ticket id")
    assert page.locator("#original").bounding_box()["y"] == page.locator("#second").bounding_box()["y"]
    assert "pirate" in site.model.prompts[-1]
    assert "Mind the gap." in site.model.prompts[-1]
    assert len(list((site.desk / "tickets").iterdir())) == 1


def test_text_is_never_markup(serve, open_page):
    text = "<img src=x onerror=alert(1)><b>bold</b>"
    site = serve(
        action("create_ticket", summary=text + "\u202e", issue_type="bug"), final(f"TCK-1042 {text}")
    )
    page = open_page(site.url)
    send_message(page, text)
    expect(page.locator(".step.answer")).to_contain_text(text)
    page.locator("summary").first.click()
    for selector in (".bubble.user", "#runs", ".request"):
        expect(page.locator(selector).first).to_contain_text(text)
    expect(page.locator(".step.call")).to_contain_text(text + "\\u{202e}")
    expect(page.locator("main img, #runs img, b")).to_have_count(0)


# Approvals


@pytest.mark.parametrize("click_count", [1, 2], ids=["separate clicks", "double-click"])
def test_second_click_does_not_approve_the_next_call(serve, open_page, pay, payments, click_count):
    site = serve(PAY_BO + call("pay", recipient="Cy", amount=900), "Paid.", tools=[pay])
    page = open_page(site.url, viewport={"width": 900, "height": 420})
    page.clock.install()
    send_message(page, "Pay Bo 5 and Cy 900.")
    approve = get_button(page, "Approve")
    approve.hover()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 5)
    approve.click()
    expect(page.locator(".card.waiting")).to_contain_text("Cy")
    expect_status(page, "Needs approval")
    if click_count == 2:  # However long the operating system's double-click interval is.
        page.clock.run_for(1500)
    box = approve.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down(click_count=click_count)
    page.mouse.up(click_count=click_count)
    assert approve.is_enabled()
    assert payments == [("Bo", 5)]
    page.clock.resume()
    approve.click()
    expect(page.locator(".step.answer")).to_be_visible()
    assert payments == [("Bo", 5), ("Cy", 900)]


def test_approval_names_its_caller_and_amount(serve, open_page):
    site = serve(REFUND, caller="bo@example.com")
    site.agent.run("Refund ORD-1002.", caller="ana@example.com")
    page = open_page(site.url)
    expect(page.locator("#runs a")).to_contain_text("from ana@example.com")
    page.locator("#runs a").click()
    expect(page.locator(".card.waiting .ask")).to_contain_text("Requested by ana@example.com, who is not")
    expect(page.locator(".card.waiting .preview")).to_contain_text("12.50")


def test_another_agents_approval_has_no_buttons(serve, open_page):
    run = serve(REFUND, desk="other").agent.run("Refund ORD-1002.", caller="ana@example.com")
    page = open_page(f"{serve(SORRY).url}#{run.id}")
    expect(page.locator(".ask")).to_contain_text(f"agentkit runs approve {run.pending.id}")
    expect(page.locator(".ask button")).to_have_count(0)


def test_claim_of_success_after_a_denial_is_corrected(serve, open_page, pay):
    page = open_page(serve(PAY_BO, "I paid Bo.", tools=[pay]).url)
    send_message(page, "Pay Bo 5.")
    get_button(page, "Deny").click()
    expect(page.locator(".step.answer")).to_contain_text("denied")
    expect(page.locator(".step.guidance, .step.correction")).to_be_visible()
    assert "I paid Bo." not in page.locator("#thread").inner_text()


def test_confirmation_shows_confidence_and_guidance(serve, open_page, pay, payments, monkeypatch):
    async def take_turn(model, turn, settings):
        yield Guided(
            "effects", {"message": "The message only mentions a payment.", "signs": {"margin": -1.5}}
        )
        doubtful_call = Call("pay", {"recipient": "Bo", "amount": 5}, id="1", confidence=0.29)
        calls = (replace(doubtful_call, needs_confirmation=True),)
        yield TurnEnded(Message("assistant", calls=calls), Usage())

    monkeypatch.setattr("agentkit.loop.dispatcher.take_turn", take_turn)
    page = open_page(serve("", tools=[replace(pay, approval=False)]).url)
    send_message(page, "I once paid Bo 5.")
    expect(page.locator(".card.waiting .confidence")).to_have_text("confidence 29%")
    expect(page.locator(".ask")).to_contain_text("the conversation may not have asked for it")
    expect(page.locator(".step.guidance p")).to_have_text("The message only mentions a payment.")
    page.get_by_text("1 feature").click()
    assert page.locator(".step.guidance dl").inner_text().split() == ["margin", "-1.5"]
    assert payments == []


def test_denial_is_recorded_while_the_model_server_is_down(open_waiting_run):
    page = open_waiting_run("--tools", "calc", "--tools", "bank.py")
    get_button(page, "Deny").click()
    expect(page.locator(".step.call")).to_contain_text("Denied by")
    expect_status(page, "Error")
    with Store() as store:
        assert store.get("last").approval is None


def test_order_of_tools_does_not_identify_the_agent(open_waiting_run):
    page = open_waiting_run("--tools", "./bank.py", "--tools", "calc")
    get_button(page, "Approve").click()
    expect(page.locator(".step.result")).to_contain_text("Paid Bo")


def test_approval_in_the_editor_updates_the_conversation(serve, open_page, pay):
    page = open_page(serve(PAY_BO, "Paid.", tools=[pay]).url)
    send_message(page, "Pay Bo 5.")
    expect_status(page, "Needs approval")
    open_editor(page)
    get_button(page, "Approve").click()
    expect(page.locator("#original .answer")).to_be_visible()
    get_button(page, "Back").click()
    expect_status(page, "Answered")
    expect(get_button(page, "Send")).to_be_enabled()


def test_page_follows_other_writers_of_the_record(serve, open_page, pay):
    site = serve(PAY_BO, "Paid.", tools=[pay])
    page = open_page(site.url)
    run = site.agent.run("Pay Bo 5.", caller="ana@example.com")
    page.get_by_role("link", name="Needs approval").click()
    expect_status(page, "Needs approval")
    site.agent.resume(run.pending, approved=True, by="the terminal")
    expect_status(page, "Answered")
    expect(page.locator("#runs a")).to_contain_text("Answered")


# Stop, timeout and retry


def test_run_on_a_hanging_server_is_visible_and_times_out(start_command, open_page, hanging_server):
    options = ["--tools", "calc", "--model", "openai:any", "--base-url", hanging_server, "--timeout", "5"]
    page = open_page(start_command(*options).url)
    send_message(page, "What is 2 + 2?")
    expect(page.locator(".step.working")).to_contain_text("Waiting for the model")
    page.reload()
    expect(get_button(page, "Stop")).to_be_visible()
    expect(get_button(page, "Send")).to_be_disabled()
    expect_status(page, "Timed out")
    get_button(page, "Retry").click()
    get_button(page, "Stop").click()
    expect_status(page, "Timed out", "Stopped")
    open_editor(page)
    get_button(page, "Rerun").click()
    get_button(page, "Stop").click()
    expect(page.locator("#second .failed")).to_contain_text("The run was stopped.")


def test_rerun_has_the_timeout_of_the_page(serve, open_page, pay, release):
    site = serve("Hello.", lambda prompt: release.wait(60) and "Late.", tools=[pay])
    page = open_page(site.url)
    send_message(page, "Hello")
    expect_status(page, "Answered")
    site.agent.timeout = 0.2
    open_editor(page)
    get_button(page, "Rerun").click()
    expect(page.locator("#second .facts")).to_contain_text("Timed out")


@pytest.mark.parametrize("status", ["Stopped", "Error"])
def test_unanswered_request_is_dropped_from_the_next_prompt(serve, open_page, pay, release, status):
    second_reply = raise_model_error if status == "Error" else lambda prompt: release.wait(60) and "Late."
    site = serve("Hello, Ana.", second_reply, "Fine.", tools=[pay])
    page = open_page(site.url)
    send_message(page, "I am Ana.")
    expect_status(page, "Answered")
    send_message(page, "Close my account.")
    if status == "Stopped":
        wait_until(lambda: len(site.model.prompts) == 2)
        get_button(page, "Stop").click()
    expect_status(page, "Answered", status)
    send_message(page, "How are you?")
    expect_status(page, "Answered", status, "Answered")
    assert "I am Ana." in site.model.prompts[-1]
    assert "Close my account." not in site.model.prompts[-1]


def test_retry_after_an_error_does_not_repeat_an_effect(serve, open_page, pay, payments):
    site = serve(PAY_BO, raise_model_error, "Paid.", tools=[replace(pay, approval=False)])
    page = open_page(site.url)
    send_message(page, "Pay Bo 5.")
    expect(page.locator(".step.failed")).to_contain_text("The model server is down.")
    get_button(page, "Retry").dblclick()
    expect_status(page, "Error", "Answered")
    assert site.model.prompts[2:] == [site.model.prompts[1]]
    assert payments == [("Bo", 5)]


def test_model_is_told_that_a_stopped_tool_may_have_run(serve, open_page, release):
    def restart_server() -> str:
        """Restart the server."""
        return release.wait(60) and "Restarted."

    site = serve(call("restart_server"), "I do not know.", tools=[restart_server])
    page = open_page(site.url)
    send_message(page, "Restart the server.")
    expect(page.locator(".step.working")).to_contain_text("Waiting for the tool")
    get_button(page, "Stop").click()
    expect(page.locator(".step.call")).to_contain_text("may have had its effect")
    expect(get_button(page, "Retry")).to_be_hidden()
    send_message(page, "Did it work?")
    expect_status(page, "Stopped", "Answered")
    assert "may" in site.model.prompts[-1].partition("Restart the server.")[2]
    assert "not run" not in site.model.prompts[-1]


# Conversations and the list of runs


@pytest.mark.parametrize("is_restarted", [False, True])
def test_follow_up_never_passes_the_mask_to_a_tool(serve, open_page, is_restarted):
    passwords = []

    @tool(secret=["password"])
    def log_in(password: str) -> str:
        """Log in."""
        passwords.append(password)
        return "Logged in."

    def copy_password(prompt):
        return call("log_in", password=re.findall(r"My password is (\S+) ", prompt)[-1])

    site = serve(copy_password, "Done.", copy_password, "Finished.", tools=[log_in])
    page = open_page(site.url)
    send_message(page, "My password is hunter2x and I want to log in.")
    expect_status(page, "Answered")
    if is_restarted:
        restarted = serve(copy_password, "What is your password?", tools=[log_in])
        page = open_page(f"{restarted.url}#{page.url.partition('#')[2]}")
    send_message(page, "Log in again.")
    expect_status(page, "Answered", "Answered")
    assert passwords == ["hunter2x"] * (1 if is_restarted else 2)
    assert "hunter2x" not in page.locator("body").inner_text()
    assert "hunter2x" not in repr(list(site.agent.store.records()))


def test_reopened_conversation_shows_the_steps_of_every_run(serve, open_page, pay):
    site = serve(PAY_BO, "Paid.", "You are welcome.", "Bye.", tools=[replace(pay, approval=False)])
    page = open_page(site.url)
    send_message(page, "Pay Bo 5.")
    expect_status(page, "Answered")
    send_message(page, "Thanks.")
    expect_status(page, "Answered", "Answered")
    page.reload()
    expect(page.locator(".step.result")).to_contain_text("Receipt R1x")
    get_button(page, "New conversation").click()
    page.get_by_label("Search runs").fill("r1x")  # Only the result has it.
    expect(page.locator("#runs .task")).to_have_text(["Pay Bo 5."])
    page.locator("#runs a").click()
    send_message(page, "Goodbye.")
    expect(page.locator(".bubble")).to_have_text(["Pay Bo 5.", "Thanks.", "Goodbye."])
    expect_status(page, "Answered", "Answered", "Answered")
    assert "You are welcome." in site.model.prompts[-1]


# The rerun editor


def test_editor_keeps_edits_and_the_list_labels_reruns(serve, open_page, pay):
    page = open_page(serve("Hello.", "Arr.", tools=[pay], system="Be brief.").url)
    send_message(page, "Hello")
    open_editor(page)
    system = page.get_by_label("System prompt")
    system.fill("Talk like a pirate.")
    get_button(page, "Rerun").click()
    expect(page.locator("#second .answer")).to_contain_text("Arr.")
    get_button(page, "Back").click()
    expect_status(page, "Answered")
    open_editor(page)
    expect(system).to_have_value("Talk like a pirate.")
    expect(page.locator("#second .answer")).to_contain_text("Arr.")
    get_button(page, "Reset").click()
    expect(system).to_have_value("Be brief.")
    expect(page.locator("#runs a")).to_have_text([re.compile("AnsweredRerun"), re.compile(r"Answered\d")])
    page.locator("#runs a").first.click()
    expect(page.locator("#thread .notice")).to_contain_text("No tool ran.")


@pytest.mark.parametrize("is_deleted", [False, True])
def test_editor_shows_the_prompt_text_that_the_run_used(serve, open_page, pay, tmp_path, is_deleted):
    path, source = tmp_path / "prompt.md", prompt_source("default")
    path.write_text(source + "\nOriginal wording.")
    run = serve("Hello.", tools=[pay], prompt=path).agent.run("Hello")
    path.write_text(source + "\nLater wording.")
    if is_deleted:
        path.unlink()
    site = serve("Hello again.", tools=[pay])
    page = open_page(f"{site.url}#{run.id}/edit")
    expect(page.get_by_label("Prompt template")).to_have_value(source + "\nOriginal wording.")
    get_button(page, "Rerun").click()
    expect(page.locator("#second .answer")).to_be_visible()
    assert "Original wording." in site.model.prompts[0]


def test_template_error_names_its_cause(serve, open_page, pay):
    site = serve("Hello.", tools=[pay])
    page = open_page(f"{site.url}#{site.agent.run('Hello').id}/edit")
    for fragment, cause in [("{{ nope }}", "'nope' is undefined"), ("{{ result(3) }}", "'int' object")]:
        page.get_by_label("Prompt template").fill(prompt_source("default") + fragment)
        get_button(page, "Rerun").click()
        expect(page.get_by_role("alert")).to_contain_text(cause)


def test_command_serves_any_tools_on_the_real_model(gguf, start_command, open_page):
    page = open_page(start_command("--tools", "calc").url)
    send_message(page, "What is 47 * 89 + 12?")
    expect(page.locator(".step.answer")).to_contain_text(re.compile("4,?195"), timeout=180_000)
    expect(page.locator(".step.call")).to_contain_text("calc")
