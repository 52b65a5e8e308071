"""The proxy's ASGI application: its chat routes, request queue and health check."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NoReturn

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from agentkit.errors import ModelError, UsageError
from agentkit.loop.settings import Settings
from agentkit.loop.turn import Turn
from agentkit.models import ModelInfo, default_spec, open_model
from agentkit.models.embedded import Embedded
from agentkit.models.embeddings import get_embedding_model
from agentkit.models.ollama import connect
from agentkit.server.anthropic import MessagesAdapter
from agentkit.server.catalog import OllamaCatalog, SingleModelCatalog, format_model_entry
from agentkit.server.config import Limits
from agentkit.server.errors import APIError, InvalidFieldError
from agentkit.server.fields import JSONObject, RequestModel
from agentkit.server.generation import build_turn, generate_response
from agentkit.server.middleware import AuthMiddleware
from agentkit.server.ollama_chat import OllamaChatAdapter
from agentkit.server.openai_chat import ChatCompletionsAdapter
from agentkit.server.openai_responses import ResponsesAdapter
from agentkit.server.protocol import ChatResponse, ProtocolAdapter
from agentkit.server.streaming import (
    DeferredResponse,
    ResponseStream,
    StreamWriter,
    build_error_response,
    build_json_response,
    relay_response,
)
from agentkit.server.token_count import count_prompt_tokens
from agentkit.threads import in_thread

_CHAT_ROUTES: dict[str, type[ProtocolAdapter]] = {
    "/v1/chat/completions": ChatCompletionsAdapter,
    "/v1/responses": ResponsesAdapter,
    "/v1/messages": MessagesAdapter,
    "/api/chat": OllamaChatAdapter,
}
_TOKEN_COUNT_ROUTES: dict[str, type[ProtocolAdapter]] = {
    "/v1/messages/count_tokens": MessagesAdapter,
    "/v1/responses/input_tokens": ResponsesAdapter,
}
_RELAYED_PATHS = ("/api/generate", "/api/embed", "/api/embeddings", "/v1/completions", "/v1/embeddings")
_MANAGEMENT_PATHS = ("/api/pull", "/api/push", "/api/create", "/api/copy", "/api/delete", "/api/blobs")
_REMOTE_CONCURRENCY = 256
_MAX_INLINE_BODY = 4096  # Bytes. A smaller body is usually parsed in less time than a thread switch takes.
_PARSER_THREAD_COUNT = 4  # Each busy thread delays the event loop by one GIL switch interval.


class _ModelBody(RequestModel):
    model: str = ""
    name: str = ""
    verbose: bool = False


class Proxy:
    """An ASGI application that serves one turn for each request. It keeps no state and runs no tool.

    `model` is what `Agent` takes, or "ollama:" to let each request select one of Ollama's models.
    """

    def __init__(
        self,
        model: Any = None,
        *,
        base_url: str | None = None,
        context: int | None = None,
        system: str | None = None,
        settings: Settings | None = None,
        limits: Limits | None = None,
    ) -> None:
        self._system, self._settings = system, settings or Settings()
        self._limits = limits = limits or Limits()
        self.is_embedded = self._is_prepared = False
        self._catalog: SingleModelCatalog | OllamaCatalog
        if (default_spec() if model is None else model) == "ollama:":
            self._catalog = OllamaCatalog(connect(base_url), context)
        else:
            opened = open_model(
                model, base_url=base_url, context=context, concurrency=limits.concurrency or 1
            )
            if isinstance(opened, Embedded):
                self.is_embedded, opened.keep_prefixes = True, False  # Clients' prompts stay off the disk.
            self._catalog = SingleModelCatalog(opened)
        concurrency = limits.concurrency or (1 if self.is_embedded else _REMOTE_CONCURRENCY)
        self._slots, self._capacity = asyncio.Semaphore(concurrency), concurrency + limits.max_queue
        self._parser_slots = asyncio.Semaphore(_PARSER_THREAD_COUNT)
        self.active = 0
        """The number of requests that are generating or queued."""
        self._app = AuthMiddleware(Starlette(routes=self._build_routes()), limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_started = False

        async def send_message(message: Message) -> None:
            nonlocal has_started
            has_started = True
            await send(message)

        try:
            await self._app(scope, receive, send_message)
        except asyncio.CancelledError as error:  # The server is shutting down.
            if scope["type"] == "http" and not has_started:
                await build_error_response(Request(scope), error)(scope, receive, send)
            raise

    async def prepare(self) -> None:
        """Load or reach the model, and fetch what guidance needs, so that no request starts a download."""
        info = await self._catalog.check_ready()
        if not self._is_prepared:
            # Where requests select the model, any of them may select a small one.
            _, profile = self._settings.resolve(info or ModelInfo("", parameters=1))
            if set(profile.steps) - {"examples"}:
                await asyncio.wrap_future(get_embedding_model().preload())
            self._is_prepared = True

    def _build_routes(self) -> list[Route]:
        routes = [
            *(_build_route("POST", path, partial(self._handle_chat, a)) for path, a in _CHAT_ROUTES.items()),
            *(
                _build_route("POST", path, partial(self._count_tokens, adapter_type))
                for path, adapter_type in _TOKEN_COUNT_ROUTES.items()
            ),
            _build_route("GET", "/", _handle_root),
            _build_route("GET", "/health", self._check_health),
            _build_route("GET", "/v1/models", self._list_models),
            _build_route("GET", "/v1/models/{name:path}", self._list_models),
            _build_route("GET", "/api/tags", self._list_tags),
            _build_route("GET", "/api/ps", self._list_loaded_models),
            _build_route("GET", "/api/version", self._get_version),
            _build_route("POST", "/api/show", self._show_model),
        ]
        if isinstance(self._catalog, OllamaCatalog):
            relay = partial(self._relay_request, self._catalog)
            routes += [_build_route("POST", path, relay) for path in _RELAYED_PATHS]
        return [*routes, _build_route("GET POST PUT PATCH DELETE OPTIONS", "/{path:path}", _reject_route)]

    async def _handle_chat(self, adapter_type: type[ProtocolAdapter], request: Request) -> Response:
        def parse_request(body: JSONObject) -> tuple[ProtocolAdapter, Turn | None]:
            adapter = adapter_type(body)
            if isinstance(adapter, OllamaChatAdapter) and not adapter.request.messages:
                return adapter, None
            return adapter, build_turn(adapter.request, self._system, self._limits.max_tools)

        adapter, turn = await self._parse_body(request, parse_request)
        if turn is not None:
            return DeferredResponse(partial(self._run_turn, adapter, turn))
        assert isinstance(adapter, OllamaChatAdapter)
        reason = await self._catalog.load_model(adapter.request.model, adapter.request.model_options)
        return build_json_response(adapter.format_load_response(reason))

    async def _run_turn(
        self, adapter: ProtocolAdapter, turn: Turn, stream: ResponseStream
    ) -> Response | None:
        request = adapter.request

        async def generate(writer: StreamWriter | None) -> ChatResponse:
            async with self._acquire_slot():
                model = await self._catalog.select_model(request.model, request.model_options)
                return await generate_response(model, request, turn, self._settings, writer)

        if not request.stream:
            return build_json_response(adapter.format_response(await generate(None)))
        with StreamWriter(adapter, stream) as writer:
            writer.write_end(await generate(writer))
        return None

    async def _count_tokens(self, adapter_type: type[ProtocolAdapter], request: Request) -> Response:
        def parse_request(body: JSONObject) -> tuple[ProtocolAdapter, Turn]:
            adapter = adapter_type(body | {"max_tokens": 1})  # Required only where a reply is generated.
            return adapter, build_turn(adapter.request, self._system, self._limits.max_tools)

        adapter, turn = await self._parse_body(request, parse_request)
        model = await self._catalog.select_model(adapter.request.model, adapter.request.model_options)
        token_count = await count_prompt_tokens(model, turn, self._settings)
        extra = {"object": "response.input_tokens"} if adapter_type is ResponsesAdapter else {}
        return build_json_response({"input_tokens": token_count, **extra})

    async def _relay_request(self, catalog: OllamaCatalog, request: Request) -> Response:
        body = await self._parse_body(request, dict[str, Any])
        name = (await catalog.find_entry(_ModelBody.parse_body(body).model))["name"]
        # Ollama reads keys in any letter case, so another spelling could name an unchecked model.
        body = {key: value for key, value in body.items() if key.casefold() != "model"} | {"model": name}

        async def relay(stream: ResponseStream) -> None:
            async with self._acquire_slot(), catalog.endpoint.open(request.scope["path"], body) as response:
                await relay_response(request, response, stream)

        return DeferredResponse(relay)

    @asynccontextmanager
    async def _acquire_slot(self) -> AsyncIterator[None]:
        if self.active >= self._capacity:
            message = f"The queue is full ({self._limits.max_queue} requests are waiting). Try again shortly."
            raise APIError(503, "queue_full", message, retry_after=1)
        self.active += 1
        try:
            async with asyncio.timeout(self._limits.timeout), self._slots:
                yield
        except TimeoutError:
            raise APIError(504, "timeout", f"No reply within {self._limits.timeout:g} seconds.") from None
        finally:
            self.active -= 1

    async def _parse_body[T](self, request: Request, parse: Callable[[JSONObject], T]) -> T:
        """Decode the body and apply `parse`. A large one goes to a thread: its schemas can take seconds."""
        limit = self._limits.max_body
        too_large = APIError(413, "request_too_large", f"The body is larger than the limit of {limit} bytes.")
        if int(request.headers.get("content-length") or 0) > limit:
            raise too_large
        data = bytearray()
        async for chunk in request.stream():
            data += chunk
            if len(data) > limit:
                raise too_large
        if len(data) <= _MAX_INLINE_BODY:
            return parse(_decode_body(data))
        async with self._parser_slots:
            return await in_thread(lambda: parse(_decode_body(data)))

    async def _check_health(self, request: Request) -> Response:
        try:
            await self.prepare()
        except ModelError:
            return build_json_response({"status": "unavailable"}, 503)
        return build_json_response({"status": "ok", "active": self.active})

    async def _list_models(self, request: Request) -> Response:
        if name := request.path_params.get("name"):
            return build_json_response(format_model_entry(name, await self._catalog.show_model(name, False)))
        data = [format_model_entry(entry["name"], entry) for entry in await self._catalog.list_tags()]
        first_id, last_id = (data[0]["id"], data[-1]["id"]) if data else (None, None)
        return build_json_response(
            {"object": "list", "data": data, "has_more": False, "first_id": first_id, "last_id": last_id}
        )

    async def _list_tags(self, request: Request) -> Response:
        return build_json_response({"models": await self._catalog.list_tags()})

    async def _list_loaded_models(self, request: Request) -> Response:
        if isinstance(self._catalog, OllamaCatalog):
            return build_json_response(await self._catalog.endpoint.json("/api/ps"))
        return await self._list_tags(request)

    async def _get_version(self, request: Request) -> Response:
        return build_json_response({"version": await self._catalog.get_version()})

    async def _show_model(self, request: Request) -> Response:
        body = await self._parse_body(request, _ModelBody.parse_body)
        return build_json_response(await self._catalog.show_model(body.model or body.name, body.verbose))


def _build_route(methods: str, path: str, handler: Callable[[Request], Awaitable[Response]]) -> Route:
    async def handle_request(request: Request) -> Response:
        try:
            return await handler(request)
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            return build_error_response(request, error)

    return Route(path, handle_request, methods=methods.split())


async def _handle_root(request: Request) -> Response:
    return PlainTextResponse("Ollama is running")  # Some clients match this exact text.


async def _reject_route(request: Request) -> Response:
    path = request.scope["path"][:200]
    if path.startswith(_MANAGEMENT_PATHS):
        raise APIError(403, "forbidden", "The proxy does not manage models. Send this to Ollama itself.")
    if path in _CHAT_ROUTES:
        raise APIError(405, "method_not_allowed", f"{path} takes POST.")
    raise APIError(
        404, "not_found", f"The proxy has no {request.method} {path}. Its routes: {', '.join(_CHAT_ROUTES)}."
    )


def _decode_body(data: bytearray) -> JSONObject:
    try:
        body = json.loads(data, parse_constant=_reject_constant)
    except ValueError as error:
        raise UsageError(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise InvalidFieldError("The body", "must be a JSON object")
    return body


def _reject_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
