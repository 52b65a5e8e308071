"""Recognize calls that would repeat an effect of the current request."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from agentkit.messages import Call, Message
from agentkit.tools import Toolbox
from agentkit.tools.values import make_json_key


@dataclass(frozen=True, slots=True)
class _Attempt:
    """A call, and its result if it has one yet."""

    call: Call
    key: Hashable
    result: Message | None

    @property
    def has_succeeded(self) -> bool:
        """It ran successfully, or was skipped because an identical call had."""
        return self.result is not None and not self.result.is_error

    @property
    def has_run(self) -> bool:
        return self.result is not None and not self.result.is_error and self.result.status != "repeat"


def get_call_key(call: Call) -> Hashable:
    """Return a key that is equal for calls that are equal as JSON, where 1 equals 1.0 but not true."""
    return call.name, make_json_key(call.arguments)


def get_current_exchange(messages: Sequence[Message]) -> Sequence[Message]:
    """Return the messages after the last user message."""
    start = next((index for index in range(len(messages), 0, -1) if messages[index - 1].role == "user"), 0)
    return messages[start:]


class CallHistory:
    """The calls since the last user message. The last reply is the one being dispatched."""

    def __init__(self, messages: Sequence[Message]) -> None:
        exchange = get_current_exchange(messages)
        results: dict[str, Message] = {}
        self._replies: list[list[_Attempt]] = []
        for message in reversed(exchange):
            if message.role == "tool":
                results[message.call_id] = message
            elif message.calls:
                attempts = [
                    _Attempt(call, get_call_key(call), results.get(call.id)) for call in message.calls
                ]
                self._replies.append(attempts)
                results = {}
        self._replies.reverse()

    def is_duplicate(self, call: Call, toolbox: Toolbox) -> bool:
        """Return whether `call`, or a group of calls that includes it, has just succeeded."""
        current = self._replies[-1]
        index = next(index for index, attempt in enumerate(current) if attempt.call.id == call.id)
        executed = [attempt for reply in self._replies for attempt in reply if attempt.has_run]
        if executed and executed[-1].key == current[index].key:
            return True
        return self._repeats_within_reply(index) or self._repeats_previous_reply(index, toolbox)

    def has_unknown_outcome(self, call: Call) -> bool:
        """Return whether an identical call timed out or was interrupted, and so may have had its effect."""
        key = get_call_key(call)
        return any(
            attempt.key == key and attempt.result and attempt.result.status in ("timeout", "interrupted")
            for reply in self._replies
            for attempt in reply
        )

    def _repeats_within_reply(self, index: int) -> bool:
        """The call is in a block that directly follows an identical block: A B A B."""
        current = self._replies[-1]
        keys = [attempt.key for attempt in current]
        for earlier in range(index - 1, -1, -1):
            if keys[earlier] == keys[index]:
                size = index - earlier
                starts = range(max(size, earlier + 1), index + 1)
                is_block = any(keys[start : start + size] == keys[start - size : start] for start in starts)
                return is_block and current[earlier].has_succeeded
        return False

    def _repeats_previous_reply(self, index: int, toolbox: Toolbox) -> bool:
        """The call is one of several that succeeded together and are now sent again."""
        if len(self._replies) < 2:
            return False
        previous, current = self._replies[-2:]
        call = current[index].call
        succeeded = {attempt.key: attempt.call.name for attempt in previous if attempt.has_succeeded}
        if current[index].key not in succeeded:
            return False
        # A new effect earlier in this reply can change the result: edit, then test again. The retry of a
        # failed call does not count, since a model resends the whole reply with it.
        retried = {attempt.call.name for attempt in previous if not attempt.has_succeeded}
        is_read_only = bool(toolbox[call.name].read_only)
        for attempt in current[:index]:
            name = attempt.call.name
            has_effect = attempt.has_run and not (name in toolbox and toolbox[name].read_only)
            if has_effect and (is_read_only or (name not in retried and name != call.name)):
                return False
        # One call out of a mixed group can be a deliberate check: read and write, then read again.
        repeated = succeeded.keys() & {attempt.key for attempt in current}
        return len(repeated) > 1 or set(succeeded.values()) == {call.name}
