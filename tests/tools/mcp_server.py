"""An MCP server with well and badly behaved tools. Arguments: none for stdio, or a transport and a port."""

import os
import subprocess
import sys
import time

from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("sample")


@server.tool(annotations={"readOnlyHint": True})
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool(name="env.get")
def environment(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def header(name: str, context: Context) -> str:
    return context.request_context.request.headers[name]


@server.tool()
def fail() -> str:
    raise ToolError("the account is closed")


@server.tool()
def picture() -> list:
    return ["A chart:", Image(data=b"\x89PNG" * 1000, format="png")]


@server.tool()
async def hang() -> str:
    time.sleep(600)  # It blocks the whole server, which then does not see its input close.
    return "late"


@server.tool()
def die() -> str:
    os._exit(1)


@server.tool()
def spawn() -> str:
    return f"{os.getpid()} {subprocess.Popen(['sleep', '600']).pid}"


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run(sys.argv[1], port=int(sys.argv[2]))
    else:
        print("A banner, which is not JSON.", flush=True)
        server.run()
