"""The record of runs: traces and audit log in one SQLite file. `Recorder` writes it; this reads it."""

import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from agentkit.errors import UsageError
from agentkit.history import read_messages
from agentkit.messages import Message, Provenance
from agentkit.paths import data_dir
from agentkit.runs.database import Database
from agentkit.runs.masking import MASK, iterate_scalars, mask_metadata_credentials
from agentkit.runs.migrations import MIGRATIONS
from agentkit.runs.state import RunState
from agentkit.runs.summary import escape_surrogates
from agentkit.runs.transcript import close_conversation, rebuild_messages

_SUMMARY_COLUMNS = (
    "id, started, ended, status, model, caller, task, answer, tools, tokens, previous_run, replay_of"
)
_CONVERSATION_QUERY = f"""
    WITH RECURSIVE
    earlier AS (
        SELECT * FROM runs WHERE n = :row
        UNION SELECT runs.* FROM earlier JOIN runs
        ON runs.id = earlier.previous_run AND runs.caller IN (earlier.caller, 'null')),
    later AS (
        SELECT * FROM runs WHERE n = :row
        UNION SELECT runs.* FROM later JOIN runs ON runs.n = (
            SELECT max(n) FROM runs AS successor
            WHERE successor.previous_run = later.id AND later.caller IN (successor.caller, 'null')))
    SELECT {_SUMMARY_COLUMNS} FROM (SELECT * FROM earlier UNION SELECT * FROM later) ORDER BY n"""


@dataclass(frozen=True, slots=True)
class Summary:
    """A run as it appears in a list. `task` and `answer` may be cut short; the events hold them whole."""

    id: str
    started: float
    ended: float | None
    status: str
    """A stop reason, or "error", "interrupted", or "unfinished" for a run that is going or was killed."""
    model: str
    caller: Any
    task: str
    answer: str
    tools: list[str]
    tokens: int
    previous_run: str | None = None
    """The run whose conversation this one continues."""
    replay_of: str | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """A whole run. Each event is the JSON form of its class, with its `kind` and the time `at`."""

    summary: Summary
    setup: dict[str, Any]
    metadata: dict[str, Any]
    events: list[dict[str, Any]]
    approval: str | None
    """The id of the approval that it waits for."""
    format: int = len(MIGRATIONS)

    def of_kind(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["kind"] == kind]

    def opening(self) -> list[Message]:
        """Return the conversation that the run began with."""
        return self._add_provenance(read_messages(self.events[0]["messages"]), self.summary.previous_run)

    def messages(self) -> list[Message]:
        """Return the conversation as the run left it, with secrets masked."""
        added = rebuild_messages(self.events, is_waiting=self.approval is not None)
        return self._add_provenance([*self.opening(), *added], self.summary.id)

    def get_followup_messages(self) -> list[Message]:
        """Return the history for the user's next message. An unanswered request is removed or closed."""
        return close_conversation(self.messages())

    @staticmethod
    def _add_provenance(messages: list[Message], run_id: str | None) -> list[Message]:
        def is_masked(message: Message) -> bool:
            texts = iterate_scalars([message.content, *(call.arguments for call in message.calls)])
            return any(MASK in text for text in texts)

        return [replace(item, provenance=Provenance(run_id, is_masked=is_masked(item))) for item in messages]


class Store:
    """Opens `path`, else the file named by AGENTKIT_STORE, else `runs.db` in the user's data directory."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = Path(path or os.environ.get("AGENTKIT_STORE") or data_dir() / "runs.db").expanduser()
        self.database = Database(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def runs(
        self, *, search: str = "", status: str | None = None, before: str | None = None, limit: int = 20
    ) -> list[Summary]:
        """List runs, newest first, from the one before the run `before`.

        Every word of `search` must be in the task, answer, caller, model, id, or a call's name,
        arguments or result.
        """
        words = escape_surrogates(search).casefold().split()[:32]
        conditions = {"status = :status": status, "n < (SELECT n FROM runs WHERE id = :before)": before}
        where = [sql for sql, value in conditions.items() if value]
        where += [f"instr(search, :w{n})" for n in range(len(words))]
        values = {"status": status, "before": before, "limit": limit}
        values |= {f"w{n}": word for n, word in enumerate(words)}
        condition = " AND ".join(where) or "1"
        query = f"SELECT {_SUMMARY_COLUMNS} FROM runs WHERE {condition} ORDER BY n DESC LIMIT :limit"
        with self.database.read() as db:
            return [_to_summary(row) for row in db.execute(query, values)]

    def get(self, run: str) -> Record:
        """Read a run, given its id, the start of its id, or "last"."""
        with self.database.read() as db:
            return _read_record(db, _find_row(db, run))

    def list_conversation(self, run: str) -> list[Summary]:
        """List the conversation that `run` is in, oldest first. At a fork, the newest branch is followed."""
        with self.database.read() as db:
            return [_to_summary(row) for row in db.execute(_CONVERSATION_QUERY, {"row": _find_row(db, run)})]

    def records(self) -> Iterator[Record]:
        """Read every run, oldest first, one at a time."""
        n = 0
        while True:
            with self.database.read() as db:
                (n,) = db.execute("SELECT min(n) FROM runs WHERE n > ?", (n,)).fetchone()
                if n is None:
                    return
                record = _read_record(db, n)
            yield record

    def waiting(self, approval: str) -> RunState:
        """Read the run that waits for this approval, with its secrets."""
        with self.database.read() as db:
            query = "SELECT progress, metadata FROM held JOIN runs ON run = n WHERE approval = ?"
            row = db.execute(query, (escape_surrogates(approval),)).fetchone()
        if row is None:
            raise make_not_waiting_error(approval)
        return RunState.from_json({"metadata": json.loads(row[1])} | json.loads(row[0]), approval)

    def delete(self, *runs: str, started_before: float | None = None) -> int:
        """Erase these runs, and those that started before a time. Return their count."""
        with self.database.write() as db:
            found = [(_find_row(db, run),) for run in runs]
            count = db.executemany("DELETE FROM runs WHERE n = ?", found).rowcount
            if started_before is not None:
                count += db.execute("DELETE FROM runs WHERE started < ?", (started_before,)).rowcount
            drop_unused_setups(db)
        self.database.truncate_wal()
        return count


def make_not_waiting_error(approval: str) -> UsageError:
    return UsageError(
        f"No call waits for the approval {approval!r}: it has been decided, or never existed. "
        "`agentkit runs show RUN` gives a waiting run's approval."
    )


def drop_unused_setups(db: sqlite3.Connection, digest: str | None = None) -> None:
    """Delete the setups that no run refers to, or only the one with `digest`."""
    query = "DELETE FROM setups WHERE NOT EXISTS (SELECT 1 FROM runs WHERE setup = digest)"
    if digest is None:
        db.execute(query)
    else:
        db.execute(f"{query} AND digest = ?", (digest,))


def _find_row(db: sqlite3.Connection, run: str) -> int:
    if run == "last":
        rows = db.execute("SELECT n FROM runs ORDER BY n DESC LIMIT 1").fetchall()
    else:
        query = "SELECT n FROM runs WHERE id >= :start AND id < :start || '~' LIMIT 2"
        rows = db.execute(query, {"start": escape_surrogates(run.lower())}).fetchall() if run else []
    if len(rows) > 1:
        raise UsageError(f"Several runs start with {run!r}. Give more of the id.")
    if not rows:
        raise UsageError(f"There is no run {run!r}. See `agentkit runs list`.")
    return int(rows[0][0])


def _to_summary(row: Any) -> Summary:
    id, started, ended, status, model, caller, task, answer, tools, *rest = row
    return Summary(id, started, ended, status, model, json.loads(caller), task, answer, tools.split(), *rest)


def _read_record(db: sqlite3.Connection, n: int) -> Record:
    *summary, setup, metadata, approval = db.execute(
        f"SELECT {_SUMMARY_COLUMNS}, data, metadata, approval FROM runs"
        " JOIN setups ON digest = setup LEFT JOIN held ON run = n WHERE n = ?",
        (n,),
    ).fetchone()
    rows = db.execute("SELECT at, data FROM events WHERE run = ? ORDER BY n", (n,))
    events = [{**json.loads(data), "at": at} for at, data in rows]
    metadata = mask_metadata_credentials(json.loads(metadata))  # Format 1 stored them.
    return Record(_to_summary(summary), json.loads(setup), metadata, events, approval)
