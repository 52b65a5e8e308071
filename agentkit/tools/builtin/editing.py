"""The `edit_file` and `append_to_file` tools."""

import difflib
import os
import re
import shutil
import stat
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agentkit.errors import ToolError
from agentkit.tools.builtin.confinement import (
    LINE_ENDING,
    read_file_text,
    resolve_path,
    resolve_root,
    translate_errors,
)
from agentkit.tools.definition import Tool

_DIFF_CONTEXT_LINES = 2
# Bounds on the search for similar lines, whose cost is quadratic in their length.
_MAX_HINT_CANDIDATES = 2000
_MAX_HINT_CHARS = 200
_write_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class _Edit:
    path: str
    target: Path
    before: str
    after: str


def make_edit_tools(directory: str | os.PathLike[str]) -> list[Tool]:
    """Return tools that change existing, non-hidden files under `directory`. Each call needs approval."""
    root = resolve_root(directory)

    def plan_replacement(path: str, old_text: str, new_text: str) -> _Edit:
        target = resolve_path(root, path)
        before = read_file_text(target, path)
        start, end = _find_unique_match(before, old_text, path)
        after = before[:start] + LINE_ENDING.sub(_get_line_ending(before, start), new_text) + before[end:]
        if after == before:
            raise ToolError(f"old_text and new_text are the same, so {path} was not changed.")
        return _Edit(path, target, before, after)

    def plan_append(path: str, text: str) -> _Edit:
        target = resolve_path(root, path)
        before = read_file_text(target, path)
        line_ending = _get_line_ending(before, 0)
        separator = "" if before in ("", "\ufeff") or before.endswith(("\n", "\r")) else line_ending
        lines = LINE_ENDING.sub("\n", text).removesuffix("\n").split("\n")
        return _Edit(path, target, before, before + separator + line_ending.join([*lines, ""]))

    path_schema = {"type": "string", "description": "The file's path."}
    return [
        _make_tool(
            "edit_file",
            "Replace a text that occurs once in a file.",
            plan_replacement,
            path=path_schema,
            old_text={"type": "string", "minLength": 1, "description": "The exact text that is in the file."},
            new_text={"type": "string", "description": "The text to put in its place."},
        ),
        _make_tool(
            "append_to_file",
            "Add a line to the end of a file.",
            plan_append,
            path=path_schema,
            text={"type": "string", "minLength": 1, "description": "The line to add."},
        ),
    ]


def _make_tool(name: str, description: str, plan_edit: Callable[..., _Edit], **properties: object) -> Tool:
    def preview_edit(**arguments: str) -> dict[str, str]:
        return {"diff": _format_diff(plan_edit(**arguments))}

    def apply_edit(**arguments: str) -> str:
        with _write_lock:
            edit = plan_edit(**arguments)
            with translate_errors(edit.path):
                _write_atomically(edit)
        return f"Changed {edit.path}.\n{_format_diff(edit)}"

    schema = {"properties": properties, "required": list(properties), "additionalProperties": False}
    return Tool(name, description, schema, apply_edit, approval=True, read_only=False, preview=preview_edit)


def _find_unique_match(content: str, old_text: str, path: str) -> tuple[int, int]:
    """Return the span of `old_text` in `content`, treating all line endings as equal."""
    text, old_text = LINE_ENDING.sub("\n", content), LINE_ENDING.sub("\n", old_text)
    start = text.find(old_text, text.startswith("\ufeff"))
    if start < 0:
        lines = [line[:_MAX_HINT_CHARS] for line in text.split("\n", _MAX_HINT_CANDIDATES)]
        similar = difflib.get_close_matches(old_text[:_MAX_HINT_CHARS], lines, n=2, cutoff=0.4)
        hint = "\n".join(["Similar lines:", *similar]) if similar else "Read the file and copy its text."
        raise ToolError(f"old_text does not occur in {path}, which was not changed. {hint}")
    if (second_start := text.find(old_text, start + 1)) >= 0:
        raise ToolError(
            f"old_text occurs more than once in {path}, which was not changed. Include more of the line:\n"
            f"{_get_line(text, start)}\n{_get_line(text, second_start)}"
        )
    end = start + len(old_text)
    # Otherwise replacing "port = 80" with "port = 443" would turn "port = 8080" into "port = 44380".
    if _splits_token(text, start) or _splits_token(text, end):
        raise ToolError(
            f"old_text matches only part of a word or number in {path}, which was not changed. "
            f"The line is:\n{_get_line(text, start)}"
        )
    return _get_original_offset(content, start), _get_original_offset(content, end)


def _splits_token(text: str, index: int) -> bool:
    # Only digits and cased letters count, because several caseless scripts have no spaces between words.
    return 0 < index < len(text) and all(
        char.isdigit() or char.islower() or char.isupper() for char in text[index - 1 : index + 1]
    )


def _get_line(text: str, index: int) -> str:
    start = max(text.rfind("\n", 0, index) + 1, index - _MAX_HINT_CHARS // 2)
    return text[start : start + _MAX_HINT_CHARS].partition("\n")[0]


def _get_original_offset(content: str, offset: int) -> int:
    """Map an `offset` in the text with normalised line endings to the offset in `content`."""
    for match in re.finditer("\r\n", content):
        if match.start() >= offset:
            break
        offset += 1
    return offset


def _get_line_ending(content: str, index: int) -> str:
    match = LINE_ENDING.search(content, index) or LINE_ENDING.search(content)
    return match[0] if match else "\n"


def _format_diff(edit: _Edit) -> str:
    """Return a unified diff. An edit is one hunk, so this takes linear time where difflib would not."""
    old, new = _split_lines(edit.before), _split_lines(edit.after)
    prefix_count = _count_common_lines(old, new)
    suffix_count = _count_common_lines(old[prefix_count:][::-1], new[prefix_count:][::-1])
    removed, added = (lines[prefix_count : len(lines) - suffix_count] for lines in (old, new))
    start = max(0, prefix_count - _DIFF_CONTEXT_LINES)
    leading, trailing = old[start:prefix_count], old[len(old) - suffix_count :][:_DIFF_CONTEXT_LINES]
    old_range, new_range = (
        f"{start + bool(count)},{count}"
        for count in (len(leading) + len(lines) + len(trailing) for lines in (removed, added))
    )
    sections = ((" ", leading), ("-", removed), ("+", added), (" ", trailing))
    body = [marker + line for marker, lines in sections for line in lines]
    return "\n".join([f"--- {edit.path}", f"+++ {edit.path}", f"@@ -{old_range} +{new_range} @@", *body])


def _split_lines(content: str) -> list[str]:
    lines = LINE_ENDING.split(content.removeprefix("\ufeff"))
    return lines if lines[-1] else lines[:-1]


def _count_common_lines(old: list[str], new: list[str]) -> int:
    differences = (index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(old), len(new)))


def _write_atomically(edit: _Edit) -> None:
    status = edit.target.stat()
    # A rename needs no write permission on the file that it replaces.
    if not (status.st_mode & stat.S_IWUSR and os.access(edit.target, os.W_OK)):
        raise ToolError(f"{edit.path} is read-only.")
    with tempfile.NamedTemporaryFile(dir=edit.target.parent, prefix=".", delete_on_close=False) as temporary:
        temporary.write(edit.after.encode("utf-8"))
        temporary.flush()
        os.fsync(temporary.fileno())
        temporary.close()
        if hasattr(os, "chown"):
            os.chown(temporary.name, status.st_uid, status.st_gid)
        shutil.copystat(edit.target, temporary.name)
        os.utime(temporary.name)
        if read_file_text(edit.target, edit.path) != edit.before:
            raise ToolError(f"Another program changed {edit.path}, so the edit was not applied.")
        os.replace(temporary.name, edit.target)
