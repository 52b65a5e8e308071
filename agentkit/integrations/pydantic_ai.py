"""A pydantic-ai `Model` that answers each request with one agentkit turn."""

import os
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from agentkit.errors import ContextError, ModelError, ModelNotFoundError, UsageError
from agentkit.events import Reasoning, Text
from agentkit.history import read_messages
from agentkit.integrations.completion import (
    Completion,
    CompletionRequest,
    InvalidReplyError,
    TurnTimeoutError,
    override_settings,
)
from agentkit.loop.settings import Settings
from agentkit.loop.turn import Turn
from agentkit.messages import Call, Message
from agentkit.models import default_spec, open_model
from agentkit.tools import Tool, Toolbox

try:
    from pydantic_ai import RunContext, exceptions
    from pydantic_ai import messages as parts
    from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
    from pydantic_ai.models._tool_choice import resolve_tool_choice
    from pydantic_ai.profiles import ModelProfile
    from pydantic_ai.settings import ModelSettings
    from pydantic_ai.tools import ToolDefinition
    from pydantic_ai.usage import RequestUsage
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}. Install the extra: pip install 'agentkit[pydantic-ai]'") from error

__all__ = ["AgentkitModel"]

_PROVIDER_NAME = "agentkit"
_PROFILE = ModelProfile(
    supports_json_schema_output=True,
    supports_json_object_output=True,
    # A schema-constrained answer, unlike an output tool, does not compete with the tools for selection.
    default_structured_output_mode="native",
    supports_inline_system_prompts=True,
    supports_thinking=True,
)
_FINISH_REASONS: dict[str, parts.FinishReason] = {
    "stop": "stop",
    "length": "length",
    "tool_calls": "tool_call",
}
_ERROR_TYPES: dict[type[ModelError], type[exceptions.ModelAPIError]] = {
    ContextError: exceptions.ModelContextWindowExceededError,
    InvalidReplyError: exceptions.ModelInvalidResponseError,
    ModelNotFoundError: exceptions.ModelNotFoundError,
    TurnTimeoutError: exceptions.ModelTimeoutError,
}


class AgentkitModel(Model[Any]):
    """`model`, `base_url`, `context`, `prompt`, `guidance` and `max_corrections` are as for `agentkit.Agent`.

    `guidance_profile` is that class's `profile`. `settings` holds pydantic-ai's default model settings.
    """

    unsupported_settings = frozenset({"logit_bias", "extra_headers", "extra_body", "service_tier"})
    __eq__ = object.__eq__  # The inherited comparison ignores attributes that are not dataclass fields.
    __hash__ = object.__hash__

    def __init__(
        self,
        model: Any = None,
        *,
        base_url: str | None = None,
        context: int | None = None,
        prompt: str | os.PathLike[str] | None = None,
        guidance: str | None = None,
        guidance_profile: str | os.PathLike[str] | None = None,
        max_corrections: int = Settings.max_corrections,
        think_budget: int = Settings.think_budget,
        settings: ModelSettings | None = None,
    ) -> None:
        super().__init__(settings=settings, profile=_PROFILE)
        model = default_spec() if model is None else model
        self._backend = open_model(model, base_url=base_url, context=context)
        is_named = isinstance(model, str | os.PathLike)
        self._model_name = str(model) if is_named else getattr(model, "__name__", type(model).__name__)
        self._turn_settings = Settings(
            prompt=prompt,
            guidance=guidance,
            profile=guidance_profile,
            max_corrections=max_corrections,
            think_budget=think_budget,
        )

    @property
    def model_name(self) -> str:
        return self._model_name

    @property
    def system(self) -> str:
        return _PROVIDER_NAME

    async def request(
        self,
        messages: list[parts.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> parts.ModelResponse:
        request = self._build_request(
            messages, *self.prepare_request(model_settings, model_request_parameters)
        )
        with _translate_errors(self.model_name):
            completion = await request.run()
        return parts.ModelResponse(
            parts=[
                *([parts.ThinkingPart(completion.reasoning)] if completion.reasoning else []),
                *([parts.TextPart(completion.text)] if completion.text else []),
                *map(_convert_call, completion.calls),
            ],
            usage=_convert_usage(completion),
            model_name=self.model_name,
            provider_name=_PROVIDER_NAME,
            finish_reason=_FINISH_REASONS[completion.finish_reason],
        )

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[parts.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        model_settings, parameters = self.prepare_request(model_settings, model_request_parameters)
        async with aclosing(self._build_request(messages, model_settings, parameters).stream()) as deltas:
            # `FallbackModel` reacts only to errors that are raised before the stream is returned.
            with _translate_errors(self.model_name):
                first_delta = await anext(deltas)
            yield _StreamedTurn(parameters, self.model_name, first_delta, deltas)

    def _build_request(
        self,
        messages: list[parts.ModelMessage],
        model_settings: ModelSettings | None,
        parameters: ModelRequestParameters,
    ) -> CompletionRequest:
        options: Mapping[str, Any] = model_settings or {}
        history = [converted for message in messages for converted in _convert_message(message)]
        if instructions := self._get_instruction_parts(messages, parameters):
            index = next((i for i, message in enumerate(history) if message.role != "system"), len(history))
            history.insert(index, Message("system", "\n\n".join(part.content for part in instructions)))
        choice = resolve_tool_choice(model_settings, parameters)
        mode, names = choice if isinstance(choice, tuple) else (choice, parameters.declared_tool_defs)
        output = parameters.output_object
        turn = Turn(
            read_messages(history),
            Toolbox(
                _convert_tool(item) for item in parameters.declared_tool_defs.values() if item.name in names
            ),
            tool_choice=mode,
            parallel=options.get("parallel_tool_calls", True),
            schema=output.json_schema if output else None,
            stop=options.get("stop_sequences", ()),
            trim=False,
        )
        settings = override_settings(self._turn_settings, {**options, "think": bool(parameters.thinking)})
        timeout = options.get("timeout")
        # An HTTP client's `Timeout` object has separate limits, of which `read` bounds the reply.
        return CompletionRequest(self._backend, turn, settings, getattr(timeout, "read", timeout))


@dataclass
class _StreamedTurn(StreamedResponse):
    _model_name: str
    _first_delta: Text | Reasoning | Completion
    _deltas: AsyncGenerator[Text | Reasoning | Completion]
    _timestamp: datetime = field(default_factory=lambda: datetime.now(UTC))

    async def _get_event_iterator(self) -> AsyncIterator[parts.ModelResponseStreamEvent]:
        delta: Text | Reasoning | Completion | None = self._first_delta
        while delta is not None and not self.cancelled:
            for event in self._convert_delta(delta):
                yield event
            with _translate_errors(self._model_name):
                delta = await anext(self._deltas, None)

    def _convert_delta(
        self, delta: Text | Reasoning | Completion
    ) -> Iterator[parts.ModelResponseStreamEvent]:
        manager = self._parts_manager
        if isinstance(delta, Text):
            yield from manager.handle_text_delta(vendor_part_id="text", content=delta.text)
        elif isinstance(delta, Reasoning):
            yield from manager.handle_thinking_delta(vendor_part_id="reasoning", content=delta.text)
        else:
            self._usage = _convert_usage(delta)
            self.finish_reason = _FINISH_REASONS[delta.finish_reason]
            streamed = [part.content for part in manager.get_parts() if isinstance(part, parts.TextPart)]
            if "".join(streamed) != delta.text:  # A corrected attempt must not stay in the history.
                yield manager.handle_part(vendor_part_id="text", part=parts.TextPart(delta.text))
            for call in delta.calls:
                yield manager.handle_part(vendor_part_id=call.id, part=_convert_call(call))

    async def close_stream(self) -> None:
        # A generator that another task is awaiting cannot be closed; `request_stream` closes it on exit.
        if not getattr(self._deltas, "ag_running", False):
            await self._deltas.aclose()

    @property
    def model_name(self) -> str:
        return self._model_name

    @property
    def provider_name(self) -> str:
        return _PROVIDER_NAME

    @property
    def provider_url(self) -> None:
        return None

    @property
    def timestamp(self) -> datetime:
        return self._timestamp


@contextmanager
def _translate_errors(model_name: str) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise _ERROR_TYPES.get(type(error), exceptions.ModelAPIError)(model_name, str(error)) from error


def _convert_message(message: parts.ModelMessage) -> Iterator[Message]:
    if isinstance(message, parts.ModelResponse):
        calls = tuple(
            Call(part.tool_name, part.args_as_dict(), id=part.tool_call_id) for part in message.tool_calls
        )
        if message.text or calls:
            yield Message("assistant", message.text or "", calls)
        return
    for part in message.parts:
        if isinstance(part, parts.SystemPromptPart):
            yield Message("system", part.content)
        elif isinstance(part, parts.UserPromptPart):
            yield Message("user", _get_prompt_text(part))
        elif isinstance(part, parts.ToolReturnPart):
            if part.files:
                raise UsageError(f"The result of {part.tool_name!r} contains a file; only text is supported.")
            yield Message(
                "tool",
                part.model_response_str(wrap_if_error=False),
                name=part.tool_name,
                call_id=part.tool_call_id,
                is_error=part.outcome != "success",
            )
        else:
            raise UsageError(f"{type(part).__name__} is not supported. Call prepare_messages() first.")


def _get_prompt_text(part: parts.UserPromptPart) -> str:
    texts = []
    for item in [part.content] if isinstance(part.content, str) else part.content:
        if isinstance(item, str | parts.TextContent):
            texts.append(item if isinstance(item, str) else item.content)
        elif not isinstance(item, parts.CachePoint):
            raise UsageError(f"The prompt contains {type(item).__name__}; only text is supported.")
    return "\n".join(texts)


def _convert_tool(definition: ToolDefinition) -> Tool:
    is_output = definition.kind == "output"
    # Only a hint: annotations may come from an MCP server, and an output function may have side effects.
    hint = definition.annotations.read_only if definition.annotations else is_output or None
    schema = definition.parameters_json_schema
    return Tool(
        definition.name, definition.description or "", schema, read_only_hint=hint, terminal=is_output
    )


def _convert_call(call: Call) -> parts.ToolCallPart:
    return parts.ToolCallPart(call.name, call.arguments, call.id)


def _convert_usage(completion: Completion) -> RequestUsage:
    usage = completion.usage
    return RequestUsage(
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
        cache_read_tokens=usage.cached_tokens,
    )
