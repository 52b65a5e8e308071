"""Ollama's /api/chat."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import ConfigDict, Field, StrictBool

from agentkit.server.client_tools import ClientTools
from agentkit.server.errors import APIError
from agentkit.server.fields import JSONObject, SamplingFields, StopStrings
from agentkit.server.openai_fields import ChatMessages, ToolFields, convert_messages
from agentkit.server.protocol import (
    MAX_TOKEN_LIMIT,
    ChatRequest,
    ChatResponse,
    ModelOptions,
    ProtocolAdapter,
    Thinking,
    to_json,
)


def get_timestamp() -> str:
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")


class _Options(SamplingFields):
    """The extra keys, such as `num_thread` and `num_gpu`, are forwarded to Ollama."""

    model_config = ConfigDict(extra="allow")
    stop: StopStrings | None = None
    num_predict: int = 0
    """A negative value means no limit."""
    num_ctx: int = 0

    def get_forwarded_options(self) -> tuple[tuple[str, float], ...]:
        """Ollama's other options are numbers or Booleans. The result is a cache key, so it is bounded."""
        extra = (self.model_extra or {}).items()
        options = [(key, value) for key, value in extra if isinstance(value, int | float) and len(key) <= 64]
        context = [("num_ctx", min(self.num_ctx, MAX_TOKEN_LIMIT))] if self.num_ctx > 0 else []
        return (*context, *sorted(options[:64]))


class _Body(ToolFields):
    unsupported_fields: ClassVar[Mapping[str, str]] = {"logprobs": "log-probabilities"}
    model: str = ""
    messages: ChatMessages = Field(default_factory=list)
    stream: StrictBool = True
    format: Literal["", "json"] | JSONObject = ""
    think: StrictBool | str | None = None
    keep_alive: Annotated[str, Field(max_length=64)] | int | float | None = None
    options: _Options = Field(default_factory=_Options)


class OllamaChatAdapter(ProtocolAdapter):
    media_type = "application/x-ndjson"

    def __init__(self, body: JSONObject) -> None:
        fields = _Body.parse_body(body)
        options, think = fields.options, fields.think
        self.request = ChatRequest(
            model=fields.model,
            messages=convert_messages(fields.messages),
            tools=ClientTools(fields.tools),
            stream=fields.stream,
            tool_choice=fields.get_tool_choice(),
            parallel=fields.parallel_tool_calls,
            schema={"type": "object"} if fields.format == "json" else fields.format or None,
            stop=tuple(options.stop or ()),
            max_tokens=MAX_TOKEN_LIMIT if options.num_predict < 0 else options.num_predict or None,
            temperature=options.temperature,
            sampling=options.get_sampling(),
            thinking=Thinking.from_effort(think) if isinstance(think, str) else Thinking(think),
            model_options=ModelOptions(fields.keep_alive, options.get_forwarded_options()),
        )
        self._start_time = time.perf_counter_ns()

    @staticmethod
    def format_error(error: APIError) -> JSONObject:
        is_overflow = error.code == "context_length_exceeded"  # Clients detect it by Ollama's wording.
        prefix = "the input length exceeds the context length. " if is_overflow else ""
        return {"error": prefix + error.message}

    def format_response(self, response: ChatResponse) -> JSONObject:
        thinking = {"thinking": response.reasoning} if response.reasoning else {}
        chunk = self._build_chunk(content=response.text, **thinking, **_format_calls(response))
        return chunk | self._build_summary(response)

    def format_load_response(self, reason: str) -> JSONObject:
        """Answer a request without messages, which clients send to load or unload a model."""
        return self._build_chunk() | {"done": True, "done_reason": reason}

    def format_stream_start(self) -> str:
        return ""

    def format_text_delta(self, text: str) -> str:
        return _format_line(self._build_chunk(content=text))

    def format_reasoning_delta(self, text: str) -> str:
        return _format_line(self._build_chunk(thinking=text))

    def format_ping(self) -> str:
        return self.format_text_delta("")  # A blank line would break the official client.

    def format_stream_end(self, response: ChatResponse) -> str:
        calls = _format_line(self._build_chunk(**_format_calls(response))) if response.calls else ""
        return calls + _format_line(self._build_chunk() | self._build_summary(response))

    def format_stream_error(self, error: APIError) -> str:
        return _format_line(self.format_error(error))

    def _build_chunk(self, **fields: Any) -> JSONObject:
        message = {"role": "assistant", "content": "", **fields}
        return {"model": self.request.model, "created_at": get_timestamp(), "message": message, "done": False}

    def _build_summary(self, response: ChatResponse) -> JSONObject:
        duration = time.perf_counter_ns() - self._start_time
        return {
            "done": True,
            "done_reason": "length" if response.is_truncated else "stop",
            "total_duration": duration,
            "prompt_eval_count": response.usage.prompt_tokens,
            "prompt_eval_cached_count": response.usage.cached_tokens,
            "eval_count": response.usage.completion_tokens,
            "eval_duration": duration,  # Clients divide by it. A turn has no separate phases.
            "turn_prompt_tokens": response.turn_prompt_tokens,
        }


def _format_calls(response: ChatResponse) -> JSONObject:
    calls = [
        {"id": call.id, "function": {"index": index, "name": call.name, "arguments": call.arguments}}
        for index, call in enumerate(response.calls)
    ]
    return {"tool_calls": calls} if calls else {}


def _format_line(value: Any) -> str:
    return to_json(value) + "\n"
