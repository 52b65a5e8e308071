import sqlite3
from contextlib import closing

import pytest

from agentkit import ToolError, UsageError
from agentkit.tools.builtin.sqlite import make_sqlite_tool

COUNTER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


def create_database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return create_database(
        tmp_path / "my data #1.db",
        """
        CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT);
        INSERT INTO items VALUES (1, 'mug'), (2, 'café');
        CREATE VIEW names AS SELECT name FROM items;
        CREATE VIRTUAL TABLE notes USING fts5(body);
        INSERT INTO notes VALUES ('blue mug');
        """,
    )


def test_description_contains_schema(database):
    query = make_sqlite_tool(database)
    assert "items (id INTEGER PRIMARY KEY, name TEXT)" in query.description
    assert query.read_only is True


def test_large_schema_lists_table_names(tmp_path):
    columns = ", ".join(f"column_{index}" for index in range(700))
    query = make_sqlite_tool(create_database(tmp_path / "wide.db", f"CREATE TABLE wide ({columns})"))
    assert query.description.endswith("The tables are: wide.")
    assert query("SELECT count(column_699) AS n FROM wide") == {"rows": [{"n": 0}]}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select name from items where id = 2;", [{"name": "café"}]),
        ("SELECT * FROM names WHERE name = 'none'", []),
        ("SELECT a.id, b.id FROM items a JOIN items b ON a.id < b.id", [{"id": 1, "id_2": 2}]),
        ("SELECT value FROM json_each('[7]')", [{"value": 7}]),
        ("SELECT body FROM notes WHERE notes MATCH 'blue'", [{"body": "blue mug"}]),
        ("SELECT name FROM pragma_table_info('names')", [{"name": "name"}]),
        ("SELECT x'00ff' AS data, NULL AS empty", [{"data": "[BLOB of 2 bytes]", "empty": None}]),
        (
            "SELECT printf('%.1001c', 'x') AS text",
            [{"text": "x" * 1000 + "[truncated from 1001 characters]"}],
        ),
    ],
)
def test_query_returns_rows(database, sql, expected):
    assert make_sqlite_tool(database)(sql) == {"rows": expected}


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM items",
        "UPDATE items SET name = 'x' RETURNING id",
        "WITH x AS (SELECT 3) INSERT INTO items SELECT *, 'y' FROM x",
        "DROP TABLE items",
        "CREATE TEMP TABLE copy AS SELECT * FROM items",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "PRAGMA journal_mode = WAL",
        "UPDATE sqlite_master SET sql = ''",
        "SELECT 1; DELETE FROM items",
        "BEGIN EXCLUSIVE",
        "-- only a comment",
    ],
)
def test_statement_other_than_select_is_rejected(database, sql):
    before = database.read_bytes()
    with pytest.raises(ToolError):
        make_sqlite_tool(database)(sql)
    assert database.read_bytes() == before
    assert list(database.parent.iterdir()) == [database]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ('SELECT "nme" FROM items', "no such column"),
        ("DELETE FROM items", "read-only"),
        ("SELECT zeroblob(2000000)", "too big"),
        (f"{COUNTER} SELECT count(*) FROM n", r"timeout of 0\.1 seconds"),
    ],
)
def test_error_names_cause(database, sql, expected):
    with pytest.raises(ToolError, match=expected):
        make_sqlite_tool(database, timeout=0.1)(sql)


def test_row_limit_is_reported_only_when_exceeded(database):
    query = make_sqlite_tool(database, max_rows=2)
    assert query(f"{COUNTER} SELECT i FROM n") == {
        "truncated": "Only the first 2 rows are shown.",
        "rows": [{"i": 1}, {"i": 2}],
    }
    assert "truncated" not in query("SELECT * FROM items")


def test_missing_or_invalid_database_is_usage_error(tmp_path):
    (tmp_path / "text.db").write_text("This is not a database file at all.")
    for name in "missing.db", "text.db":
        with pytest.raises(UsageError, match=name):
            make_sqlite_tool(tmp_path / name)
    assert not (tmp_path / "missing.db").exists()
