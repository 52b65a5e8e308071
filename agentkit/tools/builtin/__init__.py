"""The tools that come with agentkit. Their schemas are written out, which spares the import of pydantic."""

import os
from pathlib import Path

from agentkit.errors import ToolError
from agentkit.tools.builtin.arithmetic import evaluate_expression
from agentkit.tools.builtin.confinement import (
    LINE_ENDING,
    read_file_text,
    resolve_path,
    resolve_root,
    translate_errors,
)
from agentkit.tools.definition import Tool


def _calc(expr: str) -> int | float:
    return evaluate_expression(expr)


calc = Tool(
    "calc",
    "Evaluate an arithmetic expression.",
    {"properties": {"expr": {"type": "string", "description": "The expression."}}, "required": ["expr"]},
    _calc,
    read_only=True,
)


def file_reader(folder: str | os.PathLike[str]) -> Tool:
    """A `read_file` tool that sees only what is under `folder`, and no hidden files there."""
    root = resolve_root(folder)

    def read_file(path: str, start_line: int = 1) -> str:
        target = resolve_path(root, path)
        with translate_errors(path):
            if target.is_dir():
                return _list_directory(target)
            if not target.is_file():
                raise ToolError(f"There is no file {path}. The directory holds:\n{_list_directory(root)}")
        text = LINE_ENDING.sub("\n", read_file_text(target, path).removeprefix("\ufeff"))
        lines = text.split("\n", min(start_line - 1, len(text)))
        if len(lines) < start_line:
            raise ToolError(f"{path} ends at line {len(lines)}.")
        return lines[-1]

    properties = {
        "path": {"type": "string", "description": "A file's name, or . to list the files."},
        "start_line": {"type": "integer", "minimum": 1, "default": 1, "description": "The first line."},
    }
    schema = {"properties": properties, "required": ["path"]}
    return Tool("read_file", "Read a text file, or list a folder.", schema, read_file, read_only=True)


def _list_directory(directory: Path) -> str:
    visible = (entry for entry in directory.iterdir() if not entry.name.startswith("."))
    return "\n".join(sorted(entry.name + "/" * entry.is_dir() for entry in visible))
