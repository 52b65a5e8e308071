"""Scan a reply once, and dispatch each marker to its parser."""

import re

import regex

from agentkit.extraction.bare import BareCallParser
from agentkit.extraction.call_parser import ParseContext, is_in_code_span
from agentkit.extraction.delimited import DelimitedCallParser
from agentkit.extraction.dialects import Dialect
from agentkit.extraction.interpreter import CALL_SHAPE
from agentkit.extraction.markers import RESULT_OPENER
from agentkit.extraction.stream_buffer import Match, Parser, Pattern, TruncatedInputError
from agentkit.extraction.syntax import Block, TokenKind, TokenType
from agentkit.extraction.unreadable import find_unreadable_calls
from agentkit.messages import Correction
from agentkit.tools.values import truncate_text

_BARE_KINDS = (TokenKind.JSON, TokenKind.PYTHON_LIST, TokenKind.LONE_ACTION)
_PLAIN_OPENING = re.compile(r"[!-;=-@{`]|[a-zA-Z]{1,64}[ ,']").match
_THOUGHT = Pattern(r"Thought:")
_RESULT_OPENER = Pattern(rf"\s{{0,8}}+(?:{RESULT_OPENER})")
_NAME_LINE = Pattern(r"(?P<name>[\w.-]{1,128}+)(?=\r?\n\{)")
_NAME_LINE_DIALECT = Dialect("functionary", _NAME_LINE.expression, is_plain_text=True)
_LINE_BREAKS = Pattern(r"[\r\n]{1,8}+")
_KEYWORD_CALL = Pattern(r"[\w.-]{1,128}+\(\s{0,64}+(?:\)|\w{1,100}+ ?=)")
_WORD = regex.compile(r"([\w.-]{1,128}+)(.?)", regex.DOTALL)
_DATA_LANGUAGES = ("", "json", "jsonc", "json5", "jsonl", "xml", "text", "txt", "plaintext")
_MID_SENTENCE = re.compile(r"[^\s>\ufeff][ \t]+\Z")
_MENTION_GAP = regex.compile(r"\W*+(?:and|or|to)?\W*+")
_AFTER_RESULT_LABEL = re.compile(r"(?:(?i:tool[-_ ](?:result|response|output)s?)|Observation)[:>]\s*\Z")
_IN_EXPRESSION = re.compile(r"(?:[=`\w(]|= +|return )\Z")
_PARTIAL_MARKER = regex.compile(r"[<\[][^\n]{4}|```tool|[^\n]*+\s++\W*Action")
_ECHO_LENGTH = 60


class Scanner:
    def __init__(self, context: ParseContext, *, thinking: bool, calls: bool) -> None:
        self.done = False
        self._context, self._thinking, self._calls = context, thinking, calls
        self._source, self._syntax, self._output = context.source, context.syntax, context.output
        self._answer_start = 0
        """The offset at which the last reasoning block ended."""
        self._fence: str | None = None
        """The language of the open code fence."""
        self._is_final = False
        """The model has declared what follows to be its answer."""

    def scan(self) -> Parser[None]:
        source, syntax, output = self._source, self._syntax, self._output
        tokens = syntax.in_prose if self._calls else syntax.without_calls
        try:
            if (source.text[:1] or (yield from source.peek_char())) == "\ufeff":
                source.index += 1
            if self._thinking:
                yield from self._scan_prefilled_reasoning()
            elif not _PLAIN_OPENING(source.text, source.index):
                yield from self._scan_answer_start()
            while not source.complete or source.index < len(source.text):
                pattern = syntax.after_call if output.call_count else tokens
                if not (match := (yield from source.skip_until(pattern, output.emit_text))):
                    break
                if isinstance(token_type := pattern.token_types[match.re], Dialect):
                    yield from self._scan_delimited_call(token_type, match)
                elif token_type in _BARE_KINDS:
                    yield from self._scan_bare_call(token_type, match)
                else:
                    yield from self._handle_token(token_type, match)
        except TruncatedInputError:
            self._handle_truncated_marker()
        output.flush()
        if self._calls:
            self._reject_unreadable_call()

    def _reject_unreadable_call(self) -> None:
        output, echo_detector = self._output, self._context.echo_detector
        for tool_name, text in find_unreadable_calls("".join(output.prose), self._context.toolbox):
            result = [Correction("syntax", tool_name, "$", truncate_text(text), CALL_SHAPE)]
            if not (echo_detector and echo_detector.is_echo(text[:_ECHO_LENGTH], [result])):
                if not output.call_count:
                    output.retract()
                output.emit_result(result, (self._answer_start, self._source.offset))
                return

    def _scan_answer_start(self) -> Parser[None]:
        """Handle what counts only at the start of an answer: `Thought:`, a result, and a bare tool name."""
        source, output = self._source, self._output
        while self._calls and not _PLAIN_OPENING(source.text, source.index):
            char = yield from source.peek_char()
            if char in ("\r", "\n") and (breaks := (yield from source.consume(_LINE_BREAKS))):
                output.emit_text(breaks[0])
            elif char == "T" and output.thought is None and (yield from source.peek(_THOUGHT)):
                output.thought = []
            elif char in ("<", "[", " "):
                if (yield from source.peek(_RESULT_OPENER)):
                    output.withhold_result()
                return
            elif not (char.isalpha() and (yield from self._scan_leading_call())):
                return

    def _scan_leading_call(self) -> Parser[bool]:
        """Parse `name(key=value)`, or a line with a tool's name before JSON. Return whether it was a call."""
        source, toolbox = self._source, self._context.toolbox
        word = _WORD.match(source.text, source.index)
        # Wait only while the first word could still become a tool's name.
        while word and not (word[2] or source.complete) and any(t.name.startswith(word[1]) for t in toolbox):
            yield from source.wait_for_input()
            word = _WORD.match(source.text, source.index)
        if not word or word[1] not in toolbox:
            return False
        if (yield from source.peek(_KEYWORD_CALL)):
            parser = BareCallParser(self._context)
            if not (is_call := (yield from parser.parse_python(whole_line=True))):
                parser.emit_as_text()
            return is_call
        name_line = yield from source.peek(_NAME_LINE)
        return name_line is not None and (yield from self._scan_delimited_call(_NAME_LINE_DIALECT, name_line))

    def _scan_delimited_call(self, dialect: Dialect, opener: Match) -> Parser[bool]:
        parser = DelimitedCallParser(self._context, dialect)
        if not (is_call := (yield from parser.parse(opener))):
            self._source.seek(parser.start + len(opener[0]))
            self._output.emit_text(opener[0])
        return is_call

    def _handle_token(self, token_type: TokenType, match: Match) -> Parser[None]:
        source, output, start = self._source, self._output, self._source.offset
        before = source.get_lookbehind()
        source.index += len(match[0])
        if token_type is TokenKind.FENCE:
            self._toggle_fence(match[0])
        elif (yield from self._is_mentioned(token_type, match, before)):
            output.emit_text(match[0])
        elif isinstance(token_type, Block) and token_type.is_reasoning:
            yield from self._scan_reasoning(token_type.closer, match[0], before)
        elif isinstance(token_type, Block):
            if closer := (yield from source.skip_until_or_end(token_type.closer, output.emit_text)):
                source.index += len(closer[0])
        elif token_type is TokenKind.END_OF_REASONING:
            yield from self._retract_as_reasoning(start)
        elif token_type is TokenKind.INVENTED_RESULT:
            yield from self._skip_invented_result()
        elif token_type is TokenKind.FINAL_ANSWER:
            output.begin_action()
        elif token_type is TokenKind.FINAL_CHANNEL:
            self._is_final = True

    def _is_mentioned(self, token_type: TokenType, match: Match, before: str) -> Parser[bool]:
        """Whether the prose only mentions the marker in `match`."""
        output = self._output
        if token_type is TokenKind.FINAL_ANSWER:
            return output.thought is None and "Action" not in match[0]
        if is_in_code_span(before):
            return (yield from self._peek_char()) == "`"
        if token_type is TokenKind.END_OF_REASONING:
            # Only where nothing could run by mistake: the reasoning is over, and no call has come since.
            return self._answer_start > 0 and not output.call_count and bool(_MID_SENTENCE.search(before))
        if (
            token_type in (TokenKind.FRAMING, TokenKind.CLOSER)
            and not output.after_call
            and _MID_SENTENCE.search(before)
        ):
            return (yield from self._peek_char()) in tuple(" .,;:)")
        return False

    def _peek_char(self) -> Parser[str]:
        try:
            return (yield from self._source.peek_char())
        except TruncatedInputError:
            return ""

    def _scan_bare_call(self, token_type: TokenType, match: Match) -> Parser[None]:
        before = (parser := BareCallParser(self._context)).before
        in_program = self._fence is not None and self._fence not in _DATA_LANGUAGES
        is_quoted = self._is_final or bool(before and _AFTER_RESULT_LABEL.search(before))
        if token_type is TokenKind.JSON:
            # Models tag JSON with any language, so a fence that starts with JSON is not a program.
            is_data = is_quoted or (in_program and not self._output.pending_markup)
            found = yield from parser.parse_json(may_call=not is_data)
        elif is_quoted or in_program or _IN_EXPRESSION.search(before):
            self._source.index += len(match[0])
            found = False
        elif token_type is TokenKind.LONE_ACTION:
            found = yield from parser.parse_action(match)
        else:
            found = yield from parser.parse_python(whole_line=False)
        if not found:
            parser.emit_as_text()

    def _toggle_fence(self, fence: str) -> None:
        output, language = self._output, fence.lstrip("`~")
        if self._fence is None:
            self._fence = language.lower()
            output.open_fence(fence)
        else:
            self._fence = None
            output.emit_text(language if output.fence_dropped else fence)

    def _scan_prefilled_reasoning(self) -> Parser[None]:
        try:
            yield from self._source.consume(self._syntax.reasoning_start)
        except TruncatedInputError:
            self._output.emit_reasoning(self._source.read_remaining())
        yield from self._scan_reasoning(self._syntax.prefilled_reasoning_end, "", "")

    def _scan_reasoning(self, closer: Pattern, opener: str, before: str) -> Parser[None]:
        """An opener in mid-sentence may be a mention, and then its text is prose. No call runs either way."""
        source, output, start = self._source, self._output, self._source.offset
        may_be_mention = is_in_code_span(before) or _MID_SENTENCE.search(before)
        end = yield from source.skip_until_or_end(closer, None if may_be_mention else output.emit_reasoning)
        inside = source.get_text(start, source.offset) if may_be_mention else ""
        if end:
            source.index += len(end[0])
        if may_be_mention and (not end or is_in_code_span(before) or _MENTION_GAP.fullmatch(inside)):
            output.emit_text(opener + source.get_text(start, source.offset))
        elif end:
            output.emit_reasoning(inside)
            self._answer_start = source.offset
            yield from self._scan_answer_start()

    def _retract_as_reasoning(self, end: int) -> Parser[None]:
        """Reclassify the text before offset `end` as reasoning whose opener was in the prompt."""
        if text := self._source.get_text(self._answer_start, end):
            self._output.retract()
            self._output.emit_reasoning(text.removeprefix("\ufeff"))
        self._answer_start, self._fence, self.done = self._source.offset, None, False
        yield from self._scan_answer_start()

    def _skip_invented_result(self) -> Parser[None]:
        """Drop the remaining text, unless a later closer shows that it was inside reasoning."""
        source, self.done = self._source, True
        self._output.pending_markup.clear()
        if closer := (yield from source.skip_until_or_end(self._syntax.reasoning_end)):
            end = source.offset
            source.index += len(closer[0])
            yield from self._retract_as_reasoning(end)

    def _handle_truncated_marker(self) -> None:
        """Handle a reply that the token limit ended inside a possible marker."""
        source, output = self._source, self._output
        start, remainder = source.offset, source.read_remaining()
        if (
            self._calls
            and _PARTIAL_MARKER.match(remainder)
            and self._syntax.opener.compiled.match(remainder, partial=True)
        ):
            output.emit_result(
                [Correction("truncated", None, "$", truncate_text(remainder))], (start, source.offset)
            )
        elif not (output.after_call and remainder.startswith(("<", "`"))):
            output.emit_text(remainder)
