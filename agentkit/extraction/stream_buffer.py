"""A cursor over a reply that is still arriving.

Parsers are generators that yield when they need more text. No method here returns while further text could
change its result, so chunk boundaries cannot affect the output. If the token limit ended the reply,
the method raises `TruncatedInputError` instead, so no decision depends on incomplete text.
"""

import io
import re
import string
from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from typing import Literal

import regex

from agentkit.messages import Finish
from agentkit.tools.values import InvalidValueError

type Parser[T] = Generator[None, None, T]
type Match = regex.Match[str]
type MatchResult = Match | Literal[True] | None
"""A match, whose positions may not be those of the text; or None; or True if more input is needed."""
type Finder = Callable[[str, int], re.Match[str] | None]
type Sink = Callable[[str], object] | None

MAX_LOOKAHEAD = 2048  # Bounds the text that is buffered and rescanned.
MAX_LOOKBEHIND = 32
END = r"(?![\s\S])"  # Unlike `\Z`, this counts as looking at the end of the text.

LINE_START = r"(?<![^\n\ufeff>])[ \t]{0,8}+"  # A tag may stand before it, as `</think>` often does.

RELEASE_GIL = False  # The `concurrent` argument. These matches take less time than reacquiring the GIL.

_BLANK = re.compile(r"[\s\ufeff\u200b]*").match
_BLANKS = frozenset(filter(str.isspace, map(chr, range(0x3001)))) | {"\ufeff", "\u200b"}
_MAX_REREADS = 4
_REREAD_ALLOWANCE = 50_000


class TruncatedInputError(Exception):
    """The token limit ended the reply before a parser could decide."""


class ParseError(Exception):
    """The body of a call is malformed. Scanning can continue from `resume_offset`, if it is set."""

    def __init__(self, expected: str, *, truncated: bool = False, resume_offset: int | None = None) -> None:
        self.expected, self.truncated, self.resume_offset = expected, truncated, resume_offset


class Pattern:
    """A regular expression that can also report whether more input could change its match."""

    def __init__(self, expression: str) -> None:
        self.expression = expression

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.expression)

    @cached_property
    def _probe(self) -> regex.Pattern[str]:
        """Never matches, so it tries every path, and reports a partial match if any reaches the end."""
        return regex.compile(f"(?:{self.expression})(?!)")

    def is_undecided(self, text: str, index: int) -> bool:
        remaining_length = len(text) - index
        return remaining_length < MAX_LOOKAHEAD and (
            not remaining_length or self._probe.match(text, index, None, RELEASE_GIL, True) is not None
        )

    def can_start(self, text: str, index: int = 0) -> bool:
        return self.compiled.match(text, index, partial=True) is not None

    def match_at(self, text: str, index: int, complete: bool) -> MatchResult:
        if not complete and self.is_undecided(text, index):
            return True
        return self.compiled.match(text, index, None, RELEASE_GIL)

    def find_all(self, text: str) -> Iterator[Match]:
        """Yield the match at each offset of a complete `text` that has one."""
        index = 0
        while candidate := self.find_candidate(text, index):
            index = candidate.end()
            if (match := self.match_at(text, candidate.start(), True)) and match is not True:
                yield match

    @cached_property
    def find_candidate(self) -> Finder:
        """Finds the next character that could start a match. Most prose has none."""
        starts = {char for char in {*string.printable, *self.expression} if self.can_start(char)}
        unanchored = {char for char in starts for previous in " x" if self.can_start(previous + char, 1)}
        expression = f"[{re.escape(''.join(starts))}]" if starts else "(?!)"
        if line_anchored := re.escape("".join(starts - unanchored)):
            expression += f"(?<![^\n\ufeff>][{line_anchored}])"
        return re.compile(expression).search


class StreamBuffer:
    def __init__(self) -> None:
        self.text = ""
        """A window on the reply: `MAX_LOOKBEHIND` or more consumed characters, and all unconsumed ones."""
        self.index = 0
        self.complete = False
        """The model ended the reply by itself."""
        self.stop_confirmed = True
        self._closed = False
        self._pending_search: tuple[Finder, Sink] | None = None
        self._window_offset = 0
        self._reread_length = self._max_offset = 0

    @cached_property
    def _archive(self) -> io.StringIO:
        """The text before the window."""
        return io.StringIO(newline="")

    @property
    def offset(self) -> int:
        return self._window_offset + self.index

    def append(self, chunk: str) -> bool:
        """Buffer `chunk`, and return whether the parser must resume. Plain text goes directly to the sink."""
        if self.index > 8 * MAX_LOOKBEHIND:
            drop_length = self.index - MAX_LOOKBEHIND
            self._archive.write(self.text[:drop_length])
            self.text, self.index, self._window_offset = (
                self.text[drop_length:],
                MAX_LOOKBEHIND,
                self._window_offset + drop_length,
            )
        self.text = text = self.text + chunk
        if self._pending_search is None:
            return True
        find_candidate, sink = self._pending_search
        if find_candidate(text, self.index):
            return True
        self.index = len(text)
        if sink:
            sink(chunk)
        return False

    def close(self, finish: Finish, *, stop_confirmed: bool = True) -> None:
        self.stop_confirmed = stop_confirmed
        self._closed, self.complete = True, finish == "stop"

    def get_text(self, start: int, end: int) -> str:
        if start >= self._window_offset:
            return self.text[start - self._window_offset : end - self._window_offset]
        self._archive.seek(start)
        earlier = self._archive.read(min(end, self._window_offset) - start)
        self._archive.seek(self._window_offset)
        return earlier + self.text[: max(end - self._window_offset, 0)]

    def get_lookbehind(self) -> str:
        return self.text[self.index - MAX_LOOKBEHIND if self.index > MAX_LOOKBEHIND else 0 : self.index]

    def seek(self, offset: int) -> None:
        """Move the cursor to `offset`. Use this to undo a lookahead, and `rewind` to parse text again."""
        if self._window_offset and offset - MAX_LOOKBEHIND < self._window_offset:
            window_offset = max(offset - MAX_LOOKBEHIND, 0)
            self.text, self._window_offset = (
                self.get_text(window_offset, self._window_offset + len(self.text)),
                window_offset,
            )
            self._archive.seek(window_offset)
        self.index = offset - self._window_offset

    def rewind(self, offset: int) -> None:
        """Move back to `offset` to parse text again, within a budget that keeps the total time linear."""
        self._max_offset = max(self._max_offset, self.offset)
        self._reread_length += self.offset - offset
        if self._reread_length > _MAX_REREADS * self._max_offset + _REREAD_ALLOWANCE:
            raise InvalidValueError(
                "", f"rereading of broken text <= {_MAX_REREADS} times the reply", limit=True
            )
        self.seek(offset)

    def read_remaining(self) -> str:
        """Consume and return all buffered text."""
        text, self.index = self.text[self.index :], len(self.text)
        return text

    def wait_for_input(self) -> Parser[None]:
        if self._closed:
            raise TruncatedInputError
        yield

    def peek_char(self) -> Parser[str]:
        """The next character, which stays unread; "" at the end."""
        while self.index == len(self.text) and not self.complete:
            yield from self.wait_for_input()
        return self.text[self.index : self.index + 1]

    def skip_whitespace(self) -> str:
        """Skip white space, and return the next character if it has arrived."""
        index = self.index
        if (char := self.text[index : index + 1]) not in _BLANKS:
            return char
        self.index = index = _BLANK(self.text, index).end()  # type: ignore[union-attr]
        return self.text[index : index + 1]

    def peek_token(self) -> Parser[str]:
        """Skip whitespace, then return `peek_char`."""
        while not (char := self.skip_whitespace()) and not self.complete:
            yield from self.wait_for_input()
        return char

    def peek(self, pattern: Pattern) -> Parser[Match | None]:
        while (match := pattern.match_at(self.text, self.index, self.complete)) is True:
            yield from self.wait_for_input()
        return match

    def consume(self, pattern: Pattern) -> Parser[Match | None]:
        while (match := pattern.match_at(self.text, self.index, self.complete)) is True:
            yield from self.wait_for_input()
        if match:
            self.index += len(match[0])
        return match

    def skip_until(self, pattern: Pattern, sink: Sink = None) -> Parser[Match | None]:
        """Advance to the next match of `pattern`, or to the end. `sink` receives the skipped text."""
        find_candidate = pattern.find_candidate
        while True:
            text, start = self.text, self.index
            candidate = find_candidate(text, start)
            while candidate and not (match := pattern.match_at(text, candidate.start(), self.complete)):
                candidate = find_candidate(text, candidate.end())
            self.index = index = candidate.start() if candidate else len(text)
            if sink and index > start:
                sink(text[start:index])
            if candidate and match is not True:
                return match
            if self.complete:
                return None
            self._pending_search = None if candidate else (find_candidate, sink)
            yield from self.wait_for_input()
            self._pending_search = None

    def skip_until_or_end(self, pattern: Pattern, sink: Sink = None) -> Parser[Match | None]:
        """Like `skip_until`, but treat the token limit as a normal end of input."""
        try:
            return (yield from self.skip_until(pattern, sink))
        except TruncatedInputError:
            read_remaining = self.read_remaining()
            if sink:
                sink(read_remaining)
            return None
