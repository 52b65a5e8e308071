"""The last check before calls leave a turn: each runs, waits for a confirmation, or becomes a question."""

from dataclasses import replace

from agentkit.events import Retracted
from agentkit.generation.decoding import CallCandidate
from agentkit.generation.replies import GeneratedReply, ReplyGenerator
from agentkit.guidance.context import TurnContext
from agentkit.guidance.effects import EffectChecker, is_agreement
from agentkit.guidance.grounding import Grounder
from agentkit.messages import Call
from agentkit.prompting.phrases import format_confirmation, get_phrase, parse_confirmation
from agentkit.text.spans import is_identifier, split_identifiers
from agentkit.tools import Tool

_MIN_SOURCED_LOGIT = 1.5


class CallGate:
    def __init__(self, context: TurnContext, generator: ReplyGenerator) -> None:
        self._context, self._generator, self._turn = context, generator, generator.turn
        self._effects, self._grounder = EffectChecker(context, generator.builder), Grounder(context)
        self._is_enabled = "confirm" in context.profile.steps

    async def find_confirmed_calls(self) -> GeneratedReply | None:
        """If the last message is a yes to a confirmation, return exactly the calls that it stated."""
        context = self._context
        stated = (
            parse_confirmation(context.previous_reply)
            if self._is_enabled and len(context.exchange) == 1
            else []
        )
        if not stated or not await is_agreement(context.exchange[0].content, context.previous_reply):
            return None
        checked = [self._turn.toolbox.check(name, arguments) for name, arguments in stated]
        calls = [call for call in checked if isinstance(call, Call)]
        if len(calls) < len(stated):
            return None
        context.report("confirm", "confirmed", changed=False, tools=[call.name for call in calls])
        return self._generator.emit_calls(calls)

    async def may_propose(self, tool: Tool) -> bool:
        """Whether guidance may try a tool that the model did not call. A side effect needs a request."""
        if not self._is_enabled or self._turn.must_call:
            return True
        results = self._context.results
        if any(result.status not in ("", "requires", "repeat") for result in results):
            return False
        if not await self._effects.has_side_effects(tool):
            return True
        return not any(result.is_error for result in results) and await self._effects.may_be_requested(tool)

    async def release_calls(self, calls: list[Call], prose: str) -> GeneratedReply | None:
        """Return the calls or a question, or None if no call was requested and the model should answer."""
        context, turn, released = self._context, self._turn, []
        for call in calls if turn.parallel else calls[:1]:
            tool = turn.toolbox[call.name]
            unsourced = await self._grounder.list_unsourced(tool, call.arguments) if self._is_enabled else []
            verdict = "requested"
            if self._is_enabled and await self._effects.has_side_effects(tool, call):
                if not turn.must_call:
                    verdict = await self._effects.judge_call(tool, call, turn.available_tools)
                if verdict == "requested" and unsourced:
                    verdict = "unsourced"
            if verdict in ("forbidden", "unrequested"):
                context.report("confirm", verdict, tool=call.name)
                if verdict == "forbidden":
                    return await self._say("forbidden")
                continue
            if invented := [key for key, value in unsourced if is_identifier(value)]:
                return await self._ask_for_values(call.name, invented)
            if verdict != "requested":
                context.report(
                    "confirm", verdict, changed=False, tool=call.name, keys=[k for k, _ in unsourced]
                )
            released.append(replace(call, needs_confirmation=verdict != "requested"))
        if turn.has_approver or not any(call.needs_confirmation for call in released):
            return self._generator.emit_calls(released, prose) if released else None
        stated = [{"name": call.name, "arguments": call.arguments} for call in released]
        context.report("confirm", "asked", calls=stated)
        self._generator.emit_calls(released)  # The audit log learns from these which values are secret.
        context.session.emit(Retracted())
        question = format_confirmation(await get_phrase("confirm", context.request.text), released)
        return self._generator.emit_text(question, is_final=True)

    async def ask_for_missing(self, candidate: CallCandidate) -> GeneratedReply | None:
        """Ask for a required value, if its lack of a source is all that counts against a declined call."""
        tool = candidate.tool
        required = {
            key: value
            for key, value in candidate.values.items()
            if key in tool.parameters.get("required", ())
        }
        unsourced = await self._grounder.list_unsourced(tool, required)
        if not unsourced or candidate.sourced_logit <= _MIN_SOURCED_LOGIT or self._context.results:
            return None
        call = Call(tool.name, candidate.values)
        has_side_effects = await self._effects.has_side_effects(tool, call)
        if (
            has_side_effects
            and await self._effects.judge_call(tool, call, self._turn.available_tools) != "requested"
        ):
            return None
        return await self._ask_for_values(tool.name, [key for key, _ in unsourced])

    async def _ask_for_values(self, tool_name: str, keys: list[str]) -> GeneratedReply:
        keys = list(dict.fromkeys(keys))
        self._context.report("ground", "missing", tool=tool_name, keys=keys)
        return await self._say("missing", "".join(f"\n- {split_identifiers(key)}" for key in keys))

    async def _say(self, phrase: str, ending: str = "") -> GeneratedReply:
        return self._generator.emit_text(
            await get_phrase(phrase, self._context.request.text) + ending, is_final=True
        )
