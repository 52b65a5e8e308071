"""Decide which calls a turn makes: score the model's draft, and decode other candidates where it is poor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agentkit.generation.decoding import (
    MAX_LOGIT,
    CallCandidate,
    CallDecoder,
    get_log_odds,
    get_top_logprobs,
    select_option,
)
from agentkit.guidance.context import TurnContext
from agentkit.guidance.grounding import Grounder
from agentkit.guidance.retrieval import ToolMatch, seems_read_only
from agentkit.models.embeddings import get_embedding_model
from agentkit.models.regression import to_probability
from agentkit.text.spans import SourceIndex, iterate_leaves, split_identifiers
from agentkit.tools import Tool
from agentkit.tools.values import json_equal

_CALLED_PENALTY = 0.5
_MIN_CONTINUING = -1.2  # With no unused value, the model itself must come this near to going on.
_MAX_CALLS = 8  # In one reply, counting only until guidance stops adding.
_TYPICAL_CALL = {
    "drafted": 0.5,
    "source": 1.0,
    "explained": 0.7,
    "new": 1.0,
}  # A well-grounded call, before it is decoded.
_WORTH_DECODING = -1.0  # The log-odds that such a call must reach.


@dataclass
class CallSelector:
    context: TurnContext
    matches: Sequence[ToolMatch]
    is_focused: bool
    """The prompt lists one tool at a time, so a draft does not show that the model selected its tool."""

    @cached_property
    def grounder(self) -> Grounder:
        return Grounder(self.context)

    @property
    def decision(self) -> str:
        return "next" if self.context.results else "call"

    def get_prior(self, match: ToolMatch) -> float:
        """Return the score of a tool before any call. One that was already called counts for less."""
        return match.score - _CALLED_PENALTY * self._get_tool_features(match, 0.0)["called"]

    def is_worth_decoding(self, match: ToolMatch, opening: float) -> bool:
        features = self._get_tool_features(match, opening) | _TYPICAL_CALL
        return self.context.compute_logit(self.decision, features) > _WORTH_DECODING

    async def score_call(
        self, candidate: CallCandidate, opening: float, group: Sequence[CallCandidate] = ()
    ) -> None:
        """Set `candidate.logit`. `opening` is the log-odds that the model's reply starts with a call."""
        context, tool, values = self.context, candidate.tool, candidate.values
        match = next(match for match in self.matches if match.tool is tool)
        required = {key: values[key] for key in tool.parameters.get("required", ()) if key in values}
        scores, is_composed = [], False
        for key, value in (required or values).items():
            score = await self.grounder.get_source_score(value)
            if score < 0.9 and " " in str(value) and not await self.grounder.is_given(tool, key):
                is_composed = True  # A query or a message needs no source.
            else:
                scores.append(score)
        leaves = [str(leaf) for one in (candidate, *group) for _, leaf in iterate_leaves("", one.values)]
        (written,) = await get_embedding_model().embed([split_identifiers(", ".join(leaves))])
        earlier = [
            call.arguments for message in context.messages for call in message.calls if call.name == tool.name
        ]
        features = self._get_tool_features(match, opening) | {
            "drafted": float(candidate.source is not None and not self.is_focused),
            "source": sum(scores) / len(scores) if scores else 0.5,
            "replaced": float(any(change["reason"] == "replaced" for change in candidate.changes)),
            "composed": float(is_composed),
            "invented": float(bool(await self.grounder.list_unsourced(tool, required))),
            "explained": match.segment.get_coverage(match.summary, written),
            "logprob": _sum_logprobs(candidate) / max(len(values), 1),
            "new": float(not any(json_equal(values, arguments) for arguments in earlier)),
        }
        candidate.logit = context.decide(self.decision, features, tool=tool.name, arguments=values)
        candidate.sourced_logit = context.compute_logit(
            self.decision, features | {"source": 1.0, "invented": 0.0, "logprob": 0.0}
        )

    async def add_calls(
        self, decoder: CallDecoder, calls: list[CallCandidate], tools: Sequence[Tool]
    ) -> None:
        """Append further calls to `calls`, while the model and the request's unused values support one."""
        call_format = decoder.builder.format
        while len(calls) < _MAX_CALLS and calls[-1].arguments:
            prefix = "\n".join(call_format.call(call.tool.name, call.values) for call in calls)
            top = await get_top_logprobs(decoder.session, decoder.prompt, prefix, may_end=True)
            used = [call.values for call in calls]
            numbers, strings = (self.grounder.list_unused(used, kind) for kind in ("number", "string"))
            features = {
                "continuing": get_log_odds(
                    top, lambda token: token.startswith(("\n", call_format.opener[:2] or "{"))
                )
                / 4,
                "unused": math.log1p(len(numbers) + len(strings)),
                "call_count": math.log(len(calls)),
            }
            if not (numbers or strings or features["continuing"] > _MIN_CONTINUING):
                return
            if (
                self.context.compute_logit(
                    "another", features | {"fresh": 1.0, "consumes": float(bool(numbers + strings))}
                )
                < _WORTH_DECODING
            ):
                return
            tool = await self._select_tool(decoder, prefix + "\n", tools)
            keys = [key for call in calls if call.tool is tool for key in call.arguments]
            if not (candidate := await decoder.decode_call(tool, prefix + "\n", keys)):
                return
            is_duplicate = any(
                json_equal(values, candidate.values)
                for c in calls
                if c.tool is tool
                for values in (c.values, c.source and c.source.arguments)
            )
            if is_duplicate and not await self._vary_call(decoder, candidate, numbers, strings):
                return
            taken = SourceIndex(" ; ".join(str(leaf) for _, leaf in iterate_leaves("", used)))
            fresh = [leaf for _, leaf in iterate_leaves("", candidate.values) if taken.get_score(leaf) < 0.9]
            left = sum(
                len(self.grounder.list_unused([used, candidate.values], kind))
                for kind in ("number", "string")
            )
            features |= {
                "fresh": min((self.context.request.get_score(leaf) for leaf in fresh), default=0.0),
                "consumes": float(left < len(numbers) + len(strings)),
                "logprob": _sum_logprobs(candidate) / max(len(candidate.arguments), 1),
                "other_tool": float(all(call.tool is not tool for call in calls)),
            }
            if (
                self.context.decide(
                    "another", features, tool=tool.name, arguments=candidate.values, earlier=used
                )
                <= 0
            ):
                return
            candidate.logit = calls[0].logit
            calls.append(candidate)

    async def get_confidence(self, candidate: CallCandidate, opening: float) -> float:
        """Return the probability that the call is right in every argument."""
        scores = [await self.grounder.get_source_score(value) for value in candidate.values.values()]
        features = {
            "call": max(min(candidate.logit, MAX_LOGIT), -MAX_LOGIT) / 4,
            "opening": opening / 4,
            "logprob": _sum_logprobs(candidate),
            "source": min(scores, default=1.0),
            "absent": math.log1p(len(candidate.tool.parameters["properties"].keys() - candidate.arguments)),
            "changed": float(bool(candidate.changes) or candidate.source is None),
        }
        logit = self.context.decide(
            "confidence", features, tool=candidate.tool.name, arguments=candidate.values
        )
        return round(to_probability(logit), 3)

    async def _vary_call(
        self, decoder: CallDecoder, candidate: CallCandidate, numbers: list[float], strings: list[str]
    ) -> bool:
        """Replace one value of a duplicate call with the unused value that the model finds likeliest."""
        variants = {}
        for key, value in candidate.values.items():
            options = strings if isinstance(value, str) else numbers if type(value) in (int, float) else []
            if options:
                variants[key] = await decoder.select_value(candidate, key, options)
        best = max(variants, key=lambda key: variants[key].logprob, default=None)
        if best is None or variants[best].logprob < -MAX_LOGIT:
            return False
        candidate.arguments[best] = variants[best]
        return True

    async def _select_tool(self, decoder: CallDecoder, prefix: str, tools: Sequence[Tool]) -> Tool:
        starts = {decoder.builder.format.start(tool.name): tool for tool in tools}
        if len(starts) == 1:
            return tools[0]
        shared = decoder.builder.format.start(tools[0].name).partition(tools[0].name)[0]
        options = {start.removeprefix(shared): tool for start, tool in starts.items()}
        option, _ = await select_option(
            decoder.session, decoder.prompt, prefix + shared, dict.fromkeys(options, 0.0)
        )
        return options[option]

    def _get_tool_features(self, match: ToolMatch, opening: float) -> dict[str, float]:
        # After an error a model tends to apologise, which says nothing about whether a second try would work.
        after_error = (
            sum(result.is_error for result in self.context.results) == 1 and self.context.results[-1].is_error
        )
        is_called = any(call.name == match.tool.name for call in self.context.calls)
        is_reading = seems_read_only(match.tool, match.summary)
        general = to_probability(match.segment.logits["general"])
        lookup = to_probability(match.segment.logits["lookup"]) * (1 - general) if is_reading else 0.0
        return {
            "opening": (max(opening, 0.0) if after_error else opening) / 4,
            "similarity": match.similarity,
            "coverage": match.coverage,
            "margin": match.margin,
            "lookup": lookup * (len(self.matches) > 2),  # Several tools cover a domain, and one tool a task.
            "general": general * (len(self.matches) > 2),
            "query": lookup * match.takes_query,
            "called": float(is_called and not after_error),
            "after_error": float(is_called and after_error),
        }


def _sum_logprobs(candidate: CallCandidate) -> float:
    return sum(max(argument.logprob, -MAX_LOGIT) for argument in candidate.arguments.values()) / 2
