"""The columns of `runs` that lists and searches read. They are derived from the masked events."""

import json
import sqlite3
from dataclasses import dataclass, field
from typing import Any, Self

from agentkit.history import result_text

# Lists and searches read every row of `runs`, so the rows stay small.
_MAX_FIELD_CHARS = 1000
_MAX_CALLS_CHARS = 8000


@dataclass(slots=True)
class SummaryBuilder:
    task: str = ""
    answer: str = ""
    tools: list[str] = field(default_factory=list)
    calls_text: str = ""

    @classmethod
    def from_stored_events(cls, db: sqlite3.Connection, row: int) -> Self:
        builder = cls()
        for (data,) in db.execute("SELECT data FROM events WHERE run = ? ORDER BY n", (row,)):
            builder.add_event(json.loads(data))
        return builder

    def add_event(self, event: dict[str, Any]) -> None:
        match event:
            case {"kind": "run_started", "messages": messages}:
                task = next((item["content"] for item in reversed(messages) if item["role"] == "user"), "")
                self.task = task[:_MAX_FIELD_CHARS]
            case {"kind": "call_started", "call": call}:
                self.tools.append(call["name"])
                self._add_call_text(call["arguments"])
            case {"kind": "call_finished", "result": result}:
                self._add_call_text(result["result"])
            case {"kind": "run_ended", "answer": str(answer)}:
                self.answer = answer[:_MAX_FIELD_CHARS]

    def save_columns(self, db: sqlite3.Connection, row: int) -> None:
        columns = [self.task, self.answer, " ".join(dict.fromkeys(self.tools))]
        identity = db.execute("SELECT id, model, caller FROM runs WHERE n = ?", (row,)).fetchone()
        search = " ".join([*identity, *columns, self.calls_text]).casefold()
        db.execute(
            "UPDATE runs SET task = ?, answer = ?, tools = ?, search = ? WHERE n = ?",
            (*map(escape_surrogates, [*columns, search]), row),
        )

    def _add_call_text(self, value: Any) -> None:
        self.calls_text = f"{self.calls_text} {result_text(value)[:_MAX_FIELD_CHARS]}"[:_MAX_CALLS_CHARS]


def rebuild_summary(db: sqlite3.Connection, row: int) -> None:
    SummaryBuilder.from_stored_events(db, row).save_columns(db, row)


def escape_surrogates(text: str) -> str:
    """SQLite rejects lone surrogates."""
    return text.encode(errors="backslashreplace").decode()
