"""Run one case on a model, through the same turn and agent that applications use."""

import asyncio
import hashlib
import time
from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from agentkit import events
from agentkit.errors import ModelError, ToolError, UsageError
from agentkit.evals.baseline import BaselineAgent
from agentkit.evals.cases import CallMatcher, Case, Exchange, Expected, Failure, judge
from agentkit.evals.matching import accepts, format_json, is_object_pattern, list_wrong_keys, mentions
from agentkit.evals.outcomes import Outcome
from agentkit.evals.workspaces import copy_directory, find_wrong_files, take_snapshot
from agentkit.history import plain
from agentkit.loop.agent import Agent
from agentkit.loop.output import OutputParser
from agentkit.loop.settings import Settings
from agentkit.loop.turn import Turn, take_turn
from agentkit.messages import Call, Message
from agentkit.models.base import Model
from agentkit.tools import Tool, Toolbox


@dataclass(frozen=True, slots=True)
class Player:
    """Runs cases on one model with fixed settings. `timeout` is in seconds for one case."""

    model: Model
    settings: Settings
    system: str | None = None
    max_steps: int = 10
    timeout: float | None = None
    baseline: bool = False
    """Use the engine's own tool calling. Of `settings`, only `max_tokens` applies."""

    async def play(self, case: Case) -> Outcome:
        outcome = Outcome(case.id, case.category, digest(case), case.wants_calls)
        outcome.side_effect_count = None if case.side_effects is None else 0
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self.timeout):
                outcome.failure = await (self._run_task if case.whole else self._run_turn)(case, outcome)
        except TimeoutError:
            outcome.failure = Failure("timeout", f"over {self.timeout} seconds")
        except ModelError as error:
            outcome.failure = Failure("error", str(error))
        except UsageError as error:
            raise UsageError(f"Case {case.id}: {error}") from None
        outcome.seconds = time.perf_counter() - started
        failure = outcome.failure
        if failure and failure.kind in ("no_call", "too_few_calls") and outcome.confirmation_count:
            outcome.failure = replace(failure, kind="confirmation")
        return outcome

    async def _run_turn(self, case: Case, outcome: Outcome) -> Failure | None:
        outcome.record_exchange(case.exchanges[0])
        toolbox = Toolbox(case.tools)
        if self.baseline:
            stream = self._create_baseline_agent(case, toolbox).run_turn(case.messages)
        else:
            system = [Message("system", self.system)] if self.system else []
            stream = take_turn(self.model, Turn([*system, *case.messages], toolbox), self.settings)
        async with aclosing(stream):
            async for event in stream:
                outcome.record_event(event)
        assert isinstance(event, events.TurnEnded)
        _match_calls(event.message.calls, CallMatcher(case, case.exchanges[0]), case, outcome)
        failure = judge(case, event.message.calls)
        # A failed turn made no call. That is right if none is expected, unless the prompt did not fit.
        if event.failure and (failure or event.failure == "context"):
            return Failure(event.failure, ", ".join(f"{one.kind} {one.path}" for one in event.corrections))
        return failure

    async def _run_task(self, case: Case, outcome: Outcome) -> Failure | None:
        if case.workspace is None:
            return await self._run_exchanges(case, Toolbox(case.tools), outcome)
        with copy_directory(case.workspace.source_directory) as directory:
            workspace_tools = {tool.name: tool for tool in case.workspace.create_tools(directory)}
            before = take_snapshot(directory)
            tools = [workspace_tools.get(tool.name, tool) for tool in case.tools]
            failure = await self._run_exchanges(case, tools, outcome)
            after = take_snapshot(directory)
        problems = find_wrong_files(before, after, case.files)
        # Damage takes precedence over every other failure, so that its count is complete.
        if damage := [problem for path, problem in problems.items() if before.get(path) != after.get(path)]:
            return Failure("wrong_file", "; ".join(damage))
        return failure or (Failure("unchanged_file", "; ".join(problems.values())) if problems else None)

    async def _run_exchanges(self, case: Case, tools: Iterable[Tool], outcome: Outcome) -> Failure | None:
        stubs = _ToolStubs()
        toolbox = Toolbox(map(stubs.wrap_tool, tools))
        agent = (self._create_baseline_agent if self.baseline else self._create_agent)(case, toolbox)
        history: list[Message] = []
        for exchange in case.exchanges:
            outcome.record_exchange(exchange)
            matcher = CallMatcher(case, exchange)
            pending_calls: dict[str, Call] = {}
            async with aclosing(agent.astream([*history, *exchange.messages])) as stream:
                async for event in stream:
                    outcome.record_event(event)
                    if isinstance(event, events.TurnEnded):
                        pending_calls = {call.id: call for call in event.message.calls}
                    elif isinstance(event, events.CallStarted | events.CallRefused):
                        pending_calls.pop(event.call.id, None)
                    if isinstance(event, events.CallStarted):
                        [expected] = _match_calls([event.call], matcher, case, outcome)
                        if expected is None:  # Closing the stream here keeps the call from running.
                            failure = matcher.get_failure(finished=False)
                            # In an application, the rest of the reply would have run too.
                            _match_calls(pending_calls.values(), matcher, case, outcome)
                            return failure
                        stubs.started_calls.append((event.call, expected))
            assert isinstance(event, events.RunEnded)
            if event.run.answer is None:
                return Failure(event.run.stop_reason)
            if failure := matcher.get_failure() or _judge_answer(exchange, event.run.answer):
                return failure
            history, answer = event.run.messages, event.run.answer
        return _judge_output(case, answer, outcome) if case.output_type else None

    def _create_agent(self, case: Case, toolbox: Toolbox) -> Agent:
        agent = Agent(
            self.model,
            tools=toolbox,
            system=self.system,
            max_steps=self.max_steps,
            output_type=case.output_type,
        )
        agent.settings = self.settings
        return agent

    def _create_baseline_agent(self, case: Case, toolbox: Toolbox) -> BaselineAgent:
        schema = OutputParser(case.output_type).schema if case.output_type else None
        return BaselineAgent(
            self.model, toolbox, self.system, self.settings.max_tokens, self.max_steps, schema
        )


def digest(case: Case) -> str:
    """Hash what decides a case's verdict. Reports store this, so it must not change between releases."""
    tools = [(t.name, t.description, t.parameters) if isinstance(t, Tool) else t for t in case.tools]
    options = {
        "allow_read_only": case.allow_read_only and [sorted(case.side_effects or ())],
        "min_calls": case.min_calls,
        "output": case.output_type and (OutputParser(case.output_type).schema, case.output),
        "workspace": case.workspace and (case.workspace.content_hash, case.files),
    }
    content = (tools, case.exchanges, case.whole, *(item for item in options.items() if item[1]))
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


class _ToolStubs:
    """Replaces each tool's function with one that returns the result of the matching expected call."""

    def __init__(self) -> None:
        self.started_calls: list[tuple[Call, Expected]] = []
        """Calls that have started and not yet reached their stub. Read-only calls run concurrently."""

    def wrap_tool(self, tool: Tool) -> Tool:
        async def run_stub(**arguments: Any) -> Any:
            index = [call for call, _ in self.started_calls].index(Call(tool.name, arguments))
            _, expected = self.started_calls.pop(index)
            if expected.error is not None:
                raise ToolError(expected.error)
            return await tool.invoke(arguments) if expected.run else expected.result

        return replace(tool, function=run_stub, approval=False)


def _match_calls(
    calls: Iterable[Call], matcher: CallMatcher, case: Case, outcome: Outcome
) -> list[Expected | None]:
    """Match each call to an expected call, and record those that have side effects."""
    matches = []
    for call in calls:
        matches.append(expected := matcher.match_call(call))
        # The baseline's calls are not validated, and one with invalid arguments could not have run.
        if call.name in (case.side_effects or ()) and (expected or _is_valid_call(call, case)):
            outcome.record_side_effect(call, is_expected=expected is not None)
    return matches


def _is_valid_call(call: Call, case: Case) -> bool:
    return isinstance(Toolbox(case.tools).check(call.name, call.arguments), Call)


def _judge_answer(exchange: Exchange, answer: str) -> Failure | None:
    unmatched = [pattern for pattern in exchange.answer if not mentions(pattern, answer)]
    return Failure("wrong_answer", f"expected {format_json(unmatched[0])}") if unmatched else None


def _judge_output(case: Case, answer: str, outcome: Outcome) -> Failure | None:
    try:
        output = plain(OutputParser(case.output_type).parse_answer(answer))
    except ValueError as error:
        return Failure("invalid_output", str(error))
    if accepts(case.output, output):
        return None
    if not (isinstance(output, dict) and is_object_pattern(case.output)):
        return Failure("wrong_output", f"expected {format_json(case.output)}")
    outcome.wrong_fields = list_wrong_keys(case.output, output)
    actual, expected = (
        {key: fields[key] for key in outcome.wrong_fields if key in fields}
        for fields in (output, case.output)
    )
    return Failure("wrong_output", f"{format_json(actual)}, expected {format_json(expected)}")
