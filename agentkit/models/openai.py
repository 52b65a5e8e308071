"""Servers that speak OpenAI's chat or plain completions: vLLM, SGLang, LM Studio and the like."""

import os
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from agentkit.errors import ContextError, ModelError, ModelNotFoundError
from agentkit.messages import Message, Usage
from agentkit.models.base import (
    ChatPrompt,
    Chunk,
    ModelInfo,
    PromptInput,
    Request,
    to_chat_prompt,
    transcript,
)
from agentkit.models.http import Endpoint, RefusedError
from agentkit.models.llamacpp import LlamaServer
from agentkit.models.native import request_chat_completion
from agentkit.models.openai_stream import stream_chunks
from agentkit.models.roles import RoleSupport, adapt_messages
from agentkit.models.templates import ChatTemplate
from agentkit.models.tokenizer_routes import TokenizerRoutes
from agentkit.models.vocabulary import COMMON_CONTROL_TOKENS
from agentkit.models.wire import format_messages

_MAX_STOPS = 4  # The protocol's limit. The stream parser applies the rest.
_MAX_TOP_LOGPROBS = 20
_LIMIT_TOO_HIGH = re.compile(r"max_(completion_)?tokens|(in|for) the completion|output tokens")
_NO_CHAT_TEMPLATE = re.compile(r"chat[ _]template", re.IGNORECASE)
_ROLE_HEADING = re.compile(r"^(?=(?:system|user|assistant|tool):)", re.MULTILINE)
_MINIMAL_ROLES = RoleSupport(system=False, leading_assistant=False, calls=False, results=False)
# The engines that are known to have prefill and log-probabilities, by `owned_by` in the list of models.
# Their fields keep markers that are special tokens in the output.
_ENGINE_FIELDS: dict[str, dict[str, Any]] = {
    "vllm": {"skip_special_tokens": False, "spaces_between_special_tokens": False},
    "sglang": {"skip_special_tokens": False},
    "llamacpp": {},
}


@dataclass(frozen=True, slots=True)
class _Attempt:
    """How one request is sent. The protocol has no capability query, so a refusal leads to a simpler one."""

    request: Request
    chat: bool
    max_tokens: int | None


class OpenAICompatible:
    """Uses the completion route where the server can render its template, and otherwise the chat route."""

    def __init__(self, name: str, base_url: str, context: int | None = None) -> None:
        url = base_url.rstrip("/").removesuffix("/chat/completions")
        self._name, self._context = name, context
        self._chat = not url.endswith("/completions")
        url = url.removesuffix("/completions")
        self._endpoint, self._root = _connect(url), _connect(url.removesuffix("/v1"))
        self._info: ModelInfo | None = None
        self._engine = ""
        self._llama_server: LlamaServer | None = None
        self._tokenizer: TokenizerRoutes | None = None
        self._template: ChatTemplate | None = None

    async def describe(self) -> ModelInfo:
        if self._info is None:
            with self._endpoint.check_response():
                self._info = await self._fetch_info()
        return self._info

    async def render(self, prompt: PromptInput) -> str:
        await self.describe()
        renderer = self._llama_server or self._template
        return await renderer.render(prompt) if renderer else transcript(prompt)

    async def generate(self, request: Request) -> AsyncGenerator[Chunk]:
        info = await self.describe()
        chat = info.chat and not (self._llama_server or self._template)
        max_tokens: int | None = request.max_tokens
        if info.window and request.max_tokens >= info.window:
            max_tokens = None if chat else info.window - 1  # Without a limit, chat stops at the window's end.
        attempt, has_output = _Attempt(request, chat, max_tokens), False
        while True:
            try:
                async with aclosing(await self._open_stream(attempt, info)) as chunks:
                    async for chunk in chunks:
                        has_output = True
                        yield chunk
                return
            except (ContextError, RefusedError) as error:
                if has_output or not (fallback := _find_fallback(attempt, error)):
                    raise
                attempt = fallback

    async def chat_natively(
        self, messages: Sequence[Message], tools: Sequence[str], max_tokens: int
    ) -> tuple[Message, Usage]:
        await self.describe()
        prompt = ChatPrompt(tuple(messages), tuple(tools))
        return await request_chat_completion(
            self._endpoint, "/chat/completions", prompt, max_tokens, template_options=bool(self._engine)
        )

    async def _open_stream(self, attempt: _Attempt, info: ModelInfo) -> AsyncGenerator[Chunk]:
        request = attempt.request
        body: dict[str, Any] = {
            "stream": True,
            "stream_options": {"include_usage": True},
            **({"max_tokens": attempt.max_tokens} if attempt.max_tokens else {}),
            "temperature": request.temperature,
            **request.sampling,
            **_ENGINE_FIELDS.get(self._engine, {}),
        }
        if self._llama_server:
            body |= await self._llama_server.prepare_request(request)
            return stream_chunks(self._endpoint, "/completions", body, (), self._llama_server.output_markers)
        stops = self._template.get_stops(request) if self._template else request.stop
        top_logprobs = min(request.top_logprobs, _MAX_TOP_LOGPROBS) if info.logprobs else 0
        if attempt.chat:
            body |= self._build_chat_fields(request)
            body |= {"logprobs": True, "top_logprobs": top_logprobs} if top_logprobs else {}
        else:
            body |= await self._build_completion_fields(attempt, info.window)
            body |= {"logprobs": top_logprobs} if top_logprobs else {}
            if not self._template and not isinstance(request.prompt, str):
                stops = ("\n\nuser:", *stops)
        if stops:
            body["stop"] = stops[:_MAX_STOPS]
        if info.grammar and request.grammar is not None:
            body["grammar"] = request.grammar
        elif request.schema is not None and (attempt.chat or self._engine):
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": dict(request.schema)},
            }
        return stream_chunks(
            self._endpoint, "/chat/completions" if attempt.chat else "/completions", body, stops
        )

    def _build_chat_fields(self, request: Request) -> dict[str, Any]:
        prompt = to_chat_prompt(request.prompt)
        fields: dict[str, Any] = {"messages": format_messages(prompt.messages)}
        if self._engine:
            fields["chat_template_kwargs"] = {"enable_thinking": prompt.think}
        if self._engine and request.prefill:
            fields["messages"].append({"role": "assistant", "content": request.prefill})
            fields["continue_final_message"] = True
            if self._engine != "sglang":
                fields["add_generation_prompt"] = False
        return fields

    async def _build_completion_fields(self, attempt: _Attempt, window: int | None) -> dict[str, Any]:
        request = attempt.request
        is_raw = isinstance(request.prompt, str)
        if not self._template or not self._tokenizer:
            # A line of a message must not read as the heading of another turn.
            messages = to_chat_prompt(request.prompt).messages
            indented = tuple(replace(m, content=_ROLE_HEADING.sub("  ", m.content)) for m in messages)
            return {"prompt": transcript(request.prompt if is_raw else indented) + request.prefill}
        # A rendered template has its BOS token already, and SGLang would add another to text.
        text = await self._template.render(request.prompt) + request.prefill
        token_ids = await self._tokenizer.encode(text, add_special_tokens=is_raw)
        if not window:
            return {"prompt": token_ids}
        remaining = window - len(token_ids) - 1  # SGLang keeps one position free.
        if remaining < 1:
            raise ContextError(
                f"The prompt has {len(token_ids)} tokens, and the model's context is {window}."
            )
        return {"prompt": token_ids, "max_tokens": min(attempt.max_tokens or remaining, remaining)}

    async def _fetch_info(self) -> ModelInfo:
        listed = await self._fetch_listing()
        self._endpoint.default_fields = self._root.default_fields = {"model": self._name}
        self._engine = listed["owned_by"] if listed.get("owned_by") in _ENGINE_FIELDS else ""
        meta, is_known = listed.get("meta") or {}, bool(self._engine)
        windows = (self._context, listed.get("max_model_len"), meta.get("n_ctx"))
        info = ModelInfo(
            name=f"openai:{self._name}",
            window=min(filter(None, windows), default=None),
            chat=self._chat,
            prefill=is_known or not self._chat,
            grammar=self._engine == "llamacpp",
            schema=is_known or self._chat,
            logprobs=is_known,
            parameters=meta.get("n_params"),
            vocabulary=meta.get("n_vocab"),
            control_tokens=COMMON_CONTROL_TOKENS,
        )
        try:
            return await self._probe_engine(info) if is_known and self._chat else info
        except RefusedError as error:
            if _NO_CHAT_TEMPLATE.search(str(error)):
                return replace(info, chat=False)
            if _is_transient(error):
                raise
            return info  # A gateway passes only OpenAI's own routes.

    async def _probe_engine(self, info: ModelInfo) -> ModelInfo:
        if self._engine == "llamacpp":
            server = LlamaServer(self._root, self._context, info.name, model=self._name)
            info, self._llama_server = await server.describe(), server
            return info
        tokenizer = TokenizerRoutes(self._root, self._engine)
        if not await tokenizer.is_lossless():
            return info
        self._template, self._tokenizer = await ChatTemplate.probe(tokenizer.apply_template), tokenizer
        return self._template.extend_info(info)

    async def _fetch_listing(self) -> dict[str, Any]:
        """Return the model's entry in the server's list, or {} if the server lists none."""
        try:
            models = (await self._endpoint.json("/models")).get("data") or []
        except (RefusedError, ModelNotFoundError) as error:
            if _is_transient(error):
                raise
            return {}
        entries = [entry for entry in models if isinstance(entry, dict)]
        return next((entry for entry in entries if len(entries) == 1 or entry.get("id") == self._name), {})


def _connect(url: str) -> Endpoint:
    advice = "Check that it is running, and --base-url."
    return Endpoint(url, "the model server", advice, key=os.environ.get("AGENTKIT_API_KEY"))


def _is_transient(error: ModelError) -> bool:
    """The description is kept, so a failure that may pass must not be taken for a missing feature."""
    return isinstance(error, RefusedError) and error.status in (500, 502, 504)


def _find_fallback(attempt: _Attempt, error: ContextError | RefusedError) -> _Attempt | None:
    """Return a simpler attempt for this request only, or None if the error is final."""
    request, message = attempt.request, str(error)
    if attempt.max_tokens and _LIMIT_TOO_HIGH.search(message):
        # Without a limit, the chat route stops at the window's end, but the completion route at 16 tokens.
        if attempt.chat:
            return replace(attempt, max_tokens=None)
        return replace(attempt, max_tokens=attempt.max_tokens // 2) if attempt.max_tokens > 16 else None
    if isinstance(error, ContextError):
        return None
    if (
        attempt.chat
        and error.status in (400, 422, 500)
        and re.search("role|system|alternate", message, re.IGNORECASE)
    ):
        prompt = to_chat_prompt(request.prompt)
        if (messages := adapt_messages(prompt.messages, _MINIMAL_ROLES)) != prompt.messages:
            return replace(attempt, request=replace(request, prompt=replace(prompt, messages=messages)))
    if attempt.chat and (error.status in (404, 405, 501) or _NO_CHAT_TEMPLATE.search(message)):
        return replace(attempt, chat=False, max_tokens=request.max_tokens)
    if request.schema is not None and error.status in (400, 422):
        return replace(attempt, request=replace(request, schema=None))  # Every call is validated anyway.
    return None
