"""Access control and resource limits."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from click.testing import CliRunner

from agentkit import UsageError
from agentkit.cli import main
from agentkit.server import Limits, Proxy
from tests import servers
from tests.server.clients import CLIENTS
from tests.server.harness import run_serve_command, serve_app

HI = {"messages": [{"role": "user", "content": "Hi"}]}


def build_proxy(model=lambda _: "Hello.", **limits):
    return Proxy(model, limits=Limits(**limits))


def post_chat(url, key=None, **headers):
    headers |= {"authorization": f"Bearer {key}"} if key else {}
    return httpx.post(f"{url}/v1/chat/completions", json=HI, headers=headers, timeout=20)


def test_foreign_hosts_and_origins_are_refused():
    with serve_app(build_proxy(hosts=["llm.test"], origins=["https://app.test"])) as url:
        for host in ("localhost:1", "127.0.0.1", "[::1]:80", "LLM.test"):
            assert post_chat(url, host=host).status_code == 200
        for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test", "localhost@other.test"):
            assert post_chat(url, host=host).status_code == 403
        for origin in ("http://localhost:3000", "https://app.test"):
            assert post_chat(url, origin=origin).headers["access-control-allow-origin"] == origin
        for origin in ("https://other.test", "null", "http://localhost.other.test", ""):
            assert post_chat(url, origin=origin).status_code == 403
    with pytest.raises(UsageError, match="needs an API key"):
        build_proxy(origins=["*"])


def test_api_key_is_required():
    with pytest.raises(UsageError, match="list of strings"):
        build_proxy(keys="one")
    with serve_app(build_proxy(keys=["one", "two"])) as url:
        for kind in CLIENTS:
            assert kind(url, False, key="two").send_message("Hi").text == "Hello."
            with pytest.raises(kind.error) as raised:
                kind(url, False, key="three").send_message("Hi")
            assert raised.value.status_code == 401
        assert [httpx.get(url + path).status_code for path in ("/health", "/api/tags")] == [200, 401]
        preflight = {"origin": "http://localhost", "access-control-request-method": "POST"}
        assert httpx.options(f"{url}/api/chat", headers=preflight).status_code == 200


def test_rate_limit_is_per_key():
    with serve_app(build_proxy(keys=["one", "two"], rate="2/minute")) as url:
        assert [post_chat(url, key).status_code for key in ("one", "one", "one", "two")] == [
            200,
            200,
            429,
            200,
        ]
        assert 0 < int(post_chat(url, "one").headers["retry-after"]) <= 60


@pytest.mark.real
def test_two_replicas_share_one_rate_through_redis(redis_url):
    limits = {"keys": ["one", "two"], "rate": "10/minute", "redis": redis_url}
    with (
        serve_app(build_proxy(**limits)) as a,
        serve_app(build_proxy(**limits)) as b,
        ThreadPoolExecutor(8) as pool,
    ):
        statuses = [
            response.status_code for response in pool.map(lambda url: post_chat(url, "one"), [a, b] * 12)
        ]
        assert sorted(statuses) == [200] * 10 + [429] * 14
        assert post_chat(b, "two").status_code == 200


def test_unreachable_redis_gives_503():
    with serve_app(build_proxy(redis=f"redis://127.0.0.1:{servers.free_port()}")) as url:
        assert post_chat(url).status_code == 503


def test_the_body_is_limited_with_or_without_a_length():
    with serve_app(build_proxy(max_body=1000)) as url:
        for content in (b" " * 1001, iter([b" " * 600] * 2)):
            response = httpx.post(f"{url}/v1/messages", content=content)
            assert (response.status_code, response.json()["error"]["type"]) == (413, "request_too_large")


def test_full_queue_gives_503_and_timeout_gives_504():
    release = threading.Event()
    app = build_proxy(lambda _: release.wait() and "Hello.", concurrency=1, max_queue=1)
    with serve_app(app) as url, ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(post_chat, url) for _ in "ab"]
        servers.wait_until(lambda: app.active == 2)
        assert post_chat(url).json()["error"]["code"] == "queue_full"
        release.set()
        assert [future.result().status_code for future in waiting] == [200, 200]
    with serve_app(build_proxy(lambda _: asyncio.sleep(60), timeout=0.05)) as url:
        response = post_chat(url)
        assert (response.status_code, response.headers["x-should-retry"]) == (504, "false")


@pytest.mark.parametrize("stream", [False, True])
def test_client_disconnect_cancels_generation(stream):
    cancelled = threading.Event()

    async def generate_forever(prompt):
        try:
            yield "The start"
            await asyncio.sleep(60)
        finally:
            cancelled.set()

    app = build_proxy(generate_forever)
    with serve_app(app) as url:
        with pytest.raises(httpx.ReadTimeout):
            httpx.post(f"{url}/api/chat", json=HI | {"stream": stream}, timeout=0.3)
        assert cancelled.wait(10)
        servers.wait_until(lambda: app.active == 0, 10)


def test_internal_error_is_logged_without_the_prompt(caplog, monkeypatch):
    def raise_key_error(request, *_):
        raise KeyError(request.messages[0].content)

    monkeypatch.setattr("agentkit.server.app.build_turn", raise_key_error)
    with serve_app(build_proxy()) as url, caplog.at_level(logging.INFO):
        body = {"messages": [{"role": "user", "content": "my diagnosis"}]}
        assert httpx.post(f"{url}/api/chat", json=body).status_code == 500
    assert "KeyError" in caplog.text and "diagnosis" not in caplog.text


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--host", "0.0.0.0"], "needs API keys"),
        (["--host", "0.0.0.0", "--api-key", " "], "is empty"),
        (["--rate", "often"], "60/minute"),
        (["--redis", "localhost"], "redis://"),
        (["--key-file", "absent.txt"], "absent.txt"),
    ],
)
def test_unsafe_or_invalid_options_are_usage_errors(options, expected_message):
    result = CliRunner().invoke(main, ["serve", *options])
    assert result.exit_code == 2 and expected_message in result.output


def test_command_reads_a_key_file_and_reports_a_port_in_use(tmp_path):
    (tmp_path / "keys").write_bytes("one \r\n\r\n# the second team\r\ntwo".encode("utf-8-sig"))
    with serve_app(build_proxy()) as upstream:
        options = ["--model", "openai:m", "--base-url", f"{upstream}/v1", "--guidance", "off"]
        with run_serve_command(*options, "--key-file", tmp_path / "keys") as url:
            assert [post_chat(url, key).status_code for key in ("one", "two", "# the second team")] == [
                200,
                200,
                401,
            ]
            result = CliRunner().invoke(main, ["serve", *options, "--port", url.rpartition(":")[2]])
            assert result.exit_code == 2 and "Choose another --port" in result.output
