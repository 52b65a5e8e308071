"""Confine the file tools to the non-hidden files under one directory."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentkit.errors import ToolError, UsageError

MAX_FILE_BYTES = 20_000_000
LINE_ENDING = re.compile(r"\r\n|\r|\n")


def resolve_root(directory: str | os.PathLike[str]) -> Path:
    root = Path(directory).expanduser().resolve()
    if not root.is_dir():
        raise UsageError(f"{directory} is not a directory.")
    return root


def resolve_path(root: Path, path: str) -> Path:
    """Resolve a model's `path`, following symlinks. Raise ToolError if it is hidden or outside `root`."""
    with translate_errors(path):
        target = (root / path).resolve()
    # Hidden files are where credentials are kept: .env, .ssh, .git/config.
    if not target.is_relative_to(root) or any(part[0] == "." for part in target.relative_to(root).parts):
        raise ToolError(f"{path} is outside the accessible directory, or hidden.")
    return target


def read_file_text(target: Path, path: str) -> str:
    """Return the text of `target` with its BOM and line endings. Error messages call it `path`."""
    with translate_errors(path):
        if not target.is_file():
            raise ToolError(f"There is no file {path}.")
        if target.stat().st_size > MAX_FILE_BYTES:
            raise ToolError(f"{path} exceeds the limit of {MAX_FILE_BYTES} bytes.")
        text = target.read_bytes().decode("utf-8")
    if "\0" in text:
        raise ToolError(f"{path} is not UTF-8 text.")
    return text


@contextmanager
def translate_errors(path: str) -> Iterator[None]:
    """Raise file errors as ToolError. The original message would reveal the root's absolute path."""
    try:
        yield
    except UnicodeError:
        raise ToolError(f"{path} is not UTF-8 text.") from None
    except OSError as error:
        raise ToolError(f"Cannot access {path}: {error.strerror}.") from None
    except ValueError:
        raise ToolError(f"{path!r} is not a valid path.") from None
