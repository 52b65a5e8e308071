"""What a turn's reply must be like, and the corrections for one that is not."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from agentkit.errors import UsageError
from agentkit.extraction import Reply
from agentkit.messages import Call, Correction, Message
from agentkit.prompting import describe_correction, say
from agentkit.tools import Tool, Toolbox


@dataclass(frozen=True, slots=True)
class Named:
    """A `tool_choice` that names a tool, even one called "auto"."""

    name: str


@dataclass(frozen=True)
class Turn:
    messages: Sequence[Message]
    toolbox: Toolbox
    tool_choice: str | Named = "auto"
    parallel: bool = True
    schema: Mapping[str, Any] | None = None
    """An answer must be JSON of this schema."""
    stop: Sequence[str] = ()
    trim: bool = True
    """Without this, a conversation that does not fit raises `ContextError` and nothing is dropped."""
    check_answer: Callable[[str], str | None] | None = None
    """Gives a complaint about an answer, which goes back to the model, or None."""
    has_approver: bool = False
    """A doubtful side effect is returned with `Call.needs_confirmation`, and not turned into a question."""

    @property
    def must_call(self) -> bool:
        return self.tool_choice not in ("auto", "none")

    @cached_property
    def available_tools(self) -> list[Tool]:
        """The tools that may be called."""
        choice = self.tool_choice
        if choice == "required" and not len(self.toolbox):
            raise UsageError("tool_choice is required, but there are no tools.")
        if choice in ("auto", "none", "required"):
            return [] if choice == "none" else list(self.toolbox)
        name = choice.name if isinstance(choice, Named) else choice
        if name not in self.toolbox:
            raise UsageError(f"tool_choice must be auto, none, required or the name of a tool, not {name!r}.")
        return [self.toolbox[name]]

    @cached_property
    def _answer_tool(self) -> Tool | None:
        """`schema` as the one argument of a tool, so that an answer gets the guarded validation of a call."""
        if self.schema is None:
            return None
        return Tool(
            "schema", "", {"properties": {"answer": _move_references(self.schema)}, "required": ["answer"]}
        )

    @cached_property
    def answer_schema(self) -> dict[str, Any] | None:
        """`schema`, normalised."""
        return self._answer_tool.parameters["properties"]["answer"] if self._answer_tool else None

    def validate_reply(self, reply: Reply) -> tuple[Correction, ...]:
        """Return the corrections for `reply`, or none if it is valid."""
        if not self.available_tools and (reply.calls or reply.corrections):
            return (Correction("tool_choice", expected="none"),)
        if reply.corrections:
            return tuple(reply.corrections)
        if self.must_call and (not reply.calls or any(self._is_unavailable(call) for call in reply.calls)):
            named = self.available_tools[0].name if len(self.available_tools) == 1 else "required"
            return (Correction("tool_choice", got=named, expected="call" if named != "required" else named),)
        if not self.parallel and any(call != reply.calls[0] for call in reply.calls):
            return (Correction("tool_choice", expected="one"),)
        if reply.calls:
            return ()
        if not (answer := reply.text.strip()):
            return (Correction("no_answer"),)
        complaint = self._check_schema(answer) or (self.check_answer and self.check_answer(answer))
        return (Correction("answer", got=answer, expected=complaint),) if complaint else ()

    def _is_unavailable(self, call: Call) -> bool:
        return all(tool.name != call.name for tool in self.available_tools)

    def _check_schema(self, answer: str) -> str | None:
        if self._answer_tool is None:
            return None
        try:
            value = json.loads(answer)
        except (ValueError, RecursionError) as error:
            return say("turn/schema_fault", fault=str(error))
        checked = self._answer_tool.checker.check("answer", {"answer": value})
        if isinstance(checked, Call):
            # The caller gets the text as it is, so a value that fits only after coercion does not fit.
            return say("turn/schema_fault", fault=", ".join(checked.repairs)) if checked.repairs else None
        first = replace(checked[0], path=checked[0].path.replace("$.answer", "$", 1))
        return say("turn/schema_fault", fault=describe_correction(first))


def _move_references(node: Any) -> Any:
    """The schema with its local references pointing to its new place."""
    if isinstance(node, Mapping):
        return {
            key: "#/properties/answer" + part[1:]
            if key == "$ref" and str(part)[:1] == "#"
            else _move_references(part)
            for key, part in node.items()
        }
    return [_move_references(item) for item in node] if isinstance(node, list) else node
