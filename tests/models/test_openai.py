"""OpenAI-compatible servers, scripted."""

import asyncio
import json

import pytest

from agentkit import Agent, Call, ContextError, Message, ModelError, Usage
from agentkit.errors import ModelBusyError, ModelNotFoundError
from agentkit.models import ChatPrompt, Chunk, Token, open_model
from tests.models.chat_templates import TOOL, build_template, render_template
from tests.models.scripted_server import (
    HELLO,
    format_choices,
    format_deltas,
    format_events,
    generate_reply,
    get_bodies,
)

CHAT, COMPLETIONS = "/v1/chat/completions", "/v1/completions"
INTEGER = {"type": "integer"}
PAYMENT = '<tool-call>{"name": "pay", "arguments": {"amount": 12'


@pytest.fixture
def model(server):
    return open_model("openai:m", base_url=f"{server.url}/v1/")


def list_model(server, **fields):
    server.routes["/v1/models"] = {"data": [{"id": "other"}, {"id": "m", "max_model_len": 999, **fields}]}


def add_tokenizer_routes(server, engine):
    """Each character is one token, and 1 is BOS."""

    def tokenize(body):
        if "messages" in body:
            return {"tokens": [1, *map(ord, render_template(build_template(reply="<think>"), body))]}
        return {"tokens": [1] * body["add_special_tokens"] + [*map(ord, body["prompt"])]}

    key = "prompt" if engine == "vllm" else "text"
    server.routes["/tokenize"] = tokenize
    server.routes["/detokenize"] = lambda body: {key: "".join(map(chr, body["tokens"]))}


def run_payment_agent(model, payments):
    def pay(amount: int) -> str:
        """Pay an amount."""
        payments.append(amount)
        return "paid"

    return Agent(model, tools=[pay], guidance="off", max_corrections=0).run("Pay 125.")


def test_chat_stream_is_parsed(server, monkeypatch):
    monkeypatch.setenv("AGENTKIT_API_KEY", "k1")
    list_model(server)
    server.routes[CHAT] = format_deltas({"reasoning": "Hm"}, {"content": "a\u2028b"}, {"content": "5c"})
    model = open_model("openai:m", base_url=f"{server.url}/v1")
    assert generate_reply(model, stop=tuple("12345"), max_tokens=9).text == "<think>Hm</think>a\u2028b"
    request = server.requests[-1]
    assert (request.body["stop"], request.headers["authorization"]) == (list("1234"), "Bearer k1")
    assert request.body.keys() == {
        "model",
        "messages",
        "stream",
        "stream_options",
        "max_tokens",
        "temperature",
        "stop",
    }
    assert asyncio.run(model.describe()).window == 999


@pytest.mark.parametrize("reason", ["abort", "error", "cancelled"])
@pytest.mark.parametrize("text", [PAYMENT, "It costs 12"])
def test_aborted_stream_is_an_error_and_runs_nothing(server, model, reason, text):
    server.routes[CHAT], payments = format_deltas({"content": text}, finish=reason), []
    with pytest.raises(ModelError, match=reason):
        run_payment_agent(model, payments)
    assert payments == []


def test_stream_without_finish_reason_has_an_unconfirmed_stop(server, model):
    server.routes[CHAT] = format_deltas({"content": "12"}, finish=None)
    assert not generate_reply(model).stop_confirmed
    server.routes[CHAT] = format_deltas({"content": "12"})
    assert generate_reply(model).stop_confirmed


def test_null_choices_and_content_parts_are_read(server, model):
    parts = [{"type": "text", "text": "A"}, {"type": "image_url"}, "B"]
    server.routes[CHAT] = format_choices(None, {"delta": {"content": parts}, "finish_reason": "stop"})
    assert generate_reply(model).text == "AB"


@pytest.mark.parametrize(
    ("response", "error"),
    [
        ((404, {"error": {"message": "The model `m` does not exist."}}), ModelNotFoundError),
        ((400, {"message": "This model's maximum context length is 9 tokens."}), ContextError),
        (format_events({"choices": [{"delta": {"content": "Hi"}}]}, prefix="data: "), ModelError),
        (format_choices("text"), ModelError),
        (format_deltas({"content": 5}), ModelError),
        (format_deltas({"tool_calls": [7]}), ModelError),
        (format_events({"choices": 1, "usage": "none"}), ModelError),
    ],
)
def test_bad_response_is_a_model_error(server, model, response, error):
    server.routes[CHAT] = response
    with pytest.raises(error):
        generate_reply(model)


@pytest.mark.parametrize("indexes", [(0, 1), (0, 0), (None, None)])
def test_parsed_calls_are_written_back_as_text(server, model, indexes):
    deltas = [
        {"tool_calls": [{"index": index, "function": function}]}
        for index, amount in zip(indexes, "12", strict=True)
        for function in ({"name": "pay", "arguments": '{"amount": '}, {"arguments": f"{amount}}}"})
    ]
    server.routes[CHAT] = format_deltas(*deltas, finish="tool_calls")
    expected = (f'<tool_call>{{"name": "pay", "arguments": {{"amount": {n}}}}}</tool_call>' for n in (1, 2))
    assert generate_reply(model).text == "".join(expected)


def test_parsed_call_with_partial_arguments_does_not_run(server, model):
    delta = {"tool_calls": [{"index": 0, "function": {"name": "pay", "arguments": '{"amount": 12'}}]}
    server.routes[CHAT], payments = format_deltas(delta, finish="tool_calls"), []
    assert run_payment_agent(model, payments).answer is None and payments == []


def test_one_404_does_not_change_later_requests(server, model):
    server.routes[COMPLETIONS] = format_choices({"text": "Plain", "finish_reason": "length"})
    assert generate_reply(model, (Message("user", "a\n\nassistant: b"),)) == Chunk(
        "Plain", (), "length", Usage()
    )
    assert server.requests[-1].body["prompt"].count("\nassistant:") == 1
    server.routes[CHAT] = format_deltas({"content": "Chat"})
    assert generate_reply(model).text == "Chat"


def test_one_refused_schema_does_not_change_later_requests(server, model):
    server.routes[CHAT] = lambda body: (
        (400, "no") if "not" in json.dumps(body) else format_deltas({"content": "1"})
    )
    assert generate_reply(model, schema={"not": {}}).text == generate_reply(model, schema=INTEGER).text == "1"
    assert server.requests[-1].body["response_format"]["json_schema"]["schema"] == INTEGER


def test_failed_listing_is_not_cached(server, model):
    server.routes["/v1/models"] = (502, "Bad Gateway")
    with pytest.raises(ModelError, match="502"):
        asyncio.run(model.describe())
    list_model(server)
    assert asyncio.run(model.describe()).window == 999


def test_refused_system_role_is_merged_into_the_user_message(server, model):
    server.routes[CHAT] = lambda body: (
        (400, "System role not supported") if len(body["messages"]) > 1 else format_deltas({"content": "Ok"})
    )
    assert generate_reply(model, (Message("system", "Rules"), *HELLO)).text == "Ok"
    assert server.requests[-1].body["messages"] == [{"role": "user", "content": "Rules\n\nHello"}]


@pytest.mark.parametrize(
    "message",
    [
        "The maximum context length is 9 tokens (3 in the messages, 99 in the completion).",
        "You requested 102 tokens: 3 tokens from the input messages and 99 tokens for the completion.",
        "max_completion_tokens is too large: 99.",
    ],
)
def test_max_tokens_beyond_the_window_is_dropped(server, model, message):
    response = format_deltas({"content": "Hi"})
    server.routes[CHAT] = lambda body: (400, {"message": message}) if "max_tokens" in body else response
    assert generate_reply(model, max_tokens=99).text == "Hi"


def test_busy_server_is_retried(server, model):
    responses = iter(
        [(503, "loading"), (429, "slow down", "retry-after: 0"), format_deltas({"content": "Hi"})]
    )
    server.routes[CHAT] = lambda _: next(responses)
    assert generate_reply(model).text == "Hi"


@pytest.mark.parametrize(("retry_after", "expected_count"), [("0", 3), ("120", 1)])
def test_busy_error_carries_status_and_retry_after(server, model, retry_after, expected_count):
    server.routes[CHAT] = (429, "slow down", f"retry-after: {retry_after}")
    with pytest.raises(ModelBusyError) as raised:
        generate_reply(model)
    assert (raised.value.status, raised.value.retry_after) == (429, retry_after)
    assert len(get_bodies(server, CHAT)) == expected_count


@pytest.mark.parametrize("engine", ["vllm", "sglang"])
def test_engine_with_tokenizer_routes_gets_raw_completions(server, model, engine):
    list_model(server, owned_by=engine)
    add_tokenizer_routes(server, engine)
    logprobs = {"tokens": ["4"], "token_logprobs": [-0.5], "top_logprobs": [{"4": -0.5, "5": -1.0}]}
    server.routes[COMPLETIONS] = format_choices({"text": "4", "logprobs": logprobs, "finish_reason": "stop"})
    prompt = ChatPrompt(HELLO, (TOOL,))
    reply = generate_reply(model, prompt, prefill="n = ", schema=INTEGER, top_logprobs=2, max_tokens=32000)
    assert reply.tokens == (Token("4", -0.5, {"4": -0.5, "5": -1.0}),)
    body, info = server.requests[-1].body, asyncio.run(model.describe())
    text = "".join(map(chr, body["prompt"]))
    assert text.startswith("\1get_weather") and text.endswith("assistant<think></think>n = ")
    assert (body["max_tokens"], body["logprobs"], body["skip_special_tokens"]) == (998 - len(text), 2, False)
    assert body["response_format"]["json_schema"]["schema"] == INTEGER
    assert info.prefill and info.logprobs and info.native_tools and info.reasoning_markers
    with pytest.raises(ContextError):
        generate_reply(model, "x" * 999)


@pytest.mark.parametrize("engine", ["vllm", "sglang", "llamacpp"])
def test_engine_behind_a_gateway_continues_the_final_message(server, model, engine):
    list_model(server, owned_by=engine)
    entry = {"token": "4", "logprob": -0.5, "top_logprobs": [{"token": "4", "logprob": -0.5}]}
    choice = {"delta": {"content": "4"}, "logprobs": {"content": [entry]}, "finish_reason": "stop"}
    server.routes[CHAT] = format_choices(choice)
    reply = generate_reply(model, prefill="n = ", schema=INTEGER, top_logprobs=50, max_tokens=32000)
    assert reply.tokens == (Token("4", -0.5, {"4": -0.5}),)
    body = server.requests[-1].body
    assert body["messages"][-1] == {"role": "assistant", "content": "n = "} and body["continue_final_message"]
    assert body["top_logprobs"] == 20 and "max_tokens" not in body


@pytest.mark.parametrize("engine", ["vllm", "sglang"])
def test_native_chat_returns_the_calls_that_the_server_parsed(server, model, engine):
    list_model(server, owned_by=engine)
    calls = [{"function": {"name": "f", "arguments": arguments}} for arguments in ('{"a": 1}', '{"a"')]
    server.routes[CHAT] = {
        "choices": [{"message": {"content": None, "tool_calls": calls}}],
        "usage": {"prompt_tokens": 3},
    }
    message, usage = asyncio.run(model.chat_natively(HELLO, [TOOL], 9))
    assert (message.calls, usage) == ((Call("f", {"a": 1}),), Usage(3)) and '"name": "f"' in message.content
    assert server.requests[-1].body["tools"] == [{"type": "function", "function": json.loads(TOOL)}]
