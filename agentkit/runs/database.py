"""The SQLite file behind the store: its permissions, its format and its transactions."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agentkit.errors import AgentkitError, UsageError
from agentkit.runs.migrations import MIGRATIONS

_APPLICATION_ID = 0x41474B54  # "AGKT"
_BUSY_TIMEOUT_SECONDS = 30


class StoreError(AgentkitError):
    """The record of runs could not be read or written."""


class _Connection(sqlite3.Connection):
    """Closes itself when collected, since `Agent(store=PATH)` opens a store that no caller can close."""

    _was_opened = False

    def __init__(self, path: Path) -> None:
        super().__init__(path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False)
        self._was_opened = True

    def __del__(self) -> None:
        if self._was_opened:
            self.close()


class Database:
    """Shared by threads. Other processes can have the same file open.

    Reads have a connection of their own, so they never queue behind a write that waits for another process.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = self._read_lock = threading.RLock()
        self.is_closed = False
        on_disk = str(path) != ":memory:"
        with self._lock_and_wrap_errors(self._lock):
            if on_disk:
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                # Closing a descriptor drops the process's SQLite locks, so only a new file is opened here.
                with suppress(FileExistsError):
                    os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
            self._db = self._reader = _Connection(path)
            try:
                self._initialize_schema(on_disk)
            except BaseException:
                self._db.close()
                raise
            if on_disk:
                self._reader, self._read_lock = _Connection(path), threading.RLock()

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        with self._lock_and_wrap_errors(self._read_lock), self._reader:
            self._reader.execute("BEGIN")
            yield self._reader

    @contextmanager
    def write(self, *, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """Any commit outlives the process. A durable one waits for the disk, and outlives a power cut."""
        with self._lock_and_wrap_errors(self._lock):
            self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield self._db

    def truncate_wal(self) -> None:
        """Empty the write-ahead log, which still holds the old pages of rows that were erased."""
        with self._lock_and_wrap_errors(self._lock):
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock, self._read_lock:
            self.is_closed = True
            self._reader.close()
            self._db.close()

    @contextmanager
    def _lock_and_wrap_errors(self, lock: threading.RLock) -> Iterator[None]:
        try:
            with lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"Cannot use the record of runs at {self.path}: {error}.") from error

    def _initialize_schema(self, on_disk: bool) -> None:
        with self.read():
            version = self._read_version()
        if on_disk:
            for file in (self.path, Path(f"{self.path}-wal"), Path(f"{self.path}-shm")):
                with suppress(FileNotFoundError):
                    if file.stat().st_mode & 0o077:
                        file.chmod(0o600)
            self._enable_wal()
        self._db.execute("PRAGMA foreign_keys = ON")
        self._db.execute("PRAGMA secure_delete = ON")
        if version < len(MIGRATIONS):
            with self.write() as db:
                for migration in MIGRATIONS[
                    self._read_version() :
                ]:  # Another process may have got here first.
                    for statement in migration:
                        if callable(statement):
                            statement(db)
                        else:
                            db.execute(statement)
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _read_version(self) -> int:
        application, version, tables = self._db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION_ID:
            raise UsageError(f"{self.path} is another program's database. Choose another path for the runs.")
        if version > len(MIGRATIONS):
            raise UsageError(
                f"{self.path} has format {version}, and this agentkit reads up to {len(MIGRATIONS)}. "
                "Upgrade agentkit."
            )
        return int(version)

    def _enable_wal(self) -> None:
        # This pragma fails at once, and does not wait, when two processes create the file together.
        deadline = time.monotonic() + _BUSY_TIMEOUT_SECONDS
        while True:
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
