"""The query tool on a temporary database that is built from shop.sql."""

import atexit
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from agentkit.tools.builtin.sqlite import make_sqlite_tool

database_path = Path(tempfile.mkdtemp()) / "shop.db"
atexit.register(shutil.rmtree, database_path.parent)
with closing(sqlite3.connect(database_path)) as connection:
    connection.executescript(Path(__file__).with_name("shop.sql").read_text("utf-8"))

query_database = make_sqlite_tool(database_path)
