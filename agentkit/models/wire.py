"""Convert between our types and the JSON that model servers share."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from agentkit.errors import ModelError
from agentkit.messages import Finish, Message, Usage
from agentkit.models.base import ChatPrompt, Token

_FINISH_REASONS: dict[str, Finish] = {
    **dict.fromkeys(
        ("stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence", "end_turn"), "stop"
    ),
    **dict.fromkeys(("length", "max_tokens", "model_length", "content_filter", "repetition"), "length"),
}


def format_chat_prompt(prompt: ChatPrompt) -> dict[str, Any]:
    """Return the request fields that llama-server, vLLM and SGLang render a prompt from."""
    fields: dict[str, Any] = {
        "messages": format_messages(prompt.messages),
        "chat_template_kwargs": {"enable_thinking": prompt.think},
    }
    if prompt.tools:
        fields |= {"tools": format_tools(prompt.tools), "parallel_tool_calls": True}
    return fields


def format_messages(messages: Iterable[Message], *, json_arguments: bool = True) -> list[dict[str, Any]]:
    """Convert to OpenAI's message format, or to Ollama's if `json_arguments` is false."""
    entries = []
    for message in messages:
        entry: dict[str, Any] = {"role": message.role, "content": message.content}
        for call in message.calls:
            arguments = json.dumps(call.arguments, ensure_ascii=False) if json_arguments else call.arguments
            function = {"name": call.name, "arguments": arguments}
            entry.setdefault("tool_calls", []).append(
                {"id": call.id, "type": "function", "function": function}
            )
        if message.role == "tool":
            entry["tool_call_id"] = message.call_id
            entry["name" if json_arguments else "tool_name"] = message.name
        entries.append(entry)
    return entries


def format_tools(tools: Iterable[str]) -> list[dict[str, Any]]:
    """Parse function definitions, and add the `{"type": "function"}` wrapper where it is missing."""
    definitions = [json.loads(tool) for tool in tools]
    return [{"type": "function", "function": entry.get("function", entry)} for entry in definitions]


def parse_content(content: Any) -> str:
    """Return the text of a `content` field, which is a string, null or a list of parts."""
    if isinstance(content, list):
        return "".join(part if isinstance(part, str) else part.get("text") or "" for part in content)
    if not isinstance(content, str | None):
        raise TypeError(f"content is {type(content).__name__}, not a string")
    return content or ""


def parse_finish_reason(reason: str | None, server_label: str) -> Finish | None:
    """Any other reason, such as "abort" or "error", raises `ModelError`: the text so far is not a reply."""
    if reason and reason not in _FINISH_REASONS:
        raise ModelError(f"{server_label} ended its reply early, with finish_reason {reason[:80]!r}.")
    return _FINISH_REASONS[reason] if reason else None


def parse_usage(counts: Mapping[str, Any]) -> Usage:
    cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens")
    return Usage(
        *(int(n or 0) for n in (counts.get("prompt_tokens"), counts.get("completion_tokens"), cached))
    )


def parse_tokens(entries: Any, token_texts: Mapping[int, str] | None = None) -> tuple[Token, ...]:
    """Parse log-probabilities in the format of OpenAI's chat route, llama-server and Ollama.

    llama-server reports every control token as "", so `token_texts` supplies their text by token ID.
    """
    texts, tokens = token_texts or {}, []
    for entry in entries or ():
        top: dict[str, float] = {}
        for other in entry.get("top_logprobs") or ():
            top.setdefault(texts.get(other.get("id"), other["token"]), other["logprob"])
        tokens.append(Token(texts.get(entry.get("id"), entry["token"]), entry["logprob"], top))
    return tuple(tokens)
