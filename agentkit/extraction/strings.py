"""Parse quoted strings, deciding for each unescaped quote whether it is the delimiter or data.

A quote ends the string if what follows continues the structure around it. Otherwise it is data, and if it
opens a quotation, then the next quote is data too. So a string whose closing quote is missing stays open
and is refused, rather than ending at a later value's quote.
"""

import json
import re
from typing import Literal

import regex

from agentkit.extraction.absorption import has_absorbed_value
from agentkit.extraction.comments import COMMENT
from agentkit.extraction.dialects import GAP
from agentkit.extraction.stream_buffer import ParseError, Parser, Pattern, StreamBuffer

type Container = Literal["key", "object", "array", "call"]

QUOTES = {'"': '"', "'": "'", "“": '”“"', "”": '”“"', "‘": "’‘'", "’": "’‘'", "„": '“”"', "＂": "＂"}
ESCAPED_QUOTES = "a backslash before each quote inside a string"
BARE_KEY = r"[\w$][\w$.\- ]{0,99}+"

_RUNS = {
    stops: regex.compile(rf"[^\\{stops}]*+(?:\\.[^\\{stops}]*+)*+", regex.DOTALL)
    for stops in (*QUOTES.values(), '"“”', "'‘’")
}
# Fast path: a string that needs no repair, followed by text that `_is_closing_quote` accepts.
_PLAIN = {
    container: re.compile(rf"""(["'])([^"'\\\x00-\x1f]*)\1(?={after})""").match
    for container, after in (
        ("key", ":"),
        ("object", r"\}|, ?\""),
        ("array", r"[,\]]"),
        ("call", r"\)|, ?[a-z_]{1,99}="),
    )
}
_TRIPLE = Pattern("\"\"\"|'''")
_TRIPLE_ENDS = {quote: Pattern(rf"\\[\s\S]|{quote * 3}") for quote in "\"'"}
QUOTED_KEY = rf"""["'“”‘„＂][^"'“”‘’＂\n]{{1,100}}+["'“”’＂]{GAP}[:：]"""
_NEXT_KEY = Pattern(rf"{QUOTED_KEY}|{BARE_KEY}[:=]")
_KEY_WITHOUT_COMMA = Pattern(rf"""{QUOTED_KEY}|(?<=\s)\w{{1,64}}+ ?[:=] ?["'\[{{\d]""")
_PLAIN_COMMENT = Pattern(r"// |/\* ")
_OVERRUN = regex.compile(
    r"\}\s*+(?:<[/\\|]|```)"
)  # The end of a call, inside a string that was never closed.
_CONCATENATION = Pattern(r"""\+ ?["'\w]""")
_ESCAPE = regex.compile(
    r"""\\(?:(?P<json>["\\/bfnrt]|u[0-9a-fA-F]{4})|(?P<python>x[0-9a-fA-F]{2}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|.)|\"""",
    regex.DOTALL,
)
_CONTROL = regex.compile(r"[\x00-\x1f]")
_STRING_PREFIX = regex.compile(r"(?<!\w)[frbu]{1,2}.\Z")
_BEFORE_OPENING = frozenset(" \t\n([{=:,")
_LENIENT = json.JSONDecoder(strict=False)


class StringParser:
    """Parses the strings of one value. With `mixed_quotes`, a curly quote can close a straight one."""

    def __init__(
        self, source: StreamBuffer, boundary: Pattern, repairs: list[str], mixed_quotes: bool
    ) -> None:
        self._source, self._boundary, self._repairs = source, boundary, repairs
        self._mixed_quotes = mixed_quotes
        self.python = False
        self._start = self._end = 0

    @property
    def partial_text(self) -> str:
        """The string being read, up to the last quote that might have ended it."""
        return self._source.get_text(self._start, self._end)

    def record_quote_repair(self, quote: str) -> None:
        if quote != '"' and not self.python:
            self._repairs.append("single_quotes" if quote == "'" else "smart_quotes")

    def parse(self, container: Container, *, raw: bool = False) -> Parser[str]:
        """Parse the string whose opening quote is at the cursor."""
        source = self._source
        quote = source.text[source.index]
        self.record_quote_repair(quote)
        if not self._mixed_quotes and (plain := _PLAIN[container](source.text, source.index)):
            source.index = plain.end()
            return plain[2]
        self._start = self._end = source.offset
        if container != "key" and (yield from source.consume(_TRIPLE)):
            text = yield from self._parse_triple_quoted(quote)
            if quote in text and not self.python:
                self._reject_absorbed_value(text, container)
        else:
            source.index += 1
            text = yield from self._parse_quoted(quote, container)
        return text if raw else self._unescape(text)

    def _parse_triple_quoted(self, quote: str) -> Parser[str]:
        source, start = self._source, self._source.offset
        while match := (yield from source.skip_until(_TRIPLE_ENDS[quote])):
            source.index = match.end()
            if match[0][0] == quote:
                self._repairs.append("triple_quotes")
                return source.get_text(start, source.offset - 3)
        raise ParseError(quote * 3, truncated=True, resume_offset=start)

    def _parse_quoted(self, opener: str, container: Container) -> Parser[str]:
        source, start = self._source, self._source.offset
        self._start = self._end = start
        stops = QUOTES[opener]
        if self._mixed_quotes:
            stops = {'"': '"“”', "'": "'‘’"}.get(opener, stops)
        run = _RUNS[stops].match
        has_inner = in_quotation = False
        last = start
        while True:
            source.index = run(source.text, source.index).end()  # type: ignore[union-attr]
            quote = source.text[source.index : source.index + 1]
            if quote in ("", "\\"):
                if source.complete:
                    raise ParseError(stops[0], truncated=True, resume_offset=start)
                yield from source.wait_for_input()
                continue
            end, previous = source.offset, source.text[source.index - 1]
            self._end = end
            source.index += 1
            if container == "key":
                break
            following = source.text[source.index : source.index + 1] or (yield from source.peek_char())
            if quote in "'’" and previous.isalpha() and following.isalpha():
                pass  # An apostrophe.
            elif in_quotation:
                in_quotation = False
                if "\\" + quote in source.get_text(last, end):
                    # In "print("a \"b\"")", the backslashes may be meant for JSON or for the program.
                    raise ParseError("\\" + quote + " for each quote")
            elif (
                yield from self._is_closing_quote(
                    container, previous, has_inner or quote not in QUOTES[opener]
                )
            ):
                break
            else:
                in_quotation = quote in "“‘" or (
                    quote not in "”’" and self._is_opening_quote(previous, following)
                )
            has_inner, last = True, end
        if has_inner:
            self._reject_absorbed_value(source.get_text(start, end), container)
            self._repairs.append("inner_quotes")
        elif "missing_comma" in self._repairs and self._has_marker(source.get_text(start, end)):
            raise ParseError(ESCAPED_QUOTES)  # The supposed missing comma may be a quote inside a value.
        if quote not in QUOTES[opener]:
            self._repairs.append("smart_quotes")
        return source.get_text(start, end)

    def _reject_absorbed_value(self, text: str, container: Container) -> None:
        bare_keys = self.python or "unquoted_keys" in self._repairs
        if self._has_marker(text) or has_absorbed_value(
            text, in_array=container == "array", bare_keys=bare_keys
        ):
            raise ParseError(ESCAPED_QUOTES)

    def _has_marker(self, text: str) -> bool:
        return any(marker[0] != "```" for marker in self._boundary.find_all(text))

    def _is_opening_quote(self, previous: str, following: str) -> bool:
        if previous.isalnum():
            return not following.isspace() and bool(_STRING_PREFIX.search(self._source.get_lookbehind()))
        return previous in "([{=" or not following.isspace()

    def _is_closing_quote(self, container: Container, previous: str, is_ambiguous: bool) -> Parser[bool]:
        """Whether the quote just read ends the string. In strict JSON it always does."""
        source, after = self._source, self._source.offset
        char = source.skip_whitespace() or (yield from source.peek_token())
        spaced = source.offset > after
        if char and char in ("}]" if container == "object" else ")]}" if container == "array" else ")"):
            is_closing = True
        elif char in (",", "，"):
            is_closing = container == "array" or (yield from self._has_next_member(container, is_ambiguous))
        elif not spaced and char.islower():
            is_closing = False
        elif not char or (yield from source.peek(self._boundary)):
            is_closing = (
                not is_ambiguous
                and previous not in _BEFORE_OPENING
                and not _OVERRUN.search(self.partial_text)
            )
        elif (yield from source.peek(COMMENT if spaced else _PLAIN_COMMENT)):
            is_closing = previous not in _BEFORE_OPENING
        elif not is_ambiguous and spaced and (yield from source.peek(_CONCATENATION)):
            raise ParseError("one string")
        elif container == "array":
            is_closing = spaced and char in QUOTES and not is_ambiguous
        else:
            is_closing = (yield from source.peek(_KEY_WITHOUT_COMMA)) is not None
        source.seek(after)
        return is_closing

    def _has_next_member(self, container: Container, is_ambiguous: bool) -> Parser[bool]:
        source = self._source
        source.index += 1
        char = yield from source.peek_token()
        if char in ("", ",", ")" if container == "call" else "}") or (char in QUOTES and not is_ambiguous):
            return True
        for pattern in (_NEXT_KEY, COMMENT, self._boundary):
            if (yield from source.peek(pattern)):
                return True
        return False

    def _unescape(self, text: str) -> str:
        if not text.isprintable() and _CONTROL.search(text):
            self._repairs.append("raw_control")
        if "\\" not in text:
            return text
        try:
            return str(_LENIENT.decode(f'"{text}"'))
        except ValueError:
            pass
        kinds = set()

        def convert_escape(escape: regex.Match[str]) -> str:
            if escape[0] == '"':
                return '\\"'
            if escape["json"]:
                kinds.add("valid")
                return escape[0]
            if escape["python"] and self.python:
                kinds.add("valid")
                return json.dumps(chr(int(escape[0][2:], 16)))[1:-1]
            if escape[0][1] in "'“”‘’":
                kinds.add("escaped_quote")
                return escape[0][1]
            kinds.add("literal_backslash")
            return "\\" + escape[0]

        rewritten = _ESCAPE.sub(convert_escape, text)
        if {"valid", "literal_backslash"} <= kinds:
            # In C:\Users\new, nothing says whether \n is a line break.
            raise ParseError("\\\\ for each backslash")
        self._repairs += sorted(kinds - {"valid"})
        return str(_LENIENT.decode(f'"{rewritten}"'))
