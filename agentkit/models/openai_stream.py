"""Parse the event stream of OpenAI's chat and completion routes into chunks."""

import json
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import aclosing
from typing import Any

from agentkit.messages import Finish, Usage
from agentkit.models.base import Chunk, Token
from agentkit.models.http import Endpoint
from agentkit.models.stops import StopFilter
from agentkit.models.wire import parse_content, parse_finish_reason, parse_tokens, parse_usage


async def stream_chunks(
    endpoint: Endpoint,
    path: str,
    body: Mapping[str, Any],
    stops: Iterable[str],
    token_texts: Mapping[int, str] | None = None,
) -> AsyncGenerator[Chunk]:
    """Reasoning and calls that the server parsed out of the text are written back, for the extractor."""
    stop_filter, usage, is_thinking, is_done = StopFilter(stops), Usage(), False, False
    finish: Finish | None = None
    calls: dict[Any, list[str]] = {}
    async with aclosing(endpoint.events(path, body)) as events:
        with endpoint.check_response():
            async for event in events:
                is_done = is_done or bool(event.get("done"))
                usage = parse_usage(event["usage"]) if event.get("usage") else usage
                choice = (event.get("choices") or [None])[0] or {}
                finish = parse_finish_reason(choice.get("finish_reason"), endpoint.label) or finish
                delta = choice.get("delta") or choice.get("message") or {}
                if reasoning := parse_content(delta.get("reasoning_content") or delta.get("reasoning")):
                    yield Chunk(reasoning if is_thinking else f"<think>{reasoning}")
                    is_thinking = True
                _collect_calls(calls, delta.get("tool_calls") or ())
                text = stop_filter.feed(parse_content(delta.get("content") or choice.get("text")))
                if text and is_thinking:
                    text, is_thinking = f"</think>{text}", False
                if (tokens := _parse_logprobs(choice.get("logprobs") or {}, token_texts)) or text:
                    yield Chunk(text, tokens)
                if stop_filter.matched is not None:
                    finish = "stop"
                    break
    if finish is None and not is_done:
        raise endpoint.make_incomplete_error()
    text = stop_filter.close() + ("</think>" if is_thinking and calls else "")
    for name, arguments in calls.values():
        text += f'<tool_call>{{"name": {json.dumps(name)}, "arguments": {arguments}'
        if not _is_complete(arguments, finish):  # Closing it would turn a partial value into a whole one.
            finish = "length"
            break
        text += f"{'' if arguments.strip() else '{}'}}}</tool_call>"
    yield Chunk(text, (), finish or "stop", usage, stop_confirmed=finish is not None)


def _collect_calls(calls: dict[Any, list[str]], deltas: Iterable[Mapping[str, Any]]) -> None:
    """Append each delta to the name and the arguments of its call."""
    for delta in deltas:
        function, index = delta.get("function") or {}, delta.get("index")
        if index is None:  # Some servers number no calls, and then a name starts the next one.
            index = len(calls) if function.get("name") else len(calls) - 1
        elif function.get("name") and index in calls and _is_complete(calls[index][1], None):
            calls[object()] = calls.pop(index)  # Others give every call the index 0.
        call, arguments = calls.setdefault(index, ["", ""]), function.get("arguments") or ""
        name = function.get("name") or ""
        call[0] += "" if name == call[0] else name
        call[1] += arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _is_complete(arguments: str, finish: Finish | None) -> bool:
    if not arguments.strip():
        return finish == "stop"
    try:
        json.loads(arguments)
    except ValueError, RecursionError:
        return False
    return True


def _parse_logprobs(logprobs: Mapping[str, Any], token_texts: Mapping[int, str] | None) -> tuple[Token, ...]:
    if "tokens" not in logprobs:
        return parse_tokens(logprobs.get("content"), token_texts)
    columns = logprobs["tokens"], logprobs["token_logprobs"], logprobs["top_logprobs"]
    return tuple(Token(text, logprob, top or {}) for text, logprob, top in zip(*columns, strict=True))
