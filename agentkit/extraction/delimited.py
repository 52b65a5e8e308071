"""Parse the body after a dialect's opener, or determine that the prose only mentions the marker."""

from typing import Any

import regex

from agentkit.extraction.call_parser import (
    EXPRESSION_CONTINUATION,
    TRAILING_MEMBER,
    CallParser,
    GrammarRule,
    ParseContext,
)
from agentkit.extraction.comments import skip_comments
from agentkit.extraction.dialects import ENCLOSED_NAME, GAP, NAME, Dialect
from agentkit.extraction.elements import ElementParser
from agentkit.extraction.interpreter import CALL_SHAPE, Interpretation
from agentkit.extraction.literals import LiteralParser
from agentkit.extraction.stream_buffer import END, Match, ParseError, Parser, Pattern, TruncatedInputError
from agentkit.extraction.syntax import TagPatterns, parse_attributes
from agentkit.extraction.tags import TagParser
from agentkit.tools.values import Raw

_LANGUAGE = r"(?i:json[c5]?+|xml|python|py|js|javascript|tool_code)"
_FENCE = Pattern(rf"`{{3,16}}+{_LANGUAGE}?+|`(?=[{{\[])|json(?={GAP}[{{\[])")
_CLOSING_FENCE = Pattern(r"`{1,16}+")
_JSON_LIST = Pattern(rf"""\[{GAP}[{{\]"'\[\d]""")
_PYTHON = Pattern(rf"(?:\[{GAP})?{NAME}\(")
_NAME_FIRST = Pattern(
    rf"<(?:tool_)?name>{GAP}(?P<name>{NAME}){GAP}</(?:tool_)?name>(?:{GAP}<(?:arguments|parameters)>)?"
    rf"|(?:function<[｜|]tool▁sep[｜|]>)?(?P<name>{NAME}):?(?={GAP}(?:[{{<]|```|{END}))"
    rf"|(?<! )(?P<is_enclosed>){ENCLOSED_NAME}(?={GAP}</)"
)
_NO_INPUT = Pattern(rf'(?:(?i:none|null|n/a)|"")(?=[ \t]{{0,8}}+(?:[\r\n<]|{END}))')
_QUOTED_OBJECT = Pattern(r"""["']\{""")
_NEXT_JSON = Pattern(rf"[,;]?{GAP}(?=\{{|\[{GAP}\{{)")
_NEXT_PYTHON = Pattern(rf"[,;]?{GAP}(?={NAME}\()")
_LAST_SEPARATOR = Pattern(rf"[,;](?={GAP}(?:[<`]|{END}))")
# The remainder of a call whose brackets closed too early.
_REMAINDER = Pattern(rf"""{TRAILING_MEMBER}|(?<!\s)[^\n{{<`]{{0,200}}?["']{GAP}[}}\]]""")

_AT_LINE_START = regex.compile(r"(?:\A|[\n\ufeff>\]])[ \t]*\Z")
_AFTER_SENTENCE = regex.compile(r"[.!。][ \t]*\Z")
_CLOSED_LINE = rf"[^\n`<]{{0,400}}+<[/\\][^\n<>]{{1,40}}+>[ \t]{{0,8}}+(?:[\r\n]|{END})"
_SENTENCE_CONTINUATION = Pattern(rf"(?:[,:]| {{1,4}}+[^\s<])(?!{_CLOSED_LINE})")
_WORDS_IN_BLOCK = Pattern(
    rf"(?:\r?\n[ \t]{{0,16}}+)?(?P<words>\w[^\n`<]{{0,400}}+){GAP}<[/\\][^\n<>]{{1,40}}+>(?! [a-z])"
)
_IN_SENTENCE = regex.compile(r"\w \Z")
_QUOTE = regex.compile("[\"'“‘]")
_ELLIPSIS = Pattern(rf"{GAP}(?:\.\.\.|…)")
_PLACEHOLDER = regex.compile(r"\.\.\.|…")


class DelimitedCallParser(CallParser):
    def __init__(self, context: ParseContext, dialect: Dialect) -> None:
        super().__init__(context)
        self._dialect = dialect
        self._is_fence = dialect.closer == "```"
        self._fenced = self._is_empty = False
        self._has_call = False
        """A call has been parsed after the opener, so later text in the block is not a format example."""

    def parse(self, opener: Match) -> Parser[bool]:
        source = self._source
        source.index += len(opener[0])
        after_marker = self.start + len(opener[0])
        try:
            if (yield from self._parse_body(opener, after_marker)):
                return True
            source.rewind(after_marker)
            if (yield from self._is_closing_tag(opener)):
                return True
            if not (yield from self._is_call_attempt()):
                return False
            raise ParseError(CALL_SHAPE, truncated=not (yield from source.peek_token()))
        except TruncatedInputError:
            if not self._in_code_span or self._find_partial_tool():
                return self._reject_truncated()
            source.read_remaining()  # It may be inside a value, so it must not be searched for calls.
            self.emit_as_text()
            return True
        except ParseError as error:
            if self._in_code_span or self._is_format_example():
                source.rewind(after_marker)
                return False
            return (yield from self._reject_malformed(error, has_body=error.expected != CALL_SHAPE))

    def _parse_body(self, opener: Match, after_marker: int) -> Parser[bool]:
        source = self._source
        groups = opener.groupdict() if opener.lastindex else {}
        self._name, self._is_empty = groups.get("name"), bool(groups.get("empty"))
        if self._dialect.requires_known_tool and not self._context.toolbox.find(self._name or ""):
            return False
        attribute_arguments = (
            self._parse_marker_attributes(attributes) if (attributes := groups.get("attributes")) else {}
        )
        if self._is_empty:
            return self._name is not None and self._emit_named_call(attribute_arguments)
        if self._dialect.is_header and (yield from self._is_wrapper()):
            return True
        if self._name is None:
            char = "{" if source.skip_whitespace() == "{" else (yield from self._skip_to_body())
            if char == "{" or (char == "[" and (yield from source.peek(_JSON_LIST))):
                return (yield from self._parse_calls(LiteralParser.parse_json, _NEXT_JSON))
            if char != "<" and (yield from source.peek(_PYTHON)):
                return (yield from self._parse_calls(LiteralParser.parse_python, _NEXT_PYTHON))
            if (yield from self._is_wrapper()):
                return True
            # An unknown name is prose if it follows a space, and a placeholder if it is upper case.
            has_leading_space = source.get_text(after_marker, after_marker + 1) == " "
            name_match = yield from source.consume(_NAME_FIRST)
            if not name_match or (
                (has_leading_space or name_match["name"].isupper() or name_match["is_enclosed"] is not None)
                and not self._context.toolbox.find(name_match["name"])
            ):
                return False
            self._name = name_match["name"]
        return (yield from self._parse_arguments(attribute_arguments))

    def _is_wrapper(self) -> Parser[bool]:
        """Whether another opener follows. If so, record this one as the enclosing marker."""
        source, context = self._source, self._context
        if not ((yield from source.peek_token()) and (yield from source.peek(self._syntax.opener))):
            return False
        context.output.pending_markup.append(source.get_text(self.start, source.offset))
        context.enclosing_tags = self._syntax.tags.get(self._dialect, context.enclosing_tags)
        context.recipient = self._name or context.recipient
        return True

    def _parse_marker_attributes(self, attributes: str) -> dict[str, Any]:
        """Store the tool that the marker names, and return the arguments among its attributes."""
        attribute_arguments: dict[str, Any] = {}
        for key, value in parse_attributes(attributes):
            if self._name is None and key.lower() in ("name", "tool", "function"):
                self._name = value
            elif (
                key not in ("id", "index", "type")
                and attribute_arguments.setdefault(key, Raw(value)) != value
            ):
                raise ParseError(f"{key} only once")
        return attribute_arguments

    def _skip_to_body(self) -> Parser[str]:
        """Skip whitespace, a code fence and comments before the body, and return its first character."""
        source = self._source
        char = yield from source.peek_token()
        may_open = char in ("`", "j") and not (self._fenced or self._is_fence or self._in_code_span)
        if may_open and (yield from source.consume(_FENCE)):
            self._fenced = True
            char = yield from source.peek_token()
        return (yield from skip_comments(source, self._repairs)) if char in ("/", "#") else char

    def _parse_calls(self, grammar: GrammarRule, next_call: Pattern) -> Parser[bool]:
        """Parse calls whose body contains the tool name."""
        source = self._source
        while True:
            value = yield from self._parse_value(grammar)
            if grammar is LiteralParser.parse_python and (yield from source.peek(EXPRESSION_CONTINUATION)):
                raise ParseError("name(argument=value)")
            interpretation = self._context.interpreter.interpret(
                value, marked=True, allow_bare_arguments=not (self._has_call or self._dialect.requires_name)
            )
            if interpretation is None or self._is_example(interpretation):
                return False
            has_next_call = not self._consume_adjacent_closer() and (
                yield from self._parse_call_end(next_call)
            )
            self._emit_interpretation(interpretation)
            if not has_next_call:
                return True
            self._has_call, self.start, self._repairs, self._in_code_span = True, source.offset, [], False

    def _parse_arguments(self, attribute_arguments: dict[str, Any]) -> Parser[bool]:
        """Parse the arguments of the tool in `self._name`."""
        source = self._source
        char = "{" if source.skip_whitespace() == "{" else (yield from self._skip_to_body())
        if char in ("{", "("):
            arguments = yield from self._parse_value(
                LiteralParser.parse_json if char == "{" else LiteralParser.parse_keywords
            )
        elif tags := (yield from self._find_tags()):
            arguments = yield from self._parse_tags(tags)
        elif (yield from source.peek(_QUOTED_OBJECT)):
            arguments = yield from self._parse_value(LiteralParser.parse_string)
        elif (yield from self._has_no_arguments(char)):
            arguments = {}
        else:
            return False
        if attribute_arguments and arguments:
            raise ParseError("arguments either as attributes or in the body")
        if not self._consume_adjacent_closer() and (
            yield from self._parse_call_end(_NEXT_JSON if self._dialect.closer else None)
        ):
            raise ParseError("one object of arguments")
        return self._emit_named_call(attribute_arguments or arguments)

    def _find_tags(self) -> Parser[TagPatterns | None]:
        syntax = self._syntax
        if (yield from self._source.peek(syntax.opener)):
            return None
        preferred = self._context.enclosing_tags or syntax.tags.get(self._dialect)
        return (yield from syntax.find_tags(self._source, preferred))

    def _parse_tags(self, tags: TagPatterns) -> Parser[dict[str, Any]]:
        tool = self._context.toolbox.find(self._get_tool_name())
        schema = tool.parameters if tool else {}
        if tags.nested:
            return ElementParser(self._source, self._syntax, tags, schema).parse()
        return TagParser(self._source, self._syntax, tags, self._repairs).parse(schema.get("properties", ()))

    def _get_tool_name(self) -> str:
        """Muse addresses a tool that has no namespace as `name.name`, in the header and in the body."""
        name = self._name or ""
        if name == self._context.recipient and name not in self._context.toolbox:
            namespace, _, local_name = name.partition(".")
            if namespace == local_name:
                return local_name
        return name

    def _has_no_arguments(self, char: str) -> Parser[bool]:
        source = self._source
        if (yield from source.consume(_NO_INPUT)) or (yield from source.peek(self._syntax.closer)):
            return True
        # Without a closer the arguments may be truncated, unless the tool has no parameters.
        tool = self._context.toolbox.find(self._name or "")
        if tool is None or tool.parameters["properties"] or not _AT_LINE_START.search(self.before):
            return False
        return (yield from source.peek(self._syntax.boundary)) is not None if char else source.stop_confirmed

    def _consume_adjacent_closer(self) -> bool:
        """Consume a closer that directly follows the body, which is the common case."""
        source = self._source
        if source.text[source.index : source.index + 1] == "<":
            closer = self._syntax.closer.match_at(source.text, source.index, source.complete)
            if closer and closer is not True:
                source.index += len(closer[0])
                return True
        return False

    def _parse_call_end(self, next_call: Pattern | None) -> Parser[bool]:
        """Consume and validate the end of a call. Return whether `next_call` follows in the same block."""
        source, dialect = self._source, self._dialect
        end = yield from self._skip_extra_closers()
        if source.index == len(source.text):
            return self._end_without_closer(end)
        if (yield from source.consume(self._syntax.closer)):
            return False
        if dialect.closer:
            yield from skip_comments(source, self._repairs)
        if (yield from source.consume(_LAST_SEPARATOR)):
            end = source.offset
        if (yield from source.peek_token()) == "`" and (self._fenced or self._is_fence):
            yield from source.consume(_CLOSING_FENCE)
            if self._is_fence or not dialect.closer:
                return False
            self._fenced, end = False, source.offset
            yield from source.peek_token()
        if (yield from source.consume(self._syntax.closer)):
            return False
        if next_call and (yield from source.consume(next_call)):
            return True
        yield from self._reject_remainder(_REMAINDER)
        return self._end_without_closer(end)

    def _end_without_closer(self, end: int) -> bool:
        if self._dialect.needs_closer:
            self._repairs.append("missing_close")
        self._source.seek(end)
        return False

    def _emit_named_call(self, arguments: Any) -> bool:
        interpretation = Interpretation(
            [self._context.interpreter.validate_named_call(self._get_tool_name(), arguments)]
        )
        if self._dialect.is_plain_text and self._is_echo(interpretation):
            self.emit_as_text()
            return True
        return not self._is_example(interpretation) and self._emit_interpretation(interpretation)

    def _is_closing_tag(self, opener: Match) -> Parser[bool]:
        """Models close with `<\\tool-call>`, `<tool-call/>` and even `<tool-call>`."""
        if not self._context.output.after_call or self._name is not None:
            return False
        if "\\" in opener[0] or self._is_empty:
            return True
        after_marker = self._source.offset
        at_end = not (yield from self._source.peek_token())
        self._source.seek(after_marker)
        return at_end

    def _is_call_attempt(self) -> Parser[bool]:
        """Whether a marker that has no readable body was meant as a call, rather than mentioned."""
        source = self._source
        if self._in_code_span or self._dialect.requires_known_tool:
            return False
        if self._dialect.is_plain_text:
            return True
        if self.before.strip() and (yield from source.peek(_ELLIPSIS)):
            return False
        if block := (yield from source.peek(_WORDS_IN_BLOCK)):
            return not (block["words"].isupper() and _IN_SENTENCE.search(self.before))
        if _AT_LINE_START.search(self.before):
            return not (yield from source.peek(_SENTENCE_CONTINUATION))
        return bool(_AFTER_SENTENCE.search(self.before)) and (yield from source.peek_char()) in (
            "",
            "\n",
            "\r",
        )

    def _is_format_example(self) -> bool:
        """Whether an unreadable body that names no registered tool is part of an explanation."""
        if self._has_call or not self.before.strip() or self._find_partial_tool():
            return False
        text = self._source.get_text(self.start, self._source.offset)
        if self._literals is None and self._value is None:
            return False
        return bool(
            _PLACEHOLDER.search(text) or (_IN_SENTENCE.search(self.before) and not _QUOTE.search(text))
        )
