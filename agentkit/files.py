"""Read the files that users write."""

import json
import os
import re
from pathlib import Path
from typing import Any

from agentkit.errors import UsageError

# An unterminated string or comment matches to its end, so that it is scanned once.
_JSON_STRING = r'(?P<string>"(?:\\.|[^"\\])*+"?)'
_JSON_COMMENT = re.compile(rf"{_JSON_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_JSON_STRING}|,(?=\s*+[\]}}])", re.DOTALL)


def decode(data: bytes, source: str) -> str:
    """Decode UTF-8, with or without a byte-order mark. Line ends stay as they are."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{source} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None


def read_text(path: str | os.PathLike[str]) -> str:
    """Read a UTF-8 file. Every kind of line end becomes a line feed."""
    try:
        data = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    return decode(data, str(path)).replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, source: str) -> Any:
    """Parse JSON that a user wrote. `source` names it in the error."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UsageError(f"{source} is not valid JSON: {error.msg} ({where}).") from None
    except RecursionError:
        raise UsageError(f"{source} is nested too deeply.") from None
    except ValueError:
        raise UsageError(f"{source} holds a number that is too long.") from None


def strip_json_comments(text: str) -> str:
    """Replace comments and trailing commas with spaces, so that errors keep their line and column."""
    for pattern in _JSON_COMMENT, _TRAILING_COMMA:
        text = pattern.sub(lambda match: match["string"] or re.sub(".", " ", match[0]), text)
    return text


def read_json(path: str | os.PathLike[str]) -> Any:
    """Read a JSON file."""
    return parse_json(read_text(path), str(path))
