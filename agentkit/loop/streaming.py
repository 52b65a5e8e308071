"""Stream a turn's text to a consumer that cannot retract what it has received."""

import asyncio
from collections.abc import Callable

from agentkit.events import Reasoning, Retracted, Text
from agentkit.loop.turn import Turn

# A reply that may contain a call may also be corrected, so its text is buffered for this long first.
_BUFFER_SECONDS = 0.25


class TextBuffer:
    """Forwards text and reasoning to `emit`, which must not block."""

    def __init__(self, turn: Turn, emit: Callable[[Text | Reasoning], None]) -> None:
        self._emit = emit
        # Text that is validated as a whole is sent only by `finish`.
        self._needs_validation = turn.schema is not None or turn.tool_choice not in ("auto", "none")
        self._is_streaming = not self._needs_validation and not turn.toolbox
        self._timer: asyncio.TimerHandle | None = None
        self._buffered: list[str] = []
        self._sent: list[str] = []
        self._retracted_text = ""  # Already sent when its attempt was retracted.

    def add_event(self, event: Text | Reasoning | Retracted) -> None:
        if isinstance(event, Reasoning):
            self._emit(event)
        elif isinstance(event, Retracted):
            self.close()
            self._retracted_text += _get_unsent_text(self._retracted_text, "".join(self._sent))
            self._buffered, self._sent, self._is_streaming = [], [], False
        else:
            self._buffered.append(event.text)
            if self._is_streaming:
                self._flush()
            elif not (self._timer or self._needs_validation or self._retracted_text):
                self._timer = asyncio.get_running_loop().call_later(_BUFFER_SECONDS, self._flush)

    def finish(self, text: str) -> str:
        """Send the rest of the final `text`, and return all the text that the consumer has received."""
        sent = self._retracted_text or "".join(self._sent)
        if rest := _get_unsent_text(sent, text):
            self._emit(Text(rest))
        return sent + rest

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _flush(self) -> None:
        # The final text is stripped, so leading whitespace is dropped and trailing whitespace is buffered.
        text = "".join(self._buffered) if self._sent else "".join(self._buffered).lstrip()
        ready = text.rstrip()
        self._buffered, self._is_streaming = [text[len(ready) :]], True
        if ready:
            self._sent.append(ready)
            self._emit(Text(ready))


def _get_unsent_text(sent: str, text: str) -> str:
    """Return what must follow `sent` so that the consumer has `text`, with minimal repetition."""
    if text.startswith(sent):
        return text[len(sent) :]
    return "" if text.strip() in sent else f"\n\n{text}"
