"""The format of the record. Its version is the number of `MIGRATIONS` applied: append, and never edit."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable

from agentkit.runs.summary import rebuild_summary


def format_agent_id(directory: str, tool_specs: Iterable[str]) -> str:
    """Identify an agent of the command line, whatever the order and spelling of its `--tools`."""
    return f"{directory}: {' '.join(sorted(set(map(os.path.normpath, tool_specs))))}"


def _upgrade_runs_to_format_2(db: sqlite3.Connection) -> None:
    for row, data in db.execute("SELECT n, metadata FROM runs").fetchall():
        match metadata := json.loads(data):
            case {"agent": str(), "folder": str(directory), "options": {"tools": list(specs)}}:
                metadata["agent"] = format_agent_id(directory, map(str, specs))
                db.execute("UPDATE runs SET metadata = ? WHERE n = ?", (json.dumps(metadata), row))
            case {"replay_of": str(original)}:
                db.execute("UPDATE runs SET replay_of = ? WHERE n = ?", (original, row))
        rebuild_summary(db, row)


MIGRATIONS: list[tuple[str | Callable[[sqlite3.Connection], None], ...]] = [
    (
        "CREATE TABLE setups (digest TEXT PRIMARY KEY, data TEXT NOT NULL)",
        """CREATE TABLE runs (
            n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, started REAL NOT NULL, ended REAL,
            status TEXT NOT NULL, model TEXT NOT NULL, caller TEXT NOT NULL, task TEXT NOT NULL,
            answer TEXT NOT NULL DEFAULT '', tools TEXT NOT NULL DEFAULT '',
            tokens INTEGER NOT NULL DEFAULT 0, search TEXT NOT NULL, setup TEXT NOT NULL,
            metadata TEXT NOT NULL)""",
        "CREATE INDEX runs_by_status ON runs (status)",
        "CREATE INDEX runs_by_setup ON runs (setup)",
        """CREATE TABLE events (
            n INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            at REAL NOT NULL, data TEXT NOT NULL)""",
        "CREATE INDEX events_by_run ON events (run)",
        """CREATE TABLE held (
            approval TEXT PRIMARY KEY, run INTEGER NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE,
            progress TEXT NOT NULL)""",
        "CREATE TABLE hits (key TEXT NOT NULL, expires REAL NOT NULL)",
        "CREATE INDEX hits_by_key ON hits (key, expires)",
        "CREATE INDEX hits_by_age ON hits (expires)",
    ),
    (
        "ALTER TABLE runs ADD COLUMN previous_run TEXT",
        "ALTER TABLE runs ADD COLUMN parent_run TEXT",
        "ALTER TABLE runs ADD COLUMN replay_of TEXT",
        "CREATE INDEX runs_by_previous ON runs (previous_run) WHERE previous_run IS NOT NULL",
        "CREATE INDEX runs_by_parent ON runs (parent_run) WHERE parent_run IS NOT NULL",
        "CREATE INDEX runs_by_original ON runs (replay_of) WHERE replay_of IS NOT NULL",
        """CREATE TRIGGER relink_conversation AFTER DELETE ON runs BEGIN
            UPDATE runs SET previous_run = old.previous_run WHERE previous_run = old.id; END""",
        _upgrade_runs_to_format_2,
    ),
]
