"""Load the tools that a `--tools` option names."""

import importlib
import importlib.machinery
import inspect
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from agentkit.errors import UsageError
from agentkit.tools.builtin import calc, file_reader
from agentkit.tools.builtin.editing import make_edit_tools
from agentkit.tools.builtin.searching import make_search_tool
from agentkit.tools.builtin.sqlite import make_sqlite_tool
from agentkit.tools.definition import Tool
from agentkit.tools.mcp import MCPTools
from agentkit.tools.mcp.config_files import is_mcp_config, read_config_file
from agentkit.tools.toolbox import Toolbox


def load_tools(spec: str | os.PathLike[str]) -> list[Tool]:
    """Load a built-in tool, `FILE.py[:name]`, `module:name` or a JSON file of definitions."""
    spec = os.fspath(spec)
    if spec == "calc":
        return [calc]
    kind, _, location = spec.partition(":")
    if kind == "read_file":
        return [file_reader(location or ".")]
    if kind == "files" and location:
        return [file_reader(location), make_search_tool(location), *make_edit_tools(location)]
    if kind == "sqlite" and location:
        return [make_sqlite_tool(location)]
    source, _, name = spec.rpartition(":")
    if spec.lower().endswith(".py"):
        return _list_module_tools(_execute_file(spec), spec)
    if spec.lower().endswith((".json", ".jsonc", ".toml")) or os.path.exists(spec):
        data = read_config_file(spec)
        return list(MCPTools(spec)) if is_mcp_config(data) else read_definitions(data, spec)
    if not source or not name.isidentifier():
        raise UsageError(
            f"No tools are called {spec!r}. Give calc, read_file, files:DIRECTORY, sqlite:FILE, "
            "a .py or .json file, or module:name."
        )
    found = load_attribute(spec)
    return list(Toolbox(found if isinstance(found, list | tuple | Toolbox | MCPTools) else [found]))


def load_attribute(spec: str) -> Any:
    """Return the object that `FILE.py:name` or `module:name` names."""
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():
        raise UsageError(f"{spec!r} must have the form FILE.py:name or module:name.")
    module = _execute_file(source) if source.lower().endswith(".py") else _import_module(source)
    if not hasattr(module, name):
        raise UsageError(f"{source} has nothing named {name!r}.")
    return getattr(module, name)


def read_definitions(data: Any, source: str) -> list[Tool]:
    """Read a list of definitions, an object with such a list under "tools", or a single definition."""
    if isinstance(data, dict):
        data = data.get("tools", [data])
    if not isinstance(data, list):
        raise UsageError(f"{source} must hold a list of tool definitions.")
    try:
        return list(Toolbox(data))
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from None


def _list_module_tools(module: ModuleType, spec: str) -> list[Tool]:
    values = vars(module).values()
    if tools := [value for value in values if isinstance(value, Tool)]:
        return list(Toolbox(tools))
    # Offering every function unasked would expose the file's helper functions too.
    names = [
        value.__name__
        for value in values
        if inspect.isfunction(value) and value.__module__ == module.__name__
    ]
    hint = f", or name one as {spec}:{names[0]}" if names else ""
    raise UsageError(f"{spec} has no tools. Mark its functions with @tool{hint}.")


def _execute_file(spec: str) -> ModuleType:
    path = Path(spec).expanduser().resolve()
    if not path.is_file():
        raise UsageError(f"There is no file {spec}.")
    # A name of its own, so that a file called `email.py` does not replace the standard module.
    loader = importlib.machinery.SourceFileLoader(f"_agentkit_tools_{len(sys.modules)}", str(path))
    module = ModuleType(loader.name)
    module.__file__ = str(path)
    sys.modules[loader.name] = module  # Dataclasses and pydantic look their module up.
    with _guard_user_code(spec, path.parent):
        exec(loader.source_to_code(path.read_bytes(), str(path)), vars(module))
    return module


def _import_module(name: str) -> ModuleType:
    with _guard_user_code(name, Path.cwd()):
        return importlib.import_module(name)


@contextmanager
def _guard_user_code(source: str, directory: Path) -> Iterator[None]:
    """Let the code import modules from `directory`, and report its failure in one line."""
    if str(directory) not in sys.path:
        sys.path.append(str(directory))
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        where = f" (line {frames[0].lineno})" if frames else ""
        raise UsageError(f"Cannot load {source}{where}: {type(error).__name__}: {error}") from None
