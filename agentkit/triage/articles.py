"""Full-text search of a directory of articles."""

import json
import logging
import re
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from agentkit import UsageError
from agentkit.files import read_text

_MAX_WORDS = 50
_MAX_FULL_TEXT_LENGTH = 1200  # A longer article is given as an excerpt around the match.
# These would match every article, and make a question about anything look answered.
_STOPWORDS = frozenset(json.loads(files("agentkit.triage").joinpath("stopwords.json").read_bytes()))

_logger = logging.getLogger("agentkit")


class Articles:
    """The `.md` and `.txt` files below a directory. The index is built again when one of them changes."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock = threading.Lock()
        self._indexed: dict[Path, tuple[int, int]] | None = None
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute("CREATE VIRTUAL TABLE articles USING fts5(title, body, tokenize='porter unicode61')")

    def search(self, query: str, limit: int = 2) -> list[dict[str, str]]:
        """Return the best articles, without those that match far worse than the first."""
        words = [word for word in re.findall(r"[^\W_]+", query.lower()) if word not in _STOPWORDS]
        if not words:
            return []
        with self._lock:
            self._refresh_index()
            rows = self._db.execute(
                "SELECT title, iif(length(body) <= ?, body, snippet(articles, 1, '', '', '…', 64)),"
                " bm25(articles, 3, 1) AS score FROM articles WHERE articles MATCH ? ORDER BY score LIMIT ?",
                (_MAX_FULL_TEXT_LENGTH, " OR ".join(f'"{word}"' for word in words[:_MAX_WORDS]), limit),
            ).fetchall()
        return [{"title": title, "text": text} for title, text, score in rows if score <= 0.75 * rows[0][2]]

    def _refresh_index(self) -> None:
        found = {
            path: (path.stat().st_mtime_ns, path.stat().st_size)
            for path in sorted(self._directory.rglob("*"))
            if path.suffix.lower() in (".md", ".txt") and not path.name.startswith(".") and path.is_file()
        }
        if found != self._indexed:
            with self._db:
                self._db.execute("DELETE FROM articles")
                self._db.executemany("INSERT INTO articles VALUES (?, ?)", _read_articles(found))
            self._indexed = found


def _read_articles(paths: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """Yield the title and body of each readable article."""
    for path in paths:
        try:
            text = read_text(path).strip()
        except UsageError as error:
            _logger.warning("An article is not searched. %s", error)
            continue
        heading, _, body = text.partition("\n")
        yield (heading.strip("# \t"), body.strip()) if heading.startswith("#") else (path.stem, text)
