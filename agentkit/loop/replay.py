"""Run a recorded task again, with the recorded results in place of the tools."""

from collections.abc import Awaitable, Callable
from typing import Any

from agentkit.errors import ToolError, UsageError
from agentkit.loop.agent import Agent
from agentkit.loop.invocation import RecordedToolError
from agentkit.prompting import say
from agentkit.prompting.template import builtin_prompts, parse_prompt
from agentkit.runs.store import Record
from agentkit.tools import Tool


def replayer(record: Record, *, template: str | None = None, **changes: Any) -> Agent:
    """Make an agent like the recorded one, but for `changes`, that runs no real tool.

    `template` is the text of a prompt file. Run the agent on `record.opening()`.
    A call that the record lacks gets an error result that says so.
    """
    options = {key: value for key, value in record.setup.items() if key not in ("tools", "template")}
    if "model" in changes:
        options |= {"base_url": None, "context": None}
    options |= changes
    if "model" not in options:
        raise UsageError("This run's model was a Python object, which cannot be opened again. Name a model.")
    metadata = {"replay_of": record.summary.id}
    if template is None and "prompt" not in changes:
        template = record.metadata.get("template")
        # The file may have changed since. A built-in prompt is selected by its name, or by the new model.
        if "template" in record.setup and record.setup["prompt"] not in (None, *builtin_prompts()):
            template = record.setup["template"]["source"]
    if template is not None:
        options["prompt"], metadata["template"] = parse_prompt(template, "edited"), template
    tools = []
    names = {definition["name"] for definition in record.setup["tools"]}
    for definition in record.setup["tools"]:
        requires = [
            name for name in definition.get("requires", ()) if name in names
        ]  # A policy can hide one.
        tools.append(Tool(**definition | {"requires": requires}, function=_make_stub(record, definition)))
    return _ReplayAgent(record.summary.id, **options, tools=tools, metadata=metadata)


class _ReplayAgent(Agent):
    def __init__(self, original_id: str, **options: Any) -> None:
        super().__init__(**options)
        self._replay_of = original_id


def _make_stub(record: Record, definition: dict[str, Any]) -> Callable[..., Awaitable[Any]]:
    outcomes = []
    for event in record.events:
        if event["kind"] == "call_finished":
            outcomes.append(event["result"])
        elif event["kind"] == "call_refused" and event["reason"] not in ("repeat", "in_doubt", "requires"):
            outcomes.append(
                event["call"] | {"result": event["message"], "is_error": True, "status": event["reason"]}
            )
    outcomes = [outcome for outcome in outcomes if outcome["name"] == definition["name"]]

    def drop_secrets(arguments: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in arguments.items() if key not in definition["secret"]}

    async def get_recorded_result(**arguments: Any) -> Any:
        matches = [
            outcome for outcome in outcomes if drop_secrets(outcome["arguments"]) == drop_secrets(arguments)
        ]
        if not matches:
            raise ToolError(say("dispatcher/not_recorded"))
        if len(matches) > 1:  # Results of the same call are returned in order, and the last one repeats.
            outcomes.remove(matches[0])
        if matches[0]["is_error"]:
            raise RecordedToolError(matches[0]["result"], matches[0].get("status", ""))
        return matches[0]["result"]

    return get_recorded_result
