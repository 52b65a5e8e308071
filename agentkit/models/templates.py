"""A server's chat template: probe it once, then render any conversation with it."""

import json
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from string import ascii_letters

from agentkit.messages import Call, Message
from agentkit.models.base import ChatPrompt, ModelInfo, PromptInput, Request, to_chat_prompt
from agentkit.models.http import RefusedError
from agentkit.models.reasoning import ReplyFormat, find_reasoning_markers
from agentkit.models.roles import INLINE_CALL_MARKER, RoleSupport, adapt_messages

type ApplyTemplate = Callable[[ChatPrompt], Awaitable[str]]

# One turn renders a few conversations many times over, and each rendering is a round trip.
_CACHE_SIZE = 64
_TAG = re.compile(r"<[^<>\s]{1,60}>|\[/?[A-Z_]{2,40}\]")
_SPECIAL_TAG = re.compile(r"</?[A-Za-z]{1,20}[_:][\w:]{1,40}>|\[/?[A-Z_]{4,40}\]")
# Tokens that mark calls or reasoning, in models whose template does not show them.
_CALL_OR_REASONING = re.compile(r"tool|call|think|python_tag|args|action|channel|<\|message", re.IGNORECASE)

# Probe messages. Each string is a sentinel that is searched for in the rendered prompt.
_SYSTEM, _QUESTION = Message("system", "zqsystem"), Message("user", "zqquestion")
_ANSWER, _FOLLOW_UP = Message("assistant", "zqanswer"), Message("user", "zqfollowup")
_CALLS = tuple(Call(f"zqcall{n}", {"a": "zq", "b": f"zqvalue{n}"}, id=str(n)) for n in (1, 2))
_RESULTS = tuple(Message("tool", f"zqresult{call.id}", call_id=call.id) for call in _CALLS)
_TOOL_TURN = (_QUESTION, Message("assistant", calls=_CALLS), *_RESULTS)
_TOOL_NAME = "zqtool"
_PARAMETERS = {"type": "object", "properties": {"a": {"type": "string", "description": "-"}}, "required": []}
_TOOLS = (json.dumps({"name": _TOOL_NAME, "description": "-", "parameters": _PARAMETERS}),)
_INLINE_CALLS = RoleSupport(calls=False, results=False)
_CALL_SUPPORT_LEVELS = (
    RoleSupport(),
    RoleSupport(call_id_format="functions.{name}:{index}"),  # Kimi's template renders only the ID.
    RoleSupport(parallel_calls=False),
    RoleSupport(calls=False),
    _INLINE_CALLS,
)


@dataclass(slots=True)
class ChatTemplate:
    """Renders conversations through the server, adapted to what the template accepts."""

    apply_template: ApplyTemplate
    roles: RoleSupport = _INLINE_CALLS
    reply_format: ReplyFormat = field(default_factory=ReplyFormat)
    native_tools: bool = False
    sample_text: str = ""
    """Some rendered prompts."""
    delimiters: tuple[str, ...] = ()
    """What the template writes after a user message, and after an answer."""
    call_text: str = ""
    """How the template writes calls."""
    _cache: dict[ChatPrompt, str] = field(default_factory=dict)

    @classmethod
    async def probe(
        cls, apply_template: ApplyTemplate, source: str = "", *, tools: bool = True
    ) -> ChatTemplate:
        """Work out the template's properties. With `tools` false, no tool is sent to the server."""

        async def try_render(
            messages: tuple[Message, ...], roles: RoleSupport | None = None, definitions: tuple[str, ...] = ()
        ) -> str:
            """Return "" if the template refuses the messages, or drops a part of them."""
            try:
                text = await apply_template(
                    ChatPrompt(adapt_messages(messages, roles or RoleSupport()), definitions)
                )
            except RefusedError:
                return ""
            calls = [call for message in messages for call in message.calls]
            sentinels = [m.content for m in messages] + [s for c in calls for s in (c.name, c.arguments["b"])]
            return text if all(sentinel in text for sentinel in sentinels) else ""

        plain = await apply_template(ChatPrompt((_QUESTION,)))
        history = await try_render((_QUESTION, _ANSWER, _FOLLOW_UP))
        before_reply = plain.partition(_QUESTION.content)[2]
        before_answer = _slice_between(history, _QUESTION.content, _ANSWER.content)
        thinking = await apply_template(ChatPrompt((_QUESTION,), think=True))
        markers = find_reasoning_markers(
            (thinking.partition(_QUESTION.content)[2], before_reply, before_answer, source)
        )
        reply_format = ReplyFormat.infer(markers, before_reply, before_answer)

        roles, with_calls, definitions = _INLINE_CALLS, "", _TOOLS if tools else ()
        for level in _CALL_SUPPORT_LEVELS if tools else ():
            if with_calls := await try_render(_TOOL_TURN, level, definitions):
                roles = level
                break
        # Some templates put the system prompt in the last message, and lose it if that is a result.
        system_probe = (_SYSTEM, *_TOOL_TURN) if with_calls else (_SYSTEM, _QUESTION)
        definitions = definitions if with_calls else ()
        roles = replace(
            roles,
            system=bool(await try_render(system_probe, roles, definitions)),
            later_system=bool(await try_render((_QUESTION, _ANSWER, _SYSTEM, _FOLLOW_UP))),
            leading_assistant=bool(await try_render((_ANSWER, _QUESTION))),
            user_after_result=bool(await try_render((*_TOOL_TURN, _FOLLOW_UP), roles, definitions)),
        )
        teaches_inline_calls = INLINE_CALL_MARKER in with_calls.partition(_QUESTION.content)[0]
        return cls(
            apply_template,
            roles,
            reply_format,
            # In a format with channels, the prompt ends in the answer channel, which has no native calls.
            native_tools=_TOOL_NAME in with_calls
            and (roles.calls or teaches_inline_calls)
            and not reply_format.answer_prefix,
            sample_text="\n".join((thinking, history, with_calls)),
            delimiters=(before_answer, _slice_between(history, _ANSWER.content, _FOLLOW_UP.content)),
            call_text=_slice_between(with_calls, _QUESTION.content, "zqvalue1"),
        )

    async def render(self, prompt: PromptInput) -> str:
        if isinstance(prompt, str):
            return prompt
        prompt = to_chat_prompt(prompt)
        text = self._cache.pop(prompt, None)
        if text is None:
            text = await self.apply_template(
                replace(prompt, messages=adapt_messages(prompt.messages, self.roles))
            )
            text = self.reply_format.finish_prompt(text, think=prompt.think)
        self._cache[prompt] = text
        for oldest in list(self._cache)[:-_CACHE_SIZE]:
            self._cache.pop(oldest, None)
        return text

    def extend_info(self, info: ModelInfo, user_defined_tokens: Iterable[str] = ()) -> ModelInfo:
        """Add the template's properties to `info`, and the strings that could forge its structure.

        Vocabularies also define ordinary text as tokens, such as HTML tags, and that forges nothing.
        """
        structural = (
            token
            for token in user_defined_tokens
            if token.startswith(("<", "[", "]"))
            and (token in self.sample_text or _CALL_OR_REASONING.search(token))
        )
        reserved = [*info.control_tokens, *structural, *map(str.strip, self.reply_format.markers or ())]
        reserved += _SPECIAL_TAG.findall(self.sample_text)  # The vocabulary may be unknown.
        for delimiter in self.delimiters:
            reserved += _TAG.findall(delimiter)
            if not any(token in delimiter for token in reserved):  # The turns have plain-text headings.
                lines = (line.strip() for line in delimiter.splitlines() if line.strip())
                reserved += [
                    f"\n{line}" if line[0].isalpha() else line.rstrip(ascii_letters) for line in lines
                ]
        return replace(
            info,
            control_tokens=tuple(dict.fromkeys(reserved)),
            native_tools=self.native_tools,
            reasoning_markers=self.reply_format.markers,
            reasoning_end=self.reply_format.reasoning_end,
        )

    def get_stops(self, request: Request) -> tuple[str, ...]:
        """Return the request's stop strings, and the tag that closes the answer channel if there is one."""
        tag = _TAG.match(self.delimiters[1]) if self.reply_format.answer_prefix else None
        return (*request.stop, tag[0]) if tag and not isinstance(request.prompt, str) else request.stop

    def is_output_marker(self, token: str) -> bool:
        """Return whether a control token must reach the output text, since it marks a call or reasoning."""
        if any(token in marker for marker in self.reply_format.markers or ()):
            return True
        is_delimiter = any(token in delimiter for delimiter in self.delimiters)
        return not is_delimiter and (token in self.call_text or bool(_CALL_OR_REASONING.search(token)))


def _slice_between(text: str, start: str, end: str) -> str:
    return text.partition(start)[2].partition(end)[0]
