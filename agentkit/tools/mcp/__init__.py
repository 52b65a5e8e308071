"""Tools from MCP servers."""

import atexit
import os
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from agentkit.errors import UsageError
from agentkit.tools.definition import Tool
from agentkit.tools.mcp.config_files import read_config_file

if TYPE_CHECKING:
    from agentkit.tools.mcp.server import Server

_MAX_NAME_LENGTH = 64  # OpenAI's limit, so that a history with these calls can go anywhere.


class MCPTools:
    """The tools of the servers in an MCP client's config, which is a file or a dict.

    The servers start at once, and run until `close`, the end of a `with` block or the end of the process.
    Each call needs approval, unless its tool is in `allow` or in its server's "autoApprove".
    """

    def __init__(
        self, config: str | os.PathLike[str] | Mapping[str, Any], *, allow: Collection[str] = ()
    ) -> None:
        try:
            from agentkit.tools.mcp.config import read_servers
            from agentkit.tools.mcp.server import Server
        except ImportError as error:
            raise UsageError(
                "MCP tools need the mcp extra: pip install 'mcp>=2,<3' python-dotenv."
            ) from error
        if isinstance(config, Mapping):
            configs = read_servers(config)
        else:
            configs = read_servers(read_config_file(config), Path(config))
        allowed = {allow} if isinstance(allow, str) else set(allow)
        self._servers = [Server(name, settings) for name, settings in configs.items()]
        atexit.register(self.close)
        try:
            self._tools = list(_make_tools(self._servers, allowed))
            names = [tool.name for tool in self._tools]
            if unknown := sorted(allowed - set(names)):
                raise UsageError(f"allow names {', '.join(unknown)}, but the tools are: {', '.join(names)}.")
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools)

    def __len__(self) -> int:
        return len(self._tools)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the servers, and wait until they are gone."""
        atexit.unregister(self.close)
        for server in self._servers:
            server.request_close()
        for server in self._servers:
            server.wait_closed()


def _make_tools(servers: list[Server], allowed: set[str]) -> Iterator[Tool]:
    listed = [(server, entry) for server in servers for entry in server.list_tools()]
    counts = Counter(_sanitise_name(entry.name) for _, entry in listed)
    taken = {name for name, count in counts.items() if count == 1}
    for server, entry in listed:
        name = _sanitise_name(entry.name)
        if counts[name] > 1:  # No server keeps a shared name, so none can take over another's permission.
            name, number = _sanitise_name(f"{server.name}_{entry.name}"), 1
            stem = name[: _MAX_NAME_LENGTH - 5]
            while name in taken:
                name = f"{stem}_{(number := number + 1)}"
            taken.add(name)
        # A server's own hints, such as "read only", are unverified, so they never lift approval.
        is_allowed = name in allowed or entry.name in server.config.allowed
        try:
            yield Tool(
                name,
                entry.description or entry.title or "",
                entry.input_schema,
                _make_function(server, entry.name),
                approval=not is_allowed,
                timeout=server.config.timeout,
                read_only_hint=entry.annotations.read_only_hint if entry.annotations else None,
            )
        except UsageError as error:
            warnings.warn(f"Leaving out a tool of the MCP server {server.name!r}. {error}", stacklevel=3)


def _sanitise_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:_MAX_NAME_LENGTH] or "_"


def _make_function(server: Server, name: str) -> Any:
    async def call(**arguments: Any) -> Any:
        return await server.call_tool(name, arguments)

    return call
