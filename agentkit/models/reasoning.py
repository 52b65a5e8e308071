"""Where a model's reasoning starts and ends, and generating it under a token budget."""

import re
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass

from agentkit.models.base import Chunk, ModelInfo
from agentkit.models.stops import StopFilter

_THINK_TAG = re.compile(r"</?((?:\w+[:|])?think(?::\w+)?)>")
# Opener, closer, and any other string that identifies the format. `_THINK_TAG` finds the rest.
_FORMATS = (
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant", "<|channel|>final<|message|>"),
    (" to=self<|message|>", "<|eom|><|start|>assistant", " to=user<|message|>"),
    ("<|channel>thought\n", "<channel|>", "<channel|>"),
    ("<|think|>", "<|end|><|begin|>assistant"),
    ("<|content_thinking|>", "<|end_message|><|message_model|>"),
    ("<|channel_start|>analysis<|content|>", "<|channel_end|>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
)


def find_reasoning_markers(texts: Iterable[str]) -> tuple[str, str] | None:
    """Return the markers of the first of `texts` that has any: rendered prompts, or a template's source."""
    for text in texts:
        for opener, closer, *signatures in _FORMATS:
            if any(signature in text for signature in (opener, *signatures)):
                return opener, closer
        if tag := _THINK_TAG.search(text):
            return f"<{tag[1]}>", f"</{tag[1]}>"
    return None


@dataclass(frozen=True, slots=True)
class ReplyFormat:
    """What stands between a template's generation prompt and the first word of an answer."""

    markers: tuple[str, str] | None = None
    header: str = ""
    """The part of the assistant's header that the generation prompt lacks."""
    empty_block: str = ""
    """What the template writes for a reply without reasoning."""
    separator: str = ""
    """The whitespace after the closer."""
    answer_prefix: str = ""
    """Opens the answer in a format with channels."""
    unknown_opener: str = ""
    """The end of the generation prompt, if it is no known marker and earlier answers do not follow it."""

    @classmethod
    def infer(cls, markers: tuple[str, str] | None, before_reply: str, before_answer: str) -> ReplyFormat:
        """Compare what follows a user message when it is the last, and when an answer follows it."""
        if markers is None:
            if before_answer.startswith(before_reply):
                return cls(answer_prefix=_drop_blank(before_answer.removeprefix(before_reply)))
            if before_answer.strip() and before_reply.startswith(before_answer):
                return cls(unknown_opener=_drop_blank(before_reply.removeprefix(before_answer)))
            return cls()
        opener, closer = markers
        closed = (re.search(rf"{re.escape(closer)}(\s*)", text) for text in (before_reply, before_answer))
        separator = next((match[1] for match in closed if match), "\n\n" * before_reply.endswith(">\n"))
        turn_start = before_reply.partition(opener)[0]
        turn_start = turn_start if before_answer.startswith(turn_start) else turn_start.rstrip()
        if closer in before_answer:
            block, _, answer_prefix = before_answer.rpartition(closer)
            missing = (
                (block + closer).removeprefix(turn_start) if (block + closer).startswith(turn_start) else ""
            )
        else:
            missing = ""
            answer_prefix = (
                before_answer.removeprefix(turn_start) if before_answer.startswith(turn_start) else ""
            )
        header, empty_block = ("", missing + separator) if closer in missing else (missing, "")
        return cls(markers, header, empty_block, separator, _drop_blank(answer_prefix.lstrip("\n")))

    @property
    def reasoning_end(self) -> str:
        return self.markers[1] + self.separator + self.answer_prefix if self.markers else ""

    def finish_prompt(self, text: str, *, think: bool) -> str:
        """Make `text` end inside an open reasoning block if `think`, and otherwise where an answer starts."""
        if self.markers is None:
            return text.removesuffix(self.unknown_opener) + self.answer_prefix
        opener, closer = self.markers
        is_open, is_closed = (text.rstrip().endswith(marker.strip()) for marker in self.markers)
        if not think:
            if is_open:
                return text + self.reasoning_end
            return text + ("" if is_closed else self.header + self.empty_block) + self.answer_prefix
        if is_open:
            return text
        reopened = text.rstrip().removesuffix(closer)
        if reopened.rstrip().endswith(opener.strip()):
            return reopened
        # After a bare opener, a model may write the blank line of an empty block and skip its reasoning.
        return text + self.header + opener + ("\n" if "\n" in self.separator else "")


async def generate_reasoning(
    stream: Callable[[tuple[str, ...]], AsyncGenerator[Chunk]],
    info: ModelInfo,
    on_text: Callable[[str], None],
) -> str:
    """Stream a model's reasoning to `on_text`, and return the prefill after which its reply continues.

    `stream` takes stop strings, and generates from a `ChatPrompt` that has `think`. Its `max_tokens` is the
    budget: the block is closed wherever the stream ends. Later requests must use the same prompt.
    """
    if info.reasoning_markers is None:
        return ""
    closer = info.reasoning_markers[1]
    stops, pieces, is_truncated = StopFilter([closer]), list[str](), False

    def emit_text(text: str) -> None:
        if text:
            pieces.append(text)
            on_text(text)

    async with aclosing(stream((closer,))) as chunks:
        async for chunk in chunks:
            emit_text(stops.feed(chunk.text))
            is_truncated = chunk.finish == "length"
    emit_text(stops.close())
    text, ending = "".join(pieces), info.reasoning_end or closer
    # Where the budget ends a block in mid-line, a model takes the closer for noise and opens another block.
    return text + "\n" * (is_truncated and "\n" in ending and not text.endswith("\n")) + ending


def _drop_blank(text: str) -> str:
    return text if text.strip() else ""
