"""The baseline: an engine's own tool calling, with no prompt, guidance or correction from agentkit."""

import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from agentkit import events
from agentkit.errors import ContextError, ToolError
from agentkit.evals.matching import format_json
from agentkit.extraction import extract
from agentkit.history import new_id, reply_to, result_text, to_dict
from agentkit.messages import Call, Finish, Message, Result, Run, StopReason, Usage
from agentkit.models.base import Model, Request, collect
from agentkit.models.native import NativeChat
from agentkit.tools import Toolbox


@dataclass(frozen=True, slots=True)
class BaselineAgent:
    """The plain loop that an application writes around a chat endpoint. It emits `Agent`'s events."""

    model: Model
    toolbox: Toolbox
    system: str | None
    max_tokens: int
    max_steps: int
    output_schema: dict[str, Any] | None = None
    """Use the engine's JSON Schema mode, which excludes tools."""

    async def run_turn(self, history: Sequence[Message]) -> AsyncGenerator[events.TurnEvent]:
        messages = _merge_system_prompt(self.system, history)
        tools = [
            format_json({"name": tool.name, "description": tool.description, "parameters": tool.parameters})
            for tool in self.toolbox
        ]
        started = time.perf_counter()
        try:
            reply, usage = await self._request_reply(messages, tools)
        except ContextError:
            yield events.TurnEnded(Message("assistant"), Usage(), "context")
            return
        seconds = time.perf_counter() - started
        finish: Finish = "length" if usage.completion_tokens >= self.max_tokens else "stop"
        request_text = "\n".join([*tools, *(format_json(to_dict(message)) for message in messages)])
        yield events.Generated(request_text, format_json(to_dict(reply)), finish, usage, seconds, "baseline")
        text, calls = reply.content, reply.calls
        # Engines leave a call as text when their parser does not know the model's format.
        if tools and not calls:
            extracted = extract(text, self.toolbox, finish=finish)
            text, calls = extracted.text, tuple(extracted.calls)
        message = Message("assistant", text.strip(), tuple(replace(call, id=new_id()) for call in calls))
        yield events.TurnEnded(message, usage, "max_tokens" if finish == "length" and not calls else None)

    async def astream(self, history: Sequence[Message]) -> AsyncGenerator[events.Event]:
        messages, results, usage = list(history), list[Result](), Usage()

        def end_run(stop_reason: StopReason, answer: str | None = None) -> events.RunEnded:
            return events.RunEnded(Run(answer, stop_reason, results, messages, usage))

        for _ in range(self.max_steps):
            async with aclosing(self.run_turn(messages)) as turn_events:
                async for event in turn_events:
                    yield event
            assert isinstance(event, events.TurnEnded)
            usage += event.usage
            if event.failure:
                yield end_run(event.failure)
                return
            messages.append(event.message)
            if not event.message.calls:
                yield end_run("answer", event.message.content)
                return
            for call in event.message.calls:
                yield events.CallStarted(call)
                results.append(result := await self._invoke_tool(call))
                messages.append(reply_to(call, result_text(result.result), is_error=result.is_error))
                yield events.CallFinished(result)
                if not result.is_error and self.toolbox[call.name].terminal:
                    yield end_run("answer", messages[-1].content)
                    return
        yield end_run("max_steps")

    async def _request_reply(self, messages: list[Message], tools: list[str]) -> tuple[Message, Usage]:
        if self.output_schema is None:
            assert isinstance(self.model, NativeChat)
            return await self.model.chat_natively(messages, tools, self.max_tokens)
        request = Request(tuple(messages), max_tokens=self.max_tokens, schema=self.output_schema)
        chunk = await collect(self.model, request)
        return Message("assistant", chunk.text), chunk.usage or Usage()

    async def _invoke_tool(self, call: Call) -> Result:
        try:
            value = await self.toolbox[call.name].invoke(call.arguments)
        except Exception as error:
            message = str(error) if isinstance(error, ToolError) else f"{type(error).__name__}: {error}"
            return Result(call.name, call.arguments, message, is_error=True, id=call.id)
        return Result(call.name, call.arguments, value, id=call.id)


def _merge_system_prompt(system: str | None, history: Sequence[Message]) -> list[Message]:
    """Put `system` first, in the same message as the case's own: many chat templates allow only one."""
    if not system:
        return list(history)
    if history[0].role == "system":
        return [Message("system", f"{system}\n\n{history[0].content}"), *history[1:]]
    return [Message("system", system), *history]
