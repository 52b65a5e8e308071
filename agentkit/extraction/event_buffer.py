"""Convert the parsers' output to events, buffering text that may still become part of a call."""

from collections.abc import Sequence

from agentkit.events import CallFound, CallRejected, ExtractionEvent, Reasoning, Retracted, Text
from agentkit.extraction.markers import RESULT_CLOSER, RESULT_OPENER
from agentkit.extraction.stream_buffer import Pattern
from agentkit.messages import Call, Correction
from agentkit.tools.values import InvalidValueError, truncate_text

MAX_CALLS = 1000

# Nothing but result blocks, the last of which may be unclosed.
_ONLY_RESULTS = Pattern(rf"(?s)(?:\s*+(?:{RESULT_OPENER})(?>.*?(?:{RESULT_CLOSER}|\Z)))++\s*+")


def annotate_result(
    result: Call | list[Correction], span: tuple[int, int], repairs: Sequence[str] = ()
) -> None:
    """Set `span` on a call or its corrections, and prepend `repairs` to a call's repairs."""
    if isinstance(result, Call):
        result.span = span
        if repairs:
            result.repairs = tuple(dict.fromkeys((*repairs, *result.repairs)))
    else:
        for correction in result:
            correction.span = span


class EventBuffer:
    def __init__(self) -> None:
        self.events: list[ExtractionEvent] = []
        self.call_count = 0
        """Calls so far, valid or not."""
        self.after_call = False
        """No prose has come since the last call."""
        self.pending_markup: list[str] = []
        """A fence or outer marker: dropped if a call follows, prose otherwise."""
        self.fence_dropped = False
        """The last fence held a call and was dropped, so its closer is dropped too."""
        self._is_fence_pending = False
        self.thought: list[str] | None = None
        """Text from a `Thought:` label on: reasoning if an action follows, prose otherwise."""
        self.prose: list[str] = []
        """All text outside calls and reasoning, including what was dropped after a call."""
        self._withheld: list[str] | None = None
        """Text from a leading result tag on: dropped if it is only a result, prose otherwise."""

    def emit_text(self, text: str) -> None:
        if self.pending_markup or self.after_call:
            if text.strip():
                text = "".join(self.pending_markup) + text
                self.pending_markup.clear()
                self.after_call = self._is_fence_pending = False
            elif self.pending_markup:
                self.pending_markup.append(text)
                return
        if self.thought is not None and not self.call_count:
            self.thought.append(text)
        elif self._withheld is not None:
            self._withheld.append(text)
        elif text:
            self.prose.append(text)
            # The model has seen no result yet, so whatever it says after a call is invented.
            if not self.call_count:
                self.events.append(Text(text))

    def withhold_result(self) -> None:
        """Buffer the text that follows, if a result tag is the first thing in the answer."""
        if self._withheld is None and not self.call_count and not any(map(str.strip, self.prose)):
            self._withheld = []

    def _release_withheld(self) -> str:
        """Emit the withheld text, unless it is only a result. In that case, return it."""
        text, self._withheld = "".join(self._withheld or ()), None
        if _ONLY_RESULTS.compiled.fullmatch(text):
            return text
        if text:
            self.prose.append(text)
            self.events.append(Text(text))
        return ""

    def open_fence(self, fence: str) -> None:
        self.pending_markup.append(fence)
        self._is_fence_pending, self.fence_dropped = True, False

    def emit_reasoning(self, text: str) -> None:
        if text:
            self.events.append(Reasoning(text))

    def begin_action(self) -> None:
        """Discard pending markup, because a call or a final answer begins."""
        if self._withheld is not None:
            self._release_withheld()
        self.fence_dropped |= self._is_fence_pending
        self._is_fence_pending = False
        self.pending_markup.clear()
        self.after_call = True
        if self.thought is not None:
            self.emit_reasoning("".join(self.thought).partition(":")[2].strip())
            self.thought = None

    def emit_result(
        self, result: Call | list[Correction], span: tuple[int, int], repairs: Sequence[str] = ()
    ) -> None:
        self.begin_action()
        self.call_count += 1
        if self.call_count > MAX_CALLS:
            raise InvalidValueError("", f"calls in one reply <= {MAX_CALLS}", limit=True)
        annotate_result(result, span, repairs)
        if isinstance(result, Call):
            self.events.append(CallFound(result))
        else:
            self.events += map(CallRejected, result)

    def retract(self) -> None:
        self.events.append(Retracted())
        self.call_count, self.after_call, self.pending_markup, self.thought = 0, False, [], None
        self.prose, self._withheld = [], None

    def flush(self) -> None:
        """Emit everything that is still buffered at the end of the reply."""
        text = "".join(self.thought or ()) + ("" if self.after_call else "".join(self.pending_markup))
        self.pending_markup, self.thought = [], None
        self.emit_text(text)
        if self._withheld is not None and (result := self._release_withheld()):
            self.events.append(CallRejected(Correction("no_answer", got=truncate_text(result.strip()))))
