"""What every back end takes, gives and declares."""

import json
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from agentkit.messages import Finish, Message, Usage

DEFAULT_CONTEXT = 8192
"""The window that we ask an engine for, unless the model was trained on less."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """What a model is, and what its back end can do with it."""

    name: str
    window: int | None = None
    chat: bool = True
    """It has a chat template, so it takes messages. Otherwise it takes text only."""
    prefill: bool = False
    """It can continue a reply that we began."""
    grammar: bool = False
    schema: bool = False
    """It can constrain its whole output to a JSON Schema, which includes JSON mode."""
    logprobs: bool = False
    architecture: str = ""
    parameters: int | None = None
    vocabulary: int | None = None
    control_tokens: tuple[str, ...] = ()
    """Strings that could forge a turn: control tokens, and the delimiters of the chat template. A leading
    newline means that the string counts only at the start of a line."""
    native_tools: bool = False
    """The chat template renders tool definitions, so a `ChatPrompt` may have `tools`."""
    reasoning_markers: tuple[str, str] | None = None
    """The strings that open and close reasoning. If set, a `ChatPrompt` may have `think`."""
    reasoning_end: str = ""
    """What follows reasoning, from its closer up to the first word of the answer."""


@dataclass(frozen=True, eq=False)
class ChatPrompt:
    """A conversation that the engine renders with the model's own template, including tools and calls."""

    messages: tuple[Message, ...]
    """May hold `calls` and the role `tool`."""
    tools: tuple[str, ...] = ()
    """The JSON text of each OpenAI function definition, with or without the `"type": "function"` wrapper."""
    think: bool = False
    """The rendered prompt ends inside an open reasoning block if true, and outside any if false."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ChatPrompt) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> tuple[object, ...]:
        # `Call` is unhashable, and its equality ignores the ID and the key order, which templates render.
        messages = (
            (
                m.role,
                m.content,
                m.name,
                m.call_id,
                *(json.dumps([c.id, c.name, c.arguments]) for c in m.calls),
            )
            for m in self.messages
        )
        return self.tools, self.think, *messages


type PromptInput = str | tuple[Message, ...] | ChatPrompt


@dataclass(frozen=True, slots=True)
class Request:
    """One generation. Fields that the back end does not declare are ignored."""

    prompt: PromptInput
    """Raw text, or system, user and assistant messages that hold final text and no calls, or a
    `ChatPrompt` where `ModelInfo.native_tools` is set."""
    prefill: str = ""
    """The start of the reply. It is not repeated in the output, and constraints apply after it."""
    max_tokens: int = 1024
    temperature: float = 0.0
    stop: tuple[str, ...] = ()
    grammar: str | None = None
    """GBNF. Where the back end takes both, it wins over `schema`."""
    schema: Mapping[str, Any] | None = None
    """An already simplified JSON Schema of any type; `{"type": "object"}` is JSON mode."""
    top_logprobs: int = 0
    sampling: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Any of top_p, top_k, min_p, seed, presence_penalty and frequency_penalty."""
    fixed: int = 0
    """How many leading messages (or characters, of raw text) are the same in every run and hold no user
    text. The embedded runtime saves its state for them on disk."""


@dataclass(frozen=True, slots=True)
class Token:
    """A generated token, with the model's log-probabilities before any constraint."""

    text: str
    logprob: float
    top: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Chunk:
    """A piece of a reply. The last has `finish` and `usage`; others may have the usage so far."""

    text: str = ""
    tokens: tuple[Token, ...] = ()
    finish: Finish | None = None
    usage: Usage | None = None
    stop_confirmed: bool = field(default=True, compare=False)
    """False in the last chunk if the text just ended, and nothing reported that the model ended it."""


@runtime_checkable
class Model(Protocol):
    """Prompt in, text out. Failures are `ModelError`; a prompt that does not fit is `ContextError`."""

    async def describe(self) -> ModelInfo:
        """Load or reach the model on first use, and say what it is."""

    async def render(self, prompt: PromptInput) -> str:
        """Give the text that the model reads for this prompt, as exactly as the back end can tell."""

    def generate(self, request: Request) -> AsyncGenerator[Chunk]:
        """Stream a reply. Closing the generator cancels it."""


async def collect(model: Model, request: Request) -> Chunk:
    """Generate a whole reply, merged into one chunk."""
    async with aclosing(model.generate(request)) as stream:
        chunks = [chunk async for chunk in stream]
    text = "".join(chunk.text for chunk in chunks)
    tokens = tuple(token for chunk in chunks for token in chunk.tokens)
    return replace(chunks[-1], text=text, tokens=tokens)


def to_chat_prompt(prompt: PromptInput) -> ChatPrompt:
    if isinstance(prompt, ChatPrompt):
        return prompt
    return ChatPrompt((Message("user", prompt),) if isinstance(prompt, str) else prompt)


def transcript(prompt: PromptInput) -> str:
    """Lay messages out as text, for a back end whose own template we cannot see."""
    if isinstance(prompt, str):
        return prompt
    messages = to_chat_prompt(prompt).messages
    return "".join(f"{message.role}: {message.content}\n\n" for message in messages) + "assistant:"


def shared_start(one: str, other: str) -> str:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return one[: next(differences, len(other))]
