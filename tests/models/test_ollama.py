"""Ollama, scripted: failures, and releases other than the installed one."""

import asyncio
import time

import httpx2
import pytest

from agentkit import ContextError, ModelError, Usage
from agentkit.models import Request, collect, http, open_model
from agentkit.models.ollama import connect
from tests import servers
from tests.models.chat_templates import build_template, render_template
from tests.models.scripted_server import HELLO, format_events, generate_reply, get_bodies

PROMPT = "<|start|>user:Hello<|end|><|start|>assistant"


def set_template(server, source):
    server.routes["/api/chat"] = lambda body: {
        "_debug_info": {"rendered_template": render_template(source, body)}
    }


def add_model_info(server, **fields):
    server.routes["/api/show"]["model_info"] |= {
        f"tokenizer.ggml.{key}": value for key, value in fields.items()
    }


@pytest.fixture
def ollama(server):
    model_info = {"general.architecture": "x", "x.context_length": 2048}
    server.routes["/api/show"] = {"parameters": 'stop   "<end>"\ntop_k   5', "model_info": model_info}
    server.routes["/api/generate"] = format_events({"response": "Hi"}, {"done": True, "done_reason": "stop"})
    set_template(server, build_template())
    return open_model("ollama:granite4:tiny-h", base_url=server.url)


def test_truncation_and_repeat_penalty_are_disabled(ollama, server):
    assert generate_reply(ollama, prefill="So", stop=("!",), max_tokens=7, sampling={"seed": 3}).text == "Hi"
    options = {"num_ctx": 2048, "num_predict": 7, "temperature": 0, "repeat_penalty": 1, "seed": 3}
    assert server.requests[-1].body == {
        "model": "granite4:tiny-h",
        "prompt": f"{PROMPT}So",
        "raw": True,
        "truncate": False,
        "shift": False,
        "think": False,
        "options": options | {"stop": ["<end>", "!"]},
    }


def test_requests_share_one_rendering_and_one_connection(ollama, server):
    async def send_requests():
        await ollama.describe()
        server.requests.clear()
        for prefill in "abc":
            await collect(ollama, Request(HELLO, prefill=prefill))

    asyncio.run(send_requests())
    assert [request.path for request in server.requests] == ["/api/chat"] + ["/api/generate"] * 3
    assert len({request.client_address for request in server.requests}) == 1
    assert not http._loops, "connections are closed with their event loop"


def test_options_are_sent_on_every_request_of_the_copy_only(ollama, server):
    options = {"num_thread": 3, "num_ctx": 1024, "repeat_penalty": 1.2}
    generate_reply(ollama.with_options(options, "-1s"))
    *renderings, generation = get_bodies(server, "/api/chat") + get_bodies(server, "/api/generate")
    assert all(options.items() <= body["options"].items() for body in (*renderings, generation))
    assert generation["keep_alive"] == "-1s"
    generate_reply(ollama, (*HELLO, *HELLO))
    assert all(
        r.body["options"]["num_ctx"] == 2048 and "keep_alive" not in r.body for r in server.requests[-2:]
    )
    assert len(get_bodies(server, "/api/show")) == 1


@pytest.mark.parametrize(("server_context", "expected"), [(4096, 8192), (32768, 32768)])
def test_larger_server_context_is_kept(ollama, server, server_context, expected):
    server.routes["/api/show"]["model_info"]["x.context_length"] = 131072
    loaded = [{"name": "granite4:tiny-h", "context_length": server_context}]
    server.routes["/api/ps"] = lambda _: {"models": loaded if get_bodies(server, "/api/chat") else []}
    assert asyncio.run(ollama.describe()).window == expected
    assert "num_ctx" not in get_bodies(server, "/api/chat")[0]["options"]


def test_chat_route_is_used_if_the_server_cannot_render(ollama, server):
    server.routes["/api/chat"] = {"message": {"content": "Chat"}, "done": True}
    assert generate_reply(ollama).text == "Chat" and not asyncio.run(ollama.describe()).prefill


@pytest.mark.parametrize(
    "events", [[{"response": " 0"}] * 31, [{"error": "prediction aborted, token repeat limit reached"}]]
)
def test_repeat_limit_is_a_length_finish(ollama, server, events):
    server.routes["/api/generate"] = format_events({"response": "["}, *events)
    assert generate_reply(ollama).finish == "length"


def test_cached_tokens_are_reported(ollama, server):
    counts = {"prompt_eval_count": 9, "eval_count": 1, "prompt_eval_cached_count": 8}
    server.routes["/api/generate"] = format_events({"done": True, "done_reason": "stop", **counts})
    assert generate_reply(ollama).usage == Usage(9, 1, 8)


@pytest.mark.parametrize(("adds_bos", "expected"), [(True, PROMPT), (False, f"<BOS>{PROMPT}")])
def test_bos_is_not_doubled(ollama, server, adds_bos, expected):
    add_model_info(server, tokens=["<BOS>"], token_type=[3], bos_token_id=0, add_bos_token=adds_bos)
    set_template(server, "<BOS>" + build_template())
    assert asyncio.run(ollama.render(HELLO)) == expected


@pytest.mark.parametrize(
    ("version", "token_type", "expected"), [("0.24.0", 3, True), ("0.40.1", 3, False), ("0.40.1", 4, True)]
)
def test_native_tools_are_off_where_the_call_marker_would_be_dropped(
    ollama, server, version, token_type, expected
):
    server.routes["/api/version"] = {"version": version}
    server.routes["/api/show"]["capabilities"] = ["completion", "tools"]
    add_model_info(server, tokens=["<tool_call>"], token_type=[token_type])
    assert asyncio.run(ollama.describe()).native_tools is expected


@pytest.mark.filterwarnings("error")
def test_only_a_chat_model_without_template_gets_a_warning(ollama, server):
    set_template(server, "{{ messages[0].content }}")
    assert not asyncio.run(ollama.describe()).chat
    add_model_info(server, tokens=["<|im_end|>"], token_type=[3], eos_token_id=0)
    with pytest.warns(UserWarning, match="Modelfile with a TEMPLATE"):
        asyncio.run(open_model("ollama:imported", base_url=server.url).describe())


@pytest.mark.parametrize(
    ("response", "error", "message"),
    [
        (format_events({"response": "Hi"}), ModelError, "before its reply was complete"),
        (
            format_events({"response": "12"}, {"done": True, "done_reason": "unload"}),
            ModelError,
            "before its reply",
        ),
        (format_events({"response": "Hi"}, {"error": "runner died"}), ModelError, "runner died"),
        (format_events({"response": 5}), ModelError, "malformed"),
        ((400, {"error": "the input length exceeds the context length"}), ContextError, "does not fit"),
        ((503, {"error": "server busy"}), ModelError, "503: server busy"),
        ("<html>", ModelError, "Check the address"),
    ],
)
def test_failed_generation_is_a_model_error(ollama, server, response, error, message):
    server.routes["/api/generate"] = response
    with pytest.raises(error, match=message):
        generate_reply(ollama)


def test_unreachable_or_silent_server_is_a_model_error(ollama, server, monkeypatch):
    with pytest.raises(ModelError, match="ollama serve"):
        generate_reply(open_model("ollama:a", base_url=f"127.0.0.1:{servers.free_port()}"))
    asyncio.run(ollama.render(HELLO))
    monkeypatch.setattr(http, "TIMEOUT", httpx2.Timeout(0.05))
    server.routes["/api/generate"] = lambda _: time.sleep(1)
    with pytest.raises(ModelError, match="sent nothing"):
        generate_reply(ollama)


def test_loopback_server_ignores_proxy_variables(ollama, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{servers.free_port()}")
    assert generate_reply(ollama).text == "Hi"


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("[::1]", "http://[::1]:11434"),
        ("box.test:1/llm/", "http://box.test:1/llm"),
        ("https://box.test", "https://box.test"),
    ],
)
def test_ollama_host_is_parsed(host, url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert connect().url == url
