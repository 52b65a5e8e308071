"""Open the stdio, SSE or streamable HTTP transport of an MCP server."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Self, TextIO
from urllib.parse import urlsplit

import httpx2
import mcp
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from agentkit.tools.mcp.config import ServerConfig

_TAIL_BYTES = 500


class StderrTail:
    """A pipe for a server's stderr that keeps only the last bytes."""

    def __init__(self) -> None:
        read_descriptor, write_descriptor = os.pipe()
        self.file: TextIO = os.fdopen(write_descriptor, "w", encoding="utf-8")
        self._tail = b""
        self._thread = threading.Thread(target=self._drain_pipe, args=(read_descriptor,), daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()
        self._thread.join(1)  # A detached child of the server can keep the pipe open.

    def get_last_line(self) -> str:
        return self._tail.decode(errors="replace").strip().rpartition("\n")[2]

    def _drain_pipe(self, descriptor: int) -> None:
        while chunk := os.read(descriptor, 65536):
            self._tail = (self._tail + chunk)[-_TAIL_BYTES:]
        os.close(descriptor)


async def open_transport(
    config: ServerConfig, stack: AsyncExitStack, stderr: TextIO, on_session_expired: Callable[[], None]
) -> Any:
    """Return a transport for `mcp.Client`. `stack` owns what must be closed after it."""
    if not config.url:
        return stdio_client(_make_stdio_parameters(config), stderr)
    has_sse_path = urlsplit(config.url).path.rstrip("/").endswith("/sse")
    if config.type.lower() == "sse" or (config.type in ("", "remote") and has_sse_path):
        return sse_client(config.url, config.headers, sse_read_timeout=24 * 3600)

    async def check_session(response: httpx2.Response) -> None:
        # A server that has restarted answers an old session with 404, or in some SDKs with 400.
        request = response.request
        if (
            response.status_code in (400, 404)
            and request.method == "POST"
            and "mcp-session-id" in request.headers
        ):
            on_session_expired()

    timeout = httpx2.Timeout(30, read=None)
    http = httpx2.AsyncClient(
        headers=config.headers, timeout=timeout, event_hooks={"response": [check_session]}
    )
    await stack.enter_async_context(http)
    return streamable_http_client(config.url, http_client=http, keep_open_on_network_error=True)


def _make_stdio_parameters(config: ServerConfig) -> mcp.StdioServerParameters:
    command = [os.path.expanduser(config.command), *config.args]
    if os.name == "posix":
        watchdog = str(Path(__file__).with_name("watchdog.py"))
        command = [sys.executable, "-I", "-S", watchdog, str(os.getpid()), *command]
    cwd = os.path.expanduser(config.cwd) if config.cwd else None
    return mcp.StdioServerParameters(command=command[0], args=command[1:], env=config.env, cwd=cwd)
