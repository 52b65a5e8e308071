"""Write a run into the store as it happens.

The dispatcher is a generator, so it is suspended until its last event has been written.
A call therefore cannot run before its record exists, nor an approved one before its claim has succeeded.
"""

import hashlib
import json
import sqlite3
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from copy import deepcopy
from functools import partial
from typing import Any

from agentkit.errors import AgentkitError
from agentkit.events import (
    ApprovalDecided,
    ApprovalRequested,
    CallFound,
    CallStarted,
    Event,
    Reasoning,
    RunEnded,
    RunStarted,
    Text,
)
from agentkit.history import plain
from agentkit.runs.database import StoreError
from agentkit.runs.encoding import encode
from agentkit.runs.masking import SecretRedactor, map_strings, mask_metadata_credentials, mask_url_credentials
from agentkit.runs.state import RunState
from agentkit.runs.store import Store, drop_unused_setups, make_not_waiting_error
from agentkit.runs.summary import SummaryBuilder, escape_surrogates, rebuild_summary
from agentkit.threads import in_thread

# A run, the runs before it in its conversation, and the inner runs and replays of any of those. A link is
# followed only to the same caller's run or an anonymous one, since a history can come from a client.
_CONVERSATION_ROWS = """
    WITH RECURSIVE
    ancestors AS (
        SELECT n, id, caller, previous_run FROM runs WHERE id = ?
        UNION SELECT runs.n, runs.id, runs.caller, runs.previous_run FROM runs JOIN ancestors
        ON runs.id = ancestors.previous_run AND runs.caller IN (ancestors.caller, 'null')),
    related AS (
        SELECT n, id FROM ancestors
        UNION SELECT runs.n, runs.id FROM runs JOIN related ON runs.parent_run = related.id
        UNION SELECT runs.n, runs.id FROM runs JOIN related ON runs.replay_of = related.id)
    SELECT n FROM related"""


class Recorder:
    """Records one run. Writes happen off the event loop, since another process can hold the write lock.

    `get_setup` returns the model's name and the agent's setup, which are complete once the model has been
    reached. `parent_run` is the run whose tool started this one.
    """

    def __init__(
        self,
        store: Store,
        state: RunState,
        redactor: SecretRedactor,
        get_setup: Callable[[], tuple[str, dict[str, Any]]],
        *,
        parent_run: str | None = None,
        replay_of: str | None = None,
    ) -> None:
        self._database, self._state, self._redactor = store.database, state, redactor
        self._get_setup, self._parent_run, self._replay_of = get_setup, parent_run, replay_of
        self._saved_setup: tuple[str, dict[str, Any]] | None = None
        self._summary: SummaryBuilder | None = None
        self._reasoning: list[str] = []
        # A write outlives a cancelled wait for it. The queue and the lock keep later writes behind it.
        self._queue: deque[tuple[float, Event]] = deque()
        self._lock = threading.Lock()
        self._owns_record = False  # While a run waits for approval, whoever decides it first owns the record.

    async def record_events(self, events: AsyncGenerator[Event]) -> AsyncGenerator[Event]:
        try:
            async with aclosing(events):
                async for event in events:
                    if self._enqueue(event):
                        await in_thread(self._flush)
                    if isinstance(event, RunStarted | ApprovalDecided):
                        self._listen_for_secrets()
                    yield event
        except BaseException as error:
            with suppress(AgentkitError):  # The original error is the more informative one.
                await in_thread(partial(self._record_failure, error))
            raise

    def _listen_for_secrets(self) -> None:
        if self._mask_stored_runs not in self._redactor.listeners:
            self._redactor.listeners.append(self._mask_stored_runs)

    def _enqueue(self, event: Event) -> bool:
        """Return whether the queue must be written before the run continues."""
        if isinstance(event, Reasoning):
            self._reasoning.append(event.text)
        if isinstance(event, Text | Reasoning) or (isinstance(event, RunEnded) and event.run.pending):
            return False  # The raw reply holds the text.
        self._enqueue_reasoning()
        if isinstance(event, CallFound):  # It is written with its reply, after a listener has seen it.
            self._queue.append((time.time(), deepcopy(event)))
            return False
        self._queue.append((time.time(), event))
        return True

    def _enqueue_reasoning(self) -> None:
        if self._reasoning:
            self._queue.append((time.time(), Reasoning("".join(self._reasoning))))
            self._reasoning.clear()

    def _flush(self) -> None:
        with self._lock:
            entries = [self._queue.popleft() for _ in range(len(self._queue))]
            if not entries:
                return
            last = entries[-1][1]
            with self._database.write(durable=isinstance(last, ApprovalRequested | ApprovalDecided)) as db:
                status = self._apply_event(db, last)
                self._insert_events(db, [(at, encode(event)) for at, event in entries], status)
            self._owns_record = not isinstance(last, ApprovalRequested | RunEnded)
            if isinstance(last, ApprovalDecided):
                self._database.truncate_wal()  # It still holds the unmasked state.

    def _record_failure(self, error: BaseException) -> None:
        self._enqueue_reasoning()
        self._flush()
        if self._owns_record:
            status = "error" if isinstance(error, Exception) else "interrupted"
            data = {"kind": "run_failed", "status": status, "error": mask_url_credentials(str(error))}
            with self._database.write() as db:
                self._insert_events(db, [(time.time(), data)], status)

    def _apply_event(self, db: sqlite3.Connection, event: Event) -> str | None:
        """Make the event's changes outside the table `events`. Return the run's new status, if any."""
        state = self._state
        match event:
            case RunStarted():
                model, setup = self._saved_setup = self._get_setup()
                metadata = mask_metadata_credentials(plain(state.metadata))
                db.execute(
                    "INSERT INTO runs (id, started, status, task, search, model, caller, setup, metadata,"
                    " previous_run, parent_run, replay_of) VALUES (?, ?, '', '', '', ?, ?, ?, ?, ?, ?, ?)",
                    (
                        event.id,
                        time.time(),
                        _format_model_name(model),
                        json.dumps(plain(state.caller)),
                        self._save_setup(db, setup),
                        self._mask_metadata(metadata),
                        state.previous_run and escape_surrogates(state.previous_run),
                        self._parent_run,
                        self._replay_of,
                    ),
                )
            case ApprovalRequested(approval):
                state.secrets = sorted(self._redactor.values)
                values = (approval.id, self._get_row(db), json.dumps(state.to_json()))
                db.execute("INSERT INTO held VALUES (?, ?, ?)", values)
                return "approval"
            case ApprovalDecided(approval):
                if not db.execute("DELETE FROM held WHERE approval = ?", (approval.id,)).rowcount:
                    raise make_not_waiting_error(approval.id)
            case CallStarted():
                pass
            case RunEnded(run):
                return run.stop_reason
            case _:
                return None
        return "unfinished"

    def _insert_events(
        self, db: sqlite3.Connection, entries: list[tuple[float, dict[str, Any]]], status: str | None
    ) -> None:
        row = self._get_row(db)
        summary = self._summary = self._summary or SummaryBuilder.from_stored_events(db, row)
        for at, data in entries:
            masked = self._redactor.mask_json(data)
            db.execute("INSERT INTO events (run, at, data) VALUES (?, ?, ?)", (row, at, json.dumps(masked)))
            summary.add_event(masked)
        # A resumed run has no saved setup, and keeps the one that it started with.
        if self._saved_setup and self._get_setup() is not self._saved_setup:
            model, setup = self._saved_setup = self._get_setup()
            (old_digest,) = db.execute("SELECT setup FROM runs WHERE n = ?", (row,)).fetchone()
            values = (_format_model_name(model), self._save_setup(db, setup), row)
            db.execute("UPDATE runs SET model = ?, setup = ? WHERE n = ?", values)
            drop_unused_setups(db, old_digest)
        if status is not None:
            ended = None if status in ("unfinished", "approval") else time.time()
            tokens = self._state.usage.prompt_tokens + self._state.usage.completion_tokens
            db.execute(
                "UPDATE runs SET status = ?, ended = ?, tokens = ? WHERE n = ?", (status, ended, tokens, row)
            )
            summary.save_columns(db, row)

    def _get_row(self, db: sqlite3.Connection) -> int:
        row = db.execute("SELECT n FROM runs WHERE id = ?", (self._state.id,)).fetchone()
        if row is None:
            raise StoreError(f"The run {self._state.id} was deleted from the record, so it stops here.")
        return int(row[0])

    def _save_setup(self, db: sqlite3.Connection, setup: dict[str, Any]) -> str:
        data = json.dumps(setup | {"system": self._redactor.mask_json(setup["system"])})
        digest = hashlib.sha256(data.encode()).hexdigest()[:32]
        db.execute("INSERT OR IGNORE INTO setups VALUES (?, ?)", (digest, data))
        return digest

    def _mask_metadata(self, metadata: dict[str, Any]) -> str:
        """`agent` and `replay_of` identify, and must stay comparable."""
        identifiers = {key: metadata[key] for key in ("agent", "replay_of") if key in metadata}
        return json.dumps(map_strings(self._redactor.mask_text, metadata) | identifiers)

    async def _mask_stored_runs(self) -> None:
        """Mask what this conversation stored before a value was known to be secret."""

        def mask_rows() -> None:
            with self._database.write() as db:
                for (row,) in db.execute(_CONVERSATION_ROWS, (self._state.id,)).fetchall():
                    self._mask_row(db, row)
                drop_unused_setups(db)
                self._summary = None
            self._database.truncate_wal()

        if (
            self._owns_record or not self._database.is_closed
        ):  # A finished inner run may have closed its store.
            await in_thread(mask_rows)

    def _mask_row(self, db: sqlite3.Connection, row: int) -> None:
        for event_row, data in db.execute("SELECT n, data FROM events WHERE run = ?", (row,)).fetchall():
            if (masked := json.dumps(self._redactor.mask_json(json.loads(data)))) != data:
                db.execute("UPDATE events SET data = ? WHERE n = ?", (masked, event_row))
        query = "SELECT data, metadata FROM runs JOIN setups ON digest = setup WHERE n = ?"
        setup, metadata = map(json.loads, db.execute(query, (row,)).fetchone())
        values = (self._save_setup(db, setup), self._mask_metadata(metadata), row)
        db.execute("UPDATE runs SET setup = ?, metadata = ? WHERE n = ?", values)
        rebuild_summary(db, row)


def _format_model_name(name: str) -> str:
    return escape_surrogates(mask_url_credentials(name))
