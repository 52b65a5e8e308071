"""One turn as a chat completion: the part of an adapter that no framework affects."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal

from agentkit.errors import ContextError, ModelError, UsageError
from agentkit.events import Reasoning, Retracted, Text, TurnEnded
from agentkit.loop.settings import Settings
from agentkit.loop.streaming import TextBuffer
from agentkit.loop.turn import Turn, take_turn
from agentkit.messages import Call, Usage
from agentkit.models import Model
from agentkit.prompting import describe_correction

SETTING_NAMES = ("temperature", "max_tokens", "think")
SAMPLING_NAMES = ("top_p", "top_k", "min_p", "seed", "presence_penalty", "frequency_penalty")


class InvalidReplyError(ModelError):
    """The model's reply was still invalid after `max_corrections` corrections."""


class TurnTimeoutError(ModelError):
    """The turn exceeded its timeout."""


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    reasoning: str
    calls: tuple[Call, ...]
    usage: Usage
    finish_reason: Literal["stop", "length", "tool_calls"]
    model_name: str


@dataclass(frozen=True, slots=True)
class CompletionRequest:
    model: Model
    turn: Turn
    settings: Settings
    timeout: float | None = None

    def __post_init__(self) -> None:
        if all(message.role == "system" for message in self.turn.messages):
            raise UsageError("messages must contain a message other than the system prompt.")

    async def run(self, on_event: Callable[[Text | Reasoning | Retracted], None] | None = None) -> Completion:
        """Run the turn, and raise a `ModelError` unless it ends in an answer, calls or the token limit."""
        reasoning = []
        try:
            async with (
                asyncio.timeout(self.timeout),
                aclosing(take_turn(self.model, self.turn, self.settings)) as events,
            ):
                async for event in events:
                    if isinstance(event, Reasoning):
                        reasoning.append(event.text)
                    if on_event and isinstance(event, Text | Reasoning | Retracted):
                        on_event(event)
        except TimeoutError:
            raise TurnTimeoutError(
                f"The model did not reply within timeout={self.timeout} seconds."
            ) from None
        assert isinstance(event, TurnEnded)
        if event.failure == "context":
            raise ContextError("The prompt does not fit the model's context window.")
        if event.failure not in (None, "max_tokens"):
            details = " ".join(map(describe_correction, event.corrections))
            raise InvalidReplyError(f"The model's reply is invalid ({event.failure}). {details}")
        # A framework runs every call that it receives, so consecutive duplicates would repeat a side effect.
        calls = tuple(call for call, _ in groupby(event.message.calls))
        return Completion(
            event.message.content,
            "".join(reasoning),
            calls,
            event.usage,
            "length" if event.failure else "tool_calls" if calls else "stop",
            (await self.model.describe()).name,
        )

    async def stream(self) -> AsyncGenerator[Text | Reasoning | Completion]:
        """Yield text and reasoning deltas, then the `Completion`. Closing the generator cancels the turn."""
        queue: asyncio.Queue[Text | Reasoning | None] = asyncio.Queue()
        buffer = TextBuffer(self.turn, queue.put_nowait)

        async def run_buffered() -> Completion:
            try:
                completion = await self.run(buffer.add_event)
                buffer.finish(completion.text)
                return completion
            finally:
                buffer.close()
                queue.put_nowait(None)

        task = asyncio.create_task(run_buffered())
        try:
            while (delta := await queue.get()) is not None:
                yield delta
            yield await task
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)


def override_settings(settings: Settings, options: Mapping[str, Any]) -> Settings:
    """Apply the generation options in `options` that are not None. Other keys are ignored."""
    sampling = {name: options[name] for name in SAMPLING_NAMES if options.get(name) is not None}
    overrides = {name: options[name] for name in SETTING_NAMES if options.get(name) is not None}
    return replace(settings, sampling={**settings.sampling, **sampling}, **overrides)
