"""The loop: take a turn, apply policy, run the calls, feed the results back, until no call appears."""

import asyncio
import inspect
import time
from collections.abc import AsyncGenerator, Callable, Hashable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from agentkit.errors import ToolError
from agentkit.events import (
    ApprovalDecided,
    ApprovalRequested,
    CallFinished,
    CallFound,
    CallRefused,
    CallStarted,
    Event,
    Guided,
    Refusal,
    RunEnded,
    RunStarted,
    Text,
    TurnEnded,
)
from agentkit.history import get_pending_calls, new_id, reply_to, result_text
from agentkit.loop import answers
from agentkit.loop.approvers import Approver, can_decide, defer, request_decision
from agentkit.loop.duplicates import CallHistory, get_call_key
from agentkit.loop.invocation import AbandonedCalls, DeadlineExceededError, copy_call, invoke_tool, wait_until
from agentkit.loop.output import OutputParser
from agentkit.loop.policy import Context, Policy
from agentkit.loop.secrets import has_masked_argument, share_redactor
from agentkit.loop.settings import Settings
from agentkit.loop.turn import Named, Turn, take_turn
from agentkit.messages import Approval, Call, Decision, Message, Result, StopReason
from agentkit.models.base import Model, ModelInfo
from agentkit.prompting import say
from agentkit.runs.masking import SecretRedactor
from agentkit.runs.rates import RateLimiter
from agentkit.runs.state import RunState
from agentkit.threads import in_thread
from agentkit.tools import Toolbox

_MAX_CONCURRENT_CALLS = 16


@dataclass(kw_only=True)
class Dispatcher:
    """Takes one run from `state` to its end. `toolbox` holds the tools that this caller may use."""

    model: Model
    settings: Settings
    toolbox: Toolbox
    policy: Policy
    approver: Approver | None
    rates: RateLimiter | None
    max_steps: int
    timeout: float | None
    state: RunState
    output_parser: OutputParser | None
    redactor: SecretRedactor
    abandoned: AbandonedCalls
    is_replay: bool
    on_model_info: Callable[[ModelInfo], None] | None = None
    _model_info: ModelInfo | None = None
    _deadline: float | None = None
    _stop_reason: StopReason | None = None
    _terminal_answer: str = ""

    async def run(
        self, tool_choice: str | Named = "auto", decision: Decision | None = None
    ) -> AsyncGenerator[Event]:
        """Start the run, or with `decision` resume it. The first event precedes any use of the model."""
        state = self.state
        if decision is None:
            yield RunStarted(state.id, tuple(map(_copy_message, state.messages)))
        if self.timeout is not None:
            self._deadline = asyncio.get_running_loop().time() + self.timeout
        while True:
            while (decision or not state.pending) and (calls := get_pending_calls(state.messages)):
                async with aclosing(self._dispatch(self._select_batch(calls), decision)) as events:
                    async for event in events:
                        yield event
                decision = None
            if not self._stop_reason and state.steps >= self.max_steps:
                self._stop_reason = "max_steps"
            if self._stop_reason:
                break
            try:
                async with aclosing(self._run_turn(tool_choice)) as events:
                    async for event in events:
                        yield event
            except DeadlineExceededError:
                self._stop_reason = "timeout"
            tool_choice = "none" if tool_choice == "none" else "auto"
        if self._stop_reason == "answer" and state.messages[-1].role == "tool":
            state.messages.append(Message("assistant", self._terminal_answer))
            yield Text(self._terminal_answer)
        yield RunEnded(state.to_run(self._stop_reason))

    async def _describe_model(self) -> ModelInfo:
        if self._model_info is None:
            if inspect.iscoroutinefunction(load := getattr(self.model, "load", None)):
                with self._pause_deadline():  # A first download can take minutes.
                    await load()
            self._model_info = await wait_until(self._deadline, self.model.describe())
            if self.on_model_info:
                self.on_model_info(self._model_info)
        return self._model_info

    async def _run_turn(self, tool_choice: str | Named) -> AsyncGenerator[Event]:
        state = self.state
        info = await self._describe_model()
        state.steps += 1
        system = Message("system", state.system or "")
        messages = (
            [system, *state.messages] if state.system and system not in state.messages[:1] else state.messages
        )
        turn = Turn(
            tuple(messages),
            self.toolbox,
            tool_choice=tool_choice,
            schema=self.output_parser.schema if self.output_parser else None,
            check_answer=self._check_answer if self.policy.answer_checks or self.output_parser else None,
            has_approver=can_decide(self.approver),
        )
        # Text that may yet be rejected or rewritten is not streamed.
        buffers_text = (
            bool(self.policy.answer_checks)
            or answers.has_exceptions(messages)
            or bool(answers.list_denied_tools(messages))
        )
        async with aclosing(take_turn(self.model, turn, self.settings)) as events:
            while not isinstance(event := await wait_until(self._deadline, anext(events)), TurnEnded):
                if isinstance(event, CallFound):
                    yield CallFound(copy_call(event.call))
                elif not (buffers_text and isinstance(event, Text)):
                    yield event
        message = event.message
        if buffers_text and not event.failure:
            if (content := self._rewrite_text(message, info)) != message.content:
                yield Guided("answer", {"message": say("dispatcher/rewritten")})
                message = replace(message, content=content)
            if content:
                yield Text(content)
        yield replace(event, message=_copy_message(message))
        state.usage += event.usage
        self._stop_reason = event.failure
        if not event.failure:
            state.messages.append(message)
            if not message.calls:
                self._stop_reason = self._accept_answer(message.content)

    def _rewrite_text(self, message: Message, info: ModelInfo) -> str:
        if self.output_parser and not message.calls:  # JSON cannot be rewritten, so it is checked instead.
            return message.content
        text = answers.remove_exception_text(message.content, self.state.messages)
        if message.calls:
            return "" if answers.list_denied_tools(self.state.messages) else text
        is_verified = "answer" in self.settings.resolve(info)[1].steps
        return answers.state_denials(text, self.state.messages, is_verified=is_verified)

    def _check_answer(self, answer: str) -> str | None:
        if self.output_parser:
            if complaint := self.output_parser.check_answer(answer):
                return complaint
            if answers.remove_exception_text(answer, self.state.messages) != answer:
                return say("dispatcher/quoted_exception")
        return self.policy.check_answer(answer, self._make_context())

    def _accept_answer(self, answer: str) -> StopReason:
        if self.output_parser:
            if answers.list_denied_tools(self.state.messages):
                return "denied"
            try:
                self.state.output = self.output_parser.parse_answer(answer)
            except ValueError:  # Guidance ended the turn with a question.
                return "question"
        return "answer"

    def _select_batch(self, calls: Sequence[Call]) -> list[Call]:
        """Return the first call, with the read-only calls after it that can run at the same time."""
        if len(calls) == 1 or self.state.pending or self.policy.reads_context:
            return [calls[0]]
        batch: dict[Hashable, Call] = {}
        for call in calls[:_MAX_CONCURRENT_CALLS]:
            tool = self.toolbox.find(call.name)
            if not tool or not tool.read_only or tool.terminal or self._list_missing_prerequisites(call):
                break
            if get_call_key(call) in batch or self.policy.needs_approval(tool, call, self._make_context()):
                break
            batch[get_call_key(call)] = call
        return list(batch.values()) or [calls[0]]

    async def _dispatch(self, batch: list[Call], decision: Decision | None) -> AsyncGenerator[Event]:
        outcomes: dict[str, Message] = {}
        admitted = []
        for call in batch:
            async with aclosing(self._admit_call(call, decision)) as events:
                async for event in events:
                    if isinstance(event, CallRefused):
                        is_error = event.reason != "repeat"
                        outcomes[call.id] = reply_to(
                            call, event.message, is_error=is_error, status=event.reason
                        )
                    elif isinstance(event, CallStarted):
                        admitted.append(call)
                    yield event
        invoke = partial(self._invoke_tool, is_concurrent=len(admitted) > 1)
        # A single call runs in this task, which a tool's context variables and cancel scopes belong to.
        tasks = [asyncio.create_task(invoke(call)) for call in admitted] if len(admitted) > 1 else []
        try:
            for index, call in enumerate(admitted):
                result = await (tasks[index] if tasks else invoke(call))
                self.state.results.append(result)
                text = result_text(result.result)
                outcomes[call.id] = reply_to(call, text, is_error=result.is_error, status=result.status)
                yield CallFinished(replace(result, arguments=copy_call(call).arguments))
        finally:
            for task in tasks:
                task.cancel()
            if tasks:
                await asyncio.gather(*tasks, return_exceptions=True)
        self.state.messages += [outcomes[call.id] for call in batch if call.id in outcomes]
        if admitted and self.toolbox[result.name].terminal and not result.is_error:
            self._end_with_result(result)

    async def _admit_call(self, call: Call, decision: Decision | None) -> AsyncGenerator[Event]:
        """End with `CallStarted` or `CallRefused`, unless the run must wait for approval."""
        state = self.state
        if decision is None:
            if refusal := self._check_call(call):  # Nobody is asked to approve what could not run.
                yield refusal
                return
            if self.policy.needs_approval(self.toolbox[call.name], copy_call(call), self._make_context()):
                try:
                    work = self.toolbox[call.name].get_preview(copy_call(call).arguments, state.caller)
                    preview = await wait_until(self._deadline, work)
                except ToolError as error:
                    yield _refuse_call(call, "policy", why=str(error))
                    return
                except DeadlineExceededError:
                    self._stop_reason = "timeout"
                    yield _refuse_call(call, "stopped")
                    return
                state.pending = Approval(new_id(), state.id, call, state.caller, preview)
                yield ApprovalRequested(replace(state.pending, call=copy_call(call)))
                if self.approver is defer:
                    self._stop_reason = "approval"
                    return
                with self._pause_deadline():
                    decision = await request_decision(
                        self.approver, replace(state.pending, call=copy_call(call))
                    )
        if state.pending and decision:
            approval, state.pending = state.pending, None
            yield ApprovalDecided(replace(approval, call=copy_call(call)), decision)
            if refusal := self._check_decided_call(call, decision):
                yield refusal
                return
        if self.rates and (
            rate := await in_thread(partial(self.rates.acquire_slot, call.name, state.caller))
        ):
            yield _refuse_call(call, "rate_limit", rate=rate)
            return
        yield CallStarted(copy_call(call))

    def _check_call(self, call: Call) -> CallRefused | None:
        state = self.state
        self._check_deadline()
        if self._stop_reason:
            return _refuse_call(call, "stopped")
        if call.name not in self.toolbox:
            return _refuse_call(call, "not_allowed")
        tool, history = self.toolbox[call.name], CallHistory(state.messages)
        if not tool.repeatable and history.is_duplicate(call, self.toolbox):
            return _refuse_call(call, "repeat")
        if not tool.read_only and (
            history.has_unknown_outcome(call) or self.abandoned.is_running(state.caller, call)
        ):
            return _refuse_call(call, "in_doubt")
        if missing := self._list_missing_prerequisites(call):
            return _refuse_call(call, "requires", missing=missing)
        if not self.is_replay and has_masked_argument(call, tool, state.messages):
            return _refuse_call(call, "masked")
        if self.policy.call_checks and (why := self.policy.check_call(copy_call(call), self._make_context())):
            return _refuse_call(call, "policy", why=why)
        if self.rates and (rate := self.rates.find_exceeded_rate(call.name, state.caller)):
            return _refuse_call(call, "rate_limit", rate=rate)
        return None

    def _check_decided_call(self, call: Call, decision: Decision) -> CallRefused | None:
        """The policy, and after a restart the tool itself, may have changed during the wait."""
        if decision.approved is not True:
            return _refuse_call(call, "denied")
        if call.name in self.toolbox and self.toolbox.check(call.name, copy_call(call).arguments) != call:
            return _refuse_call(call, "not_allowed")
        return self._check_call(call)

    def _list_missing_prerequisites(self, call: Call) -> list[str]:
        if not (required := self.toolbox[call.name].requires):
            return []
        succeeded = {message.name for message in self._make_context().results}
        return [name for name in required if name not in succeeded]

    async def _invoke_tool(self, call: Call, *, is_concurrent: bool) -> Result:
        with share_redactor(self.redactor, self.state.id):
            result = await invoke_tool(
                self.toolbox[call.name],
                call,
                self.state.caller,
                run_deadline=self._deadline,
                abandoned=self.abandoned,
                is_concurrent=is_concurrent,
            )
        if result.status == "timeout":
            self._check_deadline()
        return result

    def _end_with_result(self, result: Result) -> None:
        """End the run with a terminal tool's result, unless an answer check rejects it."""
        if self.output_parser:
            answer = self.output_parser.format_result(result)
        else:
            answer = answers.state_denials(result_text(result.result), self.state.messages, is_verified=True)
        if not self.policy.check_answer(answer, self._make_context()):
            self._terminal_answer, self._stop_reason = answer, self._accept_answer(answer)

    def _check_deadline(self) -> None:
        if self._deadline is not None and asyncio.get_running_loop().time() >= self._deadline:
            self._stop_reason = self._stop_reason or "timeout"

    @contextmanager
    def _pause_deadline(self) -> Iterator[None]:
        start_time = time.monotonic()
        yield
        if self._deadline is not None:
            self._deadline += time.monotonic() - start_time

    def _make_context(self) -> Context:
        return Context(self.state.caller, tuple(self.state.messages))


def _refuse_call(call: Call, reason: Refusal, **values: object) -> CallRefused:
    return CallRefused(copy_call(call), reason, say(f"dispatcher/{reason}", tool=call.name, **values))


def _copy_message(message: Message) -> Message:
    return replace(message, calls=tuple(map(copy_call, message.calls))) if message.calls else message
