"""Real clients and real models, with `agentkit serve` between them."""

import json
import subprocess

import httpx
import ollama
import pytest

from tests import servers
from tests.server.clients import CLIENTS, Chat, Ollama, build_tool
from tests.server.harness import WEATHER, run_serve_command

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def embedded_proxy(gguf):
    with run_serve_command() as url:
        yield url


@pytest.fixture(scope="module")
def ollama_proxy(ollama_server):
    with run_serve_command("--model", "ollama:", env={"OLLAMA_HOST": ollama_server.url}) as url:
        yield url


def assert_round_trip(client, facts=("23",)):
    assert client.send_message("What is the weather in Lisbon?").calls == [
        ("get_weather", {"city": "Lisbon"})
    ]
    result = client.send_results('{"temperature_c": 23, "sky": "sunny"}')
    assert any(fact in result.text for fact in facts)
    assert not result.calls and min(result.tokens) > 0


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("kind", CLIENTS)
def test_round_trip_on_the_embedded_model(embedded_proxy, kind, stream):
    assert_round_trip(kind(embedded_proxy, stream, [WEATHER]))


def test_token_count_matches_the_reported_usage(embedded_proxy):
    body = {"messages": [{"role": "user", "content": "Name a city. " * 20}], "max_tokens": 1}
    counted = httpx.post(f"{embedded_proxy}/v1/messages/count_tokens", json=body, timeout=60).json()
    usage = httpx.post(f"{embedded_proxy}/v1/messages", json=body, timeout=60).json()["usage"]
    assert abs(usage["input_tokens"] + usage["cache_read_input_tokens"] - counted["input_tokens"]) <= 1


def test_flat_history_as_sent_by_curl(embedded_proxy):
    tool = build_tool(
        name="get_bitcoin_price_usd", description="Get the current price of Bitcoin in US dollars."
    )
    messages = [
        {"role": "system", "content": "You are a helpful assistant."},
        {"role": "user", "content": "What is the price of Bitcoin?"},
        {"role": "assistant", "tool_calls": [{"name": "get_bitcoin_price_usd", "arguments": "{}"}]},
        {"role": "tool", "name": "get_bitcoin_price_usd", "content": '{"price_usd": 91337.42}'},
    ]
    body = {"model": "any", "messages": messages, "tools": [tool], "tool_choice": "auto", "stream": False}
    command = [servers.program("curl"), "-s", f"{embedded_proxy}/api/chat", "-d", json.dumps(body)]
    message = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["message"]
    assert "91337.42" in message["content"].replace(",", "") and "tool_calls" not in message


def test_structured_output_limits_and_overflow(embedded_proxy):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    result = Chat(embedded_proxy, False).send_message("Which city is the capital of France?", schema=schema)
    assert json.loads(result.text) == {"city": "Paris"}
    result = Chat(embedded_proxy, True).send_message("Tell a long story.", max_tokens=5)
    assert result.is_truncated and result.tokens[1] == 5
    with pytest.raises(Chat.error) as raised:
        Chat(embedded_proxy, True).send_message("1 2 3 " * 2000)
    assert raised.value.code == "context_length_exceeded"


@pytest.mark.parametrize("stream", [False, True])
def test_model_without_tool_support_in_ollama_calls_tools(ollama_server, ollama_proxy, stream):
    with pytest.raises(ollama.ResponseError, match="does not support tools"):
        assert_round_trip(Ollama(ollama_server.url, stream, [WEATHER], "smollm2"))
    # The model's own answer stands, and this one may report either fact of the result.
    assert_round_trip(Ollama(ollama_proxy, stream, [WEATHER], "smollm2"), ("23", "sunny"))


def test_ollama_routes_are_relayed(ollama_server, ollama_proxy):
    client = ollama.Client(ollama_proxy)
    assert client.list() == ollama.Client(ollama_server.url).list()
    assert client.show("smollm2").capabilities == ["completion", "tools"]
    options = {"num_predict": 1, "temperature": 0, "num_ctx": 8192}
    parts = client.generate("smollm2", "one, two, three,", raw=True, options=options, stream=True)
    assert "".join(part.response for part in parts) == " four"
    assert "smollm2:latest" in [model.model for model in client.ps().models]
    for name in ("absent", "hf:OWNER/REPO", "./model.gguf"):
        for path in ("/api/chat", "/api/generate", "/api/show"):
            assert httpx.post(ollama_proxy + path, json={"model": name}).status_code == 404
    with pytest.raises(ollama.ResponseError, match="does not manage models"):
        client.copy("smollm2", "twin")
