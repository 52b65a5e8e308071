"""An MCP server across its connections."""

import threading
from typing import Any

from agentkit.errors import ToolError
from agentkit.tools.mcp.config import ServerConfig
from agentkit.tools.mcp.connection import Connection
from agentkit.tools.mcp.results import convert_result


class Server:
    """Reconnects, or restarts the process, before a call if the connection was lost.

    A call is sent only once: one that failed may have had its effect.
    """

    def __init__(self, name: str, config: ServerConfig) -> None:
        self.name, self.config = name, config
        self._lock = threading.Lock()
        self._is_closed = False
        self._connection = Connection(name, config)

    def list_tools(self) -> list[Any]:
        """Wait for the server to start, and return the tools that its config enables."""
        return [entry for entry in self._connection.tools.result() if self.config.is_tool_enabled(entry.name)]

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> Any:
        with self._lock:
            if self._is_closed:
                raise ToolError(f"{name} was not run: the MCP server {self.name!r} has been closed.")
            if self._connection.is_lost:
                self._connection.request_close()
                self._connection = Connection(self.name, self.config)
            connection = self._connection
        result = await connection.call_tool(name, arguments)
        if result.is_error:
            raise ToolError(str(convert_result(result)))
        return convert_result(result)

    def request_close(self) -> None:
        with self._lock:
            self._is_closed = True
        self._connection.request_close()

    def wait_closed(self) -> None:
        self._connection.wait_closed()
