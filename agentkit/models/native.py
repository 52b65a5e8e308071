"""One reply from an engine's own tool-calling route, which evaluations use as a baseline."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from agentkit.messages import Call, Message, Usage
from agentkit.models.base import ChatPrompt
from agentkit.models.http import Endpoint
from agentkit.models.wire import format_chat_prompt, parse_content, parse_finish_reason, parse_usage


@runtime_checkable
class NativeChat(Protocol):
    async def chat_natively(
        self, messages: Sequence[Message], tools: Sequence[str], max_tokens: int
    ) -> tuple[Message, Usage]:
        """Let the engine render, constrain and parse, at temperature 0 and with thinking off.

        `tools` are as in `ChatPrompt`. The calls are not validated against them.
        """


async def request_chat_completion(
    endpoint: Endpoint, path: str, prompt: ChatPrompt, max_tokens: int, *, template_options: bool = True
) -> tuple[Message, Usage]:
    """`template_options` is whether the server accepts `chat_template_kwargs`."""
    body = format_chat_prompt(prompt) | {"temperature": 0, "max_tokens": max_tokens}
    if not template_options:
        del body["chat_template_kwargs"]
    response = await endpoint.json(path, body)
    with endpoint.check_response():
        choice = response["choices"][0]
        parse_finish_reason(choice.get("finish_reason"), endpoint.label)
        return parse_message(choice["message"]), parse_usage(response.get("usage") or {})


def parse_message(message: Mapping[str, Any]) -> Message:
    """Parse an OpenAI or Ollama message. A call whose arguments are not a JSON object stays as text."""
    text, calls = parse_content(message.get("content")), []
    for entry in message.get("tool_calls") or ():
        function = entry["function"]
        arguments = function.get("arguments") or {}
        try:
            arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
        except ValueError:
            arguments = None
        if isinstance(arguments, dict):
            calls.append(Call(function["name"], arguments, id=entry.get("id") or ""))
        else:
            text += json.dumps(function, ensure_ascii=False)
    return Message("assistant", text, tuple(calls))
