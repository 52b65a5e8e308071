"""Parse an MCP client's config file and find its server entries."""

import os
import tomllib
from collections.abc import Mapping
from typing import Any

from agentkit.errors import UsageError
from agentkit.files import parse_json, read_text, strip_json_comments

# Most clients, VS Code, Codex and Zed.
_CONTAINER_KEYS = ("mcpServers", "servers", "mcp_servers", "context_servers")


def read_config_file(path: str | os.PathLike[str]) -> Any:
    """Parse TOML, or JSON that may have comments and trailing commas."""
    text = read_text(path)
    if not os.fspath(path).lower().endswith(".toml"):
        return parse_json(strip_json_comments(text), str(path))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None


def is_mcp_config(data: Any) -> bool:
    return isinstance(data, Mapping) and not data.keys().isdisjoint((*_CONTAINER_KEYS, "mcp"))


def find_server_entries(data: Any) -> Mapping[str, Any] | None:
    """Return the entries by server name, or None if `data` has no such mapping."""
    if not isinstance(data, Mapping):
        return None
    # VS Code's settings.json and OpenCode 2 nest the container under "mcp"; OpenCode 1 has the entries there.
    nested = data.get("mcp")
    default = nested.get("servers", nested) if isinstance(nested, Mapping) else None
    entries = next((data[key] for key in _CONTAINER_KEYS if key in data), default)
    return entries if isinstance(entries, Mapping) else None
