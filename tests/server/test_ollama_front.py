"""In front of Ollama, a request reaches only local models, with the client's options."""

import httpx
import ollama
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

from agentkit.server import Proxy
from tests.server.harness import build_body, parse_events, serve_app

TAGS = [
    {"name": "local:latest", "digest": "1"},
    {"name": "embedder:latest", "digest": "2", "capabilities": ["embedding"]},
    {"name": "relayed:cloud", "digest": "3", "remote_host": "https://models.test"},
]


def test_cloud_models_and_management_routes_never_reach_ollama():
    posted = []

    async def upstream(request):
        if request.method == "GET":
            return JSONResponse({"models": TAGS})
        posted.append(await request.json())
        return JSONResponse({"error": "busy"}, 503)

    app = Starlette(routes=[Route("/{path:path}", upstream, methods=["GET", "POST", "DELETE"])])
    with serve_app(app) as base_url, serve_app(Proxy("ollama:", base_url=base_url)) as url:
        listed = {m["name"]: m["capabilities"] for m in httpx.get(f"{url}/api/tags").json()["models"]}
        assert listed == {"local:latest": ["completion", "tools"], "embedder:latest": ["embedding"]}
        for path in ("/api/chat", "/api/generate", "/api/show", "/v1/embeddings"):
            assert httpx.post(url + path, json={"model": "relayed:cloud"}).status_code == 404
        for path in ("/api/pull", "/api/push", "/api/create", "/api/copy", "/api/delete", "/api/blobs/a"):
            assert httpx.post(url + path, json={"model": "local"}).status_code == 403
        assert posted == []

        response = httpx.post(
            f"{url}/api/embed", json={"model": "Local", "MODEL": "relayed:cloud", "input": "a"}
        )
        assert (response.status_code, response.json()) == (503, {"error": "busy"})
        assert posted == [{"model": "local:latest", "input": "a"}]


def build_ollama_mock(bodies):
    async def handle_request(request):
        if request.method == "GET":
            return JSONResponse({"models": TAGS, "version": "0.24.0"})
        body = await request.json()
        if request.url.path == "/api/show" or body.get("_debug_render_only"):
            return JSONResponse({"model_info": {}})
        bodies.append(body)
        return JSONResponse({"response": "Hello.", "done": True})

    return Starlette(routes=[Route("/{path:path}", handle_request, methods=["GET", "POST"])])


@pytest.mark.parametrize("model", ["ollama:", "ollama:local"])
@pytest.mark.parametrize(("context", "expected_context"), [(None, 16384), (4096, 4096)])
def test_options_and_keep_alive_are_forwarded(model, context, expected_context):
    bodies, options = [], {"num_thread": 3, "num_gpu": 0, "use_mmap": False, "repeat_penalty": 1.2}
    with (
        serve_app(build_ollama_mock(bodies)) as base_url,
        serve_app(Proxy(model, base_url=base_url, context=context)) as url,
    ):
        client, messages = ollama.Client(url), build_body()["messages"]
        client.chat(
            "local", messages, keep_alive="-1s", options={**options, "num_ctx": 16384, "num_predict": -1}
        )
        forwarded_body = bodies[-1]
        client.chat("local", messages)
    assert forwarded_body["keep_alive"] == "-1s"
    expected = {**options, "num_ctx": expected_context, "num_predict": expected_context}
    assert {key: forwarded_body["options"][key] for key in expected} == expected
    assert "keep_alive" not in bodies[-1] and "num_thread" not in bodies[-1]["options"]


def test_zero_keep_alive_without_messages_unloads_the_model():
    bodies = []
    with (
        serve_app(build_ollama_mock(bodies)) as base_url,
        serve_app(Proxy("ollama:", base_url=base_url)) as url,
    ):
        assert ollama.Client(url).chat("local", [], keep_alive=0).done_reason == "unload"
    assert bodies == [{"model": "local:latest", "keep_alive": 0, "stream": False}]


@pytest.mark.parametrize(
    ("path", "media_type", "data"),
    [
        ("/api/generate", "application/x-ndjson", '{"response": "a"}\n{"resp'),
        ("/v1/completions", "text/event-stream", 'data: {"response": "a"}\n\ndata: {"resp'),
    ],
)
def test_broken_relayed_stream_ends_with_an_error_event(path, media_type, data):
    async def stream_and_fail():
        yield data
        raise ConnectionError

    def handle_request(request):
        if request.method == "GET":
            return JSONResponse({"models": TAGS})
        return StreamingResponse(stream_and_fail(), media_type=media_type)

    app = Starlette(routes=[Route("/{path:path}", handle_request, methods=["GET", "POST"])])
    with serve_app(app) as base_url, serve_app(Proxy("ollama:", base_url=base_url)) as url:
        first_event, last_event = parse_events(httpx.post(url + path, json={"model": "local"}))
    assert first_event == {"response": "a"} and "error" in last_event
