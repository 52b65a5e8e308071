"""Every protocol, streamed and whole, through its official client and a scripted model."""

import asyncio
import json
import threading

import anthropic
import httpx
import ollama
import openai
import pytest

from agentkit import ContextError, ModelError, Usage
from agentkit.models import Chunk
from tests.server.clients import CLIENTS, Chat, build_tool, get_clients_with_option
from tests.server.harness import CHAT, MESSAGES, OLLAMA, RESPONSES, WEATHER, format_call

CLOCK = {"name": "clock.now", "description": "Tell the time.", "parameters": {"type": "object"}}
OSLO, ROME = ("get_weather", {"city": "Oslo"}), ("get_weather", {"city": "Róm\u2028a"})
SEARCH = {"type": "web_search"}
HI = [{"role": "user", "content": "Hi"}]


@pytest.fixture(params=CLIENTS)
def client(request, url, stream):
    return request.param(url, stream, [WEATHER, CLOCK])


def build_failing_step(error):
    async def step():
        raise error

    return step


def exceed_buffer_delay():
    return asyncio.sleep(0.35)


def test_calls_results_and_answer(client, script):
    script.replies += [
        "Let me look.\n"
        + format_call(**OSLO[1])
        + format_call(**OSLO[1])
        + format_call(**ROME[1])
        + format_call("clock.now"),
        ["It is ", "cold.", Chunk(usage=Usage(30, 4, 10))],
    ]
    result = client.send_message("Weather?")
    assert (result.text, result.calls) == ("Let me look.", [OSLO, ROME, ("clock.now", {})])
    assert len(set(client.ids)) == 3 or client.ids[0] == "get_weather"
    result = client.send_results("-3 C", "19 C", "noon")
    assert (result.text, result.calls, result.is_truncated, result.tokens) == (
        "It is cold.",
        [],
        False,
        (30, 4),
    )
    offsets = [script.prompts[1].rindex(text) for text in ("Weather?", "Oslo", "-3 C", "19 C", "noon")]
    assert offsets == sorted(offsets)


@pytest.mark.parametrize("kind", CLIENTS)
def test_result_order_does_not_change_the_prompt(kind, url, script):
    script.replies += [format_call(city="Oslo") + format_call("clock.now"), "Done.", "Done."]
    client = kind(url, False, [WEATHER, CLOCK])
    client.send_message("Weather and time?")
    history, pairs = list(client.messages), list(zip(client.ids, ["-3 C", "noon"], strict=True))
    for ordered_pairs in (pairs, pairs[::-1]):
        client.messages = history + client.format_results(ordered_pairs)
        client.send()
    assert script.prompts[1] == script.prompts[2]
    assert script.prompts[2].rindex("-3 C") < script.prompts[2].rindex("noon")


def test_usage_has_the_final_prompt_size(client, script):
    script.replies += [
        [format_call(town="Oslo"), Chunk(usage=Usage(100, 10))],
        [format_call(city="Oslo"), Chunk(usage=Usage(130, 10, 100))],
    ]
    assert client.send_message("Weather?").tokens == (130, 20)


def test_response_schema_with_tools_allows_a_call_and_then_validates_the_answer(client, script):
    schema = {"type": "object", "properties": {"celsius": {"type": "integer"}}, "required": ["celsius"]}
    script.replies += [format_call(city="Oslo"), "It is cold.", '{"celsius": -3}']
    assert client.send_message("Weather?", schema=schema).calls == [OSLO]
    client.messages += client.format_results([(client.ids[0], "-3 C")])
    assert json.loads(client.send(**client.options["schema"](schema)).text) == {"celsius": -3}


def test_correction_is_not_visible_to_the_client(client, script):
    script.replies += ["First try. " + format_call(town="Oslo"), format_call(city="Oslo")]
    result = client.send_message("Weather?")
    assert (result.text, result.calls) == ("", [OSLO])


def test_exhausted_corrections_give_422(client, script):
    script.replies += [format_call(town="Oslo")] * 3
    with pytest.raises(client.error, match=r"missing_argument get_weather \$\.city") as raised:
        client.send_message("Weather?")
    assert raised.value.status_code == 422


@pytest.mark.parametrize(("error", "status"), [(ContextError("Too long."), 400), (ModelError("Down."), 502)])
def test_errors_before_the_first_byte_have_their_status(client, script, error, status):
    script.replies.append([build_failing_step(error)])
    with pytest.raises(client.error, match=str(error)) as raised:
        client.send_message("Hi")
    assert raised.value.status_code == status
    if status == 400 and isinstance(client, Chat):
        assert raised.value.code == "context_length_exceeded"


@pytest.mark.parametrize("kind", CLIENTS)
def test_an_error_in_mid_stream_is_raised(kind, url, script):
    script.replies.append(
        ["Some words first. ", lambda: asyncio.sleep(0.02), build_failing_step(ModelError("It broke."))]
    )
    with pytest.raises(kind.error, match="It broke"):
        kind(url, True).send_message("Hi")


def test_request_without_tools_is_plain_chat(client, script):
    script.replies.append(format_call(city="Oslo"))
    client.tools = []
    result = client.send_message("Show me a call.")
    assert (result.text, result.calls) == (format_call(city="Oslo"), [])
    assert "tool" not in script.prompts[0]


def test_token_limit_returns_text_and_no_truncated_call(client, script):
    script.replies += [["Once upon", Chunk(finish="length")]]
    result = client.send_message("A story?", max_tokens=2)
    assert (result.text, result.is_truncated) == ("Once upon", True)
    script.replies += [[format_call(city="Oslo")[:-17], Chunk(finish="length")]] * 3
    result = client.send_message("Weather?", max_tokens=9)
    assert (result.text, result.calls, result.is_truncated) == ("", [], True)


@pytest.mark.parametrize("kind", get_clients_with_option("stop"))
def test_stop_strings(kind, url, script, stream):
    script.replies.append("one two three four")
    assert kind(url, stream).send_message("Count.", stop=" three").text == "one two"


@pytest.mark.parametrize("kind", get_clients_with_option("choice"))
def test_tool_choice_and_parallel(kind, url, script, stream):
    def run_request(*replies, **settings):
        script.replies[:] = replies
        result = kind(url, stream, [WEATHER, CLOCK]).send_message("Weather?", **settings)
        return result.text, result.calls

    assert run_request("No need.", format_call(city="Oslo"), choice="required") == ("", [OSLO])
    assert run_request(format_call("clock.now"), format_call(city="Oslo"), choice="get_weather") == (
        "",
        [OSLO],
    )
    assert run_request("Sunny.", choice="none") == ("Sunny.", [])
    assert run_request(
        format_call(city="Oslo") + format_call("clock.now"), format_call(city="Oslo"), parallel=False
    )[1] == [OSLO]


@pytest.mark.parametrize("kind", CLIENTS)
def test_structured_output_is_checked_before_any_of_it_is_sent(kind, url, script, stream):
    schema = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
    script.replies += [
        ['{"age": "old"', exceed_buffer_delay, "}"] if stream and kind is Chat else '{"age": "old"}',
        '{"age": 7}',
    ]
    assert json.loads(kind(url, stream).send_message("Age?", schema=schema).text) == {"age": 7}


@pytest.mark.parametrize("tools", [[], [build_tool(**WEATHER)]])
def test_text_streams_before_the_reply_ends(url, script, tools):
    received = threading.Event()
    script.replies.append(["The first words ", lambda: asyncio.to_thread(received.wait, 10), "and the last."])
    parts = ollama.Client(url).chat("any", HI, tools=tools, stream=True)
    first = next(parts).message.content
    received.set()
    assert first == "The first words" and "".join(part.message.content for part in parts) == " and the last."


@pytest.mark.parametrize(
    ("retry", "text"), [("Looking it up. ", "Looking it up."), ("Again. ", "Looking it up.\n\nAgain.")]
)
def test_text_streamed_before_a_correction_is_not_repeated(url, script, retry, text):
    script.replies += [
        ["Looking it up. ", exceed_buffer_delay, format_call(town="Oslo")],
        retry + format_call(city="Oslo"),
    ]
    result = Chat(url, True, [WEATHER]).send_message("Weather?")
    assert (result.text, result.calls) == (text, [OSLO])


@pytest.mark.parametrize("kind", CLIENTS)
def test_idle_stream_gets_pings(kind, url, script, monkeypatch):
    monkeypatch.setattr("agentkit.server.streaming.PING_SECONDS", 0.02)
    script.replies += [
        [lambda: asyncio.sleep(0.1), format_call(city="Oslo")],
        [lambda: asyncio.sleep(0.1), "Hi."],
    ]
    assert kind(url, True, [WEATHER]).send_message("Weather?").calls == [OSLO]
    assert ": ping" in httpx.post(url + CHAT, json={"messages": HI, "stream": True}).text


def test_reasoning_is_separate_from_text(url, script):
    script.replies += ["<think>Hmm.</think>Yes."] * 2
    message = ollama.Client(url).chat("any", HI, tools=[build_tool(**WEATHER)]).message
    assert (message.thinking, message.content) == ("Hmm.", "Yes.")
    assert Chat(url, True, [WEATHER]).send_message("Hi").text == "Yes."


def test_allowed_tools_restrict_the_available_tools(url, script):
    script.replies += [format_call(city="Oslo"), format_call("clock.now")]
    choice = {
        "type": "allowed_tools",
        "allowed_tools": {"mode": "auto", "tools": [build_tool(name="clock.now")]},
    }
    client = Chat(url, False, [WEATHER, CLOCK])
    client.messages += HI
    assert client.send(tool_choice=choice).calls == [("clock.now", {})]


def test_the_model_is_listed_for_every_client(url):
    (listed,) = ollama.Client(url).list().models
    assert "tools" in ollama.Client(url).show(listed.model).capabilities
    assert [m.id for m in openai.OpenAI(base_url=f"{url}/v1", api_key="-").models.list()] == [listed.model]
    assert [m.id for m in anthropic.Anthropic(base_url=url, api_key="-").models.list()] == [listed.model]
    assert ollama.Client(url).chat("any", []).done_reason == "load"
    assert httpx.head(url).status_code == 200 and "version" in httpx.get(f"{url}/api/version").json()


def build_user_messages(*parts):
    return [{"role": "user", "content": list(parts)}]


@pytest.mark.parametrize(
    ("path", "fields", "expected_message"),
    [
        (
            CHAT,
            {"messages": build_user_messages({"type": "image_url", "image_url": {"url": "data:,"}})},
            "image_url",
        ),
        (
            RESPONSES,
            {"input": build_user_messages({"type": "input_image", "image_url": "data:,"})},
            "input_image",
        ),
        (MESSAGES, {"messages": build_user_messages({"type": "image", "source": {}})}, "image"),
        (OLLAMA, {"messages": [HI[0] | {"images": ["AAAA"]}]}, "images"),
        (CHAT, {"messages": build_user_messages({"type": "input_audio", "input_audio": {}})}, "input_audio"),
        (CHAT, {"messages": [{"content": "Hi"}]}, "messages[0].role is required"),
        (
            CHAT,
            {"messages": build_user_messages({"type": "text", "text": 1})},
            "messages[0].content[0].text is invalid",
        ),
        (CHAT, {"messages": [1]}, "messages[0] is invalid: Input should be an object"),
        (CHAT, {"n": 2}, "more than one choice"),
        (CHAT, {"logprobs": True}, "log-probabilities"),
        (
            CHAT,
            {"tools": [build_tool(name="a"), build_tool(name="a", description="b")]},
            "two different tools",
        ),
        (RESPONSES, {"tools": [SEARCH], "tool_choice": SEARCH}, "hosted tool 'web_search'"),
        (RESPONSES, {"tools": [SEARCH], "tool_choice": "required"}, "no tools"),
        (RESPONSES, {"tools": [{"type": "local_shell"}]}, "local_shell"),
        (RESPONSES, {"input": [{"type": "item_reference", "id": "a"}, *HI]}, "stored state"),
        (
            MESSAGES,
            {
                "tools": [{"type": "web_search_20250305", "name": "web_search"}],
                "tool_choice": {"type": "tool", "name": "web_search"},
            },
            "hosted tool 'web_search'",
        ),
        (RESPONSES, {"previous_response_id": "resp_1"}, "stored state"),
        (MESSAGES, {"tools": [{"type": "bash_20250124", "name": "bash"}]}, "bash_20250124"),
        (MESSAGES, {"messages": [*HI, {"role": "assistant", "content": "Well"}]}, "continuing"),
        (MESSAGES, {"max_tokens": None}, "max_tokens is required"),
        (CHAT, {"messages": []}, "must hold a message"),
        (CHAT, {"max_tokens": 0}, "max_tokens is invalid: Input should be greater than or equal to 1"),
        (CHAT, {"stream": "yes"}, "stream is invalid: Input should be a valid boolean"),
        (CHAT, {"tool_choice": "required"}, "no tools"),
        (CHAT, {"tools": [build_tool(**WEATHER)], "tool_choice": build_tool(name="x")}, "not in tools"),
        (CHAT, {"tools": [build_tool(name=f"tool_{n}") for n in range(513)]}, "limit is 512"),
        (CHAT, {"tools": [build_tool(name="a", parameters={"$ref": "other.json"})]}, "other.json"),
        (OLLAMA, {"options": {"stop": [1]}}, "options.stop"),
    ],
)
def test_invalid_or_unsupported_request_gives_the_protocol_error(url, script, path, fields, expected_message):
    response = httpx.post(url + path, json={"messages": HI, "input": "Hi", "max_tokens": 9} | fields)
    error = response.json()["error"]
    assert response.status_code == 400 and not script.prompts
    assert expected_message in (error if path == OLLAMA else error["message"])
    assert ("type" in response.json()) == (path == MESSAGES)


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"{", b'{"temperature": NaN}', b"\xff{}", b"[" * 100_000], ids=len
)
def test_non_object_body_gives_400(url, body):
    assert httpx.post(url + CHAT, content=body).status_code == 400


def generate_variants(value):
    """Every copy of `value` with one part replaced by something of another type."""
    yield from (None, True, -1, 1e308, "", "x\ud800", [], [None], {}, {"type": []})
    if isinstance(value, dict):
        yield from (value | {key: other} for key in value for other in generate_variants(value[key]))
    elif isinstance(value, list):
        for n, item in enumerate(value):
            yield from ([*value[:n], other, *value[n + 1 :]] for other in generate_variants(item))


CALLED = {"role": "assistant", "tool_calls": [{"id": "a", **build_tool(name="get_weather", arguments="{}")}]}
HISTORY = [
    *build_user_messages({"type": "text", "text": "Hi"}),
    CALLED,
    {"role": "tool", "tool_call_id": "a", "content": "1"},
]
FORMAT = {"type": "json_schema", "schema": {"type": "object"}}
BODIES = {
    CHAT: {
        "messages": HISTORY,
        "tools": [build_tool(**WEATHER)],
        "tool_choice": build_tool(name="get_weather"),
        "response_format": FORMAT,
        "stop": ["x"],
        "seed": 1,
        "temperature": 1,
        "max_tokens": 9,
        "model": "m",
    },
    RESPONSES: {
        "input": [
            *HI,
            {"type": "function_call", "call_id": "a", "name": "f", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "a", "output": "1"},
        ],
        "text": {"format": FORMAT},
    },
    MESSAGES: {
        "messages": [
            {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "f", "input": {}}]},
            *build_user_messages(
                {"type": "tool_result", "tool_use_id": "a", "content": "1", "is_error": True}
            ),
        ],
        "system": [{"type": "text", "text": "Be brief."}],
        "max_tokens": 9,
        "tool_choice": {"type": "auto"},
    },
    OLLAMA: {"messages": HI, "format": FORMAT["schema"], "options": {"num_predict": 9, "num_ctx": 99}},
}


@pytest.mark.parametrize("path", BODIES)
def test_invalid_field_type_never_gives_500(url, script, path):
    with httpx.Client() as client:
        for body in generate_variants(BODIES[path]):
            script.replies[:] = ["{}"] * 3
            assert client.post(url + path, content=json.dumps(body)).status_code in (200, 400, 422), body
