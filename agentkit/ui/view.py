"""Convert a recorded run to the JSON that the page renders."""

import json
from collections.abc import Mapping
from typing import Any

from agentkit.history import result_text
from agentkit.runs.store import Record
from agentkit.ui.marks import mark_reply

_MAX_TEXT_CHARS = 200_000  # A browser stalls on much more.
_MAX_TABLE_ROWS = 20


def build_transcript(record: Record, *, is_live: bool) -> dict[str, Any]:
    """Return the run's `task`, the messages before it as `earlier`, and its `steps`."""
    messages = record.opening()
    task_index = max((index for index, message in enumerate(messages) if message.role == "user"), default=0)
    return {
        "earlier": [
            {"role": message.role, "text": _truncate_text(message.content)}
            for message in messages[:task_index]
            if message.role in ("user", "assistant") and message.content
        ],
        "task": _truncate_text(messages[task_index].content),
        "steps": _build_steps(record, is_live=is_live),
    }


def _build_steps(record: Record, *, is_live: bool) -> list[dict[str, Any]]:
    steps: list[dict[str, Any]] = []
    call_steps: dict[str, dict[str, Any]] = {}  # By call id, which is unique only within a turn.
    model_step: dict[str, Any] | None = None  # The requests behind the current reply.
    call_events: list[dict[str, Any]] = []

    def get_call_step(call: dict[str, Any]) -> dict[str, Any]:
        if call["id"] not in call_steps:
            call_steps[call["id"]] = _make_call_step(call)
            steps.append(call_steps[call["id"]])
        return call_steps[call["id"]]

    for event in record.events:
        kind = event["kind"]
        if kind in ("generated", "guided", "reasoning", "call_found", "call_rejected") and not model_step:
            model_step = {"kind": "model", "requests": [], "guidance": []}
            steps.append(model_step)
        match kind:
            case "generated" if model_step:
                request = {key: event[key] for key in ("purpose", "finish", "usage", "seconds", "reply")}
                model_step["requests"].append(request | {"prompt": _truncate_text(event["prompt"])})
            case "guided" if model_step:
                detail = _truncate_text(json.dumps(event["detail"], ensure_ascii=False))
                model_step["guidance"].append({"step": event["step"], "detail": detail})
                if message := event["detail"].get("message"):
                    features = _format_fields(event["detail"].get("signs") or {})
                    steps.append(
                        {"kind": "guidance", "message": _truncate_text(message), "features": features}
                    )
            case "call_found" | "call_rejected":
                call_events.append(event)
            case "retracted" if not model_step or not model_step["requests"]:
                call_events = []  # The preceding text was reasoning.
            case "reasoning" if event["text"].strip():
                steps.append({"kind": "thought", "text": _truncate_text(event["text"].strip())})
            case "corrected" | "turn_ended":
                requests = model_step["requests"] if model_step else []
                if replies := [request for request in requests if request["purpose"] == "reply"]:
                    replies[-1]["segments"] = mark_reply(replies[-1]["reply"], call_events)
                if kind == "corrected":
                    steps.append({"kind": "correction", "text": _truncate_text(event["message"])})
                model_step, call_events, call_steps = None, [], {}
            case "trimmed":
                steps.append({"kind": "trimmed", "what": event["what"], "amount": event["amount"]})
            case "approval_requested":
                approval = event["approval"]
                get_call_step(approval["call"]).update(
                    approval=approval["id"] if approval["id"] == record.approval else None,
                    preview=_format_fields(approval.get("preview") or {}) or None,
                )
            case "approval_decided":
                get_call_step(event["approval"]["call"]).update(decision=event["decision"])
            case "call_started":
                get_call_step(event["call"]).update(started=True, is_outcome_unknown=not is_live)
            case "call_finished":
                result = event["result"]
                get_call_step(result).update(
                    result=_format_result(result["result"]),
                    is_error=result["is_error"],
                    seconds=result["seconds"],
                    is_outcome_unknown=False,
                )
            case "call_refused":
                get_call_step(event["call"]).update(refused=event["message"])
            case "run_ended" if event["answer"] is not None:
                steps.append({"kind": "answer", "text": _truncate_text(event["answer"])})
            case "run_ended" | "run_failed":
                reason = event.get("stop_reason") or event["status"]
                steps.append({"kind": "stopped", "reason": reason, "text": event.get("error", "")})
    return steps


def _make_call_step(call: dict[str, Any]) -> dict[str, Any]:
    return {
        "kind": "call",
        "name": call["name"],
        "arguments": _format_fields(call["arguments"]),
        "repairs": call.get("repairs", []),
        "confidence": call.get("confidence"),
        "needs_confirmation": call.get("needs_confirmation", False),
    }


def _format_result(value: Any) -> str | dict[str, str]:
    """Return a small object as table rows, and any other value as text."""
    if isinstance(value, dict) and 0 < len(value) <= _MAX_TABLE_ROWS:
        return _format_fields(value)
    return _truncate_text(result_text(value))


def _format_fields(fields: Mapping[str, Any]) -> dict[str, str]:
    return {key: _truncate_text(result_text(value)) for key, value in fields.items()}


def _truncate_text(text: str) -> str:
    if (omitted_count := len(text) - _MAX_TEXT_CHARS) <= 0:
        return text
    return f"{text[:_MAX_TEXT_CHARS]}\n… {omitted_count:,} more characters; see `agentkit runs export`."
