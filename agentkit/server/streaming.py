"""Send responses, streams and errors, and cancel a request's work when its client disconnects."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Self

import httpx2
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from agentkit.events import Reasoning, Text
from agentkit.server.anthropic import MessagesAdapter
from agentkit.server.errors import APIError, to_api_error
from agentkit.server.ollama_chat import OllamaChatAdapter
from agentkit.server.openai_chat import ChatCompletionsAdapter
from agentkit.server.protocol import ChatResponse, ProtocolAdapter, to_json

PING_SECONDS = 20.0  # Load balancers commonly drop a connection that is idle for 60.


def build_json_response(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(to_json(value), status, headers, "application/json")


def format_error_body(request: Request, error: APIError) -> dict[str, Any]:
    """Format `error` in the protocol of the route that `request` names."""
    path = request.scope["path"]
    if path.startswith("/v1/messages") or "anthropic-version" in request.headers:
        return MessagesAdapter.format_error(error)
    return (ChatCompletionsAdapter if path.startswith("/v1/") else OllamaChatAdapter).format_error(error)


def build_error_response(request: Request, exception: BaseException) -> Response:
    error = to_api_error(exception)
    headers = {} if error.retry_after is None else {"retry-after": str(error.retry_after)}
    if error.status in (500, 504):
        headers["x-should-retry"] = "false"
    if error.status == 401:
        headers["www-authenticate"] = "Bearer"
    return build_json_response(format_error_body(request, error), error.status, headers)


class ResponseStream:
    """A buffer for a streamed body. Writes never block, so a slow client does not hold the model."""

    def __init__(self) -> None:
        self.status, self.media_type, self.has_started = 200, "", False
        self.headers = {"cache-control": "no-cache", "x-accel-buffering": "no"}
        self.format_error: Callable[[APIError], str] = lambda error: ""
        """Formats the last event of a stream that fails after it has started."""
        self.changed = asyncio.Event()
        self._pending: list[bytes] = []

    def write(self, data: bytes) -> None:
        self.has_started = True
        self._pending.append(data)
        self.changed.set()

    def drain(self) -> bytes:
        data, self._pending = b"".join(self._pending), []
        self.changed.clear()
        return data


class StreamWriter:
    """Write one streamed response in its protocol, with pings while the context is open."""

    def __init__(self, adapter: ProtocolAdapter, stream: ResponseStream) -> None:
        self._adapter, self._stream = adapter, stream
        stream.media_type, stream.format_error = adapter.media_type, adapter.format_stream_error

    def __enter__(self) -> Self:
        self._schedule_ping()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._timer.cancel()

    def write_delta(self, delta: Text | Reasoning) -> None:
        if isinstance(delta, Text):
            self._write_event(self._adapter.format_text_delta, delta.text)
        else:
            self._write_event(self._adapter.format_reasoning_delta, delta.text)

    def write_end(self, response: ChatResponse) -> None:
        self._write_event(self._adapter.format_stream_end, response)

    def _schedule_ping(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(PING_SECONDS, self._write_ping)

    def _write_ping(self) -> None:
        self._write_event(self._adapter.format_ping)
        self._schedule_ping()

    def _write_event[*Args](self, format_event: Callable[[*Args], str], *args: *Args) -> None:
        # The start is formatted first, since events may have sequence numbers.
        start = "" if self._stream.has_started else self._adapter.format_stream_start()
        self._stream.write((start + format_event(*args)).encode())


class DeferredResponse(Response):
    """The outcome of `handler`, which returns a response or writes a stream.

    A stream's status is sent with its first bytes, so that an error before them has its own status.
    """

    def __init__(self, handler: Callable[[ResponseStream], Awaitable[Response | None]]) -> None:
        self._handler = handler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        stream = ResponseStream()
        task = asyncio.ensure_future(self._handler(stream))
        task.add_done_callback(lambda _: stream.changed.set())
        disconnect = asyncio.ensure_future(receive())  # After the body, that is the only message.
        disconnect.add_done_callback(lambda _: task.cancel())
        try:
            await stream.changed.wait()
            if stream.has_started:
                await _send_stream(stream, task, send)
            elif not task.cancelled():
                error = task.exception()
                response = build_error_response(Request(scope), error) if error else task.result()
                await (response or Response(status_code=stream.status))(scope, receive, send)
        finally:
            disconnect.cancel()
            task.cancel()


async def _send_stream(stream: ResponseStream, task: asyncio.Future[Any], send: Send) -> None:
    async def send_end(error: BaseException | None) -> None:
        last_event = stream.format_error(to_api_error(error)).encode() if error else b""
        await send({"type": "http.response.body", "body": stream.drain() + last_event})

    fields = {"content-type": stream.media_type, **stream.headers}
    headers = [(name.encode(), value.encode()) for name, value in fields.items()]
    await send({"type": "http.response.start", "status": stream.status, "headers": headers})
    try:
        while not task.done():
            await send({"type": "http.response.body", "body": stream.drain(), "more_body": True})
            await stream.changed.wait()
    except asyncio.CancelledError as error:
        task.cancel()
        await send_end(error)
        raise
    if not task.cancelled():
        await send_end(task.exception())


async def relay_response(request: Request, response: httpx2.Response, stream: ResponseStream) -> None:
    """Copy `response` to `stream` in whole events, so that an error event can follow any of them."""
    stream.status = response.status_code
    stream.media_type = response.headers.get("content-type", "application/json")
    prefix, suffix = ("data: ", "\n\n") if stream.media_type.startswith("text/event-stream") else ("", "\n")
    stream.format_error = lambda error: prefix + to_json(format_error_body(request, error)) + suffix
    if retry_after := response.headers.get("retry-after"):
        stream.headers["retry-after"] = retry_after
    separator, pending = suffix.encode(), bytearray()
    async for data in response.aiter_bytes():
        pending += data
        if b"\n" in data and (index := pending.rfind(separator)) >= 0:
            stream.write(bytes(pending[: index + len(separator)]))
            del pending[: index + len(separator)]
    stream.write(bytes(pending))
