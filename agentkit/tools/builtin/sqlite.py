"""The `query_database` tool: read-only SQL on one SQLite file."""

import os
import sqlite3
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from agentkit.errors import ToolError, UsageError
from agentkit.tools.definition import Tool

_READ_ACTIONS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
# Full-text tables read data_version internally.
_READ_PRAGMAS = {"table_info", "table_xinfo", "foreign_key_list", "data_version"}
# The first two bound the memory of a row. The third bounds one LIKE, which the timeout cannot interrupt.
_LIMITS = {
    sqlite3.SQLITE_LIMIT_LENGTH: 1_000_000,
    sqlite3.SQLITE_LIMIT_COLUMN: 250,
    sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH: 500,
}
_MAX_VALUE_CHARS = 1000
_MAX_SCHEMA_CHARS = 6000
_INSTRUCTIONS_PER_TIMEOUT_CHECK = 100
_SCHEMA_QUERY = """
    SELECT name, sql FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
"""


def make_sqlite_tool(database: str | os.PathLike[str], *, max_rows: int = 50, timeout: float = 5) -> Tool:
    """Return a tool that queries the file `database`. Its description contains the database's schema."""
    if max_rows < 1 or not timeout > 0:
        raise UsageError(f"max_rows and timeout must be positive, not {max_rows} and {timeout}.")
    path = Path(database).expanduser().resolve()
    try:
        with closing(_connect(path, timeout)) as connection:
            schema = _describe_schema(connection)
    except sqlite3.Error as error:
        raise UsageError(f"Cannot open {database} as a SQLite database: {error}.") from None

    def query_database(sql: str) -> dict[str, Any]:
        try:
            # One connection per call, since read-only calls run concurrently in worker threads.
            with closing(_connect(path, timeout)) as connection:
                _restrict_connection(connection, timeout)
                cursor = connection.execute(sql)
                if cursor.description is None:
                    raise ToolError("sql must be a SELECT statement.")
                names = _get_unique_names([column[0] for column in cursor.description])
                rows = [
                    dict(zip(names, map(_convert_value, row), strict=True))
                    for row in islice(cursor, max_rows + 1)
                ]
        except sqlite3.Error as error:
            raise ToolError(_describe_error(error, timeout)) from None
        if len(rows) > max_rows:
            return {"truncated": f"Only the first {max_rows} rows are shown.", "rows": rows[:max_rows]}
        return {"rows": rows}

    return Tool(
        "query_database",
        f"Run one SQLite SELECT statement on the database and return the rows. {schema}",
        {
            "properties": {"sql": {"type": "string", "description": "The SELECT statement."}},
            "required": ["sql"],
        },
        query_database,
        read_only=True,
    )


def _connect(path: Path, timeout: float) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=timeout, uri=True, autocommit=True)
    connection.text_factory = lambda data: data.decode("utf-8", "replace")
    return connection


def _describe_schema(connection: sqlite3.Connection) -> str:
    tables = dict(connection.execute(_SCHEMA_QUERY))
    statements = "".join(f"\n{sql};" for sql in tables.values())
    if len(statements) <= _MAX_SCHEMA_CHARS:
        return f"The schema is:{statements}"
    return f"PRAGMA table_info(name) lists a table's columns. The tables are: {', '.join(tables)}."


def _restrict_connection(connection: sqlite3.Connection, timeout: float) -> None:
    connection.execute(_SCHEMA_QUERY).close()  # Parses the schema before the column limit applies to it.
    for category, limit in _LIMITS.items():
        connection.setlimit(category, limit)
    # By default SQLite reads a misspelt "column" as a string, which gives a wrong result and no error.
    connection.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, False)
    # mode=ro alone would still allow ATTACH, VACUUM INTO and temporary tables.
    connection.set_authorizer(_authorize_action)
    deadline = time.monotonic() + timeout
    connection.set_progress_handler(lambda: time.monotonic() > deadline, _INSTRUCTIONS_PER_TIMEOUT_CHECK)


def _authorize_action(action: int, name: str | None, *_: str | None) -> int:
    is_allowed = (
        action in _READ_ACTIONS
        or (action == sqlite3.SQLITE_PRAGMA and (name or "").lower() in _READ_PRAGMAS)
        # Opening a virtual table such as json_each reports this action, but writes nothing.
        or (action == sqlite3.SQLITE_UPDATE and name == "sqlite_master")
    )
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _describe_error(error: sqlite3.Error, timeout: float) -> str:
    code = getattr(error, "sqlite_errorcode", None)
    if code == sqlite3.SQLITE_INTERRUPT:
        return f"The query exceeded the timeout of {timeout} seconds."
    if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY):
        return "The database is read-only and was not changed. Only SELECT statements are allowed."
    return f"The query failed: {error}"


def _get_unique_names(names: list[str]) -> list[str]:
    """Number repeated column names, which a join produces, so that no value is lost from a row."""
    unique: dict[str, None] = {}
    for index, name in enumerate(names, 1):
        while name in unique:
            name = f"{name}_{index}"
        unique[name] = None
    return list(unique)


def _convert_value(value: Any) -> Any:
    if isinstance(value, bytes):
        return f"[BLOB of {len(value)} bytes]"
    if isinstance(value, str) and len(value) > _MAX_VALUE_CHARS:
        return f"{value[:_MAX_VALUE_CHARS]}[truncated from {len(value)} characters]"
    return value
