"""Admission control: the Host and Origin headers, API keys and the rate limit."""

import hashlib
import math
import time
from urllib.parse import urlsplit

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from agentkit.errors import UsageError
from agentkit.network import is_loopback, parse_host_header
from agentkit.server.config import DEFAULT_RATE, Limits
from agentkit.server.errors import APIError
from agentkit.server.streaming import build_error_response

# Pages served from loopback, and desktop programs built on a web view. No web site can send these origins.
_LOCAL_ORIGIN = (
    r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?|(app|tauri|vscode-webview|vscode-file)://.*"
)


class AuthMiddleware:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        if "*" in (*limits.hosts, *limits.origins) and not limits.keys:
            raise UsageError("Allowing every host or origin lets any web page in, so it needs an API key.")
        self._app = app
        self._hosts = {host.lower() for host in limits.hosts}
        self._key_digests = {_hash_key(key) for key in limits.keys}
        rate = limits.rate or (DEFAULT_RATE if limits.keys or limits.redis else "off")
        self._rate_limiter = None if rate == "off" else _RateLimiter(rate, limits.redis)
        self._cors = CORSMiddleware(
            self._authorize_request,
            allow_origins=[origin.rstrip("/") for origin in limits.origins],
            allow_origin_regex=_LOCAL_ORIGIN,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["*"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        origin = request.headers.get("origin")
        if not self._is_allowed_host(request.headers.get("host", "")):
            error = APIError(403, "forbidden_host", "This Host is not allowed. See --allow-host.")
        elif origin is not None and not self._cors.is_allowed_origin(origin):
            error = APIError(403, "forbidden_origin", "This Origin is not allowed. See --allow-origin.")
        else:
            return await (self._authorize_request if origin is None else self._cors)(scope, receive, send)
        return await build_error_response(request, error)(scope, receive, send)

    def _is_allowed_host(self, header: str) -> bool:
        """Prevent DNS rebinding: a page whose name resolves to loopback still sends that name."""
        host = parse_host_header(header)
        return "*" in self._hosts or host in self._hosts or is_loopback(host)

    async def _authorize_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        try:
            if scope["path"] != "/health":
                caller = self._identify_caller(request)
                if self._rate_limiter:
                    await self._rate_limiter.count_request(caller)
        except APIError as error:
            return await build_error_response(request, error)(scope, receive, send)
        return await self._app(scope, receive, send)

    def _identify_caller(self, request: Request) -> str:
        if not self._key_digests:
            return request.client.host if request.client else ""
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        for key in (
            bearer.strip() if scheme.lower() == "bearer" else "",
            request.headers.get("x-api-key", ""),
        ):
            # Comparing digests leaks nothing through timing, and keeps the keys out of Redis.
            if key and (digest := _hash_key(key)) in self._key_digests:
                return digest
        raise APIError(
            401, "invalid_api_key", "Send a valid API key, as `Authorization: Bearer KEY` or x-api-key."
        )


class _RateLimiter:
    def __init__(self, rate: str, redis_url: str | None) -> None:
        from limits import errors, parse_many
        from limits.aio import storage, strategies

        try:
            self._limits = parse_many(rate)
        except ValueError:
            raise UsageError(f'{rate!r} is not a rate. Write it like "60/minute", or "off".') from None
        if redis_url and urlsplit(redis_url).scheme not in ("redis", "rediss"):
            raise UsageError("The Redis URL must look like redis://HOST:PORT.")
        try:
            store = (
                storage.RedisStorage(
                    f"async+{redis_url}",
                    wrap_exceptions=True,
                    implementation="redispy",
                    key_prefix="agentkit:v1",
                    socket_timeout=2,
                    socket_connect_timeout=2,
                    max_connections=4096,
                )
                if redis_url
                else storage.MemoryStorage()
            )
        except errors.ConfigurationError:
            raise UsageError("A rate limit in Redis needs its client: pip install 'limits[redis]'.") from None
        self._limiter = strategies.MovingWindowRateLimiter(store)
        self._storage_error = errors.StorageError

    async def count_request(self, caller: str) -> None:
        try:
            for limit in self._limits:
                if not await self._limiter.hit(limit, caller):
                    window = await self._limiter.get_window_stats(limit, caller)
                    delay = max(1, math.ceil(window.reset_time - time.time()))
                    message = f"The limit is {limit}. Try again in {delay} seconds."
                    raise APIError(429, "rate_limit_exceeded", message, retry_after=delay)
        except self._storage_error:
            # Fail closed: admitting requests would disable the limit without notice.
            raise APIError(
                503, "unavailable", "Redis, which counts requests, is down.", retry_after=5
            ) from None


def _hash_key(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
