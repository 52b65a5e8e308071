"""The `search_files` tool."""

import io
import os
import time
from collections.abc import Iterator
from pathlib import Path

from agentkit.errors import ToolError
from agentkit.tools.builtin.confinement import read_file_text, resolve_path, resolve_root
from agentkit.tools.definition import Tool

_EXCERPT_CHARS = 200


def make_search_tool(
    directory: str | os.PathLike[str], *, max_matches: int = 30, timeout: float = 10
) -> Tool:
    """Return a tool that searches the names and UTF-8 contents of the non-hidden files under `directory`."""
    root = resolve_root(directory)

    def search_files(text: str) -> str:
        matches: list[str] = []
        deadline = time.monotonic() + timeout
        for path in _walk_files(root):
            if time.monotonic() >= deadline:
                return "\n".join([*matches, f"[Incomplete: the search exceeded {timeout} seconds.]"])
            for match in _search_file(root, path, text.casefold()):
                if len(matches) >= max_matches:
                    return "\n".join([*matches, f"[Only the first {max_matches} matches are shown.]"])
                matches.append(match)
        return "\n".join(matches) or f"No file contains {text!r}. Try one shorter keyword."

    text_schema = {"type": "string", "minLength": 1, "description": "A keyword or an exact phrase."}
    return Tool(
        "search_files",
        "Search all files for a text. Returns each matching line with its file's path.",
        {"properties": {"text": text_schema}, "required": ["text"]},
        search_files,
        read_only=True,
    )


def _walk_files(root: Path) -> Iterator[str]:
    for parent, directory_names, file_names in root.walk():
        directory_names[:] = sorted(name for name in directory_names if not name.startswith("."))
        for name in sorted(file_names):
            if not name.startswith("."):
                yield (parent / name).relative_to(root).as_posix()


def _search_file(root: Path, path: str, folded_text: str) -> Iterator[str]:
    try:
        content = read_file_text(resolve_path(root, path), path).removeprefix("\ufeff")
    except ToolError:  # Binary, oversized or unreadable, or a symlink that leaves the root.
        return
    if folded_text in path.casefold():
        yield path
    if folded_text not in content.casefold():
        return
    for line_number, line in enumerate(io.StringIO(content, newline=None), 1):
        if (index := line.casefold().find(folded_text)) >= 0:
            yield f"{path}:{line_number}: {_get_excerpt(line.rstrip(), index)}"


def _get_excerpt(line: str, index: int) -> str:
    start = max(0, min(index - _EXCERPT_CHARS // 2, len(line) - _EXCERPT_CHARS))
    end = start + _EXCERPT_CHARS
    return ("..." if start else "") + line[start:end] + ("..." if end < len(line) else "")
