"""A set of tools, and the checking of a call against it."""

import functools
import graphlib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agentkit.errors import UsageError
from agentkit.messages import Call, Correction
from agentkit.tools.adapters import is_framework_tool
from agentkit.tools.definition import Tool, tool
from agentkit.tools.validation.corrections import find_nearest_name
from agentkit.tools.values import join_names, truncate_text

_NAMESPACES = {"functions", "function", "tools", "tool", "default_api"}
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_MAX_CACHED_LENGTH = 20_000


class Toolbox:
    """Built from functions, `Tool`s, JSON definitions, other frameworks' tools and objects with `as_tool`."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        if isinstance(items, str | Mapping) or not isinstance(items, Iterable) or is_framework_tool(items):
            raise UsageError(f"Tools come as a list, not as {items!r:.60}.")
        self._tools: dict[str, Tool] = {}
        self._folded: dict[str, Tool | None] = {}
        for item in map(_convert_to_tool, items):
            if self._tools.get(item.name) is item:
                continue
            if item.name in self._tools:
                raise UsageError(f"Two tools are named {item.name!r}. Rename one.")
            self._tools[item.name] = item
            # Where two names differ only in spelling, only an exact match counts.
            self._folded[_fold_name(item.name)] = None if _fold_name(item.name) in self._folded else item

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def __contains__(self, name: object) -> bool:
        return name in self._tools

    def __getitem__(self, name: str) -> Tool:
        return self._tools[name]

    def __repr__(self) -> str:
        return f"Toolbox([{join_names(self._tools)}])"

    def subset(self, names: Iterable[str]) -> Toolbox:
        """The named tools, in the order given."""
        return Toolbox([self._tools[name] for name in names])

    def validate_requirements(self) -> None:
        """Raise UsageError if a tool's `requires` can never be met: a name is unknown, or there is a cycle.

        The constructor does not check this, because a subset may omit a tool that has already run.
        """
        for dependent in self:
            if unknown := [name for name in dependent.requires if name not in self]:
                raise UsageError(
                    f"The tool {dependent.name!r} requires {unknown[0]!r}, "
                    f"which is not one of the tools: {join_names(self._tools)}."
                )
        try:
            graphlib.TopologicalSorter({item.name: item.requires for item in self}).prepare()
        except graphlib.CycleError as error:
            raise UsageError(f"The tools' `requires` form a cycle: {' -> '.join(error.args[1])}.") from None

    def find(self, name: str) -> Tool | None:
        """The tool of that name, apart from letter case, hyphens and a prefix such as `functions.`."""
        if found := self._tools.get(name):
            return found
        folded = _fold_name(name)
        if folded in self._folded:
            return self._folded[folded]
        prefix, _, rest = name.strip().replace(":", ".", 1).partition(".")
        if _fold_name(prefix) in _NAMESPACES:
            return self._tools.get(rest) or self._folded.get(_fold_name(rest))
        return None

    def check(self, name: str, arguments: Any) -> Call | list[Correction]:
        """The call, with its name normalised and its arguments coerced and valid; or its corrections."""
        found = self._tools.get(name) or self.find(name)
        if found is None:
            suggestion = find_nearest_name(name, self._tools)
            return [
                Correction(
                    "unknown_tool",
                    truncate_text(name),
                    "$",
                    truncate_text(name),
                    join_names(self._tools),
                    suggestion,
                )
            ]
        checked = found.checker.check(found.name, arguments)
        if found.name != name and isinstance(checked, Call):
            return Call(checked.name, checked.arguments, ("tool_name", *checked.repairs))
        return checked


def _fold_name(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def _convert_to_tool(item: Any) -> Tool:
    if isinstance(item, Tool):
        return item
    if isinstance(item, Mapping):
        try:
            text = json.dumps(dict(item))
        except (TypeError, ValueError, RecursionError) as error:
            raise UsageError(f"A tool definition must be plain JSON: {error}.") from None
        return _parse_cached_definition(text) if len(text) <= _MAX_CACHED_LENGTH else _parse_definition(text)
    if is_framework_tool(item):
        return tool(item)
    if hasattr(item, "as_tool"):
        return _convert_to_tool(item.as_tool())
    if callable(item):
        return tool(item)
    raise UsageError(f"{item!r:.60} is not a tool. Give a function, a Tool or a JSON definition.")


def _parse_definition(text: str) -> Tool:
    definition = json.loads(text)
    if isinstance(definition.get("function"), dict):
        definition = definition["function"]
    if "name" not in definition:
        raise UsageError(f'A tool definition needs a "name": {truncate_text(text)}')
    key = next((key for key in _SCHEMA_KEYS if key in definition), None)
    if key is None:
        for other, value in definition.items():
            if other == "properties" or (isinstance(value, dict) and "properties" in value):
                raise UsageError(f'The tool {definition["name"]!r} has "{other}" where "parameters" belongs.')
    return Tool(definition["name"], definition.get("description") or "", definition.get(key) or {})


_parse_cached_definition = functools.lru_cache(maxsize=2048)(_parse_definition)
