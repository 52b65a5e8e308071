"""Have the model write an answer, retry once if it fails verification, and then state the results."""

from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from agentkit.generation.decoding import get_top_logprobs
from agentkit.generation.replies import GeneratedReply, ReplyGenerator, ReplyPlan, ReplyStream
from agentkit.guidance.context import TurnContext
from agentkit.guidance.verification import AnswerFault, find_fault
from agentkit.messages import Correction, Message
from agentkit.prompting import say
from agentkit.text.statements import state_results
from agentkit.tools.constraints import simplify

HEAD_CHARS = 200
"""How much prose is withheld and verified. The rest streams as it is generated."""


class AnswerWriter:
    def __init__(self, context: TurnContext, generator: ReplyGenerator) -> None:
        self._context, self._generator, self._builder = context, generator, generator.builder
        self._is_enabled = "answer" in context.profile.steps and not generator.turn.answer_schema

    def dictate_answer(self, correction: Correction) -> GeneratedReply | None:
        """Use the text that an answer check dictates, since a small model repeats a refused answer."""
        text = correction.expected.partition(say("guidance/tell"))[2].strip()
        is_capable = self._context.profile.is_generic and not self._builder.examples
        if not (text and correction.kind == "answer" and self._is_enabled) or is_capable:
            return None
        self._context.report("answer", "dictated")
        return self._generator.emit_text(text)

    async def find_fault(self, draft: GeneratedReply, *, is_declined: bool = False) -> AnswerFault | None:
        if not self._is_enabled or not draft.reply.text.strip():
            return None
        return await find_fault(self._context, draft.reply.text, is_declined=is_declined)

    async def write_answer(
        self, plan: ReplyPlan, fault: AnswerFault | None = None, *, is_declined: bool = False
    ) -> GeneratedReply:
        """`plan` is that of the discarded draft, and `fault` is what was wrong with its prose."""
        reply = await self.write_checked_answer(plan, lambda _: True, fault, is_declined=is_declined)
        assert reply is not None
        return reply

    async def write_checked_answer(
        self,
        plan: ReplyPlan,
        is_acceptable: Callable[[str], bool],
        fault: AnswerFault | None = None,
        *,
        is_declined: bool = False,
    ) -> GeneratedReply | None:
        """Return None, and emit nothing, if the start of the answer is not acceptable."""
        while True:
            if fault:
                self._context.report("answer", fault)
            async with aclosing(
                ReplyStream(self._generator, await self._plan_answer(plan, fault), hold=True)
            ) as stream:
                draft = await stream.read(HEAD_CHARS)
                if not is_acceptable(draft.reply.text):
                    return None
                is_retry, fault = bool(fault), await self.find_fault(draft, is_declined=is_declined)
                # A model that only wants to call writes nothing else, or writes the call again.
                is_prose = draft.reply.text.strip() and not (draft.reply.calls or draft.reply.corrections)
                if is_prose and not fault and (stream.has_ended or not self._builder.format.contract):
                    return replace(
                        reply := await stream.finish(hold_calls=True), reply=replace(reply.reply, calls=[])
                    )
                if is_prose and not fault and not (await stream.read()).reply.calls:
                    return await stream.finish()
            if is_retry or not fault:
                self._context.report("answer", "stated")
                return self._generator.emit_text(await state_results(self._context))

    async def _plan_answer(self, plan: ReplyPlan, fault: AnswerFault | None) -> ReplyPlan:
        generator, call_format, info = self._generator, self._builder.format, self._context.session.info
        prompt, schema = plan.prompt, generator.turn.answer_schema
        retry = (
            [Message("user", say("guidance/answer_fault", fault=fault or ""))]
            if fault or not info.prefill
            else []
        )
        if retry or self._builder.examples:
            prompt = await generator.build_prompt(
                [] if self._builder.examples else generator.listed_tools, retry
            )
        if schema:
            return ReplyPlan(prompt, "", simplify(schema), allows_calls=False)
        if not info.prefill:
            return ReplyPlan(prompt, allows_calls=call_format.contract)
        prefill = call_format.answer_start
        if info.logprobs:  # Start on the likeliest word, and so not on a call.
            top = await get_top_logprobs(self._context.session, prompt, prefill, may_end=True)
            prefill += max((token for token in top if token[:1].isalnum()), key=top.__getitem__, default="")
        stop = (call_format.opener.strip(),) if call_format.opener else ()
        return ReplyPlan(prompt, prefill, allows_calls=call_format.contract, stop=stop)
