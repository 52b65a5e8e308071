"""Convert the `input` items of OpenAI's /v1/responses into messages."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from agentkit.history import parse_arguments
from agentkit.messages import Call, Message
from agentkit.prompting import say
from agentkit.server.client_tools import CUSTOM_ARGUMENT, ClientTools, ToolSpec, join_name
from agentkit.server.content import (
    ContentPart,
    SpeakerRole,
    find_current_index,
    format_content,
    format_omission,
)
from agentkit.server.errors import InvalidFieldError, UnsupportedFeatureError
from agentkit.server.fields import Array, RequestModel
from agentkit.server.openai_fields import serialize_result

STORED_STATE = "stored state; send the whole conversation in `input`"


class InputItem(RequestModel):
    type: str = "message"
    role: SpeakerRole | None = None
    content: str | Array[ContentPart] = ""
    call_id: str = ""
    name: str = ""
    namespace: str = ""
    arguments: Any = None
    input: str = ""
    output: Annotated[str | Array[ContentPart], BeforeValidator(serialize_result)] = ""
    execution: str = "server"
    tools: Array[ToolSpec] = Field(default_factory=list)


def convert_input(items: Sequence[InputItem], tools: ClientTools) -> list[Message]:
    """Also add to `tools` the definitions that items carry."""
    current_index = find_current_index([item.role or item.type for item in items])
    converted = (
        _convert_item(item, tools, f"input[{index}]", is_current=index == current_index)
        for index, item in enumerate(items)
    )
    messages: list[Message] = []
    for role, group in groupby(filter(None, converted), lambda message: message.role):
        if role == "assistant":  # The text and each call of one reply are separate items.
            parts = list(group)
            text = "\n\n".join(part.content for part in parts if part.content)
            messages.append(Message(role, text, tuple(call for part in parts for call in part.calls)))
        else:
            messages += group
    return messages


def _convert_item(item: InputItem, tools: ClientTools, path: str, *, is_current: bool) -> Message | None:
    name = join_name(item.namespace, item.name) if item.name else ""
    match item.type:
        case "message":
            if item.role is None:
                raise InvalidFieldError(f"{path}.role", "is required")
            return Message(item.role, format_content(item.content, path if is_current else None))
        case "agent_message":
            return Message("user", format_content(item.content))
        case "function_call" | "custom_tool_call":
            if not name:
                raise InvalidFieldError(f"{path}.name", "is required")
            arguments = item.arguments if item.type == "function_call" else {CUSTOM_ARGUMENT: item.input}
            return Message("assistant", calls=(Call(name, parse_arguments(arguments), id=item.call_id),))
        case "function_call_output" | "custom_tool_call_output":
            return Message("tool", format_content(item.output), name=name, call_id=item.call_id)
        case "tool_search_call" if item.execution == "client":
            call = Call("tool_search", parse_arguments(item.arguments), id=item.call_id)
            return Message("assistant", calls=(call,))
        case "tool_search_output" | "additional_tools":
            names = tools.add_tools(item.tools, f"{path}.tools", can_replace=True)
            if item.execution != "client":
                return None
            return Message("tool", say("proxy/loaded_tools", names=names), call_id=item.call_id)
        case "reasoning" | "configuration_update" | "tool_search_call":
            return None
        case "item_reference" | "compaction" | "compaction_trigger":
            raise UnsupportedFeatureError(f"{path}.type", STORED_STATE)
    return Message("system", format_omission(item.type))  # A hosted tool's call or result.
