"""The ways of writing a call that a prompt can teach."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from agentkit.prompting.wording import say


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class Format:
    """A call is `opener`, one JSON object and `closer`."""

    opener: str = ""
    closer: str = ""
    name_key: str | None = None
    arguments_key: str | None = None
    """Without one, the arguments stand in the object itself."""
    contract: bool = False
    """Every reply, an answer too, is one object with a thought."""

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        start = self.start(name)
        members = to_json(arguments)[1:-1]
        return (start + members if members else start.removesuffix(", ")) + self.end

    def start(self, name: str) -> str:
        """A call, up to its first argument."""
        thought = f'"thought": {to_json(say("turn/thought", name=name))}, ' if self.contract else ""
        naming = f'"{self.name_key}": {to_json(name)}, ' if self.name_key else ""
        nesting = f'"{self.arguments_key}": {{' if self.arguments_key else ""
        return f"{self.opener}{{{thought}{naming}{nesting}"

    @property
    def end(self) -> str:
        """A call, after its last argument."""
        return "}" * bool(self.arguments_key) + ', "final_answer": ""' * self.contract + "}" + self.closer

    @property
    def answer_start(self) -> str:
        """An answer, up to its first character."""
        return self.answer("").removesuffix('"}')

    def answer(self, text: str) -> str:
        if not self.contract:
            return text
        return to_json(
            {"thought": say("turn/final_thought"), "action": "final", "input": {}, "final_answer": text}
        )

    def schema(self, name: str, parameters: dict[str, Any]) -> dict[str, Any]:
        """The schema of the object in a call, given the simplified schema of its arguments."""
        if "anyOf" in parameters and not self.arguments_key:
            return {"anyOf": [self.schema(name, branch) for branch in parameters["anyOf"]]}
        fields: dict[str, Any] = {"thought": {"type": "string"}} if self.contract else {}
        if self.name_key:
            fields[self.name_key] = {"enum": [name]}
        if self.arguments_key:
            fields[self.arguments_key] = parameters
            return {"type": "object", "properties": fields, "required": list(fields)}
        required = [*fields, *parameters.get("required", ())]
        return parameters | {"properties": fields | parameters.get("properties", {}), "required": required}


FORMATS = {
    "tool-call": Format("<tool-call>", "</tool-call>", "name", "arguments"),
    "backslash": Format("<\\tool-call>\n"),
    "inline": Format(name_key="tool"),
    "action": Format(name_key="action", arguments_key="input", contract=True),
}
