"""`Agent`: a model, its tools and its guardrails, behind sync and async methods."""

import os
from collections.abc import AsyncGenerator, Generator, Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, Unpack

from agentkit.errors import ToolError, UsageError
from agentkit.events import Event, RunEnded
from agentkit.generation.profiles import Profile
from agentkit.history import History, get_pending_calls, new_id, plain, read_messages, reply_to
from agentkit.loop import blocking
from agentkit.loop.approvers import Approver, defer
from agentkit.loop.dispatcher import Dispatcher
from agentkit.loop.invocation import AbandonedCalls
from agentkit.loop.options import SystemPrompt, render_system, validate_sampling, validate_system
from agentkit.loop.output import OutputParser
from agentkit.loop.policy import Policy
from agentkit.loop.secrets import collect_secrets, get_scope
from agentkit.loop.settings import Settings
from agentkit.loop.setup import RunSetup
from agentkit.loop.turn import Named
from agentkit.messages import Approval, Decision, Message, Run
from agentkit.models import default_spec, open_model
from agentkit.prompting import say
from agentkit.prompting.template import Prompt
from agentkit.runs.masking import mask_url_credentials
from agentkit.runs.rates import RateLimiter
from agentkit.runs.recorder import Recorder
from agentkit.runs.state import RunState
from agentkit.runs.store import Store
from agentkit.tools import Caller, Tool, Toolbox, tool


class RunOptions(TypedDict, total=False):
    messages: History | None
    """The conversation before the task."""
    tool_choice: str | Named
    """"auto", "none", "required" or a tool's name. The last two bind the first turn only."""
    caller: Any
    """Who is asking, as JSON values. Tools and policies receive it; the model never does."""
    system: SystemPrompt | None
    """The system prompt for this run, in place of the agent's."""
    previous_run: str | None
    """The id of the recorded run that this one continues. The messages of a `Run` already carry it."""


class Agent:
    """Runs tasks. It keeps no conversation, so one agent can serve many callers at once.

    `model` is a name such as "ollama:llama3.1", a function from prompt to reply, or None for the default.
    `timeout` is in seconds for a whole run. `name` and `description` present the agent as a tool.
    `metadata` is kept with each run in the store.
    """

    _replay_of: str | None = None

    def __init__(
        self,
        model: Any = None,
        *,
        tools: Iterable[Any] = (),
        system: SystemPrompt | None = None,
        output_type: Any = None,
        prompt: str | Path | Prompt | None = None,
        guidance: str | None = None,
        profile: str | Path | Profile | None = None,
        off_topic: Sequence[str] = (),
        temperature: float = 0.0,
        seed: int | None = None,
        top_p: float | None = None,
        top_k: int | None = None,
        min_p: float | None = None,
        presence_penalty: float | None = None,
        frequency_penalty: float | None = None,
        think: bool = False,
        think_budget: int = 512,
        context: int | None = None,
        max_tokens: int = 1024,
        max_steps: int = 10,
        max_corrections: int = 2,
        max_result_chars: int = 8000,
        timeout: float | None = None,
        base_url: str | None = None,
        policy: Policy | None = None,
        approver: Approver | None = None,
        store: Store | str | Path | None = None,
        metadata: Mapping[str, Any] | None = None,
        name: str = "agent",
        description: str | None = None,
    ) -> None:
        if max_steps < 1:
            raise UsageError(f"max_steps must be at least 1, not {max_steps}.")
        if think_budget < 1:
            raise UsageError(f"think_budget must be at least 1, not {think_budget}.")
        if timeout is not None and not timeout > 0:
            raise UsageError(f"timeout must be a positive number of seconds, not {timeout}.")
        if approver is defer and store is None:
            raise UsageError("A deferred approval waits in a store. Pass store=Store().")
        self.model = open_model(model, base_url=base_url, context=context)
        self._model_options: dict[str, Any] = {"context": context}
        self._model_name = getattr(model, "__name__", type(model).__name__)
        if model is None or isinstance(model, str | Path):  # Only a named model can be opened again.
            self._model_name = str(model or default_spec())
            model_options = {
                "model": str(model) if model else os.environ.get("AGENTKIT_MODEL"),
                "base_url": base_url,
            }
            self._model_options |= {
                key: value
                for key, value in model_options.items()
                if not value or mask_url_credentials(value) == value
            }
        self.toolbox = tools if isinstance(tools, Toolbox) else Toolbox(tools)
        self.settings = Settings(
            prompt=prompt,
            guidance=guidance,
            profile=profile,
            off_topic=(off_topic,) if isinstance(off_topic, str) else tuple(off_topic),
            temperature=temperature,
            max_tokens=max_tokens,
            max_corrections=max_corrections,
            max_result_chars=max_result_chars,
            sampling=validate_sampling(
                seed=seed,
                top_p=top_p,
                top_k=top_k,
                min_p=min_p,
                presence_penalty=presence_penalty,
                frequency_penalty=frequency_penalty,
            ),
            think=think,
            think_budget=think_budget,
        )
        self._output_parser = None if output_type is None else OutputParser(output_type)
        self.toolbox.validate_requirements()
        self._abandoned_calls = AbandonedCalls()
        self.policy = policy or Policy()
        self.policy.validate_names(self.toolbox)
        self.system, self.max_steps, self.timeout = validate_system(system), max_steps, timeout
        self.approver, self.metadata = approver, dict(metadata or {})
        self.name, self.description = name, description
        self.store = Store(store) if isinstance(store, str | Path) else store
        self._rates = None
        if self.policy.rate_limits:
            self._rates = RateLimiter(self.store or Store(":memory:"), self.policy.rate_limits)

    def run(self, task: str | History | None = None, **options: Unpack[RunOptions]) -> Run:
        """Run a task, or continue a conversation, until there is an answer or a limit is reached."""
        return blocking.wait(self.arun(task, **options), use_caller_thread=True)

    async def arun(self, task: str | History | None = None, **options: Unpack[RunOptions]) -> Run:
        return await _wait_for_outcome(self.astream(task, **options))

    def stream(self, task: str | History | None = None, **options: Unpack[RunOptions]) -> Generator[Event]:
        """Yield the events of a run as they happen, ending with `RunEnded`. Closing it cancels the run."""
        return blocking.iterate(self.astream(task, **options), use_caller_thread=True)

    def astream(
        self,
        task: str | History | None = None,
        *,
        messages: History | None = None,
        tool_choice: str | Named = "auto",
        caller: Any = None,
        system: SystemPrompt | None = None,
        previous_run: str | None = None,
    ) -> AsyncGenerator[Event]:
        if self.store and plain(caller) != caller:
            raise UsageError(
                "The store keeps the caller as JSON. Pass a string, a number or a dict of those."
            )
        if previous_run is not None and not isinstance(previous_run, str):
            raise UsageError(f"previous_run must be the id of a run, not {previous_run!r:.60}.")
        state = RunState(new_id(), _build_conversation(task, messages), caller, metadata=self.metadata)
        state.system = render_system(self.system if system is None else validate_system(system), caller)
        if not self._replay_of:  # A replay must not mask anything in the original's conversation.
            run_ids = (item.provenance.run_id for item in reversed(state.messages) if item.provenance)
            state.previous_run = previous_run or next(filter(None, run_ids), None)
        return self._stream_run(state, tool_choice or "auto")

    def resume(self, approval: Approval | str, *, approved: bool, by: str) -> Run:
        """Decide a call that waits in the store, and resume its run for the caller who started it."""
        return blocking.wait(self.aresume(approval, approved=approved, by=by), use_caller_thread=True)

    async def aresume(self, approval: Approval | str, *, approved: bool, by: str) -> Run:
        return await _wait_for_outcome(self.astream_resume(approval, approved=approved, by=by))

    def astream_resume(self, approval: Approval | str, *, approved: bool, by: str) -> AsyncGenerator[Event]:
        if self.store is None:
            raise UsageError("Only an agent with a store can resume a run. Pass store=Store().")
        state = self.store.waiting(approval if isinstance(approval, str) else approval.id)
        if state.system is None:  # Format 1 did not store it.
            state.system = render_system(self.system, state.caller)
        return self._stream_run(state, "auto", Decision(approved is True, by))

    def as_tool(self, name: str | None = None, description: str | None = None) -> Tool:
        """Return this agent as a tool. It receives the outer run's caller."""

        async def delegate_task(task: str, caller: Caller) -> str:
            run = await self.arun(task, caller=caller)
            if run.answer is None:
                raise ToolError(say("dispatcher/no_answer", reason=run.stop_reason))
            return run.answer

        tools = [item.name for item in self.toolbox]
        delegate_task.__doc__ = say(
            "dispatcher/agent", description=description or self.description, tools=tools
        )
        return replace(tool(delegate_task), name=name or self.name)

    async def _stream_run(
        self, state: RunState, tool_choice: str | Named, decision: Decision | None = None
    ) -> AsyncGenerator[Event]:
        """Chain the dispatcher, the collection of secrets and the recorder."""
        scope = get_scope()
        toolbox = self.policy.tools_for(state.caller, self.toolbox)
        setup = None
        if self.store:
            options = self._model_options | {"system": state.system or None, "max_steps": self.max_steps}
            if self._output_parser:
                options["output_type"] = self._output_parser.schema
            setup = RunSetup(self.settings, toolbox, options, self._model_name)
        dispatcher = Dispatcher(
            model=self.model,
            settings=setup.settings if setup else self.settings,
            toolbox=toolbox,
            policy=self.policy,
            approver=self.approver,
            rates=self._rates,
            max_steps=self.max_steps,
            timeout=self.timeout,
            state=state,
            output_parser=self._output_parser,
            redactor=scope.redactor,
            abandoned=self._abandoned_calls,
            is_replay=self._replay_of is not None,
            on_model_info=setup.add_model_info if setup else None,
        )
        events = dispatcher.run(tool_choice, decision)
        events = collect_secrets(events, state, self.toolbox, scope.redactor, is_recorded=setup is not None)
        if self.store and setup:
            recorder = Recorder(
                self.store,
                state,
                scope.redactor,
                setup.get_snapshot,
                parent_run=scope.run_id,
                replay_of=self._replay_of,
            )
            events = recorder.record_events(events)
        async with aclosing(events):
            async for event in events:
                yield event


def _build_conversation(task: str | History | None, history: History | None) -> list[Message]:
    read = partial(read_messages, missing_result=say("dispatcher/interrupted"))
    messages = [] if history is None else read(history)
    if task is not None and not isinstance(task, str):
        messages = read([*messages, *task] if messages else task)
    # Calls in a history were not checked here, and may have run or been approved elsewhere: they never run.
    for call in get_pending_calls(messages):
        messages.append(reply_to(call, say("dispatcher/interrupted"), is_error=True))
    if isinstance(task, str):
        if not task.strip():
            raise UsageError("The task is empty. Say what the agent should do.")
        messages.append(Message("user", task))
    if all(message.role == "system" for message in messages):
        raise UsageError("There is nothing to do. Pass a task, or messages that hold one.")
    return messages


async def _wait_for_outcome(events: AsyncGenerator[Event]) -> Run:
    async with aclosing(events):
        async for event in events:
            last = event
    assert isinstance(last, RunEnded)
    return last.run
