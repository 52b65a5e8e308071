"""Fit a conversation into a model's window, openly: clip results, then drop the oldest exchanges whole."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from agentkit.events import Trimmed
from agentkit.messages import Message
from agentkit.prompting import say

# Not every back end can count tokens. This guess is generous, and the engine's refusal corrects it.
_CHARS_PER_TOKEN = 4
_MOST_PER_TOKEN = 8
_SHORTEST_RESULT = 200


class Window:
    def __init__(self, messages: Sequence[Message], tokens: int | None, max_result_chars: int) -> None:
        self._messages, self._limit = messages, max_result_chars
        self._room = None if tokens is None else tokens * _CHARS_PER_TOKEN
        self._tokens = tokens
        self._kept = list(messages)
        self._current = max((at for at, m in enumerate(messages) if m.role == "user"), default=0)

    def fit(self) -> tuple[list[Message], list[Trimmed]]:
        """The system prompt and the current exchange always stay."""
        clipped = [self._clip(message) for message in self._messages]
        cut = 0
        if self._room is not None:
            before = [0, *accumulate(map(_size, clipped))]
            excess = before[-1] + sum(len(m.content) for m in clipped if m.role == "system") - self._room
            if excess > 0:
                # Large steps keep the start of the prompt, and so the engine's cache, for some turns.
                step = max(self._room // 4, 1)
                excess = -(-excess // step) * step
                starts = (at for at, m in enumerate(clipped) if m.role == "user" and before[at] >= excess)
                cut = next(starts, self._current)
        self._kept = [m for at, m in enumerate(clipped) if at >= cut or m.role == "system"]
        pairs = zip(self._messages[cut:], clipped[cut:], strict=True)
        events = [Trimmed("result", len(old.content) - self._limit) for old, new in pairs if old is not new]
        if dropped := len(clipped) - len(self._kept):
            events.append(Trimmed("messages", dropped))
        return self._kept, events

    def overflows(self) -> bool:
        """Whether what must stay plainly cannot fit. Some back ends would not say so."""
        return (
            self._tokens is not None
            and sum(len(m.content) for m in self._kept) > self._tokens * _MOST_PER_TOKEN
        )

    def shrink(self) -> bool:
        """Give up more after the engine has refused. False when nothing more may go."""
        if sum(m.role != "system" for m in self._kept) > sum(
            m.role != "system" for m in self._messages[self._current :]
        ):
            self._room = sum(map(_size, self._kept)) * 2 // 3
            return True
        results = (len(m.content) for m in self._messages[self._current :] if m.role == "tool")
        longest = min(max(results, default=0), self._limit)
        self._limit = max(longest // 2, _SHORTEST_RESULT)
        return longest > _SHORTEST_RESULT

    def _clip(self, message: Message) -> Message:
        if message.role != "tool" or (count := len(message.content) - self._limit) <= 0:
            return message
        return replace(message, content=say("turn/clipped", text=message.content[: self._limit], count=count))


def _size(message: Message) -> int:
    if message.role == "system":
        return 0
    return 16 + len(message.content) + sum(50 + len(str(call.arguments)) for call in message.calls)
