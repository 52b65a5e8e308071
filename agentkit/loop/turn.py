"""One turn: from a conversation and tools to an answer or valid calls."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace

from agentkit.errors import ContextError
from agentkit.events import Corrected, Retracted, TurnEnded, TurnEvent
from agentkit.generation.adaptation import adapt_to_model
from agentkit.generation.replies import ReplyGenerator
from agentkit.generation.session import ModelSession
from agentkit.generation.turn_request import Named, Turn
from agentkit.guidance.strategy import GuidedTurn
from agentkit.history import new_id
from agentkit.loop.settings import Settings
from agentkit.loop.window import Window
from agentkit.messages import Message
from agentkit.models.base import Model
from agentkit.prompting.conversation import PromptBuilder

__all__ = ["Named", "Turn", "take_turn"]

_MAX_ECHOED_CHARS = 2000  # How much of a refused reply the model sees again.


async def take_turn(model: Model, turn: Turn, settings: Settings) -> AsyncGenerator[TurnEvent]:
    """Give the events of a turn as they happen. The last is `TurnEnded`. Closing this cancels the turn."""
    queue: asyncio.Queue[TurnEvent | None] = asyncio.Queue()
    task = asyncio.create_task(_run_turn(model, turn, settings, queue.put_nowait))
    task.add_done_callback(lambda _: queue.put_nowait(None))
    try:
        while (event := await queue.get()) is not None:
            yield event
        yield task.result()
    finally:
        if not task.done():
            task.cancel()
            await asyncio.wait([task])
        if not task.cancelled():
            task.exception()  # Marks it as seen, even if the reader left first.


async def _run_turn(
    model: Model, turn: Turn, settings: Settings, emit: Callable[[TurnEvent], None]
) -> TurnEnded:
    turn.available_tools, turn.answer_schema  # noqa: B018 - a usage error is raised before a model is loaded.
    info = await model.describe()
    session = ModelSession(
        model,
        info,
        emit,
        settings.max_tokens,
        settings.temperature,
        settings.sampling,
        settings.think_budget if settings.think else 0,
    )
    prompt, profile = settings.resolve(info)
    if turn.available_tools:
        prompt, profile = await adapt_to_model(session, prompt, profile)
    builder = PromptBuilder(prompt, info.chat, info.control_tokens, examples="examples" in profile.steps)
    window = Window(turn.messages, info.window, settings.max_result_chars) if turn.trim else None
    while True:
        messages, trimmed = window.fit() if window else (list(turn.messages), [])
        for event in trimmed:
            emit(event)
        try:
            if window and window.overflows():
                raise ContextError
            generator = ReplyGenerator(session, builder, turn, messages)
            is_guided = profile.steps and turn.available_tools
            strategy = GuidedTurn(generator, profile, settings.off_topic) if is_guided else generator
            ended = await _generate_valid_reply(strategy, generator, settings.max_corrections)
        except ContextError:
            if window is None:
                raise
            ended = TurnEnded(Message("assistant"), session.usage, "context")
        if ended.failure != "context":
            return ended
        if window is None:  # The reply filled the window, which clients know as a token limit.
            return replace(ended, failure="max_tokens")
        if not window.shrink():
            return ended
        if ended.message.content:
            emit(Retracted())


async def _generate_valid_reply(
    strategy: ReplyGenerator | GuidedTurn, generator: ReplyGenerator, max_corrections: int
) -> TurnEnded:
    """Generate, validate and correct. Only the last refused reply is shown, as small models copy them."""
    session, builder, turn = generator.session, generator.builder, generator.turn
    generated = await strategy.generate_reply()
    for retries_left in range(max_corrections, -1, -1):
        reply = generated.reply
        has_truncated_call = generated.failure == "max_tokens" and reply.corrections
        if generated.failure and not reply.calls and not has_truncated_call:
            return TurnEnded(Message("assistant", reply.text), session.usage, generated.failure)
        corrections = () if generated.is_final else turn.validate_reply(reply)
        if generated.stop_string and [c.kind for c in corrections] == ["no_answer"]:
            corrections = ()  # The caller's stop string came first, so the empty answer is expected.
        if not corrections:
            calls = tuple(
                replace(c, id=new_id()) for c in (reply.calls if turn.parallel else reply.calls[:1])
            )
            message = Message("assistant", reply.text.strip(), calls)
            return TurnEnded(message, session.usage, stop_string=generated.stop_string)
        session.emit(Retracted())
        if retries_left:
            several = bool(reply.calls) or len({c.span for c in corrections}) > 1
            text = builder.format_correction(corrections, turn.toolbox, several=several)
            session.emit(Corrected(corrections, text))
            retry = (builder.format_refused_reply(generated.raw[:_MAX_ECHOED_CHARS]), Message("user", text))
            generated = await strategy.generate_reply(retry, corrections, several=several)
    return TurnEnded(Message("assistant"), session.usage, "max_corrections", corrections)
