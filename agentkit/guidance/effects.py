"""Infer whether a call has side effects, and whether the conversation asks for it."""

from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import regex

from agentkit.generation.decoding import get_log_odds, get_top_logprobs
from agentkit.guidance.context import TurnContext
from agentkit.guidance.retrieval import ToolMatch, list_segments, match_tools, summarize_tool
from agentkit.messages import Call
from agentkit.models.embeddings import Embedding, get_embedding_model
from agentkit.prompting import say
from agentkit.prompting.conversation import PromptBuilder, RenderedPrompt
from agentkit.prompting.listing import fields
from agentkit.prompting.phrases import parse_confirmation
from agentkit.text.commands import is_reading_command
from agentkit.text.spans import SourceIndex, is_identifier, is_question, iterate_leaves, split_sentences
from agentkit.tools import Tool

type Verdict = Literal["requested", "doubtful", "unrequested", "forbidden"]

_CLEAR = 2.0  # Log-odds from which a class is clear.
_MAX_READ_LOGIT = -1.0  # In doubt, a tool has side effects. For a message that is a lookup, the limit is 0.
_CERTAIN = 5.0  # Beyond these log-odds from the encoder, the model is not asked about a tool's effect.
_HINT = 2.0
_UNREQUESTED = -3.5  # Below these log-odds a message gets an answer, and not a confirmation.
_MIN_AGREEMENT = 1.0
_MAX_AGREEMENT_CHARS = 200
_MAX_FILLER_CHARS = 30
_MAX_RULE_CHARS = 3000  # Longer system prompts hold many conditional rules, which the encoder misreads.
_MIN_TOPIC_SCORE = 0.6  # From this score, a sentence is about a tool.
_MIN_RULE_MARGIN, _MIN_BAN = 0.2, 1.5  # Below either, a rule leads to a confirmation and not a refusal.
_MIN_EXAMPLE_SIMILARITY = 0.35
_CLAUSE_END = regex.compile(r"(?<=[,.?!;])\s++|[，、。；\n]")
_write_logits: WeakKeyDictionary[Tool, float] = WeakKeyDictionary()


async def is_agreement(text: str, question: str) -> bool:
    """Whether `text` is a plain yes to `question`. One with a value that `question` lacks is a change."""
    stated, reply = SourceIndex(question), SourceIndex(text)
    if len(text) > _MAX_AGREEMENT_CHARS or any(
        stated.get_score(v) < 1 for v in reply.identifiers + reply.numbers
    ):
        return False
    whole, *clauses = await get_embedding_model().embed([text.strip(), *_split_clauses(text)])
    return whole.logits["agreement"] > _MIN_AGREEMENT and all(
        c.logits["prohibition"] < _CLEAR or c.logits["agreement"] > 0 for c in clauses
    )


@dataclass
class EffectChecker:
    context: TurnContext
    builder: PromptBuilder

    async def has_side_effects(self, tool: Tool, call: Call | None = None) -> bool:
        """Without `call`, a tool that runs any command counts as reading."""
        if tool.read_only is not None:
            return not tool.read_only
        message = (await self._embed_request(self.context.user_messages[-1])).logits
        (summary,) = await get_embedding_model().embed([summarize_tool(tool)])
        if summary.logits["executing_tool"] > _CLEAR:
            command = call and call.arguments.get(next(iter(tool.parameters.get("required", ())), ""))
            return message["prohibition"] > 0 or (call is not None and not is_reading_command(command))
        if tool not in _write_logits:
            _write_logits[tool] = await self._infer_effect(tool, summary)
            effect = "write" if _write_logits[tool] > _MAX_READ_LOGIT else "read"
            self.context.report("confirm", "effect", changed=False, tool=tool.name, effect=effect)
        return _write_logits[tool] > (0.0 if message["lookup"] > 0 else _MAX_READ_LOGIT)

    async def judge_call(self, tool: Tool, call: Call, tools: list[Tool]) -> Verdict:
        """Judge a call with side effects against the user's messages and the system prompt."""
        context = self.context
        *earlier, last = context.user_messages
        if (ruling := await self._check_rules(tool, call, tools)) == "forbidden":
            return ruling
        stated = parse_confirmation(context.previous_reply)
        if earlier and await is_agreement(last, context.previous_reply):
            if stated:  # The stated calls have run, and further ones are steps of the confirmed request.
                return ruling or ("requested" if context.results else "doubtful")
            questions = [text for text in split_sentences(context.previous_reply) if is_question(text)]
            (question,) = await get_embedding_model().embed(questions[-1:] or [""])
            is_offered = await _match_topic(question, tool, tools)
            return ruling or ("requested" if is_offered else "doubtful")
        message = await self._embed_request(last)
        if (
            earlier
            and not stated
            and message.logits["prohibition"] < _CLEAR
            and self._only_supplies(last, call)
        ):
            options = [message, *[await self._embed_request(text) for text in earlier]]
            message = max(options, key=lambda one: one.logits["request"] - max(one.logits["lookup"], 0))
        features = await self._get_request_features(tool, message)
        logit = context.decide("request", features, tool=tool.name, arguments=call.arguments)
        was_stated = (call.name, call.arguments) in stated
        if logit > 0:
            return "doubtful" if ruling or was_stated or await self._is_excluded(last, call) else "requested"
        is_clear = features["prohibition"] > _CLEAR or (logit < _UNREQUESTED and not context.results)
        return "unrequested" if is_clear or was_stated else "doubtful"

    def _only_supplies(self, text: str, call: Call) -> bool:
        """Whether `text` is little more than values of `call`, for an earlier request that is still open."""
        values = [
            leaf for _, leaf in iterate_leaves("", call.arguments) if SourceIndex(text).get_score(leaf) >= 0.9
        ]
        is_short = len(text) - sum(len(str(value)) for value in values) <= _MAX_FILLER_CHARS
        return bool(values) and is_short and all(one.name != call.name for one in self.context.earlier_calls)

    async def may_be_requested(self, tool: Tool) -> bool:
        """Whether any open user message comes near to asking for a side effect."""
        messages = [await self._embed_request(text) for text in self.context.user_messages]
        features = [await self._get_request_features(tool, message) for message in messages]
        return any(self.context.compute_logit("request", one) > -1 for one in features)

    async def _get_request_features(self, tool: Tool, message: Embedding) -> dict[str, float]:
        return {
            # Capped, since a polite lookup can score as high as any request.
            "request": min(
                message.logits["request"] + await self._get_example_offset(tool, message), 2 * _CLEAR
            ),
            "prohibition": max(message.logits["prohibition"], 0.0),
            "lookup": max(message.logits["lookup"], 0.0),
        }

    async def _embed_request(self, text: str) -> Embedding:
        """Embed a short message whole. In a long one, the request is before or after pasted text."""
        segments = list_segments(text)
        if segments[0] == text.strip() and "\n" not in segments[0]:
            return (await get_embedding_model().embed(segments[:1]))[0]
        lines = text[:500].strip().partition("\n")[0], text[-500:].strip().rpartition("\n")[2]
        ends = await get_embedding_model().embed(
            [" ".join(split_sentences(lines[0])[:2]), " ".join(split_sentences(lines[1])[-2:])]
        )
        lookups = [end for end in ends if end.logits["lookup"] > _CLEAR]
        return max(lookups or ends, key=lambda end: end.logits["request"])

    async def _get_example_offset(self, tool: Tool, message: Embedding) -> float:
        """`Tool.examples` may say that a statement, such as a bug report, asks for the tool."""
        examples = await get_embedding_model().embed(list(tool.examples), persist=True)
        nearest = sorted(examples, key=message.get_similarity)[-3:]
        if not nearest or message.get_similarity(nearest[-1]) < _MIN_EXAMPLE_SIMILARITY:
            return 0.0
        return max(0.0, 2 * _CLEAR - min(example.logits["request"] for example in nearest))

    async def _is_excluded(self, text: str, call: Call) -> bool:
        """Whether an identifier of `call` is only in clauses that prohibit: "Cancel A-1, but not A-2"."""
        clauses = _split_clauses(text[-2000:])
        for value in [leaf for _, leaf in iterate_leaves("", call.arguments) if is_identifier(leaf)][:4]:
            holding = [clause for clause in clauses if SourceIndex(clause).get_score(value)][:4]
            if (
                len(clauses) > 1
                and holding
                and all(
                    clause.logits["prohibition"] > 0 for clause in await get_embedding_model().embed(holding)
                )
            ):
                return True
        return False

    async def _check_rules(self, tool: Tool, call: Call, tools: list[Tool]) -> Verdict | None:
        """Apply the sentences of the system prompt that prohibit something, and are nearest to `tool`."""
        system = "\n".join(message.content for message in self.context.messages if message.role == "system")
        sentences = split_sentences(system) if len(system) <= _MAX_RULE_CHARS else []
        model, values = get_embedding_model(), [leaf for _, leaf in iterate_leaves("", call.arguments)]
        choices = [
            c
            for _, schema, _ in fields(tool.parameters)
            for c in schema.get("enum", ())
            if isinstance(c, str)
        ]
        for sentence, rule in zip(sentences, await model.embed(sentences), strict=True):
            if rule.logits["ban"] <= 0 and rule.logits["prohibition"] <= _CLEAR:
                continue
            if not (best := await _match_topic(rule, tool, tools)):
                continue
            stated = SourceIndex(sentence)
            named = [choice for choice in choices if stated.get_score(choice) >= 1] + stated.identifiers
            if stated.numbers:  # The rule is a limit, and the call may exceed it.
                if any(type(value) in (int, float) and value > min(stated.numbers) for value in values):
                    return "doubtful"
            elif any(value in named for value in values) if named else rule.logits["ban"] > 0:
                is_unique = best.margin > _MIN_RULE_MARGIN or len(tools) == 1
                return "forbidden" if is_unique and rule.logits["ban"] > _MIN_BAN else "doubtful"
        return None

    async def _infer_effect(self, tool: Tool, summary: Embedding) -> float:
        logit = (
            summary.logits["writing_tool"] + {True: -_HINT, False: _CERTAIN, None: 0.0}[tool.read_only_hint]
        )
        session = self.context.session
        if abs(logit) < _CERTAIN and session.info.logprobs and session.info.prefill:
            description = self.builder.escaper.escape(
                " ".join(f"{tool.name}: {tool.description}".split())[:300]
            )
            text = say("guidance/effect", tool=description)
            top = await get_top_logprobs(session, RenderedPrompt(text, text.rindex(description)), "")
            read, write = (get_log_odds(top, f" {effect}".__eq__) for effect in ("read", "write"))
            logit += (write - read) / 2
        return logit


async def _match_topic(sentence: Embedding, tool: Tool, tools: list[Tool]) -> ToolMatch | None:
    """Return the match for `tool` if `sentence` is about it, and not about another of `tools`."""
    best = (await match_tools([sentence], tools))[0]
    return best if best.tool is tool and best.score >= _MIN_TOPIC_SCORE else None


def _split_clauses(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(text.strip()) if clause.strip()]
