"""Conversations in and out: OpenAI's, Ollama's and the flat shape become `Message`s, and back."""

import json
import os
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from itertools import groupby
from typing import Any

from agentkit.errors import UsageError
from agentkit.messages import Call, Message, Provenance, Role

type History = Iterable[Message | Mapping[str, Any]]

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}


def read_messages(history: History, *, missing_result: str = "null") -> list[Message]:
    """Parse a conversation and normalize it with `normalize_messages`.

    The message objects of the `openai` and `ollama` clients are accepted too.
    """
    if isinstance(history, str | bytes | Mapping) or not isinstance(history, Iterable):
        raise UsageError(f"messages must be a list of messages, not {type(history).__name__}.")
    messages = []
    for index, item in enumerate(history):
        try:
            messages.append(item if isinstance(item, Message) else _read_message(item))
        except UsageError as error:
            raise UsageError(f"messages[{index}]: {error}") from None
    return normalize_messages(messages, missing_result=missing_result)


def normalize_messages(messages: Iterable[Message], *, missing_result: str = "null") -> list[Message]:
    """Give each call an id, and put each result after its call's message, in the order of the calls.

    A result is matched by id, else by name, else by order, and gets its call's id and name. One whose call
    was trimmed from the history stays where it is. Prompts associate results with calls by position, so a
    call without a result gets `missing_result` if a later call of the same message has one.
    """
    entries: list[tuple[Message, dict[int, Message]]] = []  # Each message, with its results by call index.
    slots_by_id: dict[str, deque[tuple[int, int]]] = {}
    unmatched: list[tuple[int, int | None]] = []  # The entries of a result and of the preceding reply.
    reply_index = None
    for index, message in enumerate(messages):
        if message.role == "tool":
            if slots := slots_by_id.get(message.call_id):
                entry_index, call_index = slots.popleft()
                entries[entry_index][1][call_index] = message
                continue
            unmatched.append((len(entries), reply_index))
        elif message.role == "assistant":
            message, reply_index = _assign_call_ids(message, index), len(entries)
            slots_by_id |= {call.id: deque() for call in message.calls}  # Some clients reuse ids.
            for call_index, call in enumerate(message.calls):
                slots_by_id[call.id].append((reply_index, call_index))
        entries.append((message, {}))
    moved: set[int] = set()
    for reply_index, group in groupby(unmatched, lambda pair: pair[1]):
        if reply_index is not None:
            results = {index: entries[index][0] for index, _ in group}
            moved |= _match_by_name(results, *entries[reply_index])
    normalized = []
    for index, (message, results) in enumerate(entries):
        if index not in moved:
            normalized.append(message)
        for call_index, call in enumerate(message.calls[: max(results, default=-1) + 1]):
            result = results.get(call_index) or Message("tool", missing_result)
            is_complete = (result.name, result.call_id) == (call.name, call.id)
            normalized.append(result if is_complete else replace(result, name=call.name, call_id=call.id))
    return normalized


def parse_arguments(arguments: Any) -> dict[str, Any]:
    """Read the arguments of a past call. It never runs, so text that is no JSON object is kept as text."""
    parsed = arguments
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(arguments.strip() or "{}", strict=False)
    if parsed is None:
        return {}
    return dict(parsed) if isinstance(parsed, Mapping) else {"arguments": arguments}


def to_dict(message: Message) -> dict[str, Any]:
    """Return a message in OpenAI's shape, with `is_error`, `status` and `provenance` where they are set."""
    data: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.role == "tool":
        data |= {"tool_call_id": message.call_id, "name": message.name}
        if message.is_error:
            data["is_error"] = True
        if message.status:
            data["status"] = message.status
    if message.provenance:
        data["provenance"] = plain(message.provenance)
    if message.calls:
        data["content"] = message.content or None
        data["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for call in message.calls
        ]
    return data


def reply_to(call: Call, content: str, *, is_error: bool, status: str = "") -> Message:
    """Make the message that tells the model what came of a call."""
    return Message("tool", content, name=call.name, call_id=call.id, is_error=is_error, status=status)


def get_pending_calls(messages: list[Message]) -> list[Call]:
    """List the calls at the end of a conversation that have no result yet."""
    answered = set()
    for message in reversed(messages):
        if message.role != "tool":
            return [call for call in message.calls if call.id not in answered]
        answered.add(message.call_id)
    return []


def plain(value: Any) -> Any:
    """Turn whatever a tool returned into JSON values; what JSON cannot hold becomes text."""
    if isinstance(value, str):
        return value
    try:
        return json.loads(json.dumps(value, default=_to_jsonable), parse_constant=str)
    except TypeError, ValueError, RecursionError:  # Tuples as keys, a cycle, a huge integer.
        try:
            return repr(value)
        except ValueError, RecursionError:
            return object.__repr__(value)


def result_text(value: Any) -> str:
    """Return a tool's result as the model reads it."""
    value = plain(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def new_id() -> str:
    """Make an id that is short enough to type, and too long to collide in a store."""
    return os.urandom(6).hex()


def _to_jsonable(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if callable(getattr(value, "tolist", None)):  # NumPy's arrays and scalars.
        return value.tolist()
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value, fallback=str)


def _require_mapping(item: Any, label: str) -> Mapping[str, Any]:
    if hasattr(item, "model_dump"):
        item = item.model_dump()
    if not isinstance(item, Mapping):
        raise UsageError(f"{label} must be an object, not {type(item).__name__}.")
    return item


def _get_string(data: Mapping[str, Any], *keys: str) -> str:
    for key in keys:
        if value := data.get(key):
            if not isinstance(value, str):
                raise UsageError(f'"{key}" must be a string.')
            return value
    return ""


def _read_message(item: Any) -> Message:
    data = _require_mapping(item, "a message")
    role = _ROLES.get(_get_string(data, "role").lower())
    if role is None:
        raise UsageError(f"the role must be system, user, assistant or tool, not {data.get('role')!r}.")
    if data.get("images"):
        raise UsageError("images are not supported; send text only.")
    content = _read_content(data.get("content"), role)
    provenance = _read_provenance(data.get("provenance"))
    if role == "tool":
        return Message(
            role,
            content,
            name=_get_string(data, "name", "tool_name"),
            call_id=_get_string(data, "tool_call_id", "call_id"),
            is_error=data.get("is_error") is True,
            status=status if isinstance(status := data.get("status"), str) else "",
            provenance=provenance,
        )
    calls = data.get("tool_calls") or data.get("calls") or []
    if data.get("function_call"):
        calls = calls or [data["function_call"]]
    if not isinstance(calls, list | tuple):
        raise UsageError('"tool_calls" must be a list.')
    if calls and role != "assistant":
        raise UsageError("only an assistant message can hold calls.")
    return Message(role, content, tuple(map(_read_call, calls)), provenance=provenance)


def _read_provenance(data: Any) -> Provenance | None:
    match data:
        case {"run_id": str() | None as run_id, "secrets": [*secrets], "is_masked": bool(is_masked)}:
            return Provenance(run_id, tuple(map(str, secrets)), is_masked)
    return None


def _read_content(content: Any, role: Role) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(map(_is_content_part, content)) and (content or role != "tool"):
        return "\n".join(map(_read_part, content))
    if role == "tool":
        return result_text(content)
    raise UsageError('"content" must be a string or a list of text parts.')


_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_MEDIA_PARTS = ("image", "image_url", "input_image", "input_audio", "input_file", "document")


def _is_content_part(part: Any) -> bool:
    """Tell a content part from a row of data that happens to have a "type"."""
    if not isinstance(part, Mapping):
        return False
    kind = part.get("type")
    if kind in _TEXT_PARTS:
        return "text" in part or "refusal" in part
    return kind in _MEDIA_PARTS or (kind == "file" and "file" in part)


def _read_part(part: Mapping[str, Any]) -> str:
    if part["type"] not in _TEXT_PARTS:
        raise UsageError(f"content of type {part['type']!r} is not supported; send text only.")
    return _get_string(part, "text", "refusal")


def _read_call(item: Any) -> Call:
    data = _require_mapping(item, "a call")
    function = _require_mapping(data.get("function") or data, '"function"')
    name = _get_string(function, "name")
    if not name:
        raise UsageError("a call needs a name.")
    confidence = data.get("confidence")
    return Call(
        name,
        parse_arguments(function.get("arguments")),
        id=_get_string(data, "id", "call_id"),
        confidence=confidence if isinstance(confidence, float | int) else None,
        needs_confirmation=data.get("needs_confirmation") is True,
    )


def _assign_call_ids(message: Message, index: int) -> Message:
    """Derive missing ids from the message's index, so that the same history always gives the same prompt."""
    if all(call.id for call in message.calls):
        return message
    calls = (replace(call, id=call.id or f"call_{index}_{n}") for n, call in enumerate(message.calls))
    return replace(message, calls=tuple(calls))


def _match_by_name(candidates: dict[int, Message], reply: Message, results: dict[int, Message]) -> set[int]:
    """Add `candidates` to the `results` of `reply`, named ones first. Return the keys of those added."""
    open_indexes: defaultdict[str, deque[int]] = defaultdict(deque)
    for call_index, call in enumerate(reply.calls):
        for name in (call.name, ""):
            open_indexes[name].append(call_index)
    matched = set()
    for key, result in sorted(candidates.items(), key=lambda item: not item[1].name):
        indexes = open_indexes[result.name]
        while indexes and indexes[0] in results:
            indexes.popleft()
        if indexes:
            results[indexes.popleft()] = result
            matched.add(key)
    return matched
