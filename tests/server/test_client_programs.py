"""Requests in the shapes that Codex, OpenCode, Claude Code, Open WebUI and Home Assistant send."""

import asyncio
import json
from itertools import pairwise

import anthropic
import ollama
import openai
import pytest
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from agentkit import ContextError, ModelError, Usage
from agentkit.models import Chunk
from tests.server.clients import build_tool
from tests.server.harness import (
    CHAT,
    MESSAGES,
    OLLAMA,
    RESPONSES,
    WEATHER,
    build_body,
    format_call,
    parse_events,
    post_json,
)

INSTRUCTIONS = "\n".join(f"Rule {number}: keep each change small and explain it." for number in range(100))
PATH_SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
PATCH = "*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch"
IMAGE_DATA = "iVBORw0KGgo"


def assert_prompts_are_cached(prompts):
    assert len(prompts) > 1
    for previous, prompt in pairwise(prompts):
        prefix = prompt[: len(prompt) * 9 // 10]
        assert previous[: len(prefix)] == prefix


def build_codex_message(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


CODEX_NAMESPACE = {
    "type": "namespace",
    "name": "mcp__files",
    "description": "The project's files.",
    "tools": [{"type": "function", "name": "read", "strict": False, "parameters": PATH_SCHEMA}],
}
CODEX_TOOLS = [
    {"type": "function", "name": "read", "strict": False, "parameters": PATH_SCHEMA},
    {
        "type": "custom",
        "name": "apply_patch",
        "description": "Edit files.",
        "format": {"type": "grammar", "syntax": "lark", "definition": "start: begin hunk+ end"},
    },
    CODEX_NAMESPACE,
    {"type": "web_search", "external_web_access": False},
]


def send_codex_request(url, items, tools=CODEX_TOOLS):
    """Append the response's items to `items`, and return the last one."""
    body = {
        "model": "local",
        "input": items,
        "tools": tools,
        "tool_choice": "auto",
        "parallel_tool_calls": True,
        "reasoning": None,
        "store": False,
        "stream": True,
        "include": ["reasoning.encrypted_content"],
        "prompt_cache_key": "thread",
        "text": {"verbosity": "low"},
    }
    events = parse_events(post_json(url + RESPONSES, body))
    output = [event["item"] for event in events if event["type"] == "response.output_item.done"]
    assert events[-1]["response"]["output"] == output
    assert Response.model_validate(events[-1]["response"]).status == "completed"
    items += output
    return output[-1]


def test_codex_calls_namespaced_and_custom_tools(url, script):
    script.replies += [
        format_call("mcp__files__read", path="a.txt"),
        format_call("apply_patch", input=PATCH),
        "Done.",
    ]
    items = [build_codex_message("developer", INSTRUCTIONS), build_codex_message("user", "Fix a.txt.")]
    item = send_codex_request(url, items)
    assert (item["type"], item["namespace"], item["name"]) == ("function_call", "mcp__files", "read")
    output = [{"type": "input_text", "text": "zero"}, {"type": "input_image", "image_url": IMAGE_DATA}]
    items.append({"type": "function_call_output", "call_id": item["call_id"], "output": output})
    item = send_codex_request(url, items)
    assert (item["type"], item["input"], "namespace" in item) == ("custom_tool_call", PATCH, False)
    items.append({"type": "custom_tool_call_output", "call_id": item["call_id"], "output": "Patched."})
    assert send_codex_request(url, items)["content"][0]["text"] == "Done."
    prompt = script.prompts[-1]
    for text in ("start: begin hunk+ end", "The project's files.", "zero", "Add File", "Patched."):
        assert text in prompt
    assert "web_search" not in prompt and IMAGE_DATA not in prompt
    assert_prompts_are_cached(script.prompts)


def test_codex_loads_tools_from_input_items(url, script):
    script.replies += [
        format_call("tool_search", query="files"),
        format_call("mcp__files__read", path="a.txt"),
    ]
    schema = {"type": "object", "properties": {"query": {"type": "string"}}}
    search = {"type": "tool_search", "execution": "client", "description": "Find.", "parameters": schema}
    items = [
        {"type": "additional_tools", "role": "developer", "tools": [search]},
        {"type": "web_search_call", "status": "completed", "action": {"type": "search"}},
        build_codex_message("user", "Read a.txt."),
    ]
    item = send_codex_request(url, items, None)
    assert (item["type"], item["arguments"]) == ("tool_search_call", {"query": "files"})
    result = {"call_id": item["call_id"], "execution": "client", "tools": [CODEX_NAMESPACE]}
    items.append({"type": "tool_search_output", **result})
    assert send_codex_request(url, items, None)["namespace"] == "mcp__files"


@pytest.mark.parametrize(
    ("error", "code"), [(ModelError("Down."), "model_error"), (ContextError(), "context_length_exceeded")]
)
def test_codex_stream_ends_with_response_failed(url, script, error, code):
    async def raise_error():
        raise error

    script.replies.append(["The first words. ", lambda: asyncio.sleep(0.02), raise_error])
    events = parse_events(post_json(url + RESPONSES, build_body(stream=True)))
    assert [event["type"] for event in events[-2:]] == ["error", "response.failed"]
    assert events[-1]["response"]["error"]["code"] == code


def test_codex_gets_a_final_error_code_when_corrections_run_out(url, script):
    script.replies += [["Let me look. ", lambda: asyncio.sleep(0.35), format_call(town="Oslo")]] * 3
    events = parse_events(post_json(url + RESPONSES, build_body(stream=True, tools=[WEATHER])))
    assert events[-1]["response"]["error"]["code"] == "invalid_prompt"


def test_opencode_conversation(url, script):
    script.replies += [
        [format_call("read", file="a.txt"), Chunk(usage=Usage(100, 10))],
        [format_call("read", path="a.txt"), Chunk(usage=Usage(130, 10))],
        "It says zero.",
    ]
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **PATH_SCHEMA}
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": "Read a.txt."}]
    body = {
        "model": "local",
        "max_tokens": 32000,
        "messages": messages,
        "tools": [build_tool(name="read", parameters=schema)],
        "tool_choice": "auto",
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    events = parse_events(post_json(url + CHAT, body))
    assert (events[-1]["usage"]["prompt_tokens"], events[-1]["usage"]["turn_prompt_tokens"]) == (130, 230)
    calls = events[1]["choices"][0]["delta"]["tool_calls"]
    messages.append({"role": "assistant", "content": "", "reasoning_content": "", "tool_calls": calls})
    messages.append({"role": "tool", "tool_call_id": calls[0]["id"], "content": "zero"})
    assert "It says zero." in post_json(url + CHAT, body).text
    assert_prompts_are_cached(script.prompts[::2])


def test_claude_code_conversation(url, script):
    client = anthropic.Anthropic(base_url=url, api_key="-", max_retries=0)
    tools = [
        {"name": "Read", "input_schema": PATH_SCHEMA, "cache_control": {"type": "ephemeral"}},
        {"name": "Glob", "input_schema": PATH_SCHEMA, "defer_loading": True},
        {"type": "web_search_20250305", "name": "web_search", "max_uses": 8},
    ]
    messages = [{"role": "user", "content": [{"type": "text", "text": "Describe a.png."}]}]

    def send_request():
        billing = f"x-anthropic-billing-header: cc_version=2.1.300.{len(messages)}; cc_entrypoint=cli;"
        with client.beta.messages.stream(
            model="local",
            max_tokens=32000,
            system=[{"type": "text", "text": billing}, {"type": "text", "text": INSTRUCTIONS}],
            messages=messages,
            tools=tools,
            thinking={"type": "adaptive"},
            metadata={"user_id": "user"},
            betas=["context-management-2025-06-27"],
            extra_body={"context_management": {"edits": [{"type": "clear_thinking_20251015"}]}},
        ) as stream:
            content = stream.get_final_message().content
        messages.append({"role": "assistant", "content": content})
        return content[-1]

    script.replies += [
        "<think>Open it.</think>" + format_call("Read", path="a.png"),
        "I cannot see it.",
        "Yes.",
    ]
    content = [
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": IMAGE_DATA}},
        {"type": "tool_reference", "tool_name": "Glob"},
    ]
    result = {"type": "tool_result", "tool_use_id": send_request().id, "content": content}
    messages.append({"role": "user", "content": [result]})
    assert send_request().text == "I cannot see it."
    messages += [{"role": "user", "content": "Sure?"}, {"role": "system", "content": "Plan mode is on."}]
    assert send_request().text == "Yes."
    prompt = script.prompts[-1]
    assert "billing" not in prompt and IMAGE_DATA not in prompt and "type image" in prompt
    assert prompt.index("Sure?") < prompt.index("Plan mode is on.")
    assert_prompts_are_cached(script.prompts)


def test_token_count_covers_the_rendered_prompt_and_generates_nothing(url, script):
    request = {"model": "local", "messages": [{"role": "user", "content": INSTRUCTIONS}]}
    client = anthropic.Anthropic(base_url=url, api_key="-", max_retries=0)
    plain_count = client.messages.count_tokens(**request).input_tokens
    tools = [{"name": "Read", "input_schema": PATH_SCHEMA}]
    assert len(INSTRUCTIONS) / 5 < plain_count < len(INSTRUCTIONS) / 3
    assert client.messages.count_tokens(**request, tools=tools).input_tokens > plain_count
    responses = openai.OpenAI(base_url=f"{url}/v1", api_key="-").responses
    assert responses.input_tokens.count(model="local", input=INSTRUCTIONS).input_tokens == plain_count
    assert not script.prompts


def test_open_webui_conversation(url, script):
    script.replies += [format_call(city="Oslo"), "It is cold."]
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": "Weather in Oslo?"}]
    body = {
        "model": "local",
        "messages": messages,
        "tools": [build_tool(**WEATHER)],
        "stream": True,
        "keep_alive": "5m",
        "format": "",
        "metadata": {"chat_id": "chat"},
        "options": {"num_predict": -2, "seed": 0, "mirostat": 0, "use_mmap": True, "stop": None},
    }
    (tool_call,) = parse_events(post_json(url + OLLAMA, body))[0]["message"]["tool_calls"]
    messages.append({"role": "assistant", "content": "", "tool_calls": [{"index": 0, **tool_call}]})
    messages.append({"role": "tool", "content": "-3 C", "tool_call_id": tool_call["id"]})
    events = parse_events(post_json(url + OLLAMA, body))
    assert "".join(event["message"]["content"] for event in events) == "It is cold."
    assert_prompts_are_cached(script.prompts)


def test_home_assistant_conversation_with_trimmed_history(url, script):
    names = {"type": "array", "items": {"type": "string", "enum": ["light", "fan"]}}
    parameters = {
        "type": "object",
        "required": [],
        "properties": {"name": {"type": "string"}, "domain": names},
    }
    messages = [
        ollama.Message(role="system", content=INSTRUCTIONS),
        ollama.Message(role="user", content="Turn on the lamp."),
    ]

    def send_request():
        chunks = ollama.Client(url).chat(
            "local",
            messages,
            tools=[build_tool(name="HassTurnOn", parameters=parameters)],
            stream=True,
            keep_alive="-1s",
            options={"num_ctx": 8192},
        )
        messages.append(next(chunks).message)
        return messages[-1]

    script.replies += [format_call("HassTurnOn", name="lamp"), "Done.", "Yes."]
    assert send_request().tool_calls[0].function.arguments == {"name": "lamp"}
    messages.append(ollama.Message(role="tool", content='{"response_type":"action_done"}'))
    assert send_request().content == "Done."
    del messages[1:3]  # The result stays, without its call.
    messages.append(ollama.Message(role="user", content="Is it on?"))
    assert send_request().content == "Yes."
    assert "action_done" in script.prompts[-1]
    assert_prompts_are_cached(script.prompts)


def test_ollama_client_union_type(url, script):
    def scale(factor: int | float):
        """Scale the image."""

    script.replies += [format_call("scale", factor="large"), format_call("scale", factor=1.5)]
    message = ollama.Client(url).chat("local", build_body()["messages"], tools=[scale]).message
    assert message.tool_calls[0].function.arguments == {"factor": 1.5}


def test_custom_tool_in_chat_completions(url, script):
    script.replies += [format_call("apply_patch", input=PATCH), "Done."]
    body = build_body(tools=[{"type": "custom", "custom": {"name": "apply_patch"}}])
    message = ChatCompletion.model_validate(post_json(url + CHAT, body).json()).choices[0].message
    assert message.tool_calls[0].custom.input == PATCH
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "Patched."}
    body["messages"] += [message.to_dict(), result]
    assert post_json(url + CHAT, body).is_success and "Add File" in script.prompts[-1]


USER = {"role": "user", "content": "Go on."}
BROKEN_CALL = {"name": "get_weather", "arguments": '{"city": "Osl'}
IMAGE_PART = {"type": "image_url", "image_url": {"url": IMAGE_DATA}}


@pytest.mark.parametrize(
    ("path", "history", "expected_text"),
    [
        (CHAT, [{"role": "assistant", "tool_calls": [{"id": "a", **build_tool(**BROKEN_CALL)}]}], "Osl"),
        (OLLAMA, [{"role": "assistant", "tool_calls": [build_tool(name="f", arguments=["Osl"])]}], "Osl"),
        (RESPONSES, [{"type": "function_call", "call_id": "a", **BROKEN_CALL}], "Osl"),
        (
            MESSAGES,
            [{"role": "assistant", "content": [{"type": "tool_use", "name": "f", "input": "Osl"}]}],
            "Osl",
        ),
        (CHAT, [{"role": "tool", "tool_call_id": "trimmed", "content": "-3 C"}], "-3 C"),
        (RESPONSES, [{"type": "function_call_output", "output": "-3 C"}], "-3 C"),
        (MESSAGES, [{"role": "user", "content": [{"type": "tool_result", "content": "-3 C"}]}], "-3 C"),
        (OLLAMA, [{"role": "tool", "content": [{"type": "file", "size": 3}]}], '"size": 3'),
        (CHAT, [{"role": "user", "content": [IMAGE_PART]}], "type image_url"),
        (OLLAMA, [{"role": "user", "content": "Look.", "images": [IMAGE_DATA]}], "type images"),
        (CHAT, [{"role": "assistant", "content": None, "audio": {"id": "a"}}], "type audio"),
        (MESSAGES, [{"role": "assistant", "content": [{"type": "server_tool_use"}]}], "server_tool_use"),
        *(
            (path, [{"role": "user", "content": "Half an emoji \ud83d"}], "Half an emoji")
            for path in (CHAT, RESPONSES, MESSAGES, OLLAMA)
        ),
    ],
)
def test_earlier_messages_never_fail_a_request(url, script, path, history, expected_text):
    script.replies.append("Done.")
    response = post_json(url + path, build_body(messages=[*history, USER], input=[*history, USER]))
    assert response.status_code == 200, response.text
    assert expected_text in script.prompts[0] and IMAGE_DATA not in script.prompts[0]


@pytest.mark.parametrize("path", [CHAT, RESPONSES, MESSAGES, OLLAMA])
def test_unknown_fields_and_repeated_tools_are_accepted(url, script, path):
    script.replies.append(format_call(city="Oslo"))
    body = build_body(tools=[WEATHER, WEATHER], future_field={"a": 1}, temperature=None, logit_bias={})
    assert "Oslo" in json.dumps(post_json(url + path, body).json())
