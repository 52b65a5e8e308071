"""A request's reasoning switch, sampling and token limit, and where its reasoning is returned."""

import anthropic
import ollama
import openai
import pytest

from agentkit.loop.settings import Settings
from agentkit.models import ModelInfo
from agentkit.server.anthropic import MessagesAdapter
from agentkit.server.generation import merge_settings
from agentkit.server.ollama_chat import OllamaChatAdapter
from agentkit.server.openai_chat import ChatCompletionsAdapter
from agentkit.server.openai_responses import ResponsesAdapter
from tests.server.harness import MESSAGES, RESPONSES, WEATHER, build_body, format_call, post_json

HI = build_body()["messages"]
REPLY = "<think>Let me consider.</think>Yes."
ADAPTERS = [ChatCompletionsAdapter, ResponsesAdapter, MessagesAdapter, OllamaChatAdapter]


def get_settings(adapter_type, fields, **server_settings):
    request = adapter_type(build_body(**fields)).request
    return merge_settings(Settings(**server_settings), request, ModelInfo("model", window=8192))


@pytest.mark.parametrize(
    ("adapter_type", "fields", "expected_budget"),
    [
        (ChatCompletionsAdapter, {"reasoning_effort": "medium"}, 512),
        (ChatCompletionsAdapter, {"reasoning_effort": "none"}, None),
        (ChatCompletionsAdapter, {"reasoning": {"max_tokens": 77}}, 77),
        (ChatCompletionsAdapter, {"chat_template_kwargs": {"enable_thinking": True}}, 512),
        (ChatCompletionsAdapter, {"chat_template_kwargs": {"enable_thinking": False}}, None),
        (ResponsesAdapter, {"reasoning": {"effort": "high"}}, 1024),
        (ResponsesAdapter, {"reasoning": {"effort": "none"}}, None),
        (MessagesAdapter, {"thinking": {"type": "enabled", "budget_tokens": 2000}}, 2000),
        (MessagesAdapter, {"thinking": {"type": "enabled", "budget_tokens": 31999}}, 8192),
        (MessagesAdapter, {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}, 256),
        (MessagesAdapter, {"thinking": {"type": "disabled"}}, None),
        (OllamaChatAdapter, {"think": True}, 512),
        (OllamaChatAdapter, {"think": "low"}, 256),
        (OllamaChatAdapter, {"think": False}, None),
    ],
)
def test_request_overrides_the_server_think_setting(adapter_type, fields, expected_budget):
    settings = get_settings(adapter_type, fields, think=expected_budget is None)
    assert (settings.think_budget if settings.think else None) == expected_budget


@pytest.mark.parametrize("adapter_type", ADAPTERS)
@pytest.mark.parametrize("think", [False, True])
def test_server_think_setting_is_the_default(adapter_type, think):
    assert get_settings(adapter_type, {}, think=think).think is think


@pytest.mark.parametrize("adapter_type", ADAPTERS)
def test_sampling_is_merged_and_the_token_limit_is_clamped(adapter_type):
    fields = {"temperature": 0.5, "top_p": 0.9, "max_tokens": 32000, "max_output_tokens": 32000}
    fields["options"] = {"temperature": 0.5, "top_p": 0.9, "num_predict": -1}
    settings = get_settings(adapter_type, fields, sampling={"seed": 7, "top_p": 0.1})
    assert (settings.temperature, settings.max_tokens) == (0.5, 8192)
    assert settings.sampling == {"seed": 7, "top_p": 0.9}


def test_chat_completions_return_reasoning_content(url, script, stream):
    script.replies.append(REPLY)
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="-")
    response = client.chat.completions.create(model="m", messages=HI, reasoning_effort="low", stream=stream)
    parts = [chunk.choices[0].delta for chunk in response] if stream else [response.choices[0].message]
    assert "".join(getattr(part, "reasoning_content", "") for part in parts) == "Let me consider."
    assert "".join(part.content or "" for part in parts) == "Yes."


def test_ollama_returns_thinking(url, script, stream):
    script.replies.append(REPLY)
    response = ollama.Client(url).chat("m", HI, think=True, stream=stream)
    parts = [chunk.message for chunk in response] if stream else [response.message]
    assert "".join(part.thinking or "" for part in parts) == "Let me consider."
    assert "".join(part.content for part in parts) == "Yes."


def test_messages_return_a_thinking_block(url, script, stream):
    script.replies.append(REPLY + format_call(city="Oslo"))
    client = anthropic.Anthropic(base_url=url, api_key="-")
    request = {"model": "m", "messages": HI, "max_tokens": 4000, "tools": [WEATHER]}
    request["thinking"] = {"type": "enabled", "budget_tokens": 1024}
    if stream:
        with client.messages.stream(**request) as events:
            thinking, text, tool_use = events.get_final_message().content
    else:
        thinking, text, tool_use = client.messages.create(**request).content
    assert (thinking.thinking, text.text, tool_use.input) == ("Let me consider.", "Yes.", {"city": "Oslo"})


@pytest.mark.parametrize(("summary", "field"), [(None, "content"), ("auto", "summary")])
def test_responses_return_a_reasoning_item(url, script, stream, summary, field):
    script.replies.append(REPLY + format_call(city="Oslo"))
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="-")
    request = {"model": "m", "input": "Hi", "tools": [{"type": "function", **WEATHER}]}
    request["reasoning"] = {"effort": "low", "summary": summary}
    if stream:
        with client.responses.stream(**request) as event_stream:
            events = list(event_stream)
        delta_type = f"response.reasoning_{'summary_' if summary else ''}text.delta"
        assert "".join(event.delta for event in events if event.type == delta_type) == "Let me consider."
        response = events[-1].response
    else:
        response = client.responses.create(**request)
    assert [item.type for item in response.output] == ["reasoning", "message", "function_call"]
    assert (getattr(response.output[0], field)[0].text, response.output_text) == ("Let me consider.", "Yes.")


@pytest.mark.parametrize(("path", "key"), [(MESSAGES, "content"), (RESPONSES, "output")])
def test_unrequested_reasoning_does_not_precede_the_answer(url, script, path, key):
    script.replies.append(REPLY)
    (block,) = post_json(url + path, build_body()).json()[key]
    assert block["type"] in ("text", "message")
