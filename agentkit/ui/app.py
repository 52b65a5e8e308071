"""The web UI's ASGI application: static files, routes and error responses."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from agentkit.errors import AgentkitError, UsageError
from agentkit.loop.agent import Agent
from agentkit.ui.api import Api
from agentkit.ui.middleware import SECURITY_HEADERS, AuthMiddleware

_STATIC_DIRECTORY = Path(__file__).with_name("static")


def create_app(agent: Agent, *, token: str, caller: Any = None, examples: tuple[str, ...] = ()) -> Starlette:
    """Serve an agent that has a store and the approver `defer`. Bind the app to a loopback address only."""
    if not token:
        raise UsageError("token must not be empty. Use secrets.token_urlsafe().")
    api = Api(agent, caller, examples)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        await api.jobs.stop_jobs(*api.jobs.live)

    routes = [
        Route("/", lambda request: FileResponse(_STATIC_DIRECTORY / "index.html")),
        Mount("/static", StaticFiles(directory=_STATIC_DIRECTORY)),
        Route("/api/agent", api.describe_agent),
        Route("/api/runs", api.list_runs),
        Route("/api/runs", api.start_run, methods=["POST"]),
        Route("/api/runs/{run}", api.stream_run),
        Route("/api/runs/{run}/conversation", api.get_conversation),
        Route("/api/runs/{run}/prompts", api.get_prompts),
        Route("/api/runs/{run}/stop", api.stop_run, methods=["POST"]),
        Route("/api/runs/{run}/retry", api.retry_run, methods=["POST"]),
        Route("/api/runs/{run}/rerun", api.start_rerun, methods=["POST"]),
        Route("/api/approvals/{approval}", api.decide_approval, methods=["POST"]),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(AuthMiddleware, token=token)],
        exception_handlers={AgentkitError: _make_error_response, Exception: _make_error_response},
        lifespan=lifespan,
    )


def _make_error_response(request: Request, error: Exception) -> Response:
    """Name the cause, also of an exception in the application's own code: the reader is the operator."""
    if isinstance(error, AgentkitError):
        status_code, message = 400 if isinstance(error, UsageError) else 503, str(error)
    else:
        status_code, message = 500, f"{type(error).__name__}: {error}. The server's log has the traceback."
    # Starlette sends a 500 from outside the middleware, which therefore cannot add its headers.
    return PlainTextResponse(message.encode(errors="replace"), status_code, SECURITY_HEADERS)
