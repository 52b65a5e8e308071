"""Read the server entries of the config files that MCP clients use."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from agentkit.errors import UsageError
from agentkit.tools.mcp.config_files import find_server_entries
from agentkit.tools.mcp.variables import VariableExpander

_GEMINI_KEYS = {"httpUrl", "trust", "includeTools", "excludeTools"}
_MAX_TIMEOUT_SECONDS = 3600  # Cline's maximum. The clients that allow larger values count milliseconds.


def _make_field(default: Any, *keys: str, **constraints: Any) -> Any:
    return Field(default, validation_alias=AliasChoices(*keys), **constraints)


class _Status(BaseModel):
    enabled: bool = True
    disabled: bool = False


class ServerConfig(BaseModel):
    """One server. The aliases are other clients' keys; keys that are not listed are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = _make_field({}, "env", "environment")
    env_file: str = _make_field("", "envFile")
    env_vars: list[str] = []
    cwd: str | None = None
    url: str = _make_field("", "httpUrl", "url", "serverUrl")
    headers: dict[str, str] = _make_field({}, "headers", "http_headers")
    env_http_headers: dict[str, str] = {}
    bearer_token_env_var: str = ""
    type: str = _make_field("", "type", "transportType")
    timeout: float = _make_field(60, "timeout", "tool_timeout_sec", gt=0, allow_inf_nan=False)
    startup_timeout: float | None = _make_field(None, "startup_timeout_sec", gt=0, allow_inf_nan=False)
    allowed: list[str] = _make_field([], "autoApprove", "alwaysAllow")
    included: list[str] | None = _make_field(None, "includeTools", "enabled_tools", "tools")
    excluded: list[str] = _make_field([], "excludeTools", "disabledTools", "disabled_tools")

    def is_tool_enabled(self, name: str) -> bool:
        is_included = self.included is None or name in self.included or "*" in self.included
        return is_included and name not in self.excluded


_KNOWN_KEYS = {
    key
    for name, field in ServerConfig.model_fields.items()
    for key in getattr(field.validation_alias, "choices", [name])
}


def read_servers(data: Any, path: Path | None = None) -> dict[str, ServerConfig]:
    """Return the enabled servers of a parsed config. `path` is its file, if it has one."""
    source = str(path or "The MCP config")
    if (entries := find_server_entries(data)) is None:
        raise UsageError(f'{source} must look like {{"mcpServers": {{"NAME": {{"command": "..."}}}}}}.')
    configs = {}
    for name, entry in entries.items():
        try:
            if not isinstance(entry, Mapping):
                raise UsageError("must be an object.")
            entry = {key: value for key, value in entry.items() if value is not None}
            status = _Status.model_validate(entry)
            if status.enabled and not status.disabled and _is_server_allowed(name, data):
                configs[name] = _read_server(entry, data, path)
        except ValidationError as error:
            detail = error.errors()[0]  # Without its input, which may be a secret.
            key = ".".join(map(str, detail["loc"]))
            raise UsageError(f"{source}: the server {name!r} has a bad {key}: {detail['msg']}.") from None
        except UsageError as error:
            raise UsageError(f"{source}: the server {name!r} {error}") from None
    if not configs:
        raise UsageError(f"{source} has no server that is enabled.")
    return configs


class _ServerFilter(BaseModel):
    """Gemini CLI's `mcp` settings."""

    allowed: list[str] | None = None
    excluded: list[str] = []


def _is_server_allowed(name: str, data: Mapping[str, Any]) -> bool:
    settings = _ServerFilter.model_validate(data.get("mcp") or {} if "mcpServers" in data else {})
    return name not in settings.excluded and (settings.allowed is None or name in settings.allowed)


def _read_server(entry: dict[str, Any], data: Mapping[str, Any], path: Path | None) -> ServerConfig:
    is_gemini = bool(_GEMINI_KEYS & entry.keys()) or (path is not None and path.parent.name == ".gemini")
    expander = VariableExpander(data, path)
    fields = {
        key: expander.expand_value(value, bare=is_gemini or key in ("env", "headers"))
        for key, value in entry.items()
        if key in _KNOWN_KEYS
    }
    if isinstance(fields.get("tools"), Mapping):  # Codex keeps settings there, not a list of names.
        del fields["tools"]
    if isinstance(entry.get("transport"), str):
        fields.setdefault("type", entry["transport"])
    match fields.get("command"):
        case [program, *arguments]:  # OpenCode.
            fields |= {"command": program, "args": arguments}
        case {"path": program}:  # Zed.
            fields |= fields["command"] | {"command": program}
    if isinstance(timeouts := fields.get("timeout"), Mapping):  # OpenCode 2, in milliseconds.
        fields["timeout"] = timeouts.get("request", 60_000)
    config = ServerConfig.model_validate(fields)
    is_opencode = config.type in ("local", "remote") and "mcp" in data
    if "timeout" in fields and (
        is_opencode or config.timeout > _MAX_TIMEOUT_SECONDS or (is_gemini and config.timeout >= 1000)
    ):
        config.timeout /= 1000
    if bool(config.command) == bool(config.url):
        raise UsageError('needs either "command" or "url".')
    if config.url and not config.url.lower().startswith(("http://", "https://")):
        raise UsageError('needs a "url" that starts with http:// or https://.')
    _add_environment(config, expander)
    return config


def _add_environment(config: ServerConfig, expander: VariableExpander) -> None:
    """Add the variables and headers that `config` names instead of stating."""
    inherited = {name: os.environ[name] for name in config.env_vars if name in os.environ}
    config.env = inherited | (expander.read_env_file(config.env_file) if config.env_file else {}) | config.env
    config.headers |= {key: os.environ[v] for key, v in config.env_http_headers.items() if v in os.environ}
    if config.bearer_token_env_var:
        config.headers["Authorization"] = f"Bearer {expander.get_variable(config.bearer_token_env_var)}"
