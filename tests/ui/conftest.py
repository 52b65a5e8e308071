import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from agentkit import Agent, defer
from agentkit.triage import triage_agent
from agentkit.triage.agent import EXAMPLES
from agentkit.ui import create_app
from tests.scripts import Script
from tests.servers import wait_until

TOKEN = "test-token"
expect.set_options(timeout=30_000)


@contextmanager
def serve_app(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(
            uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)
        )
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve(tmp_path):
    """Serve the page for a scripted agent: the triage agent, unless `tools` is given. All share one store."""
    with ExitStack() as stack:

        def serve(*replies, desk="desk", caller="ana@example.com", **options):
            model = Script(*replies)
            options |= {"store": tmp_path / "runs.db", "approver": defer}
            if "tools" in options:
                agent = Agent(model, **options)
            else:
                agent = triage_agent(model, data=tmp_path / desk, **options)
            stack.callback(agent.store.close)
            app = create_app(agent, token=TOKEN, caller=caller, examples=EXAMPLES)
            origin = stack.enter_context(serve_app(app))
            return SimpleNamespace(
                origin=origin,
                url=f"{origin}/?token={TOKEN}",
                token=TOKEN,
                model=model,
                agent=agent,
                desk=tmp_path / desk,
            )

        yield serve


@pytest.fixture
def start_command(tmp_path):
    """Start `agentkit ui` with these arguments in `tmp_path`. Return its URL and its process."""
    with ExitStack() as stack:

        def start_command(*arguments):
            command = [sys.executable, "-m", "agentkit", "ui", "--port", "0", *arguments]
            process = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path)
            )
            stack.callback(process.terminate)
            return SimpleNamespace(url=process.stdout.readline().strip(), process=process)

        yield start_command


@pytest.fixture
def release():
    """An event that blocks scripted models and tools. It is set at teardown, so that no thread remains."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright's sync API occupies this thread's event loop, so it must stop before other modules run."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Open a URL. The test fails if a page throws an exception or sends a request to another origin."""
    contexts, errors = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        origin = url.partition("?")[0]
        page.on("pageerror", errors.append)
        page.on("request", lambda request: request.url.startswith(origin) or errors.append(request.url))
        page.goto(url)
        expect(page.locator("#tools li").first).to_be_attached()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
