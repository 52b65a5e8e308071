"""Interpret a parsed JSON value as calls, a final answer or plain data."""

import difflib
import json
import re
from dataclasses import dataclass, field
from typing import Any

from agentkit.extraction.literals import ARGUMENT_KEYS, parse_object
from agentkit.extraction.scalars import Unquoted
from agentkit.messages import Call, Correction
from agentkit.tools import Tool, Toolbox
from agentkit.tools.values import format_json_path, format_value, join_names, truncate_text

# `name` comes last because it is so often an argument.
_NAME_KEYS = ("tool", "tool_name", "function", "function_name", "action", "recipient_name", "name")
_ENVELOPE_KEYS = ("tool_calls", "tool_call", "function_call", "function_calls", "tool_use", "tool_uses")
_REASONING_KEYS = ("thought", "thoughts", "reasoning")
_CALL_TYPES = ("function", "function_call", "tool", "tool_call", "tool_use")
_METADATA_KEYS = {"id", "call_id", "tool_call_id", "index", "type", "role"}
_METADATA_KEYS |= {"reason", "explanation", "description", "confidence"}
_RESULT_KEYS = {"result", "results", "output", "response", "returned", "error"}
_RECORD_KEYS = {"description", "version", "status", "content"}
_FINAL_ACTIONS = {"final", "final answer", "final_answer", "finish", "answer", "none", ""}
_IDENTIFIER = re.compile(r"[a-zA-Z]+(?:[_.][a-zA-Z]+)+")
CALL_SHAPE = '{"name": ..., "arguments": {...}}'


@dataclass(slots=True)
class Interpretation:
    results: list[Call | list[Correction]] = field(default_factory=list)
    thought: str = ""
    text: str = ""


class CallInterpreter:
    def __init__(self, toolbox: Toolbox, action_contract: bool) -> None:
        self._toolbox, self._action_contract = toolbox, action_contract

    def interpret(
        self, value: Any, *, marked: bool, allow_bare_arguments: bool = False
    ) -> Interpretation | None:
        """Return None for unmarked data. `allow_bare_arguments` infers the tool from its arguments."""
        if type(value) is dict and len(value) == 2 and type(value.get("arguments")) is dict:
            name = value.get("name")  # The usual shape needs no search.
            if type(name) is str and name in self._toolbox:
                return Interpretation([self._toolbox.check(name, value["arguments"])])
        items = value if isinstance(value, list) else [value]
        if isinstance(value, dict) and (answer := self._parse_final_answer(value)):
            return answer
        if not marked and not any(map(self.is_call, items)):
            return None
        interpretation = Interpretation()
        for item in items or [None]:
            if call := self._validate_keyed_call(item, is_list_item=value is items):
                interpretation.results.append(call)
            else:
                self._collect_calls(item, interpretation, allow_bare_arguments)
        return interpretation

    def is_call(self, value: Any) -> bool:
        """Whether `value`, which may be partially parsed, is a call even without a marker."""
        if isinstance(value, list):
            return any(map(self.is_call, value))
        if not isinstance(value, dict):
            return False
        if self._action_contract and ("action" in value or "thought" in value):
            return True
        key, tool = self._find_tool(value)
        if tool is None:
            inner = self._unwrap_envelope(value)
            if inner and not isinstance(value.get("function"), dict):
                return any(isinstance(item, dict) and self._get_name(item) for item in inner)
            return self.is_call(inner)
        # A tool's definition, or a report of its result, names it without calling it.
        schema = value.get("parameters")
        properties = tool.parameters["properties"]
        if isinstance(schema, dict) and schema.get("type") == "object" and "properties" in schema:
            return "properties" in properties
        extra_keys: set[str] = value.keys() - properties.keys() - {key}
        if not extra_keys.isdisjoint(_RESULT_KEYS):
            return False
        if len(extra_keys) < len(value) - 1 or not extra_keys.isdisjoint((*ARGUMENT_KEYS, *_REASONING_KEYS)):
            return True
        # Nothing here is an argument, and many records have a `name` or an `action`.
        return extra_keys.isdisjoint(_RECORD_KEYS) if key.startswith("tool") else extra_keys <= {"id", "type"}

    def find_tool_name(self, value: Any) -> str | None:
        """Return the tool name of the last call in a partially parsed `value`."""
        if isinstance(value, list):
            return self.find_tool_name(value[-1]) if value else None
        if not isinstance(value, dict):
            return None
        tool = self._find_tool(value)[1]
        return tool.name if tool else self.find_tool_name(self._unwrap_envelope(value))

    def validate_named_call(self, name: str, body: Any) -> Call | list[Correction]:
        """Validate a call whose marker contains `name`. `body` is the arguments, or the whole call."""
        tool = self._toolbox.find(name)
        if tool and isinstance(body, dict):
            extra_keys = body.keys() - tool.parameters["properties"].keys()
            if not extra_keys.isdisjoint(ARGUMENT_KEYS):
                key, repeated_tool = self._find_tool(body)
                if repeated_tool is tool or not self._get_name(body):
                    return self._validate_wrapped(name, tool, {k: v for k, v in body.items() if k != key})
        return self._validate_arguments(name, body)

    def _validate_keyed_call(self, value: Any, *, is_list_item: bool) -> Call | list[Correction] | None:
        """Validate `{name: arguments}`. Outside a list, a key that is also a parameter is an argument."""
        if not isinstance(value, dict) or len(value) != 1:
            return None
        ((name, arguments),) = value.items()
        if not isinstance(arguments, dict) or not self._toolbox.find(name):
            return None
        if not is_list_item and self._find_covering_tools(value):
            return None
        return self._toolbox.check(name, arguments)

    def _collect_calls(self, value: Any, interpretation: Interpretation, allow_bare_arguments: bool) -> None:
        if not isinstance(value, dict):
            interpretation.results.append([Correction("syntax", None, "$", format_value(value), CALL_SHAPE)])
            return
        key, tool = self._find_tool(value)
        properties = tool.parameters["properties"] if tool else ()
        for reasoning_key in _REASONING_KEYS:
            if reasoning_key in value and reasoning_key not in properties:
                interpretation.thought += _get_text(value[reasoning_key])
        if tool:
            members = dict(value)
            interpretation.results.append(self._validate_wrapped(_get_text(members.pop(key)), tool, members))
        elif inner := self._unwrap_envelope(value):
            if isinstance(value.get("content"), str):
                interpretation.text += value["content"]
            if outer_keys := [k for k in ARGUMENT_KEYS if k in value]:
                # The name is wrapped and the arguments are not.
                inner = [
                    {outer_keys[0]: value[outer_keys[0]]} | item if isinstance(item, dict) else item
                    for item in inner
                ]
            for item in inner:
                self._collect_calls(item, interpretation, False)
        elif (folded := _lowercase_keys(value)) != value and self._find_tool(folded)[1]:
            self._collect_calls(folded, interpretation, False)
        else:
            interpretation.results.append(self._infer_tool(value, allow_bare_arguments))

    def _validate_wrapped(self, name: str, tool: Tool, members: dict[str, Any]) -> Call | list[Correction]:
        """Validate the arguments in `members`, which are either flat or under one of `ARGUMENT_KEYS`."""
        properties = tool.parameters["properties"]
        key = next(
            (k for k in members if k in ARGUMENT_KEYS and _wraps_arguments(k, members[k], properties)), None
        )
        if key is None or len(members) > 1:
            members = {k: v for k, v in members.items() if not _is_metadata(k, v, properties)}
        if key is None:
            return _add_repairs(self._validate_arguments(name, members), "flat_arguments" if members else "")
        for other, value in members.items():
            is_ignorable = other in _METADATA_KEYS or value in (None, "")
            if other != key and (not is_ignorable or (other in properties and other != "id")):
                # Dropping it could change the meaning, and moving it would be a guess.
                path = format_json_path([other])
                return [
                    Correction(
                        "syntax", tool.name, path, f"{format_value(other)}: {format_value(value)}", CALL_SHAPE
                    )
                ]
        return self._validate_arguments(name, members[key])

    def _validate_arguments(self, name: str, arguments: Any) -> Call | list[Correction]:
        if arguments is None or arguments == []:
            return _add_repairs(self._toolbox.check(name, {}), "empty_arguments")
        if not isinstance(arguments, str):
            return self._toolbox.check(name, arguments)
        if arguments.strip() in ("", "null", "None"):
            return self._validate_arguments(name, None)
        if parsed := parse_object(arguments):
            return _add_repairs(self._toolbox.check(name, parsed[0]), "stringified_arguments", *parsed[1])
        return self._toolbox.check(name, arguments)

    def _infer_tool(self, value: dict[str, Any], allow_bare_arguments: bool) -> Call | list[Correction]:
        name = self._get_name(value)
        arguments = value
        if name is None and len(value) == 1 and isinstance(inner := _get_first(value, ARGUMENT_KEYS), dict):
            arguments = inner if not self._find_covering_tools(value) else value
        # A name could also be an argument called `name`, unless it looks like a tool's.
        if (
            allow_bare_arguments
            and (arguments or len(self._toolbox) == 1)
            and not (name and self._resembles_tool_name(name))
        ):
            covering = self._find_covering_tools(arguments)
            complete = [t for t in covering if arguments.keys() >= set(t.parameters.get("required", ()))]
            results = [self._toolbox.check(tool.name, arguments) for tool in complete or covering]
            valid = [result for result in results if isinstance(result, Call)]
            if len(valid) == 1 or (len(results) == 1 and name is None):
                return _add_repairs((valid or results)[0], "bare_arguments")
        if name is not None:
            return self._toolbox.check(name, {})
        return [Correction("unknown_tool", None, "$", "", join_names([tool.name for tool in self._toolbox]))]

    def _find_covering_tools(self, arguments: dict[str, Any]) -> list[Tool]:
        return [tool for tool in self._toolbox if arguments.keys() <= tool.parameters["properties"].keys()]

    def _resembles_tool_name(self, name: str) -> bool:
        names = [tool.name.lower() for tool in self._toolbox]
        return bool(_IDENTIFIER.fullmatch(name) or difflib.get_close_matches(name.lower(), names, 1, 0.8))

    def _parse_final_answer(self, value: dict[str, Any]) -> Interpretation | None:
        if "action" not in value and not (
            "final_answer" in value and (self._action_contract or "thought" in value)
        ):
            return None
        action = _get_text(value.get("action")).strip().lower()
        if action not in _FINAL_ACTIONS or self._find_tool(value)[1]:
            return None
        answer = _get_first(value, ("final_answer",))
        if answer in (None, "") and action not in ("", "none"):
            answer = _get_first(value, ARGUMENT_KEYS)
            if isinstance(answer, dict) and len(answer) <= 1:
                answer = next(iter(answer.values()), None)
        if answer in (None, "") and not self._action_contract:
            return None
        text = (
            answer if isinstance(answer, str | None) else json.dumps(answer, ensure_ascii=False, default=repr)
        )
        return Interpretation([], _get_text(_get_first(value, _REASONING_KEYS)), text or "")

    def _find_tool(self, value: dict[str, Any]) -> tuple[str, Tool | None]:
        for key in _NAME_KEYS:
            if key in value and (name := _get_text(value[key])):
                if tool := self._toolbox.find(name):
                    return key, tool
                if key in ("tool", "tool_name"):
                    break
        return "", None

    def _get_name(self, value: dict[str, Any]) -> str | None:
        if isinstance(value.get("function"), dict):
            return self._get_name(value["function"])
        return next((truncate_text(name) for key in _NAME_KEYS if (name := _get_text(value.get(key)))), None)

    def _unwrap_envelope(self, value: dict[str, Any]) -> list[Any]:
        for key in (*_ENVELOPE_KEYS, "function"):
            if (inner := value.get(key)) and isinstance(inner, list | dict):
                return inner if isinstance(inner, list) else [inner]
        inner = _get_first(value, ("tool", "action"))
        return [inner] if isinstance(inner, dict) and self._find_tool(inner)[1] else []


def _get_text(value: Any) -> str:
    return value if isinstance(value, str) else value.text if isinstance(value, Unquoted) else ""


def _lowercase_keys(value: dict[str, Any]) -> dict[str, Any]:
    folded = {k.lower() if k.lower() in (*_NAME_KEYS, *ARGUMENT_KEYS) else k: v for k, v in value.items()}
    return folded if len(folded) == len(value) else value


def _get_first(value: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key in value:
            return value[key]
    return None


def _is_metadata(key: str, value: Any, properties: dict[str, Any]) -> bool:
    if key in properties:
        return False
    return (
        key in _REASONING_KEYS
        or key == "final_answer"
        or (key in ("type", "action") and value in _CALL_TYPES)
    )


def _wraps_arguments(key: str, value: Any, properties: dict[str, Any]) -> bool:
    """Whether `key` holds the arguments, rather than being one: a tool may have a parameter `input`."""
    if key not in properties:
        return True
    if isinstance(value, str) and (parsed := parse_object(value)):
        value = parsed[0]
    return isinstance(value, dict) and (key == "arguments" or value.keys() <= properties.keys())


def _add_repairs(result: Call | list[Correction], *repairs: str) -> Call | list[Correction]:
    if isinstance(result, Call) and any(repairs):
        return Call(result.name, result.arguments, (*repairs, *result.repairs))
    return result
