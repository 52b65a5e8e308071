"""Flatten a request's tools into function definitions, and map calls back to the client's names."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import ConfigDict, Field

from agentkit.prompting import say
from agentkit.server.errors import InvalidFieldError, UnsupportedFeatureError
from agentkit.server.fields import Array, JSONObject, RequestModel

CUSTOM_ARGUMENT = "input"
"""The one string parameter that stands for a custom tool's free-form text."""
_CUSTOM_PARAMETERS = {
    "type": "object",
    "properties": {CUSTOM_ARGUMENT: {"type": "string"}},
    "required": [CUSTOM_ARGUMENT],
    "additionalProperties": False,
}
# The client runs these, but only the vendor's models know their schemas. A version may follow the prefix.
_BUILTIN_TYPES = ("apply_patch", "bash", "computer", "local_shell", "memory", "shell", "text_editor")

type ToolKind = Literal["function", "custom", "tool_search"]


class Grammar(RequestModel):
    syntax: str = ""
    definition: str = ""
    grammar: Grammar | None = None
    """Chat completions nest the fields that the Responses API keeps flat."""


class ToolSpec(RequestModel):
    """A tool in any protocol. The schema is among the extra keys, which `Toolbox` validates."""

    model_config = ConfigDict(extra="allow")
    type: str = "function"
    name: str = ""
    description: str = ""
    function: ToolSpec | None = None
    custom: ToolSpec | None = None
    format: Grammar | None = None
    execution: str = "server"
    tools: Array[ToolSpec] = Field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ClientTool:
    """`name` and `namespace` are the client's. `definition` has the flat name that the model sees."""

    kind: ToolKind
    name: str
    namespace: str
    definition: JSONObject


def join_name(namespace: str, name: str) -> str:
    return name if namespace in ("", "functions") else f"{namespace}__{name}"


class ClientTools:
    """The tools that the client runs. Hosted tools, such as web search, are left out."""

    def __init__(self, specs: Iterable[ToolSpec] = (), *, has_custom_tools: bool = True) -> None:
        """Without `has_custom_tools`, the type "custom" means a function, as in Anthropic's protocol."""
        self.by_name: dict[str, ClientTool] = {}
        self.hosted_names: set[str] = set()
        self.namespace_notes: dict[str, str] = {}
        self._has_custom_tools = has_custom_tools
        self.add_tools(specs, "tools")

    def add_tools(self, specs: Iterable[ToolSpec], path: str, *, can_replace: bool = False) -> list[str]:
        """Return the flat names. With `can_replace`, a new definition replaces an earlier one."""
        names = []
        for index, spec in enumerate(specs):
            for tool in self._flatten_spec(spec, "", f"{path}[{index}]"):
                name = tool.definition["name"]
                if not can_replace and self.by_name.get(name, tool) != tool:
                    raise InvalidFieldError(path, f"has two different tools named {name[:100]!r}")
                self.by_name[name] = tool
                names.append(name)
        return names

    def _flatten_spec(self, spec: ToolSpec, namespace: str, path: str) -> Iterable[ClientTool]:
        if spec.type == "namespace":
            namespace = join_name(namespace, spec.name)
            if spec.description:
                note = say("proxy/namespace", prefix=join_name(namespace, ""), description=spec.description)
                self.namespace_notes[namespace] = note
            for index, member in enumerate(spec.tools):
                yield from self._flatten_spec(member, namespace, f"{path}.tools[{index}]")
        elif spec.type == "tool_search" and spec.execution == "client":
            yield _build_tool("tool_search", spec.model_copy(update={"name": spec.type}), namespace, path)
        elif spec.type == "custom" and self._has_custom_tools:
            yield _build_tool("custom", spec.custom or spec, namespace, path)
        elif spec.type in ("function", "custom"):
            yield _build_tool("function", spec.function or spec, namespace, path)
        elif spec.type.startswith(_BUILTIN_TYPES):
            feature = f"tools of type {spec.type[:100]!r}; define it as a function with a schema"
            raise UnsupportedFeatureError(f"{path}.type", feature)
        else:
            self.hosted_names.add(spec.name or spec.type)


def _build_tool(kind: ToolKind, spec: ToolSpec, namespace: str, path: str) -> ClientTool:
    if not spec.name:
        raise InvalidFieldError(path, "needs a name")
    definition = {"name": join_name(namespace, spec.name), "description": spec.description}
    if kind != "custom":
        return ClientTool(kind, spec.name, namespace, definition | (spec.model_extra or {}))
    grammar = (spec.format.grammar or spec.format) if spec.format else Grammar()
    definition["description"] = say(
        "proxy/custom_tool",
        description=spec.description,
        argument=CUSTOM_ARGUMENT,
        syntax=grammar.syntax,
        definition=grammar.definition,
    )
    return ClientTool(kind, spec.name, namespace, {**definition, "parameters": _CUSTOM_PARAMETERS})
