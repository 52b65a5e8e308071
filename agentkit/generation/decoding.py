"""Decode a call one value at a time: the structure is prefilled, and the model generates or selects values.

This needs only a prefill and the top log-probabilities, which Ollama has as well as llama.cpp.
"""

import json
import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import regex

from agentkit.generation.session import ModelSession
from agentkit.messages import Call
from agentkit.models.base import Token
from agentkit.prompting.conversation import PromptBuilder, RenderedPrompt
from agentkit.prompting.formats import to_json
from agentkit.prompting.listing import fields
from agentkit.tools import Tool
from agentkit.tools.constraints import simplify

MAX_LOGIT = 8.0  # The top 20 tokens cannot measure larger log-odds.
_MAX_VALUE_TOKENS = 160  # A longer value is a model in a loop. Long text comes from a free draft.
_MAX_ESCAPED_QUOTES = 8


@dataclass(frozen=True, slots=True)
class Argument:
    value: Any
    logprob: float = 0.0
    """Of the value's least likely token."""
    key_logprob: float = 0.0
    """That the model gives this argument at all."""
    is_drafted: bool = True


@dataclass
class CallCandidate:
    tool: Tool
    arguments: dict[str, Argument]
    source: Call | None = None
    """The model's own call, if the candidate is its draft."""
    prefix: str = ""
    """The part of the reply before this call."""
    logit: float = 0.0
    sourced_logit: float = 0.0
    """What `logit` would be if every value had a source."""
    changes: list[dict[str, Any]] = field(default_factory=list)
    """The interventions to report if the candidate is accepted."""

    @property
    def values(self) -> dict[str, Any]:
        return {key: argument.value for key, argument in self.arguments.items()}


def read_draft(call: Call, tool: Tool, raw: str, tokens: Sequence[tuple[int, Token]]) -> CallCandidate:
    """Attach to each argument of a drafted `call` the likelihood of its tokens in the `raw` reply."""
    start, end = call.span or (0, len(raw))
    arguments = {}
    for key, value in call.arguments.items():
        arguments[key] = Argument(value)
        if tokens and (found := regex.search(rf'"{regex.escape(key)}"\s*:\s*', raw, pos=start, endpos=end)):
            ranges = (found.start() - 2, found.end()), (found.end(), found.end() + len(to_json(value)))
            key_logprob, logprob = (
                min((t.logprob for at, t in tokens if at < high and at + len(t.text) > low), default=0.0)
                for low, high in ranges
            )
            arguments[key] = Argument(value, logprob, key_logprob)
    return CallCandidate(tool, arguments, call)


def get_log_odds(top: Mapping[str, float], is_positive: Callable[[str], bool]) -> float:
    """Return the log-odds that the next token satisfies `is_positive`."""
    share = sum(math.exp(logprob) for token, logprob in top.items() if token and is_positive(token))
    return math.log(max(share, math.exp(-MAX_LOGIT)) / max(1 - share, math.exp(-MAX_LOGIT)))


async def get_top_logprobs(
    session: ModelSession, prompt: RenderedPrompt, prefill: str, *, may_end: bool = False
) -> Mapping[str, float]:
    # Ollama reports nothing for a token that ends the reply, so a schema forces one that does not.
    schema = {"type": "boolean"} if may_end else None
    reply = await session.generate(
        prompt, "weigh", prefill=prefill, max_tokens=1, schema=schema, logprobs=True
    )
    return reply.tokens[0].top if reply.tokens else {}


async def select_option(
    session: ModelSession, prompt: RenderedPrompt, prefill: str, bonuses: Mapping[str, float]
) -> tuple[str, float]:
    """Return the option with the best likelihood plus bonus, and its log-probability until it is unique.

    The log-probability is -inf if the option is not among the model's top tokens.
    """
    live, done, total = list(bonuses), "", 0.0
    fold = str.lower if len({option.lower() for option in live}) == len(live) else str
    while True:
        top = await get_top_logprobs(session, prompt, prefill + done)
        floor = min(top.values(), default=0.0) - 2, ""
        steps = {
            option: max(
                ((p, t) for t, p in top.items() if t and _agrees(fold(option), fold(done + t))), default=floor
            )
            for option in live
        }
        best = max(live, key=lambda option: steps[option][0] + bonuses[option])
        logprob, token = steps[best]
        done, total = best[: len(done + token)], total + logprob
        live = [option for option in live if steps[option][1] == token]
        if not token or done == best or (len(live) == 1 and done.strip(' "')):
            return best, total if token else -math.inf


def _agrees(option: str, text: str) -> bool:
    """A trailing comma in `option` stands for whatever ends a number."""
    return option.startswith(text) or text.replace("}", ",").startswith(option)


@dataclass
class CallDecoder:
    session: ModelSession
    builder: PromptBuilder
    prompt: RenderedPrompt
    score_choices: Callable[[Sequence[Any]], Awaitable[Sequence[float]]]
    """Gives a bonus, in log-probability, for each choice of an enum."""

    async def decode_call(
        self, tool: Tool, prefix: str = "", keys: Sequence[str] = ()
    ) -> CallCandidate | None:
        """Decode the required arguments, and the optional ones in `keys`. None if a value is cut off."""
        candidate = CallCandidate(tool, {}, prefix=prefix)
        for key, schema, is_required in fields(tool.parameters):
            if is_required or key in keys:
                if not (argument := await self.decode_value(candidate, key, schema)):
                    return None
                candidate.arguments[key] = argument
        return candidate

    def format_prefill(self, candidate: CallCandidate, key: str) -> str:
        """Return the reply up to the colon after `key`."""
        before = list(candidate.values.items())[: [*candidate.arguments, key].index(key)]
        members = "".join(f"{to_json(name)}: {to_json(value)}, " for name, value in before)
        start = self.builder.format.start(candidate.tool.name)
        return candidate.prefix + start + self.builder.escaper.escape(members + to_json(key)) + ":"

    async def select_value(
        self, candidate: CallCandidate, key: str, values: Sequence[Any], bonuses: Sequence[float] = ()
    ) -> Argument:
        """The argument's current value is never selected, and the likelihood counts until they differ."""
        current = [candidate.arguments[key].value] if key in candidate.arguments else []
        values = [*current, *values]
        options = {f" {to_json(value)}{',' * (not isinstance(value, str))}": value for value in values}
        prefill = self.format_prefill(candidate, key)
        if all(isinstance(value, str) for value in values):  # Saves the request that would select the quote.
            options, prefill = {option[2:]: value for option, value in options.items()}, prefill + ' "'
        weights = dict.fromkeys(options, 0.0) | dict(
            zip(options, [-math.inf] * len(current) + [*bonuses], strict=False)
        )
        option, logprob = await select_option(self.session, self.prompt, prefill, weights)
        return Argument(options[option], logprob, is_drafted=False)

    async def decode_value(
        self, candidate: CallCandidate, key: str, schema: dict[str, Any]
    ) -> Argument | None:
        kind, prefill = schema.get("type"), self.format_prefill(candidate, key)
        if choices := schema.get("enum") or [True, False] * (kind == "boolean"):
            return await self.select_value(candidate, key, choices, await self.score_choices(choices))
        if kind == "string":
            return await self._decode_string(prefill + ' "')
        if kind in ("integer", "number"):
            text, logprob = await self._generate(prefill, stop=(",", "}"), max_tokens=16)
            if text and regex.fullmatch(
                r" ?-?(0|[1-9]\d*)" + r"(\.\d+)?(e-?\d\d?)?" * (kind == "number"), text
            ):
                return Argument(json.loads(text), logprob, is_drafted=False)
        text, logprob = await self._generate(prefill + " " * (kind != "array"), schema=simplify(schema))
        return self._parse(text, logprob)

    async def _decode_string(self, prefill: str) -> Argument | None:
        whole, least = "", 0.0
        for _ in range(_MAX_ESCAPED_QUOTES):
            text, logprob = await self._generate(prefill + whole, stop=('"',))
            if text is None:
                break
            whole, least = f'{whole}{text}"', min(least, logprob)
            if (len(text) - len(text.rstrip("\\"))) % 2 == 0:
                return self._parse(f'"{whole}', least)
        return None

    async def _generate(
        self, prefill: str, max_tokens: int = _MAX_VALUE_TOKENS, **options: Any
    ) -> tuple[str | None, float]:
        """Return the text, or None if it was cut off, and the log-probability of its least likely token."""
        limit = min(max_tokens, self.session.max_tokens)
        reply = await self.session.generate(
            self.prompt, "write", prefill=prefill, max_tokens=limit, logprobs=True, **options
        )
        # Engines differ on whether they report the token with the stop string, so it never counts.
        offset, least = 0, 0.0
        for token in reply.tokens:
            if token.text and reply.text.startswith(token.text, offset):
                offset, least = offset + len(token.text), min(least, token.logprob)
        return reply.text if reply.finish == "stop" else None, least

    def _parse(self, text: str | None, logprob: float) -> Argument | None:
        try:
            value = json.loads(text or "", strict=False)
        except ValueError:
            return None
        return Argument(self.builder.escaper.restore(value), logprob, is_drafted=False)
