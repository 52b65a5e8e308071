"""Rewrite a conversation so that it uses only the roles and the order that a chat template accepts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

from agentkit.messages import Message

INLINE_CALL_MARKER = "<tool_call>"


@dataclass(frozen=True, slots=True)
class RoleSupport:
    """What a chat template renders, instead of raising an error or dropping it."""

    system: bool = True
    later_system: bool = True
    leading_assistant: bool = True
    calls: bool = True
    parallel_calls: bool = True
    results: bool = True
    user_after_result: bool = True
    call_id_format: str = "call{index:05d}"  # Mistral's templates require nine alphanumeric characters.


def adapt_messages(messages: Sequence[Message], support: RoleSupport) -> tuple[Message, ...]:
    adapted: list[Message] = []
    for message in _adapt_calls(messages, support):
        message = _adapt_role(message, support, is_leading=all(m.role == "system" for m in adapted[-2:]))
        previous = adapted[-1] if adapted else None
        if previous and previous.role == message.role != "tool" and not previous.calls:
            content = "\n\n".join(filter(None, (previous.content, message.content)))
            adapted[-1] = replace(previous, content=content, calls=message.calls)
            continue
        is_first_turn = previous is None or previous.role == "system"
        if is_first_turn and message.role == "assistant" and not support.leading_assistant:
            adapted.append(Message("user"))
        if previous and (previous.role, message.role) == ("tool", "user") and not support.user_after_result:
            adapted.append(Message("assistant", "..."))  # These templates also refuse an empty one.
        adapted.append(message)
    return tuple(adapted)


def _adapt_role(message: Message, support: RoleSupport, *, is_leading: bool) -> Message:
    if message.role == "system" and not (support.system and (is_leading or support.later_system)):
        return Message("user", message.content)
    if message.role == "tool" and not support.results:
        return Message("user", f"<tool_response>\n{message.content}\n</tool_response>")
    if message.calls and not support.calls:
        bodies = (
            json.dumps({"name": c.name, "arguments": c.arguments}, ensure_ascii=False) for c in message.calls
        )
        lines = [message.content, *(f"{INLINE_CALL_MARKER}\n{body}\n</tool_call>" for body in bodies)]
        return Message("assistant", "\n".join(filter(None, lines)))
    return message


def _adapt_calls(messages: Sequence[Message], support: RoleSupport) -> Iterator[Message]:
    """Pair each call with its result under a new ID. Callers' IDs are not escaped, so none is rendered."""
    call_indexes, index = count(), 0
    while index < len(messages):
        message = messages[index]
        index += 1
        if not message.calls:
            yield replace(message, call_id="") if message.call_id else message
            continue
        following = (messages[later] for later in range(index, len(messages)))
        results = list(takewhile(lambda m: m.role == "tool", following))[: len(message.calls)]
        index += len(results)
        pairs = []
        for call in message.calls:
            call_id = support.call_id_format.format(index=next(call_indexes), name=call.name)
            result = _pop_result(results, call.id, {other.id for other in message.calls})
            pairs.append(
                (replace(call, id=call_id), result and replace(result, call_id=call_id, name=call.name))
            )
        for group in [pairs] if support.parallel_calls else [[pair] for pair in pairs]:
            content = message.content if group[0] is pairs[0] else ""
            yield Message("assistant", content, tuple(call for call, _ in group))
            yield from (result for _, result in group if result)


def _pop_result(results: list[Message], call_id: str, call_ids: set[str]) -> Message | None:
    """Remove and return the result with `call_id`, or else the first that names none of `call_ids`."""
    indexes = [index for index, result in enumerate(results) if result.call_id == call_id]
    indexes = indexes or [index for index, result in enumerate(results) if result.call_id not in call_ids]
    return results.pop(indexes[0]) if indexes else None
