"""Upstream failures, shutdown and expensive requests, end to end in every protocol."""

import asyncio
import gc
import json
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from agentkit.loop.settings import Settings
from agentkit.server import Proxy, generation
from tests import servers
from tests.server.clients import CLIENTS, Chat
from tests.server.harness import (
    CHAT,
    MESSAGES,
    OLLAMA,
    RESPONSES,
    WEATHER,
    build_body,
    build_nested_schema,
    format_call,
    parse_events,
    post_json,
    serve_app,
)

WINDOW = 8192


def format_chunk(text="", finish_reason="stop"):
    return (
        f"data: {json.dumps({'choices': [{'delta': {'content': text}, 'finish_reason': finish_reason}]})}\n\n"
    )


class Upstream:
    """An OpenAI-compatible server that answers each generation request with `respond(body)`."""

    def __init__(self):
        self.respond, self.bodies = None, []
        self.app = Starlette(
            routes=[
                Route("/v1/models", lambda _: JSONResponse({"data": [{"id": "m", "max_model_len": WINDOW}]})),
                Route("/v1/chat/completions", self.handle_chat, methods=["POST"]),
            ]
        )

    async def handle_chat(self, request):
        self.bodies.append(await request.json())
        return self.respond(self.bodies[-1])


@pytest.fixture(scope="module")
def running_upstream():
    upstream = Upstream()
    with (
        serve_app(upstream.app) as base_url,
        serve_app(Proxy("openai:m", base_url=f"{base_url}/v1", settings=Settings(guidance="off"))) as url,
    ):
        upstream.base_url, upstream.proxy_url = f"{base_url}/v1", url
        yield upstream


@pytest.fixture
def upstream(running_upstream, monkeypatch):
    monkeypatch.setattr("agentkit.models.http.RETRY_DELAYS", (0, 0))
    running_upstream.bodies.clear()
    return running_upstream


@pytest.mark.parametrize("path", [CHAT, RESPONSES, MESSAGES, OLLAMA])
@pytest.mark.parametrize(
    ("status", "retry_after"), [(429, "30"), (503, "0"), (503, None), (429, "Fri, 01 Jan 2100 00:00:00 GMT")]
)
def test_busy_upstream_status_and_retry_after_are_forwarded(upstream, path, stream, status, retry_after):
    headers = {"retry-after": retry_after} if retry_after else {}
    upstream.respond = lambda _: JSONResponse({"error": {"message": "Too busy."}}, status, headers)
    response = post_json(upstream.proxy_url + path, build_body(stream=stream))
    assert (response.status_code, response.headers.get("retry-after")) == (status, retry_after)
    assert "Too busy." in json.dumps(response.json()["error"])
    assert 1 <= len(upstream.bodies) <= 3


def test_briefly_busy_upstream_is_retried(upstream):
    responses = [Response("busy", 429), Response(format_chunk("Hello."))]
    upstream.respond = lambda _: responses.pop(0)
    assert Chat(upstream.proxy_url, False).send_message("Hi").text == "Hello."


@pytest.mark.parametrize("kind", CLIENTS)
@pytest.mark.parametrize(
    "body",
    [
        "",
        "<html>Bad gateway</html>",
        "data: [1]\n\n",
        'data: {"choices": [null]}\n\n',
        'data: {"choices": 1}\n\n',
        'data: {"choices": [{"delta": "text", "finish_reason": "stop"}]}\n\n',
        format_chunk(7),
        format_chunk(format_call(city="Osl")[:-15], "abort"),
        format_chunk(format_call(city="Oslo"), "error"),
    ],
    ids=range(9),
)
def test_malformed_or_aborted_upstream_reply_gives_502(upstream, kind, body):
    upstream.respond = lambda _: Response(body)
    with pytest.raises(kind.error) as raised:
        kind(upstream.proxy_url, False, [WEATHER]).send_message("Weather?")
    assert raised.value.status_code == 502


def test_upstream_content_parts_are_an_answer(upstream):
    upstream.respond = lambda _: Response(format_chunk([{"type": "text", "text": "Hello."}]))
    assert Chat(upstream.proxy_url, False).send_message("Hi").text == "Hello."


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens={limit} cannot be greater than max_model_len=max_total_tokens=8192.",
        "Requested token count exceeds the model's maximum context length of 8192 tokens. You requested "
        "9000 tokens: 808 tokens from the input messages and {limit} tokens for the completion.",
    ],
    ids=["vllm", "sglang"],
)
def test_max_tokens_beyond_the_window_is_answered(upstream, message):
    def respond(body):
        limit = body.get("max_tokens", 0)
        if limit + len(json.dumps(body["messages"])) // 4 > WINDOW:
            return JSONResponse({"error": {"message": message.format(limit=limit)}}, 400)
        return Response(format_chunk("Hello."))

    upstream.respond = respond
    assert Chat(upstream.proxy_url, False).send_message("Hi", max_tokens=32000).text == "Hello."


def test_text_far_beyond_the_window_is_refused_before_rendering(upstream):
    response = post_json(upstream.proxy_url + CHAT, build_body("word " * 60_000))
    assert response.json()["error"]["code"] == "context_length_exceeded" and not upstream.bodies


def test_sampling_reaches_the_upstream(upstream):
    upstream.respond = lambda _: Response(format_chunk("Hello."))
    assert post_json(upstream.proxy_url + CHAT, build_body(top_p=0.5, seed=7, temperature=0.25)).is_success
    assert [upstream.bodies[-1].get(key) for key in ("top_p", "seed", "temperature")] == [0.5, 7, 0.25]


def test_sigterm_ends_each_request_with_its_protocol_error(upstream, tmp_path):
    async def stream_without_end():
        yield format_chunk("The first words", None)
        await asyncio.sleep(60)

    upstream.respond = lambda _: StreamingResponse(stream_without_end())
    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "agentkit", "serve", "--port", port, "--think", "--guidance", "off"]
    command += ["--model", "openai:m", "--base-url", upstream.base_url]
    with (
        open(tmp_path / "log", "w") as log,
        servers.running(command, port, health="/health", output=log) as process,
        ThreadPoolExecutor(9) as pool,
    ):
        futures = [
            (kind, stream, pool.submit(kind(url, stream).send_message, "Hi"))
            for kind in CLIENTS
            for stream in (False, True)
        ]
        raw_stream = pool.submit(post_json, url + RESPONSES, build_body(stream=True))
        servers.wait_until(lambda: len(upstream.bodies) == 9)
        process.terminate()
        for kind, stream, future in futures:
            error = future.exception()
            assert isinstance(error, kind.error) and "shutting down" in str(error)
            assert stream or error.status_code == 503
        assert parse_events(raw_stream.result())[-1]["type"] == "response.failed"
        process.wait(30)
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_health_responds_while_a_schema_is_compiled(url, script, monkeypatch):
    started, released, toolbox_type = threading.Event(), threading.Event(), generation.Toolbox

    def build_toolbox(definitions):
        started.set()
        released.wait(60)
        return toolbox_type(definitions)

    monkeypatch.setattr(generation, "Toolbox", build_toolbox)
    script.replies.append("Hello.")
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(post_json, url + CHAT, build_body("Hi. " * 2000, tools=[WEATHER]))
        try:
            assert started.wait(30) and httpx.get(f"{url}/health", timeout=30).is_success
        finally:
            released.set()
        assert future.result().is_success


def test_schemas_and_text_are_released_after_a_request():
    def send_request(url, number):
        tools = [{"name": f"f{n}", "parameters": build_nested_schema(12, f"{number}")} for n in range(2)]
        text = f"{number} U" + "\u200b" * 200_000
        assert post_json(url + CHAT, build_body(text, tools=tools)).is_success

    with serve_app(Proxy(lambda _: "Hello.")) as url:
        send_request(url, 0)
        tracemalloc.start()
        try:
            for number in range(1, 9):
                send_request(url, number)
            gc.collect()
            retained_bytes = tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()
    assert retained_bytes < 3 << 20  # The text alone would be 3.2 MB.
