"""Collect secret values from the arguments of calls, and carry them through a conversation."""

import json
import re
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace

from agentkit.events import CallFound, CallRejected, Event, Generated, RunEnded, TurnEnded
from agentkit.extraction import extract
from agentkit.messages import Call, Correction, Message, Provenance
from agentkit.runs.masking import MASK, SecretRedactor, iterate_scalars
from agentkit.runs.state import RunState
from agentkit.tools import Tool, Toolbox

# The separator and the value that follow an argument's name, in JSON, Python, YAML or tag syntax.
_VALUE_PATTERN = (
    r"""(?:\\?["'”’]?\s*[:=]|["']?>|</arg_key>\s*<arg_value>)\s*"""
    r"""(?:\\?["“]((?:[^"”\\]|\\.)*)|'((?:[^'\\]|\\.)*)|(?!(?:null|none|true|false)\b)([^\s,<>(){}\[\]]+))"""
)


@dataclass(slots=True)
class Scope:
    """What a run passes to the runs that its tools start."""

    redactor: SecretRedactor
    run_id: str | None = None
    is_active: bool = True


_scope: ContextVar[Scope | None] = ContextVar("scope", default=None)


@contextmanager
def share_redactor(redactor: SecretRedactor, run_id: str | None = None) -> Iterator[None]:
    """Make the runs that start within this block part of the redactor's conversation."""
    token = _scope.set(scope := Scope(redactor, run_id))
    try:
        yield
    finally:
        scope.is_active = False  # A background task keeps a copy of the context, and may serve other users.
        _scope.reset(token)


def get_scope() -> Scope:
    """Return the scope of the enclosing tool call, or a new one."""
    scope = _scope.get()
    return scope if scope and scope.is_active else Scope(SecretRedactor())


async def collect_secrets(
    events: AsyncGenerator[Event],
    state: RunState,
    toolbox: Toolbox,
    redactor: SecretRedactor,
    *,
    is_recorded: bool,
) -> AsyncGenerator[Event]:
    """Add the secrets in each event to `redactor` before passing the event on."""
    secret_arguments = {tool.name: tool.secret for tool in toolbox if tool.secret}
    redactor.secret_arguments |= secret_arguments
    async with aclosing(events):
        known = list(state.secrets)
        for message in state.messages:
            known += message.provenance.secrets if message.provenance else ()
            known += _find_in_calls(message.calls, toolbox)
        await redactor.add_secrets(known)
        async for event in events:
            if secret_arguments:
                await redactor.add_secrets(_find_in_event(event, toolbox))
            if isinstance(event, RunEnded) and (is_recorded or redactor.values):
                run_id = state.id if is_recorded else None
                event.run.messages[:] = (
                    _add_provenance(item, run_id, redactor) for item in list(state.messages)
                )
            yield event


def has_masked_argument(call: Call, tool: Tool, messages: Iterable[Message]) -> bool:
    """Return whether the model copied `MASK` from a recorded conversation, in place of a real value."""
    if any(message.provenance and message.provenance.is_masked for message in messages):
        values = list(call.arguments.values())
    else:
        values = [call.arguments.get(name) for name in tool.secret]
    return any(MASK in text for text in iterate_scalars(values))


def _add_provenance(message: Message, run_id: str | None, redactor: SecretRedactor) -> Message:
    provenance = message.provenance or Provenance()
    secrets = redactor.find_secrets([message.content, *(call.arguments for call in message.calls)])
    provenance = replace(provenance, run_id=provenance.run_id or run_id, secrets=tuple(secrets))
    return message if provenance == Provenance() else replace(message, provenance=provenance)


def _find_in_event(event: Event, toolbox: Toolbox) -> Iterator[str]:
    match event:
        case CallFound(call):
            yield from _find_in_calls([call], toolbox)
        case TurnEnded(message):
            yield from _find_in_calls(message.calls, toolbox)
        case CallRejected(Correction("invalid_value", str(name), path, got)) if name in toolbox:
            if path.removeprefix("$.") in toolbox[name].secret:
                with suppress(ValueError):  # A truncated value is found in the raw reply instead.
                    yield from iterate_scalars(json.loads(got))
        case Generated(reply=text, purpose="reply"):
            for correction in extract(text, toolbox).corrections:
                if correction.span:
                    yield from _find_in_invalid_call(text[slice(*correction.span)], correction.tool, toolbox)


def _find_in_calls(calls: Iterable[Call], toolbox: Toolbox) -> Iterator[str]:
    for call in calls:
        if call.name in toolbox:
            yield from iterate_scalars([call.arguments.get(name) for name in toolbox[call.name].secret])


def _find_in_invalid_call(text: str, tool_name: str | None, toolbox: Toolbox) -> Iterator[str]:
    """An invalid call has no parsed arguments, so its text is searched for the names of secret ones."""
    tools = [toolbox[tool_name]] if tool_name is not None and tool_name in toolbox else list(toolbox)
    for name in {name for tool in tools for name in tool.secret}:
        for match in re.finditer(rf"(?<!\w){re.escape(name)}{_VALUE_PATTERN}", text, re.IGNORECASE):
            value = match[match.lastindex or 0]
            yield value
            with suppress(ValueError):
                yield json.loads(f'"{value}"')
