"""One connection to an MCP server, on a thread of its own: the SDK needs one task from start to end."""

import asyncio
import logging
import math
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import mcp
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError

from agentkit.errors import AgentkitError, CallInterruptedError, ToolError
from agentkit.tools.mcp.config import ServerConfig
from agentkit.tools.mcp.transports import StderrTail, open_transport

_MAX_PAGES = 100
_CLOSE_TIMEOUT = 8  # Seconds. The SDK waits two at each of its three shutdown steps.

# Otherwise a server that prints a banner puts a traceback on our terminal.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Connection:
    """Starts connecting at once. `tools` resolves to the server's tool list, or to why it did not start."""

    def __init__(self, name: str, config: ServerConfig) -> None:
        self._name, self._config = name, config
        self.tools: Future[list[Any]] = Future()
        self.tools.set_running_or_notify_cancel()  # A caller that stops waiting must not cancel it.
        self.is_lost = False
        self._client: mcp.Client | None = None
        self._closing = asyncio.Event()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._run_thread, daemon=True)
        self._thread.start()

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> Any:
        """Send one call, from any event loop, and return the SDK's result."""
        try:
            await asyncio.wrap_future(self.tools)
        except AgentkitError as error:
            raise ToolError(f"{name} was not run. {error}") from None
        if (client := self._client) is None:
            raise ToolError(f"{name} was not run: the MCP server {self._name!r} has stopped.")
        # The dispatcher's own timeout comes first; this one is for direct users of `Tool.invoke`.
        request = client.call_tool(name, arguments, read_timeout_seconds=self._config.timeout + 1)
        try:
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(request, self._loop))
        except RequestTimeoutError:
            cause = "did not answer in time"
        except ConnectionClosedError, asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            self._mark_lost()
            cause = "closed the connection"
        raise CallInterruptedError(f"The MCP server {self._name!r} {cause}. {name} may or may not have run.")

    def request_close(self) -> None:
        with suppress(RuntimeError):  # The loop has ended already.
            self._loop.call_soon_threadsafe(self._closing.set)

    def wait_closed(self) -> None:
        self._thread.join(_CLOSE_TIMEOUT)

    def _mark_lost(self) -> None:
        self.is_lost = True

    def _run_thread(self) -> None:
        timeout = self._config.startup_timeout or self._config.timeout
        cause = f"it did not answer within {timeout:g} seconds"
        with self._runner, StderrTail() as stderr:
            try:
                self._runner.run(self._serve_until_closed(stderr, timeout))
            except BaseException as error:
                while isinstance(error, BaseExceptionGroup):
                    error = error.exceptions[0]
                cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
                if url := self._config.url:  # Its query or user info may hold a key.
                    cause = cause.replace(url, "its URL")
            self._mark_lost()
        if not self.tools.done():
            detail = f" It said: {line}" if (line := stderr.get_last_line()) else ""
            self.tools.set_exception(
                AgentkitError(f"The MCP server {self._name!r} did not start: {cause}.{detail}")
            )

    async def _serve_until_closed(self, stderr: StderrTail, timeout: float) -> None:
        with anyio.move_on_after(timeout) as scope:
            # During startup, closing cancels. Later, it lets the SDK shut down in order.
            closing = asyncio.ensure_future(self._closing.wait())
            closing.add_done_callback(lambda _: None if self.tools.done() else scope.cancel())
            async with AsyncExitStack() as stack:
                transport = await open_transport(self._config, stack, stderr.file, self._mark_lost)
                client = await stack.enter_async_context(mcp.Client(self._watch_transport(transport)))
                tools = await _list_tools(client)
                scope.deadline, self._client = math.inf, client
                self.tools.set_result(tools)
                try:
                    await asyncio.shield(closing)
                finally:
                    self._client = None

    @asynccontextmanager
    async def _watch_transport(self, transport: Any) -> AsyncIterator[tuple[Any, Any]]:
        """Relay incoming messages to notice their end. The SDK reports that only by failing the next call."""
        sender, receiver = anyio.create_memory_object_stream[Any]()

        async def relay_messages(incoming: Any) -> None:
            with sender, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                async for message in incoming:
                    await sender.send(message)
                self._mark_lost()

        with sender, receiver:
            async with transport as (incoming, outgoing), anyio.create_task_group() as tasks:
                tasks.start_soon(relay_messages, incoming)
                yield receiver, outgoing
                tasks.cancel_scope.cancel()


async def _list_tools(client: mcp.Client) -> list[Any]:
    tools: dict[str, Any] = {}
    cursors: list[str | None] = [None]
    for _ in range(_MAX_PAGES):
        try:
            page = await client.list_tools(cursor=cursors[-1])
        except MCPError:
            # An empty cursor is valid, but some servers send one on their last page and then reject it.
            if client.server_capabilities.tools is None or cursors[-1] == "":
                return list(tools.values())
            raise
        tools |= {entry.name: entry for entry in page.tools}
        if page.next_cursor in cursors:
            return list(tools.values())
        cursors.append(page.next_cursor)
    raise AgentkitError(f"its list of tools has more than {_MAX_PAGES} pages")
