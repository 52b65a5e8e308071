"""Recognise the shell commands and SQL queries that only read."""

import shlex
from functools import cache
from typing import Any

import regex

from agentkit.prompting.wording import read_builtin


def is_reading_command(command: Any) -> bool:
    """Whether prompts/guidance/commands.yaml lists every part of `command` as reading."""
    if not isinstance(command, str) or regex.search(r"`|[$<]\(|\$\{", command):
        return False
    lexer = shlex.shlex(command.casefold(), posix=True, punctuation_chars=True)
    lexer.commenters, lexer.whitespace_split = "", True
    try:
        tokens = list(lexer)
    except ValueError:
        return False
    listed = _load_commands()
    is_query = tokens[:1] in (["select"], ["with"])  # There > compares, and a line break ends no command.
    if any(t.partition("=")[0] in listed["write"] or (">" in t and not is_query) for t in tokens):
        return False
    parts = regex.split(r"[;&|]+" if is_query else r"[;&|\n]+", command.casefold())
    starts = tuple(f"{prefix} " for prefix in listed["read"])
    return all(" ".join([*part.split(), ""]).startswith(starts) for part in parts if part.strip())


@cache
def _load_commands() -> dict[str, Any]:
    import yaml

    return dict(yaml.safe_load(read_builtin("guidance/commands.yaml")))
