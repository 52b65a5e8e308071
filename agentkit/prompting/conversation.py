"""Render a conversation as the messages, or the text, that a model reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, takewhile
from typing import Any

from agentkit.messages import Call, Correction, Message
from agentkit.models.base import ChatPrompt, PromptInput
from agentkit.prompting.escaping import Escaper, escaper_for
from agentkit.prompting.examples import example_turns
from agentkit.prompting.listing import list_tool
from agentkit.prompting.native import format_definition
from agentkit.prompting.template import Prompt
from agentkit.prompting.wording import describe_correction, say
from agentkit.tools import Tool, Toolbox
from agentkit.tools.schema.shapes import list_shapes


@dataclass(frozen=True, slots=True)
class RenderedPrompt:
    prompt: PromptInput
    fixed: int = 0
    """How many leading messages or characters hold no text of the user's."""
    stop: tuple[str, ...] = ()
    reasoning: str = ""
    """The model's closed reasoning block, which every reply to this prompt continues."""
    is_thinking: bool = False
    """The prompt ends inside a reasoning block."""


class PromptBuilder:
    """Renders conversations with one prompt for one model.

    With `examples`, worked example turns follow the prompt's own, and tools are listed beside the request
    instead of at the top. All that comes before the conversation is then the same in every run.
    """

    def __init__(
        self, prompt: Prompt, chat: bool, control_tokens: tuple[str, ...], *, examples: bool
    ) -> None:
        self.prompt, self.format, self._chat = prompt, prompt.format, chat
        self.examples = examples and not prompt.is_native
        headings = () if chat else tuple(_format_heading(role).strip() for role in ("user", "assistant"))
        self._stop = tuple(f"\n{heading}" for heading in headings)
        self.escaper = escaper_for((*control_tokens, *(part.strip() for part in prompt.results)), headings)

    def build_prompt(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool] | None,
        *,
        note: str = "",
        retry: Sequence[Message] = (),
    ) -> RenderedPrompt:
        """`tools` of None is plain chat. `note` follows the last message, and then `retry`, unescaped."""
        escape = self.escaper.escape
        leading = list(takewhile(lambda message: message.role == "system", messages))
        system = "\n\n".join(escape(message.content) for message in leading if message.content)
        conversation, ending = messages[len(leading) :], [Message("user", escape(note)), *retry]
        if self.prompt.is_native and tools:
            merged = _merge_turns([Message("system", system), *self._escape_turns(conversation), *ending])
            return RenderedPrompt(ChatPrompt(merged, _format_definitions(tuple(tools), self.escaper)))
        turns = [self._format_turn(message, tools is not None) for message in conversation]
        if not turns or turns[-1].role != "user":
            turns.append(Message("user"))
        listing = _format_listing(tuple(tools or ()), self.escaper)
        opening: tuple[Message, ...] = ()
        if tools is not None and self.examples:
            opening = _render_opening(self.prompt, "", examples=True) + example_turns(self.prompt)
            request = next((escape(m.content) for m in reversed(messages) if m.role == "user"), "")
            if turns[-1].content == request:
                turns.pop()
            turns.append(Message("user", say("guidance/request", tools=listing, request=request, results=())))
            turns.insert(0, Message("user", system))
        elif tools is not None and not self.prompt.is_native:
            first, *rest = _render_opening(self.prompt, listing, examples=False)
            turns = [first, Message("system", system), *rest, *turns]
        elif system:
            turns.insert(0, Message("system", system))
        body = _merge_turns([*turns, *ending])
        if self._chat:
            return RenderedPrompt(opening + body, len(opening))
        fixed = _format_transcript(opening)
        text = fixed + _format_transcript(body) + _format_heading("assistant")
        return RenderedPrompt(text, len(fixed.rstrip()), self._stop)

    def format_correction(self, corrections: Sequence[Correction], toolbox: Toolbox, *, several: bool) -> str:
        """What the model is told about a refused reply."""
        about_calls = [c for c in corrections if c.kind not in ("answer", "no_answer", "tool_choice")]
        names = (c.suggestion if c.kind == "unknown_tool" else c.tool for c in about_calls)
        tools = [toolbox[name] for name in dict.fromkeys(names) if name is not None and name in toolbox]
        shapes = [shape for tool in tools for shape in self._format_shapes(tool)]
        if about_calls and not shapes:
            shapes = [self.format.call("...", {"...": "..."})]
        faults = [self.escaper.escape(describe_correction(c)) for c in corrections[:10]]
        return say("turn/corrections", faults=faults, shapes=shapes, several=several)

    def format_refused_reply(self, reply: str) -> Message:
        """A refused reply as the model sees it again: its markers are its own, but not its control tokens."""
        text, form = self.escaper.escape(reply), self.format
        for marker in (form.opener, form.closer):
            text = text.replace(self.escaper.escape(marker), marker)
        return Message("assistant", text)

    def _format_shapes(self, tool: Tool) -> Iterator[str]:
        for shape in list_shapes(tool.parameters):
            members = shape[1:-1] if shape.startswith("{") and shape.endswith("}") else ""
            start = self.format.start(tool.name) + self.escaper.escape(members)
            yield start.removesuffix(", ") + self.format.end

    def _escape_turns(self, messages: Sequence[Message]) -> Iterator[Message]:
        """Keep calls and results as data, for the model's own template. Other messages become user text."""
        call_ids: set[str] = set()
        for message in messages:
            text = self.escaper.escape(message.content)
            if message.role == "assistant":
                call_ids = {call.id for call in message.calls}
                calls = (
                    Call(
                        self.escaper.escape(call.name), _escape_json(call.arguments, self.escaper), id=call.id
                    )
                    for call in message.calls
                )
                yield Message("assistant", text, tuple(calls))
            elif message.role == "tool" and message.call_id in call_ids:
                text = say("turn/error", message=text) if message.is_error else text
                yield Message("tool", text, name=self.escaper.escape(message.name), call_id=message.call_id)
            else:
                yield self._format_turn(message, True)

    def _format_turn(self, message: Message, has_tools: bool) -> Message:
        text = self.escaper.escape(message.content)
        if message.role == "tool":  # Chat templates drop or garble this role, so results are user text.
            return Message(
                "user", self.prompt.result(say("turn/error", message=text) if message.is_error else text)
            )
        if message.role == "system":  # Many templates allow this role only at the start.
            return Message("user", text)
        if message.calls:
            opener, closer = self.format.opener, self.format.closer
            whole = (self.format.call(call.name, call.arguments) for call in message.calls)
            bodies = (self.escaper.escape(call.removeprefix(opener).removesuffix(closer)) for call in whole)
            prose = [text] if text and not self.format.contract else []
            return Message("assistant", "\n".join([*prose, *(opener + body + closer for body in bodies)]))
        if message.role == "assistant" and has_tools:
            text = self.format.answer(text)
        return message if text == message.content else Message(message.role, text)


def _merge_turns(turns: Iterable[Message]) -> tuple[Message, ...]:
    """Join adjacent messages of one role, since many chat templates require that roles alternate."""
    merged: list[Message] = []
    kept = (turn for turn in turns if turn.content or turn.calls or turn.role == "tool")
    for role, group in groupby(kept, lambda turn: turn.role):
        messages = list(group)
        if role == "tool" or len(messages) == 1:
            merged += messages
        else:
            text = "\n\n".join(message.content for message in messages if message.content)
            merged.append(Message(role, text, tuple(call for m in messages for call in m.calls)))
    return tuple(merged) or (Message("user"),)


def _escape_json(value: Any, escaper: Escaper) -> Any:
    if isinstance(value, dict):
        return {escaper.escape(key): _escape_json(item, escaper) for key, item in value.items()}
    if isinstance(value, list):
        return [_escape_json(item, escaper) for item in value]
    return escaper.escape(value) if isinstance(value, str) else value


@lru_cache(maxsize=8)
def _format_definitions(tools: tuple[Tool, ...], escaper: Escaper) -> tuple[str, ...]:
    return tuple(escaper.escape(format_definition(tool)) for tool in tools)


@lru_cache(maxsize=8)
def _render_opening(prompt: Prompt, listing: str, *, examples: bool) -> tuple[Message, ...]:
    return prompt.opening(listing, examples=examples)


@lru_cache(maxsize=8)
def _format_listing(tools: tuple[Tool, ...], escaper: Escaper) -> str:
    return escaper.escape("\n\n".join(map(list_tool, tools)))


def _format_transcript(messages: Iterable[Message]) -> str:
    return "".join([f"{_format_heading(message.role)}{message.content}\n\n" for message in messages])


@cache
def _format_heading(role: str) -> str:
    return (say("turn/heading", role=role) + "\n").lstrip()
