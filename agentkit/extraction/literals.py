"""Parse a JSON value or a Python call, with repairs that preserve its meaning."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from agentkit.extraction.comments import skip_comments
from agentkit.extraction.dialects import GAP, NAME
from agentkit.extraction.scalars import Unquoted, parse_word
from agentkit.extraction.stream_buffer import ParseError, Parser, Pattern, StreamBuffer, TruncatedInputError
from agentkit.extraction.strings import BARE_KEY, QUOTES, Container, StringParser
from agentkit.tools.values import (
    MAX_DEPTH,
    MAX_NUMBER_LENGTH,
    STRICT_JSON,
    InvalidValueError,
    Raw,
    format_value,
    json_equal,
    make_depth_error,
)

ARGUMENT_KEYS = ("arguments", "args", "parameters", "input", "action_input", "params", "tool_input")
NAMED_ARGUMENTS = "argument=value"
_CALL_START = Pattern(rf"(?P<name>{NAME})\(")

_STRICT_WINDOW = 4096  # A failure of `json` costs time in proportion to all the text that it was given.
_SCAN_STRICT = STRICT_JSON.scan_once  # type: ignore[attr-defined]
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_NEVER_MARKERS = frozenset("\"'“‘{-_0123456789abcdefghijklmnopqrstuvwxyz")
_NEVER_BLANK = _NEVER_MARKERS | set(",}])")
_WORD = Pattern(rf"[\w.+\-…]{{1,{MAX_NUMBER_LENGTH + 1}}}+")
# The text that makes `3` the start of `3 * 4.5`, `7 // 2` or `5 days`, rather than a value.
_EXPRESSION = Pattern(
    r" {0,8}+(?://(?=[\d ().+\-*/]{1,100}+[,}\]\r\n])|(?!//|/\*|\w{1,64}+ ?[:=])(?=[\w*/+\-%^(@:×÷]))"
    r"""[^,}\])\n"'<]{0,200}+"""
)
# Fast path: most members of a malformed object are well formed, and one match parses each.
_MEMBER = (
    r"""(?P<key_quote>["']?)(?P<key>[a-zA-Z_][a-zA-Z0-9_]{0,98})(?P=key_quote): ?"""
    r"""(?:(?=(?P<brace>\{))|(?:(?P<quote>["'])(?P<text>[^"'\\\x00-\x1f]*)(?P=quote)"""
    r"""|(?P<word>[a-zA-Z0-9.]{1,30}))(?=[ \n]*\}|,[ \n]*(?:["'}]|[a-z_]{1,99}:)))?"""
)
_PLAIN_MEMBER = re.compile(_MEMBER).match
_NEXT_MEMBER = re.compile(r",[ \n]*" + _MEMBER).match
_PLAIN_KEYWORD = re.compile(
    r"""([a-z_]{1,99})=(?:(["'])([^"'\\\x00-\x1f]*)\2|([a-zA-Z0-9.]{1,30}))(?=\)|, ?[a-z_]{1,99}=)"""
).match
_KEY = Pattern(rf"({BARE_KEY})(?=[:：=])")
_KEYWORD = Pattern(rf"([^\W\d][\w-]{{0,99}}+){GAP}[=:](?!=)")
_DICT = Pattern(r"dict(?=\()")
# An f-string counts only if it has no replacement field.
_STRING_PREFIX = Pattern(r"""[ru](?=["'])|f(?=(["'])[^"'{}\\]{0,1000}+\1[,)])""")
_SET = Pattern(rf"""\{{{GAP}(?:"[^"\\]{{0,200}}+"|'[^'\\]{{0,200}}+'|-?[\d.]{{1,40}}+){GAP}[,}}]""")
_UNPACKED_DICT = Pattern(r"\*\*(?=\{)")
_TOKEN_QUOTE = Pattern(r'<\|"\|>|<escape>')  # Gemma's quotes are special tokens, and escape nothing.
_QUOTED_OBJECT = Pattern(rf"""(["'])(?=\{{{GAP}\1\w)""")
_NO_BOUNDARY = Pattern("(?!)")


def parse_strict_json(text: str, index: int) -> tuple[Any, int] | None:
    """The object or array at `index` and its length, if it is short and needs no repair."""
    window = text[index : index + _STRICT_WINDOW]
    if window[0] == "{" and window[1:2] not in '"} \r\n\t':
        return None  # Failing in `json` is slow.
    try:
        found: tuple[Any, int] = _SCAN_STRICT(window, 0)
    except StopIteration, ValueError, RecursionError, InvalidValueError:
        return None
    if (end := found[1]) > 2 * MAX_DEPTH and window.count("[", 0, end) + window.count(
        "{", 0, end
    ) > MAX_DEPTH:
        return None  # It might pass the limit on nesting.
    return found


class LiteralParser:
    """Parses one value. Containers are filled in place, so `root` holds the partial value after an error."""

    def __init__(self, source: StreamBuffer, boundary: Pattern, *, mixed_quotes: bool = False) -> None:
        self.root: Any = None
        self.repairs: list[str] = []
        self._source, self._boundary = source, boundary
        self._strings = StringParser(source, boundary, self.repairs, mixed_quotes)
        self._mixed_quotes = mixed_quotes
        self._closer_stack: list[str] = []

    def parse_json(self) -> Parser[None]:
        """Parse the object or array at the cursor."""
        if self._source.text[self._source.index] != "{":
            return self._parse_value("array", partial(setattr, self, "root"))
        self.root = {}
        return self._parse_sequence(partial(self._parse_members, self.root))

    def parse_python(self) -> Parser[None]:
        """Parse `name(key=value)`, or a list of such, as objects with a name and arguments."""
        source, self.root = self._source, []
        self._strings.python = True
        if source.text[source.index] == "[":
            yield from self._parse_sequence(self._parse_call)
        else:
            yield from self._parse_call()

    def parse_keywords(self) -> Parser[None]:
        """Parse `(key=value)`."""
        self._strings.python = True
        self.root = {}
        yield from self._parse_sequence(partial(self._parse_keyword, self.root))

    def parse_string(self) -> Parser[None]:
        """Parse a quoted string."""
        self.root = yield from self._strings.parse("object")

    def _parse_call(self) -> Parser[None]:
        if not (start := (yield from self._source.consume(_CALL_START))):
            raise ParseError("name(argument=value)")
        self._source.index -= 1
        if start["name"] == "print" and not self._closer_stack.count(")"):
            yield from self._parse_sequence(self._parse_call)
            return
        arguments: dict[str, Any] = {}
        self.root.append({"name": start["name"].removesuffix(".call"), "arguments": arguments})
        yield from self._parse_sequence(partial(self._parse_keyword, arguments))

    def _parse_keyword(self, members: dict[str, Any]) -> Parser[None]:
        source = self._source
        if (plain := _PLAIN_KEYWORD(source.text, source.index)) and plain[1] not in members:
            source.index = plain.end()
            members[plain[1]] = plain[3] if plain[2] else parse_word(plain[4], "call", self.repairs)
        elif keyword := (yield from source.consume(_KEYWORD)):
            yield from self._parse_member_value(members, keyword[1], "call")
        elif (not members and source.text[source.index] == "{") or (
            yield from source.consume(_UNPACKED_DICT)
        ):
            yield from self._parse_sequence(partial(self._parse_members, members))
        else:
            raise ParseError(NAMED_ARGUMENTS if source.text[source.index] in QUOTES else "argument name")

    def _parse_sequence(self, parse_item: Callable[[], Iterable[None]]) -> Parser[None]:
        """Parse from an opening bracket to its closer, with commas between the items."""
        source = self._source
        closer = _CLOSERS[source.text[source.index]]
        source.index += 1
        self._closer_stack.append(closer)
        if len(self._closer_stack) > MAX_DEPTH:
            raise make_depth_error()
        empty, comma, doubled = True, False, False
        while True:
            char = source.text[source.index : source.index + 1]
            if char not in _NEVER_BLANK and (char := source.skip_whitespace()) in "/#":
                char = yield from self._peek_token()
            if char == "{" and closer == "}" and empty and not doubled:
                source.index, doubled = source.index + 1, True
                self.repairs.append("doubled_braces")
            elif char == closer:
                break
            elif char in (",", "，") and not empty:
                if comma and closer == "]":
                    raise ParseError("value")
                if comma or char == "，":
                    self.repairs.append("punctuation")
                source.index, comma = source.index + 1, True
            elif (
                not char
                or char in self._closer_stack
                or (char not in _NEVER_MARKERS and (yield from self._is_at_boundary(char)))
            ):
                # After a comma, the reply may be truncated before another argument.
                if empty or (comma and not char):
                    raise ParseError(closer, truncated=True)
                self.repairs.append("missing_close")
                self._closer_stack.pop()
                return
            else:
                if not empty and not comma:
                    self.repairs.append("missing_comma")
                yield from parse_item()
                empty = comma = False
        source.index += 1
        self._closer_stack.pop()
        if comma:
            self.repairs.append("trailing_comma")
        if doubled and (yield from source.peek_char()) == "}":
            source.index += 1

    def _is_at_boundary(self, char: str) -> Parser[bool]:
        # Strict JSON never gets as far as the pattern, and so never waits for text beyond its own end.
        if char == "[" and self._closer_stack[-1] == "]":
            return False
        return (yield from self._source.peek(self._boundary)) is not None

    def _parse_members(self, members: dict[str, Any]) -> Iterable[None]:
        """Parse one member of an object, and the following ones that match the fast path."""
        source, repairs = self._source, self.repairs
        plain = None if self._mixed_quotes else _PLAIN_MEMBER(source.text, source.index)
        if not plain or plain["key"] in members:
            return self._parse_member(members)
        while True:
            key_quote, key, brace, quote, text, word = plain.groups()
            source.index = plain.end()
            if not key_quote:
                repairs.append("unquoted_keys")
            elif key_quote != '"':
                self._strings.record_quote_repair(key_quote)
            if quote:
                members[key] = text
                if quote != '"':
                    self._strings.record_quote_repair(quote)
            elif word:
                members[key] = parse_word(word, "object", repairs)
            elif brace:
                members[key] = {}
                return self._parse_sequence(partial(self._parse_members, members[key]))
            else:
                return self._parse_member_value(members, key, "object")
            if not (plain := _NEXT_MEMBER(source.text, source.index)) or plain["key"] in members:
                return ()

    def _parse_member(self, members: dict[str, Any]) -> Parser[None]:
        source = self._source
        if source.text[source.index] in QUOTES:
            start = source.offset
            key = yield from self._strings.parse("key")
            if (yield from self._peek_token()) not in (":", "：", "="):
                raise ParseError(":", resume_offset=start)
        elif bare := (yield from source.consume(_KEY)):
            key = bare[1].rstrip()
            self.repairs.append("unquoted_keys")
        elif (yield from source.consume(_TOKEN_QUOTE)):
            key = yield from self._parse_token_string()
            if (yield from self._peek_token()) != ":":
                raise ParseError(":")
        else:
            yield from source.consume(_WORD)  # So that the correction shows it.
            raise ParseError('"key": value')
        if source.text[source.index] != ":":
            self.repairs.append("punctuation")
        source.index += 1
        yield from self._parse_member_value(members, key, "object")

    def _parse_member_value(self, members: dict[str, Any], key: str, container: Container) -> Parser[None]:
        source = self._source
        target = {} if key in members else members
        store = partial(target.__setitem__, key)
        if (
            key in ARGUMENT_KEYS
            and (yield from self._peek_token()) in QUOTES
            and (quote := (yield from source.consume(_QUOTED_OBJECT)))
        ):
            yield from self._parse_value(container, store)
            if (yield from self._peek_token()) != quote[1]:
                raise ParseError(quote[1])
            source.index += 1
            self.repairs.append("stringified_arguments")
        else:
            yield from self._parse_value(container, store)
        if target is not members:
            if not json_equal(target[key], members[key]):
                raise ParseError(f"{format_value(key)} only once")
            members[key] = target[key]

    def _parse_value(self, container: Container, store: Callable[[Any], object]) -> Parser[None]:
        source = self._source
        if (char := source.skip_whitespace()) in "/#":
            char = yield from self._peek_token()
        if char in QUOTES:
            try:
                store((yield from self._strings.parse(container)))
            except TruncatedInputError:
                store(Unquoted(self._strings.partial_text))  # It may show which tool was meant.
                raise
        elif char == "{" and not (self._strings.python and (yield from source.peek(_SET))):
            members: dict[str, Any] = {}
            store(members)
            yield from self._parse_sequence(partial(self._parse_members, members))
        elif char in ("[", "(", "{"):
            items: list[Any] = []
            store(items)
            if char != "[":
                self.repairs.append("python_literals")
            yield from self._parse_sequence(partial(self._parse_value, "array", items.append))
        elif char == "<" and (yield from source.consume(_TOKEN_QUOTE)):
            store((yield from self._parse_token_string()))
        elif char in ("r", "u", "f") and (yield from source.consume(_STRING_PREFIX)):
            self.repairs.append("python_literals")
            store((yield from self._strings.parse(container, raw=char == "r")))
        elif char == "d" and (yield from source.consume(_DICT)):
            members = {}
            store(members)
            self.repairs.append("python_literals")
            yield from self._parse_sequence(partial(self._parse_keyword, members))
        elif word := (yield from source.consume(_WORD)):
            if not source.stop_confirmed and source.index == len(source.text) and word[0][-1].isdigit():
                raise ParseError("value", truncated=True)  # More digits may have been cut off.
            scalar = parse_word(word[0], container, self.repairs)
            tail = yield from source.consume(_EXPRESSION)
            store(Unquoted(word[0] + tail[0]) if tail else scalar)
        else:
            raise ParseError("value", truncated=not char)

    def _parse_token_string(self) -> Parser[str]:
        source, start = self._source, self._source.offset
        if not (end := (yield from source.skip_until(_TOKEN_QUOTE))):
            raise ParseError('<|"|>', truncated=True, resume_offset=start)
        text = source.get_text(start, source.offset)
        source.index = end.end()
        # If a quote token is missing, this one opened the next string, and that string's text follows.
        char = yield from source.peek_token()
        if char not in ("", ",", ":", "}", "]", ")") and not (yield from source.peek(self._boundary)):
            raise ParseError(",")
        return text

    def _peek_token(self) -> Parser[str]:
        return skip_comments(self._source, self.repairs)


def parse_value(text: str, index: int, boundary: Pattern) -> tuple[Any, int, list[str]] | None:
    """The object or array at `index` of a complete text, where it ends, and its repairs."""
    if strict := parse_strict_json(text, index):
        return strict[0], index + strict[1], []
    source = StreamBuffer()
    source.text, source.index = text, index
    source.close("stop")
    literals = LiteralParser(source, boundary)
    try:
        next(literals.parse_json(), None)
    except ParseError:
        return None
    return literals.root, source.index, literals.repairs


def parse_object(text: str, *, is_whole_text: bool = True) -> tuple[Any, list[str]] | None:
    """Return the object at the start of `text` and its repairs. `is_whole_text` forbids trailing text."""
    text = text.strip()
    found = parse_value(text, 0, _NO_BOUNDARY) if text.startswith("{") else None
    return (found[0], found[2]) if found and (not is_whole_text or found[1] == len(text)) else None


def parse_declared_json(text: str, repairs: list[str]) -> Any:
    """Parse a raw value whose tag declares it to be JSON. A scalar that is not JSON stays `Raw`."""
    stripped = text.strip()
    if stripped.startswith(("{", "[")):
        parsed = parse_value(stripped, 0, _NO_BOUNDARY)
        if not parsed or parsed[1] < len(stripped) or "missing_close" in parsed[2]:
            raise ParseError("a JSON value")
        repairs += parsed[2]
        return parsed[0]
    try:
        return STRICT_JSON.decode(stripped)
    except ValueError:
        return Raw(text)
