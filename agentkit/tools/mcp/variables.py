"""Expand the variables in an MCP config, which keep secrets and local paths out of the file."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agentkit.errors import UsageError
from agentkit.files import read_text

_VARIABLE = re.compile(
    r"\$\{(?P<scope>input|command|config|workspaceFolder):(?!-)(?P<key>[^{}]*)\}"
    r"|\$\{(?:env:)?(?P<name>\w+|/)(?::-(?P<default>[^{}]*))?\}"
    r"|\{env:(?P<opencode_name>\w+)\}|\{file:(?P<file>[^{}]+)\}"
    r"|(?<![\w$])\$(?P<bare_name>[A-Z_][A-Z0-9_]*)(?![^\s/:])"
)


class VariableExpander:
    """Its errors complete a sentence that begins with the server's name."""

    def __init__(self, data: Mapping[str, Any], path: Path | None) -> None:
        self._directory = path.expanduser().absolute().parent if path else Path.cwd()
        # A project keeps its config in `.vscode/` or `.cursor/`. One in `~/.cursor/` serves every project.
        is_in_project = (
            path and self._directory.name.startswith(".") and self._directory.parent != Path.home()
        )
        self._workspace = self._directory.parent if is_in_project else Path.cwd()
        self._predefined = {
            "workspaceFolder": str(self._workspace),
            "workspaceFolderBasename": self._workspace.name,
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }
        inputs = data.get("inputs")
        self._input_defaults = {
            str(entry.get("id")): str(entry["default"])
            for entry in (inputs if isinstance(inputs, list) else ())
            if isinstance(entry, Mapping) and "default" in entry
        }

    def expand_value(self, value: Any, *, bare: bool) -> Any:
        """Expand every string in `value`. With `bare`, `$NAME` is a variable too, as in Gemini CLI."""
        if isinstance(value, Mapping):
            return {
                key: self.expand_value(item, bare=bare) for key, item in value.items() if item is not None
            }
        if isinstance(value, list):
            return [self.expand_value(item, bare=bare) for item in value]
        if not isinstance(value, str):
            return value
        return _VARIABLE.sub(lambda m: m[0] if m["bare_name"] and not bare else self._expand_match(m), value)

    def get_variable(self, name: str, default: str | None = None) -> str:
        value = self._predefined.get(name, os.environ.get(name))
        if (value := value if value or default is None else default) is None:
            raise UsageError(f"needs the environment variable {name}, which is not set.")
        return value

    def read_env_file(self, name: str) -> dict[str, str]:
        from dotenv import dotenv_values

        values = dotenv_values(stream=io.StringIO(_read_file(self._workspace, name)), interpolate=False)
        return {key: value for key, value in values.items() if value is not None}

    def _expand_match(self, match: re.Match[str]) -> str:
        if match["scope"] == "input":  # VS Code would prompt for it.
            name = "MCP_INPUT_" + re.sub(r"\W", "_", match["key"]).upper()
            try:
                return self.get_variable(name, self._input_defaults.get(match["key"]))
            except UsageError:
                raise UsageError(
                    f"uses {match[0]}. Set the environment variable {name} to its value."
                ) from None
        if match["scope"]:
            raise UsageError(f"uses {match[0]}, which only VS Code can expand. Replace it with its value.")
        if match["file"]:
            return _read_file(self._directory, match["file"]).strip()
        return self.get_variable(
            match["name"] or match["opencode_name"] or match["bare_name"], match["default"]
        )


def _read_file(directory: Path, name: str) -> str:
    try:
        return read_text(directory / os.path.expanduser(name))
    except UsageError as error:
        raise UsageError(f"needs a file. {error}") from None
