"""Talk to a model server: persistent connections, JSON and event streams, and its failures as our errors."""

import asyncio
import functools
import json
import re
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import httpx2

from agentkit.errors import (
    AgentkitError,
    ContextError,
    ModelBusyError,
    ModelError,
    ModelNotFoundError,
    UsageError,
)
from agentkit.network import is_loopback

# A server is silent while it loads a model or reads a prompt, which takes minutes on a small CPU.
TIMEOUT = httpx2.Timeout(600, connect=10)
RETRY_DELAYS = (0.5, 1.0)
"""Seconds before each retry of a 429 or 503 response that has no Retry-After."""
_MAX_RETRY_DELAY = 5  # A longer Retry-After is passed to the caller.
_MAX_IDLE = 64
_OVERFLOW = re.compile(r"context[ _](length|size|window)|maximum (context|model length)", re.IGNORECASE)
_NO_MODEL = re.compile(r"model.*(not[ _]found|does not exist)", re.IGNORECASE)


class RefusedError(ModelError):
    """The server answered with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Endpoint:
    """One server, usable from any number of event loops. `advice` says what to do when it is down."""

    def __init__(self, url: str, label: str, advice: str, *, key: str | None = None) -> None:
        try:
            parsed = httpx2.URL(url)
        except httpx2.InvalidURL:
            parsed = httpx2.URL()
        if parsed.scheme not in ("http", "https") or not parsed.host:
            raise UsageError(f"The address of {label} must look like http://HOST:PORT, not {url!r}.")
        self.url = url.rstrip("/")
        self.label = f"{label} at {parsed.copy_with(userinfo=b'', query=None)}"
        self.is_local = is_loopback(parsed.host)
        self.default_fields: dict[str, Any] = {}
        """Added to the body of every POST request."""
        self._advice = advice
        self._headers = {"content-type": "application/json", "accept-encoding": "identity"}
        if key:
            self._headers["authorization"] = f"Bearer {key.strip()}"

    async def json(self, path: str, body: Any = None) -> Any:
        """GET `path`, or POST `body` to it, and give the decoded answer."""
        async with self._open_with_retries(path, body) as response:
            data = await response.aread()
        return self._decode(data, response.status_code)

    async def events(self, path: str, body: Any) -> AsyncGenerator[Any]:
        """POST `body`, and give each object of an NDJSON or server-sent event stream.

        OpenAI's `[DONE]` arrives as Ollama's `{"done": true}`.
        """
        async with self._open_with_retries(path, body) as response:
            # Not aiter_lines: it also splits at U+2028 and U+0085, which JSON strings may hold.
            pending = b""
            async for data in response.aiter_bytes():
                *lines, pending = (pending + data).split(b"\n")
                for line in lines:
                    if payload := _parse_line(line):
                        yield self._decode(payload, 500)
            if payload := _parse_line(pending):
                yield self._decode(payload, 500)

    @contextmanager
    def check_response(self) -> Iterator[None]:
        """Report a response of the wrong shape, found by the code in the block, as `ModelError`."""
        try:
            yield
        except AgentkitError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            cause = f"{type(error).__name__}: {error}"
            raise ModelError(f"{self.label} sent a malformed response ({cause}).") from error

    @asynccontextmanager
    async def _open_with_retries(self, path: str, body: Any) -> AsyncIterator[httpx2.Response]:
        """Yield a successful response, or raise the server's error."""
        for default_delay in (*RETRY_DELAYS, None):
            async with self.open(path, body) as response:
                if response.is_success:
                    yield response
                    return
                retry_after = response.headers.get("retry-after")
                error = self._parse_error(await response.aread(), response.status_code, retry_after)
            if not isinstance(error, ModelBusyError) or default_delay is None:
                raise error
            delay = default_delay if retry_after is None else _parse_retry_after(retry_after)
            if delay > _MAX_RETRY_DELAY:
                raise error
            await asyncio.sleep(delay)

    @asynccontextmanager
    async def open(self, path: str, body: Any = None) -> AsyncIterator[httpx2.Response]:
        """Send a request. Leaving before the response ends drops the connection, which cancels it."""
        # A lone surrogate would be refused by a server's parser, so it becomes a question mark.
        content = (
            None
            if body is None
            else json.dumps(self.default_fields | body, ensure_ascii=False).encode(errors="replace")
        )
        request = httpx2.Request(
            "GET" if body is None else "POST",
            self.url + path,
            content=content,
            headers=self._headers,
            extensions={"timeout": TIMEOUT.as_dict()},
        )
        idle = (await _get_idle_clients()).setdefault(self.url, [])
        client, is_reused = (idle.pop(), True) if idle else (self._new_client(), False)
        try:
            try:
                response = await client.send(request, stream=True)
            except httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError:
                # A server may close an idle connection at any time. llama-server does after each stream.
                if not is_reused:
                    raise
                response = await client.send(request, stream=True)
            try:
                yield response
            finally:
                await response.aclose()
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise ModelError(f"Cannot reach {self.label}. {self._advice}") from error
        except httpx2.TimeoutException as error:
            raise ModelError(f"{self.label} sent nothing for {TIMEOUT.read:g} seconds.") from error
        except httpx2.RequestError as error:
            raise self.make_incomplete_error() from error
        finally:
            if len(idle) < _MAX_IDLE:
                idle.append(client)
            else:
                await client.aclose()

    def make_incomplete_error(self) -> ModelError:
        return ModelError(f"{self.label} stopped before its reply was complete. {self._advice}")

    def _new_client(self) -> httpx2.AsyncClient:
        # One connection to a client, so that no request waits in a pool or pays for its upkeep.
        verify = _get_tls_context(self.url.lower().startswith("https"))
        transport = httpx2.AsyncHTTPTransport(verify=verify) if self.is_local else None
        return httpx2.AsyncClient(transport=transport, verify=verify, trust_env=not self.is_local)

    def _decode(self, data: bytes, status: int) -> Any:
        try:
            value = json.loads(data.decode(errors="replace"))
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise RefusedError(
                f"{self.label} sent something other than a JSON object. Check the address.", status
            )
        if value.get("error"):
            raise self._parse_error(data, status)
        return value

    def _parse_error(self, data: bytes, status: int, retry_after: str | None = None) -> ModelError:
        text = data.decode(errors="replace")
        try:
            body = json.loads(text)
            detail = body.get("error") or body
            message = str(detail.get("message", detail) if isinstance(detail, dict) else detail)[:500]
        except ValueError, AttributeError:
            message = text.strip()[:200]
        if status in (429, 503):
            return ModelBusyError(f"{self.label} answered {status}: {message}", status, retry_after)
        if _OVERFLOW.search(text):
            return ContextError(f"The prompt does not fit the model's context: {message}")
        if status == 404 and _NO_MODEL.search(text):
            return ModelNotFoundError(f"{self.label} says: {message}")
        advice = " Set AGENTKIT_API_KEY to its key." if status == 401 else ""
        return RefusedError(f"{self.label} answered {status}: {message}{advice}", status)


def _parse_retry_after(header: str) -> float:
    """Return the delay in seconds. A date is taken as too distant to wait for."""
    return float(header) if re.fullmatch(r"\d+(\.\d+)?", header) else float("inf")


def _parse_line(line: bytes) -> bytes | None:
    if line.startswith((b":", b"event:", b"id:", b"retry:")):
        return None
    payload = line.removeprefix(b"data:").strip()
    return b'{"done": true}' if payload == b"[DONE]" else payload


@functools.cache
def _get_tls_context(needed: bool) -> ssl.SSLContext:
    # Loading the certificates takes 20 ms, which plain HTTP can spare.
    return httpx2.create_ssl_context() if needed else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


_Idle = dict[str, list[httpx2.AsyncClient]]
_loops: dict[asyncio.AbstractEventLoop, tuple[_Idle, AsyncGenerator[None]]] = {}


async def _get_idle_clients() -> _Idle:
    """A connection belongs to the event loop that opened it, so each loop has its own."""
    loop = asyncio.get_running_loop()
    if loop not in _loops:
        idle: _Idle = {}
        _loops[loop] = idle, _close_on_shutdown(loop, idle)
        await anext(_loops[loop][1])
    return _loops[loop][0]


async def _close_on_shutdown(loop: asyncio.AbstractEventLoop, idle: _Idle) -> AsyncGenerator[None]:
    # A loop closes its unfinished generators when it shuts down, and offers no other hook.
    try:
        yield
    finally:
        del _loops[loop]
        for clients in idle.values():
            while clients:
                await clients.pop().aclose()
