"""A LangChain chat model that answers each request with one agentkit turn."""

import json
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr

from agentkit.errors import ContextError, ModelError, ModelNotFoundError, UsageError
from agentkit.events import Reasoning, Text
from agentkit.history import read_messages
from agentkit.integrations.completion import (
    SAMPLING_NAMES,
    SETTING_NAMES,
    Completion,
    CompletionRequest,
    InvalidReplyError,
    TurnTimeoutError,
    override_settings,
)
from agentkit.loop import blocking
from agentkit.loop.settings import Settings
from agentkit.loop.turn import Named, Turn
from agentkit.messages import Call, Message
from agentkit.models import Model, default_spec, open_model
from agentkit.tools import Toolbox

try:
    from langchain_core import exceptions
    from langchain_core.language_models import BaseChatModel, LanguageModelInput, ModelProfile
    from langchain_core.messages import (
        AIMessage,
        AIMessageChunk,
        BaseMessage,
        ToolCallChunk,
        ToolMessage,
        convert_to_openai_messages,
    )
    from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
    from langchain_core.runnables import Runnable, RunnableLambda
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_json_schema, convert_to_openai_tool
    from langchain_core.utils.pydantic import is_basemodel_subclass
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}. Install the extra: pip install 'agentkit[langchain]'") from error

__all__ = ["ChatAgentkit"]

_FIELD_OPTIONS = (*SETTING_NAMES, *SAMPLING_NAMES, "timeout")
# Calls are always validated, so `strict` changes nothing.
_CALL_OPTIONS = {
    *_FIELD_OPTIONS,
    "model",
    "tools",
    "tool_choice",
    "parallel_tool_calls",
    "response_format",
    "strict",
}
_ERROR_TYPES: dict[type[ModelError], type[Exception]] = {
    ContextError: exceptions.ContextOverflowError,
    InvalidReplyError: exceptions.OutputParserException,
    ModelNotFoundError: exceptions.ModelNotFoundError,
    TurnTimeoutError: exceptions.ModelTimeoutError,
}


class ChatAgentkit(BaseChatModel):
    """The fields are the keywords of `agentkit.Agent`, except that its `profile` is `guidance_profile`."""

    model: Any = Field(default_factory=default_spec)
    base_url: str | None = Field(default=None, repr=False)  # It may contain a password.
    context: int | None = None
    prompt: str | Path | None = None
    guidance: str | None = None
    guidance_profile: str | Path | None = None
    max_corrections: int = Settings.max_corrections
    temperature: float = Settings.temperature
    max_tokens: int | None = Settings.max_tokens
    think: bool = False
    think_budget: int = Settings.think_budget
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    stop: list[str] | None = None
    timeout: float | None = None
    """Seconds for one turn."""

    # The key is the `model`, `base_url` and `context` from which the back end was opened.
    _backend_cache: tuple[tuple[Any, ...], Model] | None = PrivateAttr(default=None)

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        # Invalid fields fail here and not at the first request.
        self._get_backend(self.model)
        self._build_settings(dict(self))

    @property
    def _llm_type(self) -> str:
        return "agentkit"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        """Every field that affects a reply, since LangChain's response cache uses these as its key."""
        names = ChatAgentkit.model_fields.keys() - BaseChatModel.model_fields.keys()
        parameters = {name: getattr(self, name) for name in sorted(names)}
        # Tracers receive these parameters too, so credentials are removed from the URL.
        return parameters | {"model": str(self.model), "base_url": (self.base_url or "").rpartition("@")[2]}

    def _resolve_model_profile(self) -> ModelProfile:
        return {"tool_calling": True, "tool_choice": True, "structured_output": True, "image_inputs": False}

    def bind_tools(
        self,
        tools: Sequence[dict[str, Any] | type | Callable[..., Any] | BaseTool],
        *,
        tool_choice: str | bool | dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, AIMessage]:
        """`tool_choice` is "auto", "none", "any", "required", a boolean, a tool's name or OpenAI's object."""
        return self.bind(
            tools=[convert_to_openai_tool(item) for item in tools], tool_choice=tool_choice, **kwargs
        )

    def with_structured_output(
        self,
        schema: dict[str, Any] | type,
        *,
        include_raw: bool = False,
        method: str = "json_schema",
        strict: bool | None = None,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, Any]:
        """Return instances of a pydantic `schema`, and JSON values for any other schema."""
        if method == "function_calling":
            return super().with_structured_output(schema, include_raw=include_raw, **kwargs)
        if method not in ("json_schema", "json_mode"):
            raise UsageError(f"method must be json_schema, json_mode or function_calling, not {method!r}.")
        json_schema = _get_json_schema(schema)
        bound_model = self.bind(
            response_format={"type": "json_schema", "json_schema": {"schema": json_schema}},
            # LangChain rejects a schema without a title here, although it is used only for tracing.
            ls_structured_output_format={
                "kwargs": {"method": method},
                "schema": {"title": "output"} | json_schema,
            },
            **kwargs,
        )
        return bound_model | RunnableLambda(
            partial(_parse_with_raw if include_raw else _parse_output, schema)
        )

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        return blocking.wait(self._agenerate(messages, stop, **kwargs))

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        with _translate_errors():
            completion = await self._build_request(messages, stop, kwargs).run()
        message = AIMessage(
            completion.text,
            additional_kwargs={"reasoning_content": completion.reasoning} if completion.reasoning else {},
            **_get_final_fields(completion),
        )
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        return blocking.iterate(self._astream(messages, stop, **kwargs))

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> AsyncGenerator[ChatGenerationChunk]:
        with _translate_errors():
            async with aclosing(self._build_request(messages, stop, kwargs).stream()) as deltas:
                async for delta in deltas:
                    yield ChatGenerationChunk(message=_convert_delta(delta))

    def _get_backend(self, model: Any) -> Model:
        key, cached = (model, self.base_url, self.context), self._backend_cache
        if cached is None or cached[0] != key:
            cached = self._backend_cache = (
                key,
                open_model(model, base_url=self.base_url, context=self.context),
            )
        return cached[1]

    def _build_settings(self, options: Mapping[str, Any]) -> Settings:
        settings = Settings(
            prompt=self.prompt,
            guidance=self.guidance,
            profile=self.guidance_profile,
            max_corrections=self.max_corrections,
            think_budget=self.think_budget,
        )
        return override_settings(settings, options)

    def _build_request(
        self, messages: list[BaseMessage], stop: list[str] | None, call_options: dict[str, Any]
    ) -> CompletionRequest:
        if unknown := sorted(call_options.keys() - _CALL_OPTIONS):
            raise UsageError(
                f"Unknown option {unknown[0]!r}. The options are {', '.join(sorted(_CALL_OPTIONS))}."
            )
        options = dict(self) | call_options
        turn = Turn(
            read_messages(map(_convert_message, messages)),
            Toolbox(options.get("tools") or ()),
            tool_choice=_convert_tool_choice(options.get("tool_choice")),
            parallel=options.get("parallel_tool_calls") is not False,
            schema=_convert_response_format(options.get("response_format")),
            stop=(self.stop or ()) if stop is None else stop,
            trim=False,
        )
        backend = self._get_backend(options["model"])
        return CompletionRequest(backend, turn, self._build_settings(options), options["timeout"])


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise _ERROR_TYPES.get(type(error), exceptions.ModelAPIError)(str(error)) from error


def _convert_message(message: BaseMessage) -> Message | dict[str, Any]:
    if isinstance(message, AIMessage):
        calls = tuple(Call(call["name"], call["args"], id=call["id"] or "") for call in message.tool_calls)
        return Message("assistant", str(message.text), calls)
    converted = convert_to_openai_messages([message])[0]
    return converted | {"is_error": isinstance(message, ToolMessage) and message.status == "error"}


def _convert_tool_choice(choice: Any) -> str | Named:
    match choice:
        case None | False:
            return "auto"
        case True | "any":
            return "required"
        case str():
            return choice
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            return Named(name)
    raise UsageError(f"tool_choice must be auto, none, any, required or a tool's name, not {choice!r:.100}.")


def _convert_response_format(response_format: Any) -> dict[str, Any] | None:
    match response_format:
        case None | {"type": "text"}:
            return None
        case {"type": "json_object"}:
            return {"type": "object"}
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            return schema
        case type():
            return _get_json_schema(response_format)
    raise UsageError(f"response_format must be a class or OpenAI's object, not {response_format!r:.100}.")


def _get_json_schema(schema: dict[str, Any] | type) -> dict[str, Any]:
    if isinstance(schema, dict) and not schema.keys() & {"name", "function"}:
        return schema  # Already JSON Schema. LangChain's conversion would require a title.
    return convert_to_json_schema(schema)


def _convert_delta(delta: Text | Reasoning | Completion) -> AIMessageChunk:
    if isinstance(delta, Text):
        return AIMessageChunk(content=delta.text)
    if isinstance(delta, Reasoning):
        return AIMessageChunk(content="", additional_kwargs={"reasoning_content": delta.text})
    fields = _get_final_fields(delta)
    chunks = [
        ToolCallChunk(name=call["name"], args=json.dumps(call["args"]), id=call["id"], index=index)
        for index, call in enumerate(fields.pop("tool_calls"))
    ]
    return AIMessageChunk(content="", tool_call_chunks=chunks, chunk_position="last", **fields)


def _get_final_fields(completion: Completion) -> dict[str, Any]:
    usage = completion.usage
    return {
        "tool_calls": [
            {"name": call.name, "args": call.arguments, "id": call.id} for call in completion.calls
        ],
        "usage_metadata": {
            "input_tokens": usage.prompt_tokens,
            "output_tokens": usage.completion_tokens,
            "total_tokens": usage.prompt_tokens + usage.completion_tokens,
            "input_token_details": {"cache_read": usage.cached_tokens},
        },
        "response_metadata": {"model_name": completion.model_name, "finish_reason": completion.finish_reason},
    }


def _parse_output(schema: Any, message: AIMessage) -> Any:
    # LangChain's JSON parsers complete truncated JSON, which would hide a reply that reached max_tokens.
    try:
        value = json.loads(message.text)
        if not (isinstance(schema, type) and is_basemodel_subclass(schema)):
            return value
        validate_json = getattr(schema, "model_validate_json", None) or schema.parse_raw  # type: ignore[attr-defined]
        return validate_json(message.text)
    except ValueError as error:
        reason = message.response_metadata.get("finish_reason")
        raise exceptions.OutputParserException(
            f"The reply (finish_reason={reason!r}) does not match the schema: {error}",
            llm_output=message.text,
        ) from error


def _parse_with_raw(schema: Any, message: AIMessage) -> dict[str, Any]:
    try:
        return {"raw": message, "parsed": _parse_output(schema, message), "parsing_error": None}
    except exceptions.OutputParserException as error:
        return {"raw": message, "parsed": None, "parsing_error": error}
