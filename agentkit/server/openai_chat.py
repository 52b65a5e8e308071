"""OpenAI's /v1/chat/completions."""

import time
from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import StrictBool

from agentkit.history import new_id
from agentkit.messages import Call
from agentkit.server.client_tools import CUSTOM_ARGUMENT, ClientTools
from agentkit.server.errors import APIError, UnsupportedFeatureError
from agentkit.server.fields import Array, JSONObject, RequestModel, SamplingFields, StopStrings, TokenCount
from agentkit.server.openai_fields import (
    ChatMessages,
    ReasoningOptions,
    ResponseFormat,
    ToolFields,
    convert_messages,
)
from agentkit.server.protocol import (
    ChatRequest,
    ChatResponse,
    ProtocolAdapter,
    Thinking,
    format_arguments,
    to_json,
)

ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class _StreamOptions(RequestModel):
    include_usage: bool = False


class _TemplateOptions(RequestModel):
    enable_thinking: bool | None = None


class _Body(ToolFields, SamplingFields):
    unsupported_fields: ClassVar[Mapping[str, str]] = {
        "functions": "the older `functions`; send `tools`",
        "audio": "audio",
        "logprobs": "log-probabilities",
        "logit_bias": "biases on tokens",
        "web_search_options": "web search",
    }
    model: str = ""
    messages: ChatMessages
    stream: StrictBool = False
    stream_options: _StreamOptions | None = None
    n: int = 1
    modalities: Array[str] | None = None
    response_format: ResponseFormat | None = None
    stop: StopStrings | None = None
    max_completion_tokens: TokenCount | None = None
    max_tokens: TokenCount | None = None
    reasoning_effort: str | None = None
    reasoning: ReasoningOptions | None = None
    chat_template_kwargs: _TemplateOptions | None = None

    def get_thinking(self) -> Thinking:
        """Read OpenAI's switch, the object that routers use, or the template option of vLLM's clients."""
        if self.chat_template_kwargs and self.chat_template_kwargs.enable_thinking is not None:
            return Thinking(self.chat_template_kwargs.enable_thinking, self.reasoning_effort)
        if self.reasoning and not self.reasoning_effort:
            return self.reasoning.get_thinking()
        return Thinking.from_effort(self.reasoning_effort)


class ChatCompletionsAdapter(ProtocolAdapter):
    def __init__(self, body: JSONObject) -> None:
        fields = _Body.parse_body(body)
        if fields.n != 1:
            raise UnsupportedFeatureError("n", "more than one choice")
        if fields.modalities not in (None, ["text"]):
            raise UnsupportedFeatureError("modalities", "output other than text")
        self.request = ChatRequest(
            model=fields.model,
            messages=convert_messages(fields.messages),
            tools=ClientTools(fields.tools),
            stream=fields.stream,
            tool_choice=fields.get_tool_choice(),
            parallel=fields.parallel_tool_calls,
            schema=fields.response_format.get_schema("response_format") if fields.response_format else None,
            stop=tuple(fields.stop or ()),
            max_tokens=fields.max_completion_tokens or fields.max_tokens,
            temperature=fields.temperature,
            sampling=fields.get_sampling(),
            thinking=fields.get_thinking(),
        )
        self._includes_usage = bool(fields.stream_options and fields.stream_options.include_usage)
        self._metadata = {"id": f"chatcmpl-{new_id()}", "created": int(time.time()), "model": fields.model}

    @staticmethod
    def format_error(error: APIError) -> JSONObject:
        default_type = "server_error" if error.status >= 500 else "invalid_request_error"
        error_type = ERROR_TYPES.get(error.status, default_type)
        return {
            "error": {"message": error.message, "type": error_type, "param": error.param, "code": error.code}
        }

    def format_response(self, response: ChatResponse) -> JSONObject:
        message: JSONObject = {"role": "assistant", "content": response.text}
        if response.calls:
            message["content"] = response.text or None
            message["tool_calls"] = [self._format_call(call) for call in response.calls]
        if response.reasoning:
            message["reasoning_content"] = response.reasoning
        reason = _get_finish_reason(response)
        choices = [{"index": 0, "message": message, "logprobs": None, "finish_reason": reason}]
        usage = _format_usage(response)
        return self._metadata | {"object": "chat.completion", "choices": choices, "usage": usage}

    def format_stream_start(self) -> str:
        return self._format_delta({"role": "assistant", "content": ""})

    def format_text_delta(self, text: str) -> str:
        return self._format_delta({"content": text})

    def format_reasoning_delta(self, text: str) -> str:
        return self._format_delta({"reasoning_content": text})

    def format_ping(self) -> str:
        return ": ping\n\n"

    def format_stream_end(self, response: ChatResponse) -> str:
        events = [
            self._format_delta({"tool_calls": [{"index": index, **self._format_call(call)}]})
            for index, call in enumerate(response.calls)
        ]
        events.append(self._format_delta({}, _get_finish_reason(response)))
        if self._includes_usage:
            events.append(self._format_chunk(choices=[], usage=_format_usage(response)))
        return "".join(events) + "data: [DONE]\n\n"

    def format_stream_error(self, error: APIError) -> str:
        return f"data: {to_json(self.format_error(error))}\n\n"

    def _format_call(self, call: Call) -> JSONObject:
        if self.request.tools.by_name[call.name].kind == "custom":
            custom = {"name": call.name, "input": call.arguments[CUSTOM_ARGUMENT]}
            return {"id": call.id, "type": "custom", "custom": custom}
        function = {"name": call.name, "arguments": format_arguments(call)}
        return {"id": call.id, "type": "function", "function": function}

    def _format_delta(self, delta: JSONObject, finish_reason: str | None = None) -> str:
        return self._format_chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    def _format_chunk(self, **fields: Any) -> str:
        return f"data: {to_json({**self._metadata, 'object': 'chat.completion.chunk', **fields})}\n\n"


def _get_finish_reason(response: ChatResponse) -> str:
    return "tool_calls" if response.calls else "length" if response.is_truncated else "stop"


def _format_usage(response: ChatResponse) -> JSONObject:
    usage = response.usage
    return {
        "prompt_tokens": usage.prompt_tokens,
        "completion_tokens": usage.completion_tokens,
        "total_tokens": usage.prompt_tokens + usage.completion_tokens,
        "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
        "turn_prompt_tokens": response.turn_prompt_tokens,
    }
