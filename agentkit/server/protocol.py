"""The protocol-independent request and response, and the interface of a protocol adapter."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from agentkit.messages import Call, Message, Usage
from agentkit.server.client_tools import ClientTools
from agentkit.server.errors import APIError
from agentkit.server.fields import JSONObject

MAX_TOKEN_LIMIT = 1 << 24  # Engines read token counts into 32 bits.


@dataclass(frozen=True, slots=True)
class ToolChoice:
    """Whether the reply must call a tool, and the names that it may call if not all."""

    mode: Literal["auto", "none", "required"] = "auto"
    names: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Thinking:
    """A request's reasoning options. None leaves the server's setting as it is."""

    enabled: bool | None = None
    effort: str | None = None
    budget: int | None = None

    @classmethod
    def from_effort(cls, effort: str | None) -> Thinking:
        return cls(effort != "none", effort) if effort else cls()


@dataclass(frozen=True, slots=True)
class ModelOptions:
    """How Ollama's clients ask for a model to be loaded. Other back ends ignore it."""

    keep_alive: str | float | None = None
    options: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatRequest:
    model: str
    messages: list[Message]
    tools: ClientTools
    stream: bool
    tool_choice: ToolChoice = ToolChoice()
    parallel: bool = True
    schema: Mapping[str, Any] | None = None
    stop: tuple[str, ...] = ()
    max_tokens: int | None = None
    temperature: float | None = None
    sampling: Mapping[str, float] = field(default_factory=dict)
    thinking: Thinking = Thinking()
    reports_unrequested_reasoning: bool = True
    """False where reasoning would shift the answer from the first position of the response's content."""
    model_options: ModelOptions = ModelOptions()


@dataclass(frozen=True, slots=True)
class ChatResponse:
    """The outcome of a turn. `text` and `reasoning` are complete, also where they were streamed."""

    text: str = ""
    reasoning: str = ""
    calls: tuple[Call, ...] = ()
    usage: Usage = field(default_factory=Usage)
    """The prompt counts are the final prompt's, since clients compact their history by them."""
    turn_prompt_tokens: int = 0
    """The sum over all of the turn's requests to the model."""
    is_truncated: bool = False
    stop_string: str | None = None


class ProtocolAdapter(ABC):
    """One request in one protocol. A stream is a start, any deltas and pings, and an end or an error."""

    media_type: ClassVar[str] = "text/event-stream"
    request: ChatRequest

    @abstractmethod
    def __init__(self, body: JSONObject) -> None: ...

    @staticmethod
    @abstractmethod
    def format_error(error: APIError) -> JSONObject: ...

    @abstractmethod
    def format_response(self, response: ChatResponse) -> JSONObject: ...

    @abstractmethod
    def format_stream_start(self) -> str: ...

    @abstractmethod
    def format_text_delta(self, text: str) -> str: ...

    @abstractmethod
    def format_reasoning_delta(self, text: str) -> str: ...

    @abstractmethod
    def format_ping(self) -> str:
        """Format an event without content, which resets the idle timeouts of clients and load balancers."""

    @abstractmethod
    def format_stream_end(self, response: ChatResponse) -> str: ...

    @abstractmethod
    def format_stream_error(self, error: APIError) -> str: ...


def to_json(value: Any) -> str:
    """Serialize as ASCII, since some clients also split lines at U+2028 and U+2029."""
    return json.dumps(value, separators=(",", ":"))


def format_arguments(call: Call) -> str:
    return json.dumps(call.arguments, ensure_ascii=False)


def format_event(event_type: str, **fields: Any) -> str:
    return f"event: {event_type}\ndata: {to_json({'type': event_type, **fields})}\n\n"
