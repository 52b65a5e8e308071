"""Load what a suite refers to: tools, workspaces, output types and system prompts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from agentkit.errors import UsageError
from agentkit.evals.documents import YAML_SUFFIXES, read_yaml
from agentkit.evals.matching import format_json
from agentkit.evals.workspaces import Workspace, copy_directory, hash_snapshot, take_snapshot
from agentkit.files import read_json, read_text
from agentkit.loop.output import OutputParser
from agentkit.tools import Tool, Toolbox
from agentkit.tools.loading import load_attribute, load_tools, read_definitions

_PLACEHOLDER = "{workspace}"
_SPECS_WITH_PATH = ("read_file", "files", "sqlite")


class ResourceLoader:
    """Loads each resource once. Relative paths start from `directory`, which holds the suite's file."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._cache: dict[tuple[str, str], Any] = {}

    def load_toolbox(self, items: list[Any], workspace: str | None) -> tuple[Toolbox, Workspace | None]:
        """Return all tools of `items`. Those of the workspace serve as definitions: their copy is gone."""
        return self._load_once("toolbox", [items, workspace], lambda: self._create_toolbox(items, workspace))

    def load_output_type(self, spec: str | dict[str, Any]) -> Any:
        """Return the JSON Schema or the Python type that `spec` is or names."""

        def load() -> Any:
            output_type: Any = spec
            if isinstance(spec, str):
                is_json = spec.lower().endswith(".json")
                output_type = read_json(self._resolve_path(spec)) if is_json else self._load_attribute(spec)
            OutputParser(output_type)  # Rejects an invalid schema before a model is loaded.
            return output_type

        return self._load_once("output_type", spec, load)

    def read_file(self, path: str) -> str:
        return self._load_once("file", path, lambda: read_text(self._resolve_path(path)).strip())

    def _create_toolbox(self, items: list[Any], workspace: str | None) -> tuple[Toolbox, Workspace | None]:
        workspace_items = list(filter(_needs_workspace, items))
        if workspace is None:
            if workspace_items:
                raise UsageError(f'the tools {format_json(workspace_items[0])} require "workspace"')
            return Toolbox(tool for item in items for tool in self._load_tools(item)), None

        def create_tools(directory: Path) -> list[Tool]:
            return [tool for item in workspace_items for tool in self._load_workspace_tools(item, directory)]

        source_directory = self._resolve_path(workspace).resolve()
        with copy_directory(source_directory) as copy:
            content_hash, workspace_tools = hash_snapshot(take_snapshot(copy)), create_tools(copy)
        other_tools = [
            tool for item in items if not _needs_workspace(item) for tool in self._load_tools(item)
        ]
        names = frozenset(tool.name for tool in workspace_tools)
        toolbox = Toolbox([*workspace_tools, *other_tools])
        return toolbox, Workspace(source_directory, content_hash, create_tools, names)

    def _load_workspace_tools(self, item: Any, directory: Path) -> list[Tool]:
        if isinstance(item, str):
            return load_tools(item.replace(_PLACEHOLDER, str(directory)))
        factory = self._load_attribute(str(item["factory"]))
        try:
            return list(Toolbox(factory(directory)))
        except Exception as error:
            raise UsageError(
                f"the factory {item['factory']} failed: {type(error).__name__}: {error}"
            ) from None

    def _load_tools(self, item: Any) -> list[Tool]:
        def load() -> list[Tool]:
            if not isinstance(item, str):
                return list(Toolbox([item]))
            if Path(item).suffix.lower() in YAML_SUFFIXES:
                return read_definitions(read_yaml(self._resolve_path(item)), item)
            return load_tools(self._resolve_spec(item))

        return self._load_once("tools", item, load)

    def _load_attribute(self, spec: str) -> Any:
        return self._load_once("attribute", spec, lambda: load_attribute(self._resolve_spec(spec)))

    def _resolve_spec(self, spec: str) -> str:
        kind, _, location = spec.partition(":")
        # Only read_file has a default directory.
        if kind in _SPECS_WITH_PATH and (location or kind == "read_file"):
            return f"{kind}:{self._resolve_path(location)}"
        return str(self._resolve_path(spec)) if Path(kind).suffix.lower() in (".py", ".json") else spec

    def _resolve_path(self, path: str) -> Path:
        return self._directory / Path(path).expanduser()

    def _load_once[T](self, kind: str, spec: Any, load: Callable[[], T]) -> T:
        if (key := (kind, format_json(spec))) not in self._cache:
            self._cache[key] = load()
        value: T = self._cache[key]
        return value


def _needs_workspace(item: Any) -> bool:
    return _PLACEHOLDER in item if isinstance(item, str) else isinstance(item, dict) and "factory" in item
