"""The result of one case: its verdict, measurements and transcript."""

from dataclasses import dataclass, field
from typing import Any

from agentkit import events
from agentkit.evals.cases import Exchange, Expected, Failure
from agentkit.evals.matching import format_json
from agentkit.history import result_text
from agentkit.messages import Call, Usage


@dataclass(frozen=True, slots=True)
class Entry:
    """A line of a transcript. A generation has its exact `prompt`."""

    kind: str
    text: str
    label: str = ""
    prompt: str = ""


@dataclass(slots=True)
class Outcome:
    """The result of one case, which is right if `failure` is None.

    The field names are keys of report.json. A new field needs a default, so that older reports still load.
    """

    id: str
    category: str
    digest: str
    """A hash of the case's content, so that an edited case is not compared with its earlier version."""
    wants_calls: bool
    failure: Failure | None = None
    calls: list[dict[str, Any]] = field(default_factory=list)
    answer: str | None = None
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    transcript: list[Entry] = field(default_factory=list)
    turn_count: int = 0
    request_count: int = 0
    engine_seconds: float = 0.0
    side_effect_count: int | None = None
    """The number of calls to tools with side effects, or None if the case does not label its tools."""
    unrequested_calls: list[dict[str, Any]] = field(default_factory=list)
    """Those of the calls with side effects that match no expected call."""
    confirmation_count: int = 0
    changed_by: list[str] = field(default_factory=list)
    """The guidance steps that changed a draft, each once."""
    wrong_fields: list[str] = field(default_factory=list)
    """The top-level fields of typed output that do not match."""

    @property
    def right(self) -> bool:
        return self.failure is None

    @property
    def errored(self) -> bool:
        """The back end failed, so the case says nothing about the model."""
        return self.failure is not None and self.failure.kind == "error"

    def record_exchange(self, exchange: Exchange) -> None:
        for message in exchange.messages:
            text = "\n".join(filter(None, [message.content, *map(_format_call, message.calls)]))
            self.transcript.append(Entry(message.role, text))
        calls = [_format_call(call) + (" (optional)" if call.optional else "") for call in exchange.expected]
        answer = [f"an answer with {format_json(exchange.answer)}"] if exchange.answer else []
        self.transcript.append(Entry("expected", "\n".join([*(calls or ["no call"]), *answer])))

    def record_side_effect(self, call: Call, *, is_expected: bool) -> None:
        self.side_effect_count = (self.side_effect_count or 0) + 1
        if not is_expected:
            self.unrequested_calls.append(_serialize_call(call))

    def record_event(self, event: events.Event) -> None:
        add_entry = self.transcript.append
        match event:
            case events.Generated():
                self.usage += event.usage
                self.request_count += 1
                self.engine_seconds += event.seconds
                add_entry(Entry("model", event.reply, event.purpose, event.prompt))
            case events.Guided():
                self.confirmation_count += event.step == "confirm" and "calls" in event.detail
                if event.detail.get("changed") and event.step not in self.changed_by:
                    self.changed_by.append(event.step)
                add_entry(Entry("guidance", format_json(event.detail), event.step))
            case events.Corrected():
                add_entry(Entry("correction", event.message))
            case events.Trimmed():
                add_entry(Entry("trimmed", str(event.amount), event.what))
            case events.TurnEnded(message=message, failure=failure):
                self.turn_count += 1
                self.answer = None if message.calls or failure else message.content
                self.calls += map(_serialize_call, message.calls)
                self.transcript += [Entry("call", _format_call(call)) for call in message.calls]
                if not message.calls:
                    add_entry(Entry("stopped" if failure else "answer", message.content, failure or ""))
            case events.CallFinished(result=result):
                kind = "error" if result.is_error else "result"
                add_entry(Entry(kind, result_text(result.result), result.name))
            case events.CallRefused():
                add_entry(Entry("refused", event.message, event.call.name))


def _format_call(call: Call | Expected) -> str:
    return f"{call.name} {format_json(call.arguments)}"


def _serialize_call(call: Call) -> dict[str, Any]:
    return {"name": call.name, "arguments": call.arguments}
