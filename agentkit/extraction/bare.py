"""Parse JSON or a Python call that has no marker, and is a call only if it names a registered tool."""

from agentkit.extraction.call_parser import (
    EXPRESSION_CONTINUATION,
    MATCHING_BRACKETS,
    TRAILING_MEMBER,
    CallParser,
)
from agentkit.extraction.dialects import GAP
from agentkit.extraction.interpreter import Interpretation
from agentkit.extraction.literals import NAMED_ARGUMENTS, LiteralParser
from agentkit.extraction.stream_buffer import END, Match, ParseError, Parser, Pattern, TruncatedInputError
from agentkit.extraction.strings import ESCAPED_QUOTES

# The remainder of a call whose brackets closed too early.
_REMAINDER = Pattern(rf"""{TRAILING_MEMBER}|(?<!\s)[^\s{{<`]{{0,200}}?["']{GAP}[}}\]]""")
_LINE_END = Pattern(rf"[ \t;]{{0,8}}+(?:[\r\n<]|{END})")


class BareCallParser(CallParser):
    def parse_json(self, *, may_call: bool) -> Parser[bool]:
        """Parse JSON even if `may_call` is false, so that markers inside its strings remain data."""
        try:
            value = yield from self._parse_value(LiteralParser.parse_json)
            return may_call and (
                yield from self._emit_if_call(self._context.interpreter.interpret(value, marked=False))
            )
        except TruncatedInputError:
            return self._handle_truncation(may_call)
        except ParseError as error:
            return (yield from self._handle_parse_error(error, may_call))

    def parse_python(self, *, whole_line: bool) -> Parser[bool]:
        source, interpreter = self._source, self._context.interpreter
        try:
            value = yield from self._parse_value(LiteralParser.parse_python)
            if (yield from source.peek(EXPRESSION_CONTINUATION)) or (
                whole_line and not (yield from source.peek(_LINE_END))
            ):
                return False
            interpretation, end = interpreter.interpret(value, marked=False), source.offset
            if interpretation is None and not self.before.strip() and not (yield from source.peek_token()):
                interpretation = interpreter.interpret(
                    value, marked=True
                )  # The whole reply is a call of an unknown tool.
            source.seek(end)
            return (yield from self._emit_if_call(interpretation))
        except TruncatedInputError:
            return self._handle_truncation(True)
        except ParseError as error:
            # Other parse errors indicate ordinary code: variables, comprehensions, operators.
            is_call_attempt = error.truncated or error.expected in (
                NAMED_ARGUMENTS,
                MATCHING_BRACKETS,
                ESCAPED_QUOTES,
            )
            return (yield from self._handle_parse_error(error, is_call_attempt))

    def parse_action(self, label: Match) -> Parser[bool]:
        """Parse `Action: name` when no `Action Input` follows."""
        source = self._source
        source.index += len(label[0])
        if not self._context.toolbox.find(label["name"]):
            return False
        if source.text.startswith("(", source.index):
            source.index -= len(label["name"])
            return (yield from self.parse_python(whole_line=True))
        interpretation = Interpretation([self._context.interpreter.validate_named_call(label["name"], {})])
        return not self._is_echo(interpretation) and self._emit_interpretation(interpretation)

    def _emit_if_call(self, interpretation: Interpretation | None) -> Parser[bool]:
        if interpretation is None or self._is_example(interpretation) or self._is_echo(interpretation):
            return False
        if interpretation.results:
            end = yield from self._skip_extra_closers()
            if self._source.skip_whitespace():
                yield from self._reject_remainder(_REMAINDER)
            self._source.seek(end)
        return self._emit_interpretation(interpretation)

    def _handle_truncation(self, may_call: bool) -> bool:
        if may_call and self._looks_like_call():
            return self._reject_truncated()
        self._source.read_remaining()
        return False

    def _handle_parse_error(self, error: ParseError, may_call: bool) -> Parser[bool]:
        if may_call and self._looks_like_call():
            return (yield from self._reject_malformed(error))
        self._source.rewind(max(error.resume_offset or self._source.offset, self.start + 1))
        return False

    def _looks_like_call(self) -> bool:
        return not self._in_code_span and self._context.interpreter.is_call(self._partial_value)
