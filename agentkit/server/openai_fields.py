"""The fields of OpenAI's requests that more than one protocol has."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Required, TypedDict

from pydantic import AliasChoices, BeforeValidator, Field, StrictBool

from agentkit.history import parse_arguments, result_text
from agentkit.messages import Call, Message
from agentkit.server.client_tools import CUSTOM_ARGUMENT, ToolSpec, join_name
from agentkit.server.content import (
    MEDIA_TYPES,
    TEXT_TYPES,
    ContentPart,
    RoleField,
    find_current_index,
    format_content,
)
from agentkit.server.errors import InvalidFieldError, UnsupportedFeatureError
from agentkit.server.fields import Array, JSONObject, RequestModel
from agentkit.server.protocol import Thinking, ToolChoice


class ToolChoiceSpec(RequestModel):
    """Chat completions nest under the type's name what the Responses API keeps flat."""

    type: str = "function"
    name: str = ""
    namespace: str = ""
    mode: Literal["auto", "required"] = "auto"
    tools: Array[ToolChoiceSpec] = Field(default_factory=list)
    nested: ToolChoiceSpec | None = Field(
        None, validation_alias=AliasChoices("function", "custom", "allowed_tools")
    )

    def get_tool_name(self) -> str:
        spec = self.nested or self
        return join_name(spec.namespace, spec.name or self.type)


class ToolFields(RequestModel):
    tools: Array[ToolSpec] = Field(default_factory=list)
    tool_choice: Literal["auto", "none", "required"] | ToolChoiceSpec = "auto"
    parallel_tool_calls: StrictBool = True

    def get_tool_choice(self) -> ToolChoice:
        choice = self.tool_choice
        if isinstance(choice, str):
            return ToolChoice(choice)
        if choice.type != "allowed_tools":
            return ToolChoice("required", (choice.get_tool_name(),))
        allowed = choice.nested or choice
        return ToolChoice(allowed.mode, tuple(tool.get_tool_name() for tool in allowed.tools))


class ResponseFormat(RequestModel):
    type: str = "text"
    schema_: JSONObject | None = Field(None, alias="schema")
    json_schema: ResponseFormat | None = None

    def get_schema(self, path: str) -> JSONObject | None:
        match self.type:
            case "text":
                return None
            case "json_object":
                return {"type": "object"}
            case "json_schema":
                if (schema := (self.json_schema or self).schema_) is None:
                    raise InvalidFieldError(path, 'needs a "schema"')
                return schema
        raise UnsupportedFeatureError(f"{path}.type", f"the format {self.type[:100]!r}")


class ReasoningOptions(RequestModel):
    effort: str | None = None
    summary: str | None = None
    enabled: bool | None = None
    max_tokens: int | None = None

    def get_thinking(self) -> Thinking:
        if self.enabled is None and self.max_tokens is None:
            return Thinking.from_effort(self.effort)
        return Thinking(self.enabled is not False, self.effort, self.max_tokens)


class ToolCallSpec(RequestModel):
    """An earlier call: nested under `function` or `custom`, or flat."""

    id: str = Field("", validation_alias=AliasChoices("id", "call_id"))
    name: str = ""
    arguments: Any = None
    input: str = ""
    function: ToolCallSpec | None = None
    custom: ToolCallSpec | None = None

    def to_call(self, path: str) -> Call:
        spec = self.custom or self.function or self
        if not spec.name:
            raise InvalidFieldError(path, "has a call without a name")
        arguments = {CUSTOM_ARGUMENT: spec.input} if self.custom else parse_arguments(spec.arguments)
        return Call(spec.name, arguments, id=self.id)


class ChatMessage(TypedDict, total=False):
    """A message of chat completions or of Ollama's chat. A long history validates faster as dicts."""

    role: Required[RoleField]
    content: str | Array[ContentPart] | None
    images: Array[Any] | None
    audio: Any
    tool_calls: Array[ToolCallSpec] | None
    calls: Array[ToolCallSpec] | None
    function_call: ToolCallSpec | None
    name: str | None
    tool_name: str | None
    tool_call_id: str | None
    call_id: str | None
    is_error: bool | None


def _serialize_results(messages: Any) -> Any:
    if not isinstance(messages, list):
        return messages
    return [
        message | {"content": serialize_result(message.get("content"))}
        if isinstance(message, dict) and message.get("role") in ("tool", "function")
        else message
        for message in messages
    ]


type ChatMessages = Annotated[Array[ChatMessage], BeforeValidator(_serialize_results)]


def convert_messages(messages: Sequence[ChatMessage]) -> list[Message]:
    current_index = find_current_index([message["role"] for message in messages])
    return [
        _convert_message(message, index, is_current=index == current_index)
        for index, message in enumerate(messages)
    ]


def _convert_message(message: ChatMessage, index: int, *, is_current: bool) -> Message:
    role, content = message["role"], message.get("content") or ""
    if message.get("images") or message.get("audio"):
        parts = [ContentPart(type="text", text=content)] if isinstance(content, str) else content
        content = [*parts, ContentPart(type="images" if message.get("images") else "audio")]
    text = format_content(content, f"messages[{index}]" if is_current else None)
    if role == "tool":
        name = message.get("name") or message.get("tool_name") or ""
        call_id = message.get("tool_call_id") or message.get("call_id") or ""
        return Message(role, text, name=name, call_id=call_id, is_error=bool(message.get("is_error")))
    specs = message.get("tool_calls") or message.get("calls")
    if not specs and (function_call := message.get("function_call")):
        specs = [function_call]
    if not specs:
        return Message(role, text)
    if role != "assistant":
        raise InvalidFieldError(f"messages[{index}]", "has tool calls, so its role must be assistant")
    return Message(role, text, tuple(spec.to_call(f"messages[{index}]") for spec in specs))


def serialize_result(result: Any) -> Any:
    """Serialize a tool result that is JSON data. Text and lists of content parts stay as they are."""
    if result is None or (isinstance(result, list) and any(map(_is_content_part, result))):
        return result
    return result_text(result)


def _is_content_part(value: Any) -> bool:
    """A row of data may also have a "type", so a part needs the key that holds its content too."""
    if not isinstance(value, dict):
        return False
    if value.get("type") in TEXT_TYPES:
        return "text" in value or "refusal" in value
    return value.get("type") in MEDIA_TYPES and (value["type"] != "file" or "file" in value)
