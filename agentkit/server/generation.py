"""Convert a chat request into a turn, run it, and convert its events into a response."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from itertools import groupby

from agentkit.errors import ContextError
from agentkit.events import Generated, Reasoning, Retracted, Text, TurnEnded
from agentkit.history import normalize_messages
from agentkit.loop.settings import Settings
from agentkit.loop.streaming import TextBuffer
from agentkit.loop.turn import Named, Turn, take_turn
from agentkit.messages import Call, Message, Usage
from agentkit.models import Model, ModelInfo
from agentkit.server.errors import APIError, InvalidFieldError, UnsupportedFeatureError
from agentkit.server.protocol import MAX_TOKEN_LIMIT, ChatRequest, ChatResponse
from agentkit.server.streaming import StreamWriter
from agentkit.tools import Toolbox
from agentkit.tools.values import make_json_key

# Multiples of `Settings.think_budget`. Any other effort counts as medium.
_EFFORT_FACTORS = {"minimal": 0.25, "low": 0.5, "high": 2, "xhigh": 4, "max": 8}
_MAX_CHARS_PER_TOKEN = 32  # Far above the mean of any text but a run of one character.


def build_turn(request: ChatRequest, system: str | None, max_tools: int) -> Turn:
    """Validate `request` and compile its schemas. `system` is the operator's system prompt."""
    tools, choice = request.tools, request.tool_choice
    if len(tools.by_name) > max_tools:
        raise InvalidFieldError("tools", f"has {len(tools.by_name)} entries, and the limit is {max_tools}")
    if not request.messages:
        raise InvalidFieldError("messages", "must hold a message")
    for name in choice.names or ():
        if name in tools.hosted_names and name not in tools.by_name:
            raise UnsupportedFeatureError("tool_choice", f"the hosted tool {name[:100]!r}")
        if name not in tools.by_name:
            raise InvalidFieldError("tool_choice", f"names {name[:100]!r}, which is not in tools")
    names = list(tools.by_name if choice.names is None else dict.fromkeys(choice.names))
    if choice.mode == "required" and not names:
        raise InvalidFieldError("tool_choice", "requires a call, but there are no tools that the client runs")
    is_named = choice.mode == "required" and choice.names is not None and len(names) == 1
    preamble = (Message("system", text) for text in (system, *tools.namespace_notes.values()) if text)
    turn = Turn(
        (*preamble, *normalize_messages(request.messages)),
        Toolbox(tools.by_name[name].definition for name in names),
        tool_choice=Named(names[0]) if is_named else choice.mode,
        parallel=request.parallel,
        schema=request.schema,
        stop=tuple(filter(None, request.stop)),
        trim=False,
    )
    turn.answer_schema  # noqa: B018 - compiles the response schema here, and not on the event loop.
    return turn


def merge_settings(settings: Settings, request: ChatRequest, info: ModelInfo) -> Settings:
    """Override the operator's `settings` with the values that `request` sets."""
    thinking, max_tokens = request.thinking, info.window or MAX_TOKEN_LIMIT
    budget = thinking.budget or int(settings.think_budget * _EFFORT_FACTORS.get(thinking.effort or "", 1))
    return replace(
        settings,
        max_tokens=min(request.max_tokens or settings.max_tokens, max_tokens),
        temperature=settings.temperature if request.temperature is None else request.temperature,
        sampling={**settings.sampling, **request.sampling},
        think=settings.think if thinking.enabled is None else thinking.enabled,
        think_budget=max(1, min(budget, max_tokens)),
    )


async def generate_response(
    model: Model, request: ChatRequest, turn: Turn, settings: Settings, writer: StreamWriter | None = None
) -> ChatResponse:
    """Run the turn. With a `writer`, text and reasoning are also streamed to it."""
    info = await model.describe()
    char_count = sum(len(message.content) for message in turn.messages)
    if info.window and char_count > info.window * _MAX_CHARS_PER_TOKEN:  # Skip rendering and guidance.
        raise ContextError(
            f"The messages have {char_count} characters, for a context of {info.window} tokens."
        )
    settings = merge_settings(settings, request, info)
    reports_reasoning = settings.think or request.reports_unrequested_reasoning
    buffer = TextBuffer(turn, writer.write_delta) if writer else None
    reasoning: list[str] = []
    prompt_usage, has_reply, hit_token_limit = Usage(), False, False
    try:
        async with aclosing(take_turn(model, turn, settings)) as events:
            async for event in events:
                match event:
                    case Reasoning() if reports_reasoning:
                        reasoning.append(event.text)
                        if buffer:
                            buffer.add_event(event)
                    case Text() | Retracted() if buffer:
                        buffer.add_event(event)
                    case Generated():
                        hit_token_limit = event.finish == "length"
                        # The final prompt is that of the last reply or, without one, guidance's largest.
                        if event.purpose == "reply" and event.usage.prompt_tokens:
                            prompt_usage, has_reply = event.usage, True
                        elif not has_reply and event.usage.prompt_tokens > prompt_usage.prompt_tokens:
                            prompt_usage = event.usage
    finally:
        if buffer:
            buffer.close()
    assert isinstance(event, TurnEnded)
    # A call that the token limit truncated is reported as that limit, which the client can raise.
    has_truncated_call = hit_token_limit and any(c.kind == "truncated" for c in event.corrections)
    if event.failure not in (None, "max_tokens") and not has_truncated_call:
        raise _convert_turn_failure(event)
    return ChatResponse(
        text=buffer.finish(event.message.content) if buffer else event.message.content,
        reasoning="".join(reasoning),
        calls=() if event.failure else _merge_adjacent_duplicates(event.message.calls),
        usage=replace(prompt_usage, completion_tokens=event.usage.completion_tokens),
        turn_prompt_tokens=event.usage.prompt_tokens,
        is_truncated=bool(event.failure),
        stop_string=event.stop_string,
    )


def _merge_adjacent_duplicates(calls: Sequence[Call]) -> tuple[Call, ...]:
    groups = groupby(calls, lambda call: (call.name, make_json_key(call.arguments)))
    return tuple(next(group) for _, group in groups)


def _convert_turn_failure(ended: TurnEnded) -> Exception:
    if ended.failure == "context":
        return ContextError("The prompt does not fit the model's context.")
    problems = "; ".join(
        " ".join(filter(None, [c.kind, c.tool, c.path if c.path != "$" else ""]))
        + (f" (expected {c.expected})" if c.expected else "")
        for c in ended.corrections
    )
    # Not a 5xx, which clients would retry with the same result.
    return APIError(
        422, "invalid_model_output", f"The model's reply was still invalid after corrections: {problems}."
    )
