"""The public entry points: `Extractor` for a stream, and `extract` for a complete reply."""

from collections.abc import Iterable
from typing import Any, TypedDict, Unpack

from agentkit.errors import UsageError
from agentkit.events import CallRejected, ExtractionEvent, Retracted
from agentkit.extraction.call_parser import ParseContext
from agentkit.extraction.dialects import Dialect
from agentkit.extraction.echoes import EchoDetector
from agentkit.extraction.event_buffer import EventBuffer
from agentkit.extraction.interpreter import CallInterpreter
from agentkit.extraction.reply import Reply
from agentkit.extraction.scanner import Scanner
from agentkit.extraction.stream_buffer import StreamBuffer
from agentkit.extraction.syntax import get_syntax, validate_reasoning_markers
from agentkit.messages import Finish
from agentkit.tools import Toolbox
from agentkit.tools.validation.corrections import explain_invalid_value
from agentkit.tools.values import InvalidValueError

MAX_REPLY_LENGTH = 16_000_000  # About four million tokens.
_CLOSED = "This Extractor is closed. Make a new one for each reply."


class Extractor:
    """Finds the calls in one reply as it arrives.

    Args:
        toolbox: The tools that may be called.
        thinking: The prompt has opened a reasoning block.
        action_contract: The prompt asks for an `action` object, so an unknown action is a mistake.
        results: The conversation's tool results. An unmarked call that only quotes one does not run.
        calls: If false, only reasoning is told apart, as suits a chat without tools.
        dialects: More dialects, tried before those built in.
        reasoning_markers: The model's own reasoning markers, as pairs of literal opener and closer.
    """

    def __init__(
        self,
        toolbox: Toolbox | Iterable[Any],
        *,
        thinking: bool = False,
        action_contract: bool = False,
        results: Iterable[str] = (),
        calls: bool = True,
        dialects: Iterable[Dialect] = (),
        reasoning_markers: Iterable[tuple[str, str]] = (),
    ) -> None:
        tools = toolbox if isinstance(toolbox, Toolbox) else Toolbox(toolbox)
        self._source, self._output = StreamBuffer(), EventBuffer()
        result_texts = [results] if isinstance(results, str) else list(results)
        interpreter = CallInterpreter(tools, action_contract)
        echo_detector = EchoDetector(result_texts, interpreter) if result_texts else None
        syntax = get_syntax(tuple(dialects), validate_reasoning_markers(reasoning_markers))
        context = ParseContext(self._source, syntax, tools, interpreter, echo_detector, self._output)
        self._scanner = Scanner(context, thinking=thinking, calls=calls)
        self._parser = self._scanner.scan()
        self._remaining_length = MAX_REPLY_LENGTH
        self._closed = self._rejected = False

    @property
    def done(self) -> bool:
        """Generation can stop: the model has begun to invent a result, or has passed a limit."""
        return self._rejected or self._scanner.done

    def feed(self, chunk: str) -> list[ExtractionEvent]:
        """Append `chunk` to the reply, and return the events that it completes."""
        if self._append_chunk(chunk):
            self._resume_parser()
        output = self._output
        events, output.events = output.events, []
        return events

    def close(self, finish: Finish = "stop", *, stop_confirmed: bool = True) -> list[ExtractionEvent]:
        """End the reply, and return the remaining events.

        Args:
            finish: "length" if the token limit ended the reply.
            stop_confirmed: False if nothing reported that the model itself ended the reply. A number at
                the very end of a call then counts as truncated.
        """
        if finish not in ("stop", "length"):
            raise UsageError(f'finish must be "stop" or "length", not {finish!r:.40}.')
        if self._closed:
            raise UsageError(_CLOSED)
        self._closed = True
        self._source.close(finish, stop_confirmed=stop_confirmed)
        self._resume_parser()
        return self._output.events

    def _append_chunk(self, chunk: str) -> bool:
        """Buffer `chunk`, and return whether the scanner must resume."""
        if self._closed or not isinstance(chunk, str):
            raise UsageError(
                _CLOSED if self._closed else f"A reply must be text, not {type(chunk).__name__}."
            )
        self._remaining_length = remaining_length = self._remaining_length - len(chunk)
        if remaining_length < 0 <= remaining_length + len(chunk):
            self._reject_reply(
                InvalidValueError("", f"reply length <= {MAX_REPLY_LENGTH} characters", limit=True)
            )
        return not self._rejected and self._source.append(chunk)

    def _resume_parser(self) -> None:
        try:
            next(self._parser, None)
        except InvalidValueError as limit:
            self._reject_reply(limit)

    def _reject_reply(self, limit: InvalidValueError) -> None:
        self._rejected = True
        self._parser.close()
        self._output.events += Retracted(), CallRejected(explain_invalid_value(limit, None))


class Options(TypedDict, total=False):
    thinking: bool
    action_contract: bool
    results: Iterable[str]
    calls: bool
    dialects: Iterable[Dialect]
    reasoning_markers: Iterable[tuple[str, str]]


def extract(
    text: str,
    toolbox: Toolbox | Iterable[Any],
    *,
    finish: Finish = "stop",
    stop_confirmed: bool = True,
    **options: Unpack[Options],
) -> Reply:
    """Parse a complete reply. The options are those of `Extractor` and `Extractor.close`."""
    extractor = Extractor(toolbox, **options)
    extractor._append_chunk(text)  # Scanning after `close` avoids all partial matching.
    return Reply.from_events(extractor.close(finish, stop_confirmed=stop_confirmed))
