"""Escape untrusted text so that it cannot forge a marker, a result or a control token, and undo that.

Escaping inserts one zero-width space (U+200B) after the first character of each reserved string, which
changes its tokens and leaves it legible. Matching ignores U+200B, so escaped text has the same matches as
the original, and removing one U+200B from each match restores the original exactly.
"""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

_ZWSP = "\u200b"
_ZWSP_RUN = re.compile(f"{_ZWSP}+")
_MAX_CACHED_LENGTH = 8200
# Reserved for every model, since the extractor reads these in any reply, so a copy would become structure.
# No alternative has a lookaround or matches more than `_MAX_MARKER_LENGTH` characters.
_MARKER = re.compile(
    r"<[\s/\\]{0,3}(?:\w{1,16}[:|])?(?i:(?:tool|function)[-_ ]?(?:call|use|result|response|output)"
    r"|(?:think\w{0,7}|thought|reasoning|scratch_?pad|inner_monologue)(?::\w{1,16})?>"
    r"|function ?=|invoke\s{1,8}name)|◁/?think▷"
    r"|</?[|｜][^\s<>]{1,48}[>|｜]|<\w{1,24}\|>|<(?:start|end)_(?:of_turn|function_)"
    r"|<<SYS>>|<seed:\w{1,24}>|<SPECIAL_\d{1,4}>"
    r"|\[/?(?:TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS|SYSTEM_PROMPT|INST|THINK)\]"
)
_MAX_MARKER_LENGTH = 56


class Escaper:
    """Escapes call markers and the `reserved` strings: a model's control tokens and a prompt's labels.

    A reserved string that starts with a newline, such as "\\nUser:", is escaped only at the start of a line.
    So are `headings`, which start the turns of a plain-text transcript. A chat model needs none.
    """

    def __init__(
        self, reserved: tuple[str, ...], headings: tuple[str, ...] = ("User:", "Assistant:")
    ) -> None:
        reserved = (*reserved, "TOOL_RESULT:", *(f"\n{heading.strip()}" for heading in headings))
        self._literals = frozenset(text.lstrip("\n") for text in reserved if len(text.strip()) > 1)
        self._line_start_literals = self._literals.difference(reserved)
        self._lengths_by_prefix: dict[str, set[int]] = defaultdict(set)
        for literal in self._literals:
            self._lengths_by_prefix[literal[:2]].add(len(literal))
        self._max_length = max([_MAX_MARKER_LENGTH, *map(len, self._literals)])
        self._first_characters = frozenset("<[◁").union(literal[0] for literal in self._literals)
        self._candidate = re.compile(f"[{re.escape(''.join(self._first_characters))}]")
        self._escape_cached = lru_cache(maxsize=4096)(self._escape)

    def escape(self, text: str) -> str:
        # Each step of a run renders the same messages again. Caching long ones would leak memory.
        return self._escape_cached(text) if len(text) <= _MAX_CACHED_LENGTH else self._escape(text)

    def restore(self, value: Any) -> Any:
        """Unescape a string, or every string in a JSON value."""
        if isinstance(value, str):
            return self._unescape(value, final=True)[0] if _ZWSP in value else value
        if isinstance(value, list):
            return [self.restore(item) for item in value]
        if isinstance(value, dict):
            return {self.restore(key): self.restore(item) for key, item in value.items()}
        return value

    def _escape(self, text: str) -> str:
        text = text.encode(errors="replace").decode()
        visible = text.replace(_ZWSP, "")
        pieces, copied, scanned, zwsp_count = [], 0, 0, 0
        for candidate in self._candidate.finditer(text):
            index = candidate.start()
            zwsp_count += text.count(_ZWSP, scanned, index)
            scanned = index
            matches = self._find_matches(visible, index - zwsp_count)
            # Restoring ignores line starts, since a model may move text. So a U+200B that the user wrote
            # inside a line-start string is doubled anywhere.
            if matches and (
                not matches <= self._line_start_literals
                or text.startswith(_ZWSP, index + 1)
                or _is_line_start(text, index)
            ):
                pieces.append(text[copied : index + 1])
                copied = index + 1
        return _ZWSP.join([*pieces, text[copied:]])

    def _unescape(self, text: str, *, final: bool) -> tuple[str, int]:
        """Return the restored text, and the index in `text` where the undecided suffix starts."""
        visible = text.replace(_ZWSP, "")
        pieces, copied, zwsp_count, end = [], 0, 0, len(text)
        for run in _ZWSP_RUN.finditer(text):
            index = run.start() - zwsp_count - 1
            zwsp_count += len(run[0])
            if index < 0 or visible[index] not in self._first_characters:
                continue
            if self._find_matches(visible, index):
                pieces.append(text[copied : run.start()])
                copied = run.start() + 1
            elif not final and len(visible) - index < self._max_length:
                end = run.start() - 1
                break
        else:
            if not final and text[-1:] in self._first_characters:
                end -= 1
        return "".join([*pieces, text[copied:end]]), end

    def _find_matches(self, text: str, index: int) -> set[str]:
        lengths = self._lengths_by_prefix.get(text[index : index + 2], ())
        matches = {
            literal for length in lengths if (literal := text[index : index + length]) in self._literals
        }
        if marker := _MARKER.match(text, index):
            matches.add(marker[0])
        return matches


class StreamRestorer:
    """`Escaper.restore` for streamed text. It buffers only what may still turn out to be an escape."""

    def __init__(self, escaper: Escaper) -> None:
        self._escaper = escaper
        self._buffer: list[str] = []

    def feed(self, chunk: str) -> str:
        self._buffer.append(chunk)
        if not chunk.strip(_ZWSP):  # It cannot complete a match, and scanning again would be quadratic.
            return ""
        text = "".join(self._buffer)
        restored, end = self._escaper._unescape(text, final=False)
        self._buffer = [text[end:]]
        return restored

    def close(self) -> str:
        """Flush the buffer. The restorer can then be used for another stream."""
        text, self._buffer = "".join(self._buffer), []
        return str(self._escaper.restore(text))


def _is_line_start(text: str, index: int) -> bool:
    while index and text[index - 1] in " \t":
        index -= 1
    return index == 0 or text[index - 1] in "\r\n"


escaper_for = lru_cache(maxsize=16)(Escaper)
