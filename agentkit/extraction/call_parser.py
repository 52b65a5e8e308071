"""The base class of the call parsers: parse a value, find its end, and emit the call or a correction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import regex

from agentkit.extraction.dialects import GAP
from agentkit.extraction.echoes import EchoDetector
from agentkit.extraction.event_buffer import EventBuffer
from agentkit.extraction.interpreter import CallInterpreter, Interpretation
from agentkit.extraction.literals import LiteralParser, parse_strict_json
from agentkit.extraction.stream_buffer import ParseError, Parser, Pattern, StreamBuffer
from agentkit.extraction.syntax import Syntax, TagPatterns
from agentkit.messages import Call, Correction, CorrectionKind
from agentkit.tools import Toolbox
from agentkit.tools.values import truncate_text

type GrammarRule = Callable[[LiteralParser], Parser[None]]

# Text that shows that a Python call is part of an expression.
EXPRESSION_CONTINUATION = Pattern(r"[.(\[][^\s.]| {0,4}+(?:[-+*/] |if |for |or |and )")
TRAILING_MEMBER = (
    rf"""[,;]?{GAP}["'][^"'\n]{{1,100}}+["']{GAP}[:}}\]]"""
    r"""|, ?\w{1,64}+(?:=|: ?(?:["'\[{<\d]|true|false))|(?<!\s)\.?\d"""
)
MATCHING_BRACKETS = "matching brackets and escaped quotes"

_CURLY_QUOTE = regex.compile("[”’]")
_EXCERPT_LENGTH = 60


@dataclass(slots=True)
class ParseContext:
    """The state that all call parsers of one reply share."""

    source: StreamBuffer
    syntax: Syntax
    toolbox: Toolbox
    interpreter: CallInterpreter
    echo_detector: EchoDetector | None
    output: EventBuffer
    enclosing_tags: TagPatterns | None = None
    """The tags of the last dialect that wrapped another."""
    recipient: str | None = None
    """The tool that the last message header addressed."""


class CallParser:
    """Parses from the cursor. A parse method returns False, and emits nothing, if the text is prose."""

    def __init__(self, context: ParseContext) -> None:
        self._context, self._source, self._syntax = context, (source := context.source), context.syntax
        self.start = source.offset
        self.before = before = source.get_lookbehind() if source.index else ""
        self._in_code_span = "`" in before and is_in_code_span(before)
        self._name: str | None = None
        self._literals: LiteralParser | None = None
        self._value: Any = None
        self._repairs: list[str] = []

    def emit_as_text(self) -> None:
        self._context.output.emit_text(self._source.get_text(self.start, self._source.offset))

    def _parse_value(self, grammar: GrammarRule) -> Parser[Any]:
        source = self._source
        if grammar is LiteralParser.parse_json and (strict := parse_strict_json(source.text, source.index)):
            self._literals, self._value = None, strict[0]
            source.index += strict[1]
            return strict[0]
        start = source.offset
        self._literals = LiteralParser(source, self._syntax.boundary)
        try:
            yield from grammar(self._literals)
        except ParseError:
            # Curly quotes inside a straight string are data, unless it cannot be read that way.
            if not _CURLY_QUOTE.search(source.get_text(start, source.offset)):
                raise
            source.rewind(start)
            self._literals = LiteralParser(source, self._syntax.boundary, mixed_quotes=True)
            yield from grammar(self._literals)
        self._repairs += self._literals.repairs
        return self._literals.root

    @property
    def _partial_value(self) -> Any:
        return self._literals.root if self._literals else self._value

    def _skip_extra_closers(self) -> Parser[int]:
        """Skip unmatched closing brackets and whitespace, and return the call's end offset."""
        source, end = self._source, self._source.offset
        while (source.skip_whitespace() or (yield from source.peek_token())) in ("}", "]"):
            if source.text[source.index] == "]" and (yield from source.peek(self._syntax.boundary)):
                break  # MiniMax's markers start with a bracket.
            source.index += 1
            end = source.offset
            self._repairs.append("extra_close")
        return end

    def _reject_remainder(self, remainder: Pattern) -> Parser[None]:
        if (yield from self._source.peek(remainder)):
            raise ParseError(MATCHING_BRACKETS)

    def _is_example(self, interpretation: Interpretation) -> bool:
        """Whether this is an invalid call inside a code span, which only illustrates the format."""
        return self._in_code_span and not all(isinstance(result, Call) for result in interpretation.results)

    def _is_echo(self, interpretation: Interpretation) -> bool:
        source, echo_detector = self._source, self._context.echo_detector
        return echo_detector is not None and echo_detector.is_echo(
            source.get_text(self.start, source.offset), interpretation.results
        )

    def _emit_interpretation(self, interpretation: Interpretation) -> bool:
        output = self._context.output
        if interpretation.thought or interpretation.text or not interpretation.results:
            output.begin_action()
            output.emit_reasoning(interpretation.thought)
            output.emit_text(interpretation.text)
        for result in interpretation.results:
            output.emit_result(result, (self.start, self._source.offset), self._repairs)
        return True

    def _reject_truncated(self) -> bool:
        self._source.read_remaining()
        self._context.output.emit_result(
            [self._make_correction("truncated", "")], (self.start, self._source.offset)
        )
        return True

    def _reject_malformed(self, error: ParseError, *, has_body: bool = True) -> Parser[bool]:
        """Skip the remainder of a malformed call, and emit a correction whose span covers all of it."""
        source = self._source
        # Report the calls before the malformed one, so that a retry does not ask for only one.
        items = self._partial_value if isinstance(self._partial_value, list) else []
        if earlier_calls := self._context.interpreter.interpret(items[:-1], marked=False):
            self._emit_interpretation(earlier_calls)
        correction = self._make_correction("truncated" if error.truncated else "syntax", error.expected)
        # A draft that was abandoned inside a string must not hide the end of the reasoning.
        tag = self._syntax.reasoning_tag.compiled.search(source.get_text(self.start, source.offset))
        if tag and not tag["opener"]:
            source.rewind(self.start + tag.start())
        else:
            yield from source.skip_until_or_end(
                self._syntax.recovery if has_body else self._syntax.bodiless_recovery
            )
        self._context.output.emit_result([correction], (self.start, source.offset))
        return True

    def _find_partial_tool(self) -> str | None:
        """Return the registered tool that the marker or the partially parsed body names."""
        tool_match = self._context.toolbox.find(self._name) if self._name else None
        return (
            tool_match.name if tool_match else self._context.interpreter.find_tool_name(self._partial_value)
        )

    def _make_correction(self, kind: CorrectionKind, expected: str) -> Correction:
        end = self._source.offset
        got = truncate_text(self._source.get_text(max(self.start, end - _EXCERPT_LENGTH), end))
        return Correction(kind, self._find_partial_tool(), "$", got, expected)


def is_in_code_span(before: str) -> bool:
    return before.endswith("`") and not before.endswith("``")
