"""Access control: only a same-origin request to a loopback host, with the token, is served."""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agentkit.network import is_loopback, parse_host_header

MAX_BODY_BYTES = 2_000_000
SECURITY_HEADERS = {
    # With Trusted Types required and no policy allowed, the browser refuses to turn any string into markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class AuthMiddleware:
    """The token is not a cookie: browsers send cookies to every port of a host, and across sites."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        error = None if scope["type"] == "lifespan" else self._get_error_response(HTTPConnection(scope))
        await (error or self._app)(scope, receive, send_with_headers)

    def _get_error_response(self, request: HTTPConnection) -> PlainTextResponse | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        origin = f"http://{host}"
        if not is_loopback(parse_host_header(host)) or headers.get("origin", origin) != origin:
            return PlainTextResponse("Only the page itself, on this machine, may use this server.", 403)
        if path.startswith("/static/"):
            return None
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        token = request.query_params.get("token", "") if path == "/" else bearer
        if not hmac.compare_digest(token.encode(), self._token.encode()):
            return PlainTextResponse("Open the address that `agentkit ui` printed; it holds the token.", 401)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return PlainTextResponse(f"A request must state its size, at most {MAX_BODY_BYTES:,} bytes.", 413)
        return None
