"""The support desk's files. In a real system, this is the part to replace with your own services."""

import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from filelock import FileLock

from agentkit import UsageError
from agentkit.files import read_json, read_text

FORMAT = 1
PREFIXES = {"tickets": "TCK", "resets": "RST", "refunds": "RFD", "escalations": "ESC"}
_FIRST_NUMBER = 1042

_logger = logging.getLogger("agentkit")


class Desk:
    """Reads see the files as they are now. Writes are atomic across threads and processes."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._hold_lock():
            marker = self.folder / ".format"
            if not marker.exists():
                self._add_samples()
                self._write_atomically(marker, f"{FORMAT}\n")
            elif read_text(marker).strip() != str(FORMAT):
                raise UsageError(f"{self.folder} has a format that this agentkit cannot read. Upgrade it.")

    def statuses(self) -> dict[str, str]:
        path = self.folder / "status.json"
        data = read_json(path)
        if not isinstance(data, dict) or not all(isinstance(v, str | None) for v in data.values()):
            raise UsageError(f'{path} must give each service a status, as in {{"api": "operational"}}.')
        return {name.strip().lower(): status.strip(" .") for name, status in data.items() if status}

    def find_service(self, name: str) -> str | None:
        """Find the service that a phrase such as "the login service" stands for."""
        path = self.folder / "aliases.json"
        aliases = read_json(path) if path.exists() else {}
        if not isinstance(aliases, dict) or not all(isinstance(names, list) for names in aliases.values()):
            raise UsageError(f'{path} must list names for each service, as in {{"auth": ["login"]}}.')
        aliases = {service.strip().lower(): names for service, names in aliases.items()}
        for service in self.statuses():
            if any(
                _normalise_words(known) in _normalise_words(name)
                for known in [service, *aliases.get(service, [])]
            ):
                return service
        return None

    def customer(self, email: str) -> dict[str, Any] | None:
        return next(iter(self._find_rows("customers", "email", email)), None)

    def orders(self, email: str) -> list[dict[str, Any]]:
        rows = self._find_rows("orders", "customer", email)
        if any(type(row.get("id")) not in (str, int) for row in rows):
            raise UsageError('"id" of each order in orders.json must be a string or an integer.')
        return [row | {"id": str(row["id"]), "paid": self._parse_paid_amount(row)} for row in rows]

    def refunded(self, order_id: str) -> bool:
        return self._get_record_path("refunds", order_id).exists()

    def thread(self, ticket_id: str) -> dict[str, Any] | None:
        paths = [self._get_record_path(kind, ticket_id) for kind in ("tickets", "threads")]
        parts = [_read_thread(path) for path in paths if path.exists()]
        return {key: value for part in parts for key, value in part.items()} or None

    def add(self, kind: str, record: dict[str, Any], *, once_for: str | None = None) -> str | None:
        """Write a record under a new id. With `once_for`, give None if that key has a record already."""
        with self._hold_lock():
            if once_for and self._get_record_path(kind, once_for).exists():
                return None
            id = self._allocate_id(kind)
            header = {"format": FORMAT, "id": id, "created": datetime.now(UTC).isoformat(timespec="seconds")}
            self._write_atomically(
                self._get_record_path(kind, once_for or id), json.dumps(header | record, indent=2) + "\n"
            )
        return id

    def _allocate_id(self, kind: str) -> str:
        """Count in a file, so that an id is not used again after its record has been archived."""
        counter = self.folder / f".last-{kind}"
        number = read_json(counter) + 1 if counter.exists() else _FIRST_NUMBER
        while self._get_record_path(kind, f"{PREFIXES[kind]}-{number}").exists():
            number += 1
        self._write_atomically(counter, f"{number}\n")
        return f"{PREFIXES[kind]}-{number}"

    def _get_record_path(self, kind: str, key: str) -> Path:
        name = re.sub(r"[^A-Z0-9_-]", lambda match: f"%{ord(match[0]):X}", key.strip().upper())
        return self.folder / kind / f"{name}.json"

    def _find_rows(self, name: str, key: str, value: str) -> list[dict[str, Any]]:
        """Return the rows whose `key` is `value`. A malformed row does not hide the others."""
        path = self.folder / f"{name}.json"
        rows = read_json(path)
        if not isinstance(rows, list):
            raise UsageError(f'{path} must be a list of objects that have "{key}".')
        valid_rows = [row for row in rows if isinstance(row, dict) and isinstance(row.get(key), str)]
        if skipped_count := len(rows) - len(valid_rows):
            message = f'{path}: {skipped_count} of {len(rows)} rows have no string under "{key}".'
            if not valid_rows:
                raise UsageError(message)
            _logger.warning("%s They are ignored.", message)
        return [row for row in valid_rows if same(row[key], value)]

    def _parse_paid_amount(self, order: dict[str, Any]) -> Decimal:
        try:
            if (paid := Decimal(str(order.get("paid")))).is_finite():
                return paid
        except InvalidOperation:
            pass
        raise UsageError(f'"paid" of order {order["id"]} in orders.json must be a number, such as 49.00.')

    def _add_samples(self) -> None:
        with as_file(files("agentkit.triage") / "sample") as sample:
            for source in sample.rglob("*.*"):
                target = self.folder / source.relative_to(sample)
                if not target.exists():
                    self._write_atomically(target, read_text(source))

    @contextmanager
    def _hold_lock(self) -> Iterator[None]:
        with FileLock(self.folder / ".lock"):
            yield

    def _write_atomically(self, path: Path, text: str) -> None:
        """Needs the lock, since every write passes through one file."""
        temporary = self.folder / ".draft"
        path.parent.mkdir(exist_ok=True)
        with temporary.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)


def _read_thread(path: Path) -> dict[str, Any]:
    thread = read_json(path)
    messages = thread.get("messages", []) if isinstance(thread, dict) else None
    if not isinstance(messages, list) or not all(
        isinstance(message, dict) and message.keys() >= {"from", "text"} for message in messages
    ):
        raise UsageError(f'{path} must be an object whose "messages" each have "from" and "text".')
    return dict(thread)


def same(first: object, second: object) -> bool:
    """Compare addresses or ids as people type them."""
    return str(first).strip().lower() == str(second).strip().lower()


def _normalise_words(text: object) -> str:
    words = re.findall(r"[^\W_]+", str(text).lower())
    return f" {' '.join(words)} "
