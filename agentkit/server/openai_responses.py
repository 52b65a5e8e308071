"""OpenAI's /v1/responses, without stored state."""

import itertools
import time
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, StrictBool

from agentkit.history import new_id
from agentkit.messages import Call, Message
from agentkit.server.client_tools import CUSTOM_ARGUMENT, ClientTools
from agentkit.server.errors import APIError
from agentkit.server.fields import Array, JSONObject, RequestModel, SamplingFields, TokenCount
from agentkit.server.openai_chat import ChatCompletionsAdapter
from agentkit.server.openai_fields import ReasoningOptions, ResponseFormat, ToolFields
from agentkit.server.protocol import (
    ChatRequest,
    ChatResponse,
    ProtocolAdapter,
    format_arguments,
    format_event,
)
from agentkit.server.responses_input import STORED_STATE, InputItem, convert_input

type _PartType = Literal["output_text", "reasoning_text", "summary_text"]

_ECHOED_FIELDS = ("instructions", "max_output_tokens", "metadata", "temperature", "text", "top_p")
# For each part type: the prefix of its part events, the prefix of its text events, and its index key.
_PART_EVENTS: dict[_PartType, tuple[str, str, str]] = {
    "output_text": ("content_part", "output_text", "content_index"),
    "reasoning_text": ("content_part", "reasoning_text", "content_index"),
    "summary_text": ("reasoning_summary_part", "reasoning_summary_text", "summary_index"),
}
# For each item type: the prefix of the events that stream its input, and the key of that input.
_CALL_EVENTS = {
    "function_call": ("function_call_arguments", "arguments"),
    "custom_tool_call": ("custom_tool_call_input", "input"),
}


class _TextOptions(RequestModel):
    format: ResponseFormat | None = None


class _Body(ToolFields, SamplingFields):
    unsupported_fields: ClassVar[Mapping[str, str]] = {
        "previous_response_id": STORED_STATE,
        "conversation": STORED_STATE,
        "prompt": STORED_STATE,
        "background": "background responses",
        "top_logprobs": "log-probabilities",
    }
    model: str = ""
    instructions: str = ""
    input: str | Array[InputItem]
    stream: StrictBool = False
    text: _TextOptions = Field(default_factory=_TextOptions)
    max_output_tokens: TokenCount | None = None
    reasoning: ReasoningOptions = Field(default_factory=ReasoningOptions)


class ResponsesAdapter(ProtocolAdapter):
    format_error = staticmethod(ChatCompletionsAdapter.format_error)

    def __init__(self, body: JSONObject) -> None:
        fields = _Body.parse_body(body)
        tools = ClientTools(fields.tools)
        items = (
            [InputItem(role="user", content=fields.input)] if isinstance(fields.input, str) else fields.input
        )
        instructions = [Message("system", fields.instructions)] if fields.instructions else []
        self.request = ChatRequest(
            model=fields.model,
            messages=instructions + convert_input(items, tools),
            tools=tools,
            stream=fields.stream,
            tool_choice=fields.get_tool_choice(),
            parallel=fields.parallel_tool_calls,
            schema=fields.text.format.get_schema("text.format") if fields.text.format else None,
            max_tokens=fields.max_output_tokens,
            temperature=fields.temperature,
            sampling=fields.get_sampling(),
            thinking=fields.reasoning.get_thinking(),
            reports_unrequested_reasoning=False,
        )
        self._metadata = {key: body.get(key) for key in _ECHOED_FIELDS} | {
            "id": f"resp_{new_id()}",
            "object": "response",
            "created_at": int(time.time()),
            "model": fields.model,
            "tools": body.get("tools") or [],
            "tool_choice": body.get("tool_choice") or "auto",
            "parallel_tool_calls": fields.parallel_tool_calls,
            "store": False,
            "error": None,
            "incomplete_details": None,
        }
        self._reasoning_type: _PartType = "summary_text" if fields.reasoning.summary else "reasoning_text"
        self._sequence_numbers = itertools.count()
        self._output: list[JSONObject] = []  # The stream's finished items.
        self._open_type: _PartType | None = None
        self._open_id = ""
        self._open_deltas: list[str] = []

    def format_response(self, response: ChatResponse) -> JSONObject:
        output = []
        if response.reasoning:
            output.append(_build_item(self._reasoning_type, new_id(), "completed", response.reasoning))
        if response.text or not response.calls:
            output.append(_build_item("output_text", new_id(), _get_status(response), response.text))
        return self._build_response(response, [*output, *map(self._build_call_item, response.calls)])

    def format_stream_start(self) -> str:
        return self._format_progress("created") + self._format_progress("in_progress")

    def format_text_delta(self, text: str) -> str:
        return self._format_delta("output_text", text)

    def format_reasoning_delta(self, text: str) -> str:
        return self._format_delta(self._reasoning_type, text)

    def format_ping(self) -> str:
        return self._format_progress("in_progress")  # A comment line does not reset Codex's idle timeout.

    def format_stream_end(self, response: ChatResponse) -> str:
        status = _get_status(response)
        events = [] if response.text or response.calls else [self._open_item("output_text")]
        events.append(self._close_item(status))
        events += [self._format_call(self._build_call_item(call)) for call in response.calls]
        events.append(self._format_event(status, response=self._build_response(response, self._output)))
        return "".join(events)

    def format_stream_error(self, error: APIError) -> str:
        # The official client raises only on an `error` event with an "error" key.
        detail = self.format_error(error)["error"]
        fields = {key: detail[key] for key in ("code", "message", "param")}
        event = format_event("error", sequence_number=next(self._sequence_numbers), **fields, error=detail)
        # Codex reads only `response.failed`, and retries unless it knows the code to be final.
        code = "invalid_prompt" if error.status == 422 or error.code == "invalid_request" else error.code
        failure = {
            "status": "failed",
            "output": self._output,
            "error": {"code": code, "message": error.message},
        }
        return event + self._format_event("failed", response=self._metadata | failure)

    def _build_response(self, response: ChatResponse, output: list[JSONObject]) -> JSONObject:
        usage = response.usage
        return self._metadata | {
            "status": _get_status(response),
            "incomplete_details": {"reason": "max_output_tokens"} if response.is_truncated else None,
            "output": output,
            "usage": {
                "input_tokens": usage.prompt_tokens,
                "input_tokens_details": {"cached_tokens": usage.cached_tokens, "cache_write_tokens": 0},
                "output_tokens": usage.completion_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.prompt_tokens + usage.completion_tokens,
                "turn_prompt_tokens": response.turn_prompt_tokens,
            },
        }

    def _build_call_item(self, call: Call) -> JSONObject:
        tool = self.request.tools.by_name[call.name]
        item: JSONObject = {"id": f"fc_{call.id}", "status": "completed", "call_id": call.id}
        if tool.kind == "tool_search":
            return item | {"type": "tool_search_call", "execution": "client", "arguments": call.arguments}
        item |= {"name": tool.name, "namespace": tool.namespace} if tool.namespace else {"name": tool.name}
        if tool.kind == "custom":
            return item | {"type": "custom_tool_call", "input": call.arguments[CUSTOM_ARGUMENT]}
        return item | {"type": "function_call", "arguments": format_arguments(call)}

    def _format_call(self, item: JSONObject) -> str:
        if item["type"] not in _CALL_EVENTS:
            return self._format_item_added(item) + self._format_item_done(item)
        prefix, key = _CALL_EVENTS[item["type"]]
        position = {"item_id": item["id"], "output_index": len(self._output)}
        return (
            self._format_item_added(item | {key: "", "status": "in_progress"})
            + self._format_event(f"{prefix}.delta", **position, delta=item[key])
            + self._format_event(f"{prefix}.done", **position, name=item["name"], **{key: item[key]})
            + self._format_item_done(item)
        )

    def _format_delta(self, part_type: _PartType, text: str) -> str:
        start = self._open_item(part_type)
        self._open_deltas.append(text)
        return start + self._format_text_event(part_type, "delta", delta=text)

    def _open_item(self, part_type: _PartType) -> str:
        if self._open_type == part_type:
            return ""
        events = self._close_item("completed")
        self._open_type, self._open_id, self._open_deltas = part_type, new_id(), []
        events += self._format_item_added(_build_item(part_type, self._open_id, "in_progress", None))
        return events + self._format_part_event(part_type, "added", "")

    def _close_item(self, status: str) -> str:
        if (part_type := self._open_type) is None:
            return ""
        text, self._open_type = "".join(self._open_deltas), None
        return (
            self._format_text_event(part_type, "done", text=text)
            + self._format_part_event(part_type, "done", text)
            + self._format_item_done(_build_item(part_type, self._open_id, status, text))
        )

    def _format_text_event(self, part_type: _PartType, phase: str, **fields: Any) -> str:
        if part_type == "output_text":
            fields["logprobs"] = []
        name = f"{_PART_EVENTS[part_type][1]}.{phase}"
        return self._format_event(name, **self._get_part_position(part_type), **fields)

    def _format_part_event(self, part_type: _PartType, phase: str, text: str) -> str:
        name = f"{_PART_EVENTS[part_type][0]}.{phase}"
        return self._format_event(
            name, **self._get_part_position(part_type), part=_build_part(part_type, text)
        )

    def _get_part_position(self, part_type: _PartType) -> JSONObject:
        item_id = _format_item_id(part_type, self._open_id)
        return {"item_id": item_id, "output_index": len(self._output), _PART_EVENTS[part_type][2]: 0}

    def _format_item_added(self, item: JSONObject) -> str:
        return self._format_event("output_item.added", output_index=len(self._output), item=item)

    def _format_item_done(self, item: JSONObject) -> str:
        self._output.append(item)
        return self._format_event("output_item.done", output_index=len(self._output) - 1, item=item)

    def _format_progress(self, name: str) -> str:
        return self._format_event(name, response=self._metadata | {"status": "in_progress", "output": []})

    def _format_event(self, name: str, /, **fields: Any) -> str:
        return format_event(f"response.{name}", sequence_number=next(self._sequence_numbers), **fields)


def _get_status(response: ChatResponse) -> str:
    return "incomplete" if response.is_truncated else "completed"


def _format_item_id(part_type: _PartType, suffix: str) -> str:
    return f"msg_{suffix}" if part_type == "output_text" else f"rs_{suffix}"


def _build_part(part_type: _PartType, text: str) -> JSONObject:
    part = {"type": part_type, "text": text}
    return {**part, "annotations": [], "logprobs": []} if part_type == "output_text" else part


def _build_item(part_type: _PartType, id_suffix: str, status: str, text: str | None) -> JSONObject:
    """Build a message or reasoning item. With `text` of None it has no part yet."""
    parts = [] if text is None else [_build_part(part_type, text)]
    item = {"id": _format_item_id(part_type, id_suffix), "status": status}
    if part_type == "output_text":
        return {**item, "type": "message", "role": "assistant", "content": parts}
    if part_type == "summary_text":
        return {**item, "type": "reasoning", "summary": parts}
    return {**item, "type": "reasoning", "summary": [], "content": parts}
