"""Generate one reply, free or constrained, and extract its calls as it streams."""

from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from agentkit.events import CallFound, ExtractionEvent, Reasoning, Text
from agentkit.extraction import Extractor, Reply
from agentkit.generation.session import ModelSession
from agentkit.generation.turn_request import Turn
from agentkit.messages import Call, Correction, Message, StopReason
from agentkit.models.base import ChatPrompt, Chunk, Token, to_chat_prompt
from agentkit.models.reasoning import generate_reasoning
from agentkit.models.stops import StopFilter
from agentkit.prompting import say
from agentkit.prompting.conversation import PromptBuilder, RenderedPrompt
from agentkit.prompting.escaping import StreamRestorer
from agentkit.prompting.formats import to_json
from agentkit.threads import in_thread
from agentkit.tools import Tool
from agentkit.tools.constraints import simplify

_MAX_GRAMMAR_TOOLS = 16  # Engines truncate larger grammars, or are slow with them.
_KNOWN_RESULTS = ("", "<tool-result>", "TOOL_RESULT:", "Observation:")  # The extractor ends a reply at these.
_MAX_INLINE_CHARS = 200_000  # A larger prompt is built in a thread, so that the event loop goes on.
_CHARS_PER_TOOL = 3000  # Listing a tool costs about as much as escaping this many characters.
_JSON_MODE: dict[str, Any] = {"type": "object"}


@dataclass(frozen=True, slots=True)
class GeneratedReply:
    reply: Reply
    raw: str
    failure: StopReason | None = None
    stop_string: str | None = None
    is_final: bool = False
    """The text is a question or a refusal, which ends the turn whatever else the turn demands."""


@dataclass(frozen=True, slots=True)
class ReplyPlan:
    """How to request a reply."""

    prompt: RenderedPrompt
    prefill: str = ""
    schema: dict[str, Any] | None = None
    allows_calls: bool = True
    stop: tuple[str, ...] = ()


@dataclass
class ReplyGenerator:
    session: ModelSession
    builder: PromptBuilder
    turn: Turn
    messages: Sequence[Message]
    listed_tools: list[Tool] | None = field(init=False)
    """The tools that the prompt lists, or None for plain chat."""

    def __post_init__(self) -> None:
        self.listed_tools = self.turn.available_tools or None

    async def generate_reply(
        self, retry: Sequence[Message] = (), corrections: Sequence[Correction] = (), *, several: bool = False
    ) -> GeneratedReply:
        """`retry` holds a refused reply and its correction. `several` says that it had several calls."""
        plan = await self.plan_reply(retry, corrections, several=several)
        async with aclosing(ReplyStream(self, plan)) as stream:
            return await stream.finish()

    async def plan_reply(
        self, retry: Sequence[Message] = (), corrections: Sequence[Correction] = (), *, several: bool = False
    ) -> ReplyPlan:
        """A retry is constrained, unless the grammar would make a choice that is the model's to make."""
        turn, call_format, info = self.turn, self.builder.format, self.session.info
        forced = (self.listed_tools or []) if turn.must_call else []
        if corrections and not forced and not several and is_form_error(corrections):
            forced = [tool for tool in turn.available_tools if tool.name == corrections[0].tool]
        prompt = await self.add_reasoning(await self.build_prompt(self.listed_tools, retry))
        if forced and (info.schema or info.grammar) and len(forced) <= _MAX_GRAMMAR_TOOLS:
            calls = [call_format.schema(tool.name, simplify(tool.parameters)) for tool in forced]
            return ReplyPlan(prompt, call_format.opener, calls[0] if len(calls) == 1 else {"anyOf": calls})
        if turn.answer_schema and (not turn.available_tools or any(c.kind == "answer" for c in corrections)):
            return ReplyPlan(prompt, "", simplify(turn.answer_schema), allows_calls=False)
        opener = call_format.opener if forced and info.prefill else ""
        contract = _JSON_MODE if call_format.contract and self.listed_tools is not None else None
        return ReplyPlan(prompt, opener, contract, allows_calls=len(turn.toolbox) > 0)

    async def build_prompt(
        self, tools: Sequence[Tool] | None, retry: Sequence[Message] = ()
    ) -> RenderedPrompt:
        turn, note = self.turn, ""
        if turn.must_call:
            name = turn.available_tools[0].name if len(turn.available_tools) == 1 else ""
            note = say("turn/must_call", name=name)
        elif turn.answer_schema:
            note = say("turn/schema", schema=to_json(turn.answer_schema))
        build = partial(self.builder.build_prompt, self.messages, tools, note=note, retry=retry)
        size = sum(len(message.content) for message in self.messages) + _CHARS_PER_TOOL * len(tools or ())
        return await in_thread(build) if size > _MAX_INLINE_CHARS else build()

    async def add_reasoning(self, prompt: RenderedPrompt) -> RenderedPrompt:
        """Let the model think, if it may, and return the prompt after which its reply continues."""
        session = self.session
        if not (session.think_budget and session.info.reasoning_markers) or isinstance(prompt.prompt, str):
            # Our back ends close a block that the template opens. Another `Model` may not.
            is_open = (await session.model.render(prompt.prompt)).rstrip().endswith("<think>")
            if is_open and session.info.prefill:
                return replace(prompt, reasoning="</think>\n\n")
            return replace(prompt, is_thinking=is_open)
        chat = to_chat_prompt(prompt.prompt)
        prompt = replace(prompt, prompt=ChatPrompt(chat.messages, chat.tools, think=True))
        restorer = StreamRestorer(self.builder.escaper)

        def emit_reasoning(text: str) -> None:
            if text:
                session.emit(Reasoning(text))

        reasoning = await generate_reasoning(
            lambda stop: session.stream(prompt, "reasoning", max_tokens=session.think_budget, stop=stop),
            session.info,
            lambda text: emit_reasoning(restorer.feed(text)),
        )
        emit_reasoning(restorer.close())
        return replace(prompt, reasoning=reasoning)

    def emit_text(self, text: str, *, is_final: bool = False) -> GeneratedReply:
        """Reply with `text`, which the model did not generate."""
        stops = StopFilter(self.turn.stop)
        text = stops.feed(text) + stops.close()
        self.session.emit(Text(text))
        return GeneratedReply(
            Reply(text, [], []), self.builder.format.answer(text), None, stops.matched, is_final
        )

    def emit_calls(self, calls: Sequence[Call], text: str = "") -> GeneratedReply:
        """Reply with valid `calls`, after the prose `text`."""
        for event in [Text(text)] * bool(text) + [CallFound(call) for call in calls]:
            self.session.emit(event)
        raw = "\n".join(self.builder.format.call(call.name, call.arguments) for call in calls)
        return GeneratedReply(Reply(text, list(calls), []), raw)


class ReplyStream:
    """A reply in progress. With `hold`, its events wait for `finish`, so that it can be discarded."""

    def __init__(
        self, generator: ReplyGenerator, plan: ReplyPlan, *, hold: bool = False, logprobs: bool = False
    ) -> None:
        self._session, builder = generator.session, generator.builder
        info, self._escaper = self._session.info, builder.escaper
        self._extractor = Extractor(
            generator.turn.toolbox,
            thinking=plan.prompt.is_thinking,
            action_contract=builder.format.contract and plan.allows_calls,
            results=[self._escaper.escape(m.content) for m in generator.messages if m.role == "tool"],
            calls=plan.allows_calls,
            reasoning_markers=[info.reasoning_markers] if info.reasoning_markers else [],
        )
        result_label = builder.prompt.results[0].strip()
        self._chunks: AsyncGenerator[Chunk] = self._session.stream(
            plan.prompt,
            "reply",
            prefill=plan.prefill if info.prefill else "",
            schema=plan.schema,
            stop=plan.stop if result_label in _KNOWN_RESULTS else (*plan.stop, f"\n{result_label}"),
            logprobs=logprobs,
        )
        self._stops = StopFilter(generator.turn.stop)
        self._restorers = {Text: StreamRestorer(self._escaper), Reasoning: StreamRestorer(self._escaper)}
        self._events: list[ExtractionEvent] = []
        self._pieces, self._length, self._prose_length = [plan.prefill], len(plan.prefill), 0
        self._last_chunk, self._is_held, self._holds_calls = Chunk(), hold, False
        self.tokens: list[tuple[int, Token]] = []
        """Each generated token, with its offset in the raw reply."""
        self.has_ended = False
        self._add_events(self._extractor.feed(plan.prefill))

    async def read(self, prose_length: float = float("inf"), marker: str = "") -> GeneratedReply:
        """Read until the reply ends, has `prose_length` characters of prose, or reaches `marker`."""
        while not self.has_ended and self._prose_length < prose_length:
            if marker and marker in "".join(self._pieces[-len(marker) :]):
                break
            if chunk := await anext(self._chunks, None):
                self._add_chunk(chunk)
            if chunk is None or self._stops.matched or self._extractor.done:
                await self.aclose()
                self._end_reply()
        last, window = self._last_chunk, self._session.info.window
        failure: StopReason | None = None
        if last.finish == "length":
            token_count = last.usage.prompt_tokens + last.usage.completion_tokens if last.usage else 0
            failure = "context" if window is not None and token_count >= window - 1 else "max_tokens"
        return GeneratedReply(
            Reply.from_events(self._events), "".join(self._pieces), failure, self._stops.matched
        )

    async def finish(self, *, hold_calls: bool = False) -> GeneratedReply:
        """Emit what was withheld, then stream the rest. With `hold_calls`, `CallFound` is not emitted."""
        self._holds_calls = hold_calls
        if self._is_held:
            self._is_held = False
            for event in self._events:
                if not isinstance(event, Reasoning):
                    self._emit(event)
        return await self.read()

    async def aclose(self) -> None:
        await self._chunks.aclose()

    def _add_chunk(self, chunk: Chunk) -> None:
        offset = self._length
        for token in chunk.tokens:
            self.tokens.append((offset, token))
            offset += len(token.text)
        self._pieces.append(chunk.text)
        self._length += len(chunk.text)
        self._add_events(self._extractor.feed(chunk.text))
        if not (self._stops.matched or self._extractor.done):
            self._last_chunk = chunk

    def _end_reply(self) -> None:
        self.has_ended, last = True, self._last_chunk
        if not self._stops.matched:
            self._add_events(self._extractor.close(last.finish or "stop", stop_confirmed=last.stop_confirmed))
        if held := self._restorers[Reasoning].close():
            self._add_event(Reasoning(held))
        if held := self._stops.feed(self._restorers[Text].close()) + self._stops.close():
            self._add_event(Text(held))

    def _add_events(self, events: Iterable[ExtractionEvent]) -> None:
        for event in events:
            if self._stops.matched:
                return
            if isinstance(event, Text | Reasoning):
                text = self._restorers[type(event)].feed(event.text)
                # The caller's stop strings end prose only. Inside a call they are data.
                if text := self._stops.feed(text) if isinstance(event, Text) else text:
                    self._add_event(type(event)(text))
            elif isinstance(event, CallFound):
                self._add_event(
                    CallFound(replace(event.call, arguments=self._escaper.restore(event.call.arguments)))
                )
            else:
                self._add_event(event)

    def _add_event(self, event: ExtractionEvent) -> None:
        self._events.append(event)
        if isinstance(event, Text):
            self._prose_length += len(event.text.strip())
        if not self._is_held or isinstance(event, Reasoning):
            self._emit(event)

    def _emit(self, event: ExtractionEvent) -> None:
        if not (self._holds_calls and isinstance(event, CallFound)):
            self._session.emit(event)


def is_form_error(corrections: Sequence[Correction]) -> bool:
    """Whether a grammar may repair the reply: its syntax, a type or a misspelt key.

    A grammar must not force a missing value, pick among choices that the model passed over, or drop an
    argument such as `dry_run`.
    """
    renamed = {c.suggestion for c in corrections if c.kind == "unknown_argument"}
    return all(
        c.kind == "syntax"
        or (c.kind == "invalid_value" and _names_types(c.expected))
        or (c.kind == "unknown_argument" and c.suggestion)
        or (c.kind == "missing_argument" and c.path.rpartition(".")[2] in renamed)
        for c in corrections
    )


def _names_types(expected: str) -> bool:
    """Whether `expected` describes a type, and not a list of JSON values to choose from."""
    return expected[:1].isalpha() and not expected.startswith(("true", "false", "null"))
