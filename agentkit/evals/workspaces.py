"""Give a case a temporary copy of a directory, and judge the files that its tools leave there."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentkit.errors import UsageError
from agentkit.evals.matching import accepts, format_json
from agentkit.tools import Tool

type Snapshot = dict[str, bytes]
"""The content of each file, by its POSIX path relative to the workspace."""


@dataclass(frozen=True, slots=True)
class Workspace:
    source_directory: Path
    content_hash: str
    create_tools: Callable[[Path], list[Tool]]
    """Create the tools that work on the given copy of `source_directory`."""
    tool_names: frozenset[str]
    """The names of those tools."""


@contextmanager
def copy_directory(source_directory: Path) -> Iterator[Path]:
    """Symbolic links are replaced by their targets' content, so that no write reaches an original."""
    with tempfile.TemporaryDirectory(prefix="agentkit-eval-") as temporary_directory:
        copy = Path(temporary_directory, "workspace")
        try:
            shutil.copytree(source_directory, copy)
        except OSError as error:
            raise UsageError(f"Cannot copy the workspace {source_directory}: {error}") from None
        yield copy


def take_snapshot(directory: Path) -> Snapshot:
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def hash_snapshot(snapshot: Snapshot) -> str:
    hashes = [(path, hashlib.sha256(content).hexdigest()) for path, content in snapshot.items()]
    return hashlib.sha256(ascii(hashes).encode()).hexdigest()


def find_wrong_files(before: Snapshot, after: Snapshot, patterns: Mapping[str, Any]) -> dict[str, str]:
    """Describe each wrong file. A pattern of None means absent; a file with no pattern must not change."""
    problems = {}
    for path in sorted({*before, *after, *patterns}):
        text = after[path].decode("utf-8", "replace") if path in after else None
        if path not in patterns:
            if before.get(path) != after.get(path):
                change = "deleted" if text is None else "changed" if path in before else "created"
                problems[path] = f"{path} was {change}"
        elif text is None:
            if patterns[path] is not None:
                problems[path] = f"{path} does not exist"
        elif not accepts(patterns[path], text):
            problems[path] = f"{path} holds {format_json(text[:500])}, expected {format_json(patterns[path])}"
    return problems
