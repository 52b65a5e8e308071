"""Rebuild the messages of a run from its events, however it ended."""

from collections.abc import Iterable, Mapping
from typing import Any

from agentkit.history import read_messages, result_text
from agentkit.messages import Message
from agentkit.prompting import say


def rebuild_messages(events: Iterable[Mapping[str, Any]], *, is_waiting: bool = False) -> list[Message]:
    """Return the messages that a run added, given its events in JSON form.

    Unless the run `is_waiting` for approval, a call without a result gets one that says if it started.
    """
    messages: list[Mapping[str, Any]] = []
    open_calls: dict[str, Mapping[str, Any]] = {}
    started_ids = set()

    def add_result(call: Mapping[str, Any], content: str, status: str, *, is_error: bool = True) -> None:
        open_calls.pop(call["id"], None)
        fields = {"name": call["name"], "call_id": call["id"], "is_error": is_error, "status": status}
        messages.append({"role": "tool", "content": content, **fields})

    for event in events:
        match event:
            case {"kind": "turn_ended", "failure": None, "message": message}:
                messages.append(message)
                open_calls = {call["id"]: call for call in message["calls"]}
            case {"kind": "call_started", "call": call}:
                started_ids.add(call["id"])
            case {"kind": "call_finished", "result": result}:
                text = result_text(result["result"])
                add_result(result, text, result.get("status", ""), is_error=result["is_error"])
            case {"kind": "call_refused", "call": call, "reason": reason, "message": text}:
                add_result(call, text, reason, is_error=reason != "repeat")
            case {"kind": "run_ended", "answer": str(answer)} if messages[-1]["role"] == "tool":
                messages.append({"role": "assistant", "content": answer})  # A terminal tool's result.
    if not is_waiting:
        for call in list(open_calls.values()):
            status = "interrupted" if call["id"] in started_ids else "stopped"
            add_result(call, say(f"dispatcher/{status}", tool=call["name"]), status)
    return read_messages(messages)


def close_conversation(messages: list[Message]) -> list[Message]:
    """Return `messages` such that the model will not continue an unanswered request after the next one.

    A request that led to no call is removed. Any other is followed by a note that the run stopped.
    """
    if not messages or (messages[-1].role == "assistant" and not messages[-1].calls):
        return messages
    start = max((index for index, message in enumerate(messages) if message.role == "user"), default=0)
    if all(message.status == "stopped" for message in messages[start:] if message.role == "tool"):
        return messages[:start]
    return [*messages, Message("assistant", say("dispatcher/unfinished"))]
