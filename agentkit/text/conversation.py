"""Index a conversation: the open request, the results since, and the text that may give a value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agentkit.messages import Call, Message
from agentkit.prompting.formats import to_json
from agentkit.text.spans import SourceIndex, is_question

_MAX_SOURCE_CHARS = 200_000  # The end of the conversation that values are looked up in.
_MAX_REQUEST_CHARS = 4000
_MAX_OPEN_MESSAGES = 3


@dataclass
class ConversationIndex:
    messages: Sequence[Message]

    @cached_property
    def exchange(self) -> Sequence[Message]:
        """The last user message and all that follows it."""
        return self.messages[self._user_indexes[-1] if self._user_indexes else 0 :]

    @cached_property
    def results(self) -> list[Message]:
        return [message for message in self.exchange if message.role == "tool"]

    @cached_property
    def calls(self) -> list[Call]:
        """The calls since the last user message."""
        return [call for message in self.exchange for call in message.calls]

    @cached_property
    def user_messages(self) -> list[str]:
        """The last user message, after the earlier ones to which the assistant replied with a question."""
        return [self.messages[index].content for index in self._open_indexes] or [""]

    @cached_property
    def earlier_calls(self) -> list[Call]:
        """The calls between the first and the last of `user_messages`."""
        indexes = self._open_indexes or [0]
        return [call for message in self.messages[indexes[0] : indexes[-1]] for call in message.calls]

    @cached_property
    def previous_reply(self) -> str:
        """The assistant's text just before the last user message."""
        index = len(self.messages) - len(self.exchange) - 1
        return self.messages[index].content if index >= 0 and self.messages[index].role == "assistant" else ""

    @cached_property
    def request(self) -> SourceIndex:
        text, half = "\n".join(self.user_messages), _MAX_REQUEST_CHARS // 2
        return SourceIndex(text if len(text) <= 2 * half else f"{text[:half]}\n{text[-half:]}")

    @cached_property
    def sources(self) -> SourceIndex:
        """The text that may give a value. The model's own prose and failed calls give none."""
        failed = {message.call_id for message in self.messages if message.is_error}
        texts = [m.content for m in self.messages if m.role != "assistant" and not m.status]
        texts += [to_json(c.arguments) for m in self.messages for c in m.calls if c.id not in failed]
        text = "\n".join(texts).replace("\\n", "\n")  # Results are JSON, in which \n would join two words.
        return SourceIndex(f"{text[-_MAX_SOURCE_CHARS:]}\n{self.request.text}")

    @cached_property
    def _user_indexes(self) -> list[int]:
        return [index for index, message in enumerate(self.messages) if message.role == "user"]

    @cached_property
    def _open_indexes(self) -> list[int]:
        indexes = self._user_indexes[-1:]
        for index in reversed(self._user_indexes[-_MAX_OPEN_MESSAGES:-1]):
            reply = self.messages[indexes[0] - 1]
            if reply.role == "assistant" and not is_question(reply.content):
                break
            indexes.insert(0, index)
        return indexes
