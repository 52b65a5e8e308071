"""Tool definitions for the `native` prompt, which the model's own chat template renders."""

from typing import Any
from weakref import WeakKeyDictionary

from agentkit.prompting.formats import to_json
from agentkit.tools import Tool

_definitions: WeakKeyDictionary[Tool, str] = WeakKeyDictionary()


def format_definition(tool: Tool) -> str:
    """Return the JSON text of the tool's function definition."""
    if tool not in _definitions:
        parameters = _drop_closed_flags(tool.parameters)
        _definitions[tool] = to_json(
            {"name": tool.name, "description": tool.description, "parameters": parameters}
        )
    return _definitions[tool]


def _drop_closed_flags(node: Any) -> Any:
    """Remove `"additionalProperties": false`, which costs tokens and which validation enforces anyway."""
    if isinstance(node, dict):
        items = (
            (key, value) for key, value in node.items() if (key, value) != ("additionalProperties", False)
        )
        return {key: _drop_closed_flags(value) for key, value in items}
    return [_drop_closed_flags(item) for item in node] if isinstance(node, list) else node
