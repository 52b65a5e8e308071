"""Rate limits, counted in the store so that they hold across processes and restarts."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from agentkit.history import plain
from agentkit.runs.store import Store


class Limit(Protocol):
    @property
    def rate(self) -> str: ...
    @property
    def tool(self) -> str | None: ...
    @property
    def per_caller(self) -> bool: ...
    @property
    def calls(self) -> int: ...
    @property
    def seconds(self) -> int: ...


class RateLimiter:
    def __init__(self, store: Store, limits: Sequence[Limit]) -> None:
        self._database, self._limits = store.database, limits

    def find_exceeded_rate(self, tool: str, caller: Any) -> str | None:
        """Return a rate that this call would exceed, if any."""
        with self._database.read() as db:
            return self._find_exceeded_rate(db, tool, caller)

    def acquire_slot(self, tool: str, caller: Any) -> str | None:
        """Count this call against every rate, or count nothing and return a rate that it would exceed."""
        with self._database.write() as db:
            if rate := self._find_exceeded_rate(db, tool, caller):
                return rate
            now = time.time()
            db.execute("DELETE FROM hits WHERE expires <= ?", (now,))
            hits = {key: now + limit.seconds for key, limit in self._list_counters(tool, caller)}
            db.executemany("INSERT INTO hits VALUES (?, ?)", hits.items())
        return None

    def _find_exceeded_rate(self, db: sqlite3.Connection, tool: str, caller: Any) -> str | None:
        for key, limit in self._list_counters(tool, caller):
            query = "SELECT count(*) FROM hits WHERE key = ? AND expires > ?"
            if db.execute(query, (key, time.time())).fetchone()[0] >= limit.calls:
                return limit.rate
        return None

    def _list_counters(self, tool: str, caller: Any) -> Iterator[tuple[str, Limit]]:
        for limit in self._limits:
            if limit.tool in (None, tool):
                caller_key = [plain(caller)] if limit.per_caller else []
                yield json.dumps([limit.tool, limit.seconds, *caller_key], sort_keys=True), limit
