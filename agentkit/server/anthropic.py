"""Anthropic's /v1/messages."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, StrictBool

from agentkit.history import new_id, parse_arguments
from agentkit.messages import Call, Message
from agentkit.server.client_tools import ClientTools, ToolSpec
from agentkit.server.content import ContentPart, SpeakerRole, find_current_index, format_content
from agentkit.server.errors import APIError, InvalidFieldError, UnsupportedFeatureError
from agentkit.server.fields import Array, JSONObject, RequestModel, SamplingFields, StopStrings, TokenCount
from agentkit.server.openai_chat import ERROR_TYPES
from agentkit.server.openai_fields import ResponseFormat
from agentkit.server.protocol import (
    ChatRequest,
    ChatResponse,
    ProtocolAdapter,
    Thinking,
    ToolChoice,
    format_arguments,
    format_event,
)

_ERROR_TYPES = ERROR_TYPES | {404: "not_found_error", 413: "request_too_large", 503: "overloaded_error"}
# Claude Code's first system block. It is no instruction, and it varies, which defeats the prompt cache.
_BILLING_PREFIX = "x-anthropic-billing-header:"


class _Block(ContentPart):
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    """A tool result's is validated by `_ToolResult`. Hosted tools' results have other shapes."""
    is_error: bool = False


class _ToolResult(_Block):
    type: Literal["tool_result"]
    content: str | Array[ContentPart] = ""


class _Message(RequestModel):
    role: SpeakerRole
    content: str | Array[_ToolResult | _Block] = ""


class _ToolChoice(RequestModel):
    type: Literal["auto", "any", "tool", "none"] = "auto"
    name: str = ""
    disable_parallel_tool_use: StrictBool = False

    def to_tool_choice(self) -> ToolChoice:
        if self.type == "tool":
            return ToolChoice("required", (self.name,))
        return ToolChoice("required" if self.type == "any" else self.type)


class _Thinking(RequestModel):
    type: str
    budget_tokens: int | None = None


class _OutputConfig(RequestModel):
    effort: str | None = None
    format: ResponseFormat | None = None


class _Body(SamplingFields):
    unsupported_fields: ClassVar[Mapping[str, str]] = {
        "mcp_servers": "MCP servers in a request",
        "container": "containers",
    }
    model: str = ""
    system: str | Array[ContentPart] = ""
    messages: Array[_Message]
    max_tokens: TokenCount
    stream: StrictBool = False
    tools: Array[ToolSpec] = Field(default_factory=list)
    tool_choice: _ToolChoice = Field(default_factory=_ToolChoice)
    stop_sequences: StopStrings | None = None
    thinking: _Thinking | None = None
    output_config: _OutputConfig = Field(default_factory=_OutputConfig)
    output_format: ResponseFormat | None = None

    def get_thinking(self) -> Thinking:
        if self.thinking is None:
            return Thinking(effort=self.output_config.effort)
        return Thinking(
            self.thinking.type != "disabled", self.output_config.effort, self.thinking.budget_tokens
        )


class MessagesAdapter(ProtocolAdapter):
    def __init__(self, body: JSONObject) -> None:
        fields = _Body.parse_body(body)
        output_format = fields.output_config.format or fields.output_format
        self.request = ChatRequest(
            model=fields.model,
            messages=_convert_messages(fields),
            tools=ClientTools(fields.tools, has_custom_tools=False),
            stream=fields.stream,
            tool_choice=fields.tool_choice.to_tool_choice(),
            parallel=not fields.tool_choice.disable_parallel_tool_use,
            schema=output_format.get_schema("output_config.format") if output_format else None,
            stop=tuple(fields.stop_sequences or ()),
            max_tokens=fields.max_tokens,
            temperature=fields.temperature,
            sampling=fields.get_sampling(),
            thinking=fields.get_thinking(),
            reports_unrequested_reasoning=False,
        )
        self._metadata = {
            "id": f"msg_{new_id()}",
            "type": "message",
            "role": "assistant",
            "model": fields.model,
        }
        self._block_index = -1
        self._open_block_type: str | None = None

    @staticmethod
    def format_error(error: APIError) -> JSONObject:
        default_type = "api_error" if error.status >= 500 else "invalid_request_error"
        # Clients detect an overflow by Anthropic's wording, and then compact the conversation.
        prefix = "prompt is too long. " if error.code == "context_length_exceeded" else ""
        detail = {"type": _ERROR_TYPES.get(error.status, default_type), "message": prefix + error.message}
        return {"type": "error", "error": detail}

    def format_response(self, response: ChatResponse) -> JSONObject:
        content = [_format_thinking(response.reasoning)] if response.reasoning else []
        content += [{"type": "text", "text": response.text}] if response.text else []
        content += map(_format_tool_use, response.calls)
        usage = _format_usage(response)
        return {**self._metadata, "content": content, **_format_stop(response), "usage": usage}

    def format_stream_start(self) -> str:
        message = self.format_response(ChatResponse()) | {"stop_reason": None}
        return format_event("message_start", message=message)

    def format_text_delta(self, text: str) -> str:
        start = "" if self._open_block_type == "text" else self._start_block({"type": "text", "text": ""})
        return start + self._format_delta(type="text_delta", text=text)

    def format_reasoning_delta(self, text: str) -> str:
        start = "" if self._open_block_type == "thinking" else self._start_block(_format_thinking(""))
        return start + self._format_delta(type="thinking_delta", thinking=text)

    def format_ping(self) -> str:
        return format_event("ping")

    def format_stream_end(self, response: ChatResponse) -> str:
        events = []
        for call in response.calls:
            events.append(self._start_block(_format_tool_use(call) | {"input": {}}))
            events.append(self._format_delta(type="input_json_delta", partial_json=format_arguments(call)))
        events.append(self._stop_block())
        events.append(
            format_event("message_delta", delta=_format_stop(response), usage=_format_usage(response))
        )
        return "".join(events) + format_event("message_stop")

    def format_stream_error(self, error: APIError) -> str:
        return format_event("error", error=self.format_error(error)["error"])

    def _start_block(self, block: JSONObject) -> str:
        stop = self._stop_block()
        self._block_index, self._open_block_type = self._block_index + 1, block["type"]
        return stop + format_event("content_block_start", index=self._block_index, content_block=block)

    def _stop_block(self) -> str:
        return format_event("content_block_stop", index=self._block_index) if self._open_block_type else ""

    def _format_delta(self, **delta: str) -> str:
        return format_event("content_block_delta", index=self._block_index, delta=delta)


def _format_thinking(text: str) -> JSONObject:
    # Clients require a signature. It is never verified, since earlier thinking blocks are dropped.
    return {"type": "thinking", "thinking": text, "signature": "unsigned"}


def _format_tool_use(call: Call) -> JSONObject:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}


def _format_stop(response: ChatResponse) -> JSONObject:
    if response.calls or response.is_truncated:
        return {"stop_reason": "tool_use" if response.calls else "max_tokens", "stop_sequence": None}
    reason = "end_turn" if response.stop_string is None else "stop_sequence"
    return {"stop_reason": reason, "stop_sequence": response.stop_string}


def _format_usage(response: ChatResponse) -> JSONObject:
    usage = response.usage
    return {
        "input_tokens": usage.prompt_tokens - usage.cached_tokens,  # This protocol adds the two counts.
        "cache_read_input_tokens": usage.cached_tokens,
        "output_tokens": usage.completion_tokens,
        "turn_prompt_tokens": response.turn_prompt_tokens,
    }


def _convert_messages(body: _Body) -> list[Message]:
    system = format_content(body.system)
    if system.startswith(_BILLING_PREFIX):
        system = system.partition("\n")[2]
    messages = [Message("system", system)] if system else []
    current_index = find_current_index([message.role for message in body.messages])
    for index, message in enumerate(body.messages):
        messages += _convert_message(message, f"messages[{index}]", is_current=index == current_index)
    if messages and messages[-1].role == "assistant":
        raise UnsupportedFeatureError("messages", "continuing an assistant message; end with a user message")
    return messages


def _convert_message(message: _Message, path: str, *, is_current: bool) -> Iterator[Message]:
    if isinstance(message.content, str):
        yield Message(message.role, message.content)
        return
    parts, calls = [], []
    for block in message.content:
        if isinstance(block, _ToolResult):
            is_current = False  # Media beside a result is a tool's output too, such as the pages of a PDF.
            text = format_content(block.content)
            yield Message("tool", text, call_id=block.tool_use_id, is_error=block.is_error)
        elif block.type == "tool_result":
            raise InvalidFieldError(path, "has a tool_result whose content is not text or a list of blocks")
        elif block.type == "tool_use":
            if message.role != "assistant" or not block.name:
                raise InvalidFieldError(path, "has a tool_use, which needs a name and the role assistant")
            calls.append(Call(block.name, parse_arguments(block.input), id=block.id))
        elif block.type not in ("thinking", "redacted_thinking"):  # Chat templates drop earlier reasoning.
            parts.append(block)
    if parts or calls:
        yield Message(message.role, format_content(parts, path if is_current else None), tuple(calls))
