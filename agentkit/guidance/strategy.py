"""The guided turn: the model drafts, guidance verifies, and further requests are spent only where needed."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace

from agentkit.events import Retracted
from agentkit.extraction import Reply
from agentkit.generation.decoding import (
    MAX_LOGIT,
    CallCandidate,
    CallDecoder,
    get_log_odds,
    get_top_logprobs,
    read_draft,
)
from agentkit.generation.profiles import Profile
from agentkit.generation.replies import GeneratedReply, ReplyGenerator, ReplyPlan, ReplyStream, is_form_error
from agentkit.guidance.answers import HEAD_CHARS, AnswerWriter
from agentkit.guidance.context import TurnContext
from agentkit.guidance.gate import CallGate
from agentkit.guidance.grounding import Grounder
from agentkit.guidance.retrieval import ToolMatch, rank_tools
from agentkit.guidance.routing import route_request
from agentkit.guidance.selection import CallSelector
from agentkit.guidance.verification import has_invented_figures
from agentkit.messages import Call, Correction, Message
from agentkit.tools import Tool

_MAX_CANDIDATE_TOOLS = 3
_TIE = -0.15  # When the prompt lists one tool at a time, each with a larger margin is drafted too.
_CONFIDENT_OPENING = 3.0
_NEAR_MISS = -1.0  # A call with these log-odds is better than an answer with figures that have no source.


class GuidedTurn:
    def __init__(self, generator: ReplyGenerator, profile: Profile, off_topic: Sequence[str]) -> None:
        self._generator, self._off_topic, self._steps = generator, off_topic, profile.steps
        self._turn, self._builder, info = generator.turn, generator.builder, generator.session.info
        self._context = TurnContext(generator.messages, generator.session, profile)
        self._gate, self._writer = CallGate(self._context, generator), AnswerWriter(self._context, generator)
        self._can_decode = info.prefill and info.logprobs and "grammar" in profile.steps
        self._is_focused = self._can_decode and self._builder.examples and "shortlist" in profile.steps
        """The prompt lists one tool at a time."""
        self._selector: CallSelector | None = None
        self._opening = 0.0

    async def generate_reply(
        self, retry: Sequence[Message] = (), corrections: Sequence[Correction] = (), *, several: bool = False
    ) -> GeneratedReply:
        if corrections and (dictated := self._writer.dictate_answer(corrections[0])):
            return dictated
        if not retry:
            if confirmed := await self._gate.find_confirmed_calls():
                return confirmed
            if (
                self._off_topic
                and self._can_decode
                and "shortlist" in self._steps
                and not self._turn.must_call
            ):
                return await self._route()
            await self._shortlist_tools()
        plan = await self._generator.plan_reply(retry, corrections, several=several)
        if self._is_focused and not (retry or plan.prefill or plan.schema):
            # The prompt lists one tool, so the model only has to say whether it calls, and write the values.
            top = await get_top_logprobs(self._context.session, plan.prompt, "", may_end=True)
            self._opening = self._get_opening(top, self._builder.format.start(""))
            tool = (self._generator.listed_tools or [])[0]
            if self._opening <= 0 or all(match.tool is not tool for match in await self._list_alternatives()):
                return await self._select_reply(plan, [], "")
            plan = replace(plan, prefill=self._builder.format.start(tool.name) + _open_arguments(tool))
        return await self._draft_reply(plan, is_retry=bool(retry))

    async def _draft_reply(self, plan: ReplyPlan, *, is_retry: bool) -> GeneratedReply:
        key = self._builder.format.arguments_key
        # Arguments that are written as a string lose calls and values, so such a draft is restarted.
        quoted = f'"{key}": "' if key and self._can_decode else ""
        async with aclosing(
            ReplyStream(self._generator, plan, hold=True, logprobs=self._can_decode)
        ) as stream:
            draft = await stream.read(1, quoted)
            if plan.schema and plan.prefill:
                self._opening = MAX_LOGIT
            elif self._can_decode and stream.tokens and not (plan.prefill or plan.schema):
                first = stream.tokens[0][1]
                is_call = draft.reply.calls and not draft.reply.text
                self._opening = self._get_opening(
                    first.top, first.text if is_call else self._builder.format.start("")
                )
            if not stream.has_ended and quoted and (offset := draft.raw.find(quoted, len(plan.prefill))) >= 0:
                await stream.aclose()
                start = draft.raw[: offset + len(quoted) - 1] + "{"
                tool = max(self._turn.available_tools, key=lambda tool: start.rfind(f'"{tool.name}"'))
                prefill = start + _open_arguments(tool)
                return await self._draft_reply(replace(plan, prefill=prefill), is_retry=is_retry)
            if not (stream.has_ended or is_retry) and self._can_decode and await self._list_alternatives():
                await stream.aclose()  # It is prose, and a call may be better.
                return await self._select_reply(plan, [], "")
            draft = await stream.read(HEAD_CHARS)
            if not (draft.reply.calls or draft.reply.corrections):
                if fault := await self._writer.find_fault(draft):
                    await stream.aclose()
                    return await self._writer.write_answer(plan, fault)
                draft = await stream.finish(hold_calls=True)
                if not draft.reply.calls or draft.reply.corrections:
                    return draft
                self._context.session.emit(Retracted())  # The prose is emitted again if its calls stand.
            draft = await stream.read()
            if draft.reply.corrections and not self._may_repair(draft.reply, is_retry):
                return await stream.finish()
        if draft.reply.corrections:
            self._context.report("grammar", "repaired", tool=draft.reply.corrections[0].tool or "")
            return await self._select_reply(plan, [], "", invalid=draft)
        if self._turn.validate_reply(draft.reply):
            return draft
        toolbox = self._turn.toolbox
        drafts = [
            read_draft(call, toolbox[call.name], draft.raw, stream.tokens) for call in draft.reply.calls
        ]
        return await self._select_reply(plan, drafts, draft.reply.text)

    async def _select_reply(
        self,
        plan: ReplyPlan,
        drafts: list[CallCandidate],
        prose: str,
        *,
        invalid: GeneratedReply | None = None,
    ) -> GeneratedReply:
        """Select among the drafted calls, calls to other tools, and an answer."""
        if not self._can_decode:
            return await self._finish_calls(plan, drafts, prose)
        selector = await self._get_selector()
        decoder = self._make_decoder(plan)
        if drafts and self._is_trusted() and not await self._has_unsourced_values(drafts):
            await selector.score_call(drafts[0], self._opening, drafts[1:])
            return await self._finish_calls(plan, drafts, prose)
        options = [(await self._ground_calls(decoder, drafts), decoder)] if drafts else []
        named = invalid.reply.corrections[0].tool if invalid else None
        for match in await self._list_alternatives(named):
            best_logit = max((calls[0].logit for calls, _ in options), default=-MAX_LOGIT)
            is_tie = match.margin > (_TIE if self._is_focused else -_TIE)
            if all(calls[0].tool is not match.tool for calls, _ in options) and (best_logit <= 0 or is_tie):
                if self._is_focused and [match.tool] != self._generator.listed_tools:
                    decoder = replace(decoder, prompt=await self._generator.build_prompt([match.tool]))
                keys = [
                    key
                    for key in match.tool.parameters["properties"]
                    if invalid
                    and (
                        f'"{key}"' in invalid.raw
                        or any(c.suggestion == key for c in invalid.reply.corrections)
                    )
                ]
                if candidate := await decoder.decode_call(match.tool, keys=keys):
                    options.append((await self._ground_calls(decoder, [candidate]), decoder))
        options = [(calls, one) for calls, one in options if self._check_call(calls[0])]
        if not options:
            return invalid or await self._writer.write_answer(plan)
        calls, decoder = max(options, key=lambda option: option[0][0].logit)
        best = calls[0]
        if best.logit <= 0 and "decide" in self._steps and not self._turn.must_call:
            if question := await self._gate.ask_for_missing(best):
                return question
            if drafts:
                self._context.report("decide", "declined", tool=drafts[0].tool.name)
            is_near_miss = best.logit > _NEAR_MISS and not self._context.results

            def is_acceptable(answer: str) -> bool:
                return not (is_near_miss and has_invented_figures(self._context, answer))

            if answer := await self._writer.write_checked_answer(
                plan, is_acceptable, is_declined=bool(drafts)
            ):
                return answer
        if best.source is None:
            self._context.report("decide", "called", tool=best.tool.name)
        if "several" in self._steps and self._turn.parallel and not self._builder.format.contract:
            count = len(calls)
            await selector.add_calls(
                decoder, calls, [best.tool] if self._is_focused else self._generator.listed_tools or []
            )
            for added in calls[count:]:
                self._context.report("several", "another", tool=added.tool.name, arguments=added.values)
        return await self._finish_calls(plan, calls, prose if best.source else "")

    async def _route(self) -> GeneratedReply:
        context, generator = self._context, self._generator
        tool = await route_request(context, self._builder, self._turn.available_tools, self._off_topic)
        generator.listed_tools = [tool] if tool else []
        plan = ReplyPlan(await generator.build_prompt(generator.listed_tools))
        decoder = self._make_decoder(plan)
        if tool and (candidate := await decoder.decode_call(tool)):
            return await self._finish_calls(plan, await self._ground_calls(decoder, [candidate]), "")
        return await self._writer.write_answer(plan)

    async def _ground_calls(self, decoder: CallDecoder, calls: list[CallCandidate]) -> list[CallCandidate]:
        selector = await self._get_selector()
        for index, call in enumerate(calls):
            call.prefix = "".join(
                f"{self._builder.format.call(c.tool.name, c.values)}\n" for c in calls[:index]
            )
            if "ground" in self._steps:
                await selector.grounder.ground_call(decoder, call, [c.values for c in calls if c is not call])
        await selector.score_call(calls[0], self._opening, calls[1:])
        for call in calls:
            call.logit = calls[0].logit
        return calls

    async def _finish_calls(
        self, plan: ReplyPlan, candidates: list[CallCandidate], prose: str
    ) -> GeneratedReply:
        calls = []
        for candidate in candidates:
            if call := self._check_call(candidate):
                for change in candidate.changes:
                    self._context.report("ground", **change)
                if self._selector and self._can_decode:
                    call = replace(
                        call, confidence=await self._selector.get_confidence(candidate, self._opening)
                    )
                calls.append(call)
        reply = await self._gate.release_calls(calls, prose) if calls else None
        return reply or await self._writer.write_answer(plan, is_declined=True)

    def _make_decoder(self, plan: ReplyPlan) -> CallDecoder:
        return CallDecoder(
            self._context.session, self._builder, plan.prompt, Grounder(self._context).score_choices
        )

    def _check_call(self, candidate: CallCandidate) -> Call | None:
        """Return the valid call of `candidate`. If a change made it invalid, the model's own call stands."""
        if candidate.source and not candidate.changes:
            return candidate.source
        checked = self._turn.toolbox.check(candidate.tool.name, candidate.values)
        if not isinstance(checked, Call):
            candidate.changes.clear()
        return checked if isinstance(checked, Call) else candidate.source

    async def _shortlist_tools(self) -> None:
        tools, limit = self._turn.available_tools, self._context.profile.max_tools
        if self._is_focused:
            selector = await self._get_selector()
            self._generator.listed_tools = [max(selector.matches, key=selector.get_prior).tool]
        elif "shortlist" in self._steps and len(tools) > limit:
            best = {match.tool for match in (await self._get_selector()).matches[: max(limit // 2, 1)]}
            called = {call.name for call in self._context.calls}
            # The original order keeps more of the prompt cached.
            self._generator.listed_tools = [t for t in tools if t in best or t.name in called or t.terminal]
        if len(listed := self._generator.listed_tools or []) < len(tools):
            self._context.report(
                "shortlist", "shortlisted", changed=False, tools=[tool.name for tool in listed]
            )

    async def _list_alternatives(self, named: str | None = None) -> list[ToolMatch]:
        """Return the tools for which a call is worth decoding: the one `named`, then the best matches."""
        if not self._is_focused and self._context.profile.is_generic and self._opening < -_CONFIDENT_OPENING:
            return []
        selector = await self._get_selector()
        listed: Sequence[Tool] = (
            self._turn.available_tools if self._is_focused else self._generator.listed_tools or []
        )
        matches = sorted(
            (m for m in selector.matches if m.tool in listed), key=selector.get_prior, reverse=True
        )
        is_forced = self._turn.must_call or "decide" not in self._steps
        return [m for m in matches if m.tool.name == named] + [
            match
            for index, match in enumerate(matches[:_MAX_CANDIDATE_TOOLS])
            if (
                (is_forced and not index and self._opening > 0)
                or selector.is_worth_decoding(match, self._opening)
            )
            and await self._gate.may_propose(match.tool)
        ]

    async def _get_selector(self) -> CallSelector:
        if self._selector is None:
            self._selector = CallSelector(
                self._context, await rank_tools(self._context, self._turn.available_tools), self._is_focused
            )
        return self._selector

    def _get_opening(self, top: Mapping[str, float], start: str) -> float:
        """Return the log-odds that the first token begins `start`, which is the start of a call."""
        return get_log_odds(
            top, lambda token: bool(token.strip()) and start.strip().startswith(token.strip())
        )

    def _is_trusted(self) -> bool:
        """A model with no profile keeps its sourced calls. One trained on tools must also be sure."""
        is_sure = self._opening > _CONFIDENT_OPENING or not self._builder.prompt.is_native
        return self._context.profile.is_generic and not self._builder.examples and is_sure

    async def _has_unsourced_values(self, drafts: list[CallCandidate]) -> bool:
        grounder = (await self._get_selector()).grounder
        return any([await grounder.list_unsourced(call.tool, call.values) for call in drafts])

    def _may_repair(self, reply: Reply, is_retry: bool) -> bool:
        """Whether to decode the call anew. A capable model first gets a correction, and a free retry."""
        if self._is_focused or not self._can_decode or reply.calls:
            return self._is_focused
        kinds = {correction.kind for correction in reply.corrections}
        return kinds == {"missing_argument"} or (is_retry and is_form_error(reply.corrections))


def _open_arguments(tool: Tool) -> str:
    """Return what follows the brace of a call's arguments. Tokenizers join the two, so a prefill has both."""
    return '"' if tool.parameters["properties"] else ""
