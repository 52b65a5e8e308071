"""Ollama, through its native API: the only one that can refuse to truncate, and continue a reply."""

import json
import os
import re
import warnings
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from agentkit.errors import ModelError, ModelNotFoundError
from agentkit.messages import Message, Usage
from agentkit.models.base import (
    DEFAULT_CONTEXT,
    ChatPrompt,
    Chunk,
    ModelInfo,
    PromptInput,
    Request,
    to_chat_prompt,
    transcript,
)
from agentkit.models.header import has_chat_template
from agentkit.models.http import Endpoint, RefusedError
from agentkit.models.native import parse_message
from agentkit.models.templates import ChatTemplate
from agentkit.models.vocabulary import classify_tokens, is_chat_model
from agentkit.models.wire import format_messages, format_tools, parse_content, parse_tokens
from agentkit.threads import in_thread

# After this many equal chunks, Ollama 0.24 closes the stream silently. Later releases send this error.
_REPEAT_LIMIT, _REPEAT_ERROR = 30, "token repeat limit"
_MAX_TOP_LOGPROBS = 20
_FIRST_LLAMA_SERVER_RELEASE = (0, 30)  # From this release on, raw output has no control tokens.
_PROBE = ChatPrompt((Message("user", "\N{SECTION SIGN}"),))


def connect(host: str | None = None) -> Endpoint:
    """Find the server as the `ollama` command does: a bare host, a port alone, or a URL."""
    url = (host or os.environ.get("OLLAMA_HOST", "")).strip().strip("\"'").rstrip("/")
    if "://" not in url:
        address, slash, path = url.partition("/")
        address = address if re.search(r":\d+$", address) else f"{address}:11434"
        url = f"http://{'127.0.0.1' if address.startswith(':') else ''}{address}{slash}{path}"
    url = url.replace("://0.0.0.0", "://127.0.0.1").removesuffix("/v1")
    key = os.environ.get("OLLAMA_API_KEY") if urlsplit(url).scheme == "https" else None
    return Endpoint(url, "Ollama", "Start it with `ollama serve`, or set OLLAMA_HOST.", key=key)


@dataclass(slots=True)
class _Metadata:
    """What is fetched once for a model, and shared by the copies that `with_options` makes."""

    info: ModelInfo | None = None
    """Its `window` is the trained length."""
    template: ChatTemplate | None = None
    stops: tuple[str, ...] = ()
    capabilities: Sequence[str] = ()
    default_context: int | None = None
    added_bos: str = ""
    """The BOS token, if the tokenizer adds it. Some of Ollama's renderers also write it."""


class Ollama:
    def __init__(self, name: str, endpoint: Endpoint, context: int | None = None) -> None:
        self._name, self._endpoint, self._context = name, endpoint, context
        self._options: Mapping[str, Any] = {}
        self._keep_alive: str | float | None = None
        self._metadata = _Metadata()
        self._info: ModelInfo | None = None
        self._template: ChatTemplate | None = None

    def with_options(self, options: Mapping[str, Any], keep_alive: str | float | None = None) -> Ollama:
        """Return a copy that sends Ollama's `options`, such as num_thread, and `keep_alive`.

        A `context` given to the constructor overrides num_ctx, and a `Request` overrides what it sets.
        """
        copy = Ollama(self._name, self._endpoint, self._context or options.get("num_ctx") or None)
        copy._options, copy._keep_alive, copy._metadata = dict(options), keep_alive, self._metadata
        return copy

    async def describe(self) -> ModelInfo:
        if self._info is None:
            with self._endpoint.check_response():
                info = self._metadata.info = self._metadata.info or await self._fetch_info()
                await self._select_context(info.window)
            if template := self._metadata.template:
                # Rendering loads the model too, so it must use this copy's options.
                self._template = replace(template, apply_template=self._apply_template)
            self._info = replace(info, window=self._context)
        return self._info

    async def render(self, prompt: PromptInput) -> str:
        await self.describe()
        return await self._template.render(prompt) if self._template else transcript(prompt)

    async def generate(self, request: Request) -> AsyncGenerator[Chunk]:
        await self.describe()
        stops = self._template.get_stops(request) if self._template else request.stop
        body = self._build_body(
            num_predict=request.max_tokens,
            temperature=request.temperature,
            repeat_penalty=self._options.get("repeat_penalty", 1.0),  # The default penalises copied JSON.
            stop=[*self._metadata.stops, *stops],
            **request.sampling,
        )
        if self._keep_alive is not None:
            body["keep_alive"] = self._keep_alive
        if self._template or isinstance(request.prompt, str):
            path = "/api/generate"
            body |= {"raw": True, "prompt": await self.render(request.prompt) + request.prefill}
        else:
            path = "/api/chat"
            body["messages"] = format_messages(to_chat_prompt(request.prompt).messages, json_arguments=False)
        if request.schema is not None:
            body["format"] = dict(request.schema)
        if request.top_logprobs:
            body |= {"logprobs": True, "top_logprobs": min(request.top_logprobs, _MAX_TOP_LOGPROBS)}

        last_event, previous_text, repeat_count, chunk_count = None, "", 0, 0
        try:
            async with aclosing(self._endpoint.events(path, body)) as events:
                with self._endpoint.check_response():
                    async for event in events:
                        text = parse_content(
                            event.get("response") or (event.get("message") or {}).get("content")
                        )
                        if text or event.get("logprobs"):
                            yield Chunk(text, parse_tokens(event.get("logprobs")))
                        repeat_count = repeat_count + 1 if text.strip() == previous_text else 1
                        previous_text, chunk_count = text.strip(), chunk_count + 1
                        last_event = event if event.get("done") else last_event
        except RefusedError as error:
            if _REPEAT_ERROR not in str(error):
                raise
            repeat_count = _REPEAT_LIMIT
        if last_event is None and repeat_count >= _REPEAT_LIMIT:
            yield Chunk(finish="length", usage=Usage(completion_tokens=chunk_count))
        elif last_event and last_event.get("done_reason", "stop") in ("stop", "length"):
            finish = last_event.get("done_reason")
            yield Chunk("", (), finish or "stop", _parse_usage(last_event), stop_confirmed=finish is not None)
        else:
            raise self._endpoint.make_incomplete_error()

    async def chat_natively(
        self, messages: Sequence[Message], tools: Sequence[str], max_tokens: int
    ) -> tuple[Message, Usage]:
        await self.describe()
        prompt = ChatPrompt(tuple(messages), tuple(tools))
        response = await self._endpoint.json("/api/chat", self._build_chat_body(prompt, max_tokens))
        with self._endpoint.check_response():
            return parse_message(response["message"]), _parse_usage(response)

    def _build_body(self, **options: Any) -> dict[str, Any]:
        # A change of `num_ctx` or `shift` reloads the model, so every request has the same.
        options = {**self._options, **options, "num_ctx": self._context}
        body = {"model": self._name, "truncate": False, "shift": False, "think": False}
        return body | {"options": {key: value for key, value in options.items() if value is not None}}

    def _build_chat_body(self, prompt: ChatPrompt, max_tokens: int) -> dict[str, Any]:
        return self._build_body(num_predict=max_tokens, temperature=0) | {
            "messages": format_messages(prompt.messages, json_arguments=False),
            "tools": format_tools(prompt.tools),
            "think": prompt.think and "thinking" in self._metadata.capabilities,
            "stream": False,
        }

    async def _apply_template(self, prompt: ChatPrompt) -> str:
        """Return "" if this server cannot render without generating."""
        body = self._build_chat_body(prompt, 1) | {"_debug_render_only": True}
        response = await self._endpoint.json("/api/chat", body)
        text = (response.get("_debug_info") or {}).get("rendered_template", "")
        return str(text).removeprefix(self._metadata.added_bos)

    async def _fetch_info(self) -> ModelInfo:
        shown, metadata = await self._show_model(), self._metadata
        metadata.capabilities = shown.get("capabilities") or ["completion"]
        if "completion" not in metadata.capabilities:
            raise ModelError(f"The Ollama model {self._name!r} does not generate text. Choose another.")
        parameters = re.findall(r"^(\w+) +(.*)$", shown.get("parameters") or "", re.MULTILINE)
        metadata.stops = tuple(_unquote(value) for key, value in parameters if key == "stop")
        metadata.default_context = int(float(dict(parameters).get("num_ctx", 0))) or None
        facts = shown.get("model_info") or {}
        architecture, tokens = facts.get("general.architecture", ""), facts.get("tokenizer.ggml.tokens") or []
        special = classify_tokens(enumerate(tokens), facts.get("tokenizer.ggml.token_type") or [])
        if facts.get("tokenizer.ggml.add_bos_token", facts.get("tokenizer.ggml.pre") == "lfm2"):
            metadata.added_bos = special.control.get(facts.get("tokenizer.ggml.bos_token_id", -1), "")
        trained_length = facts.get(f"{architecture}.context_length")
        await self._select_context(trained_length)

        # Only a rendering shows whether there is a template, since some are built into the server.
        rendered = await self._apply_template(_PROBE)
        is_chat = rendered.strip() != _PROBE.messages[0].content
        template = ChatTemplate(self._apply_template)
        if rendered and is_chat:
            source = shown.get("template") or ""
            if "thinking" in metadata.capabilities:  # A built-in renderer has no source to show its markers.
                source += "".join([*special.control.values(), *special.user_defined.values()])
            template = await ChatTemplate.probe(
                self._apply_template, source, tools="tools" in metadata.capabilities
            )
            if any(
                token in template.call_text
                for token in special.control.values()
                if template.is_output_marker(token)
            ):
                template.native_tools &= await self._fetch_version() < _FIRST_LLAMA_SERVER_RELEASE
        elif not is_chat:
            self._warn_if_template_is_lost(
                shown, special.control.get(facts.get("tokenizer.ggml.eos_token_id", -1), "")
            )
        metadata.template = template if rendered else None
        info = ModelInfo(
            name=f"ollama:{self._name}",
            window=trained_length,
            chat=is_chat,
            prefill=bool(rendered),
            schema=True,
            logprobs=True,
            architecture=architecture,
            parameters=facts.get("general.parameter_count"),
            vocabulary=len(tokens) or facts.get(f"{architecture}.vocab_size"),
            control_tokens=tuple(special.control.values()),
        )
        return template.extend_info(info, special.user_defined.values())

    async def _select_context(self, trained_length: int | None) -> None:
        """Use the caller's window, or the model's `num_ctx`, or the server's if it exceeds our default."""
        metadata = self._metadata
        if not self._context and not metadata.default_context:
            server_context = 0
            if trained_length is None or trained_length > DEFAULT_CONTEXT:
                server_context = await self._fetch_loaded_context()
                if not server_context:  # No route reports the server's default until it has loaded a model.
                    await self._apply_template(_PROBE)
                    server_context = await self._fetch_loaded_context()
            metadata.default_context = max(server_context, DEFAULT_CONTEXT)
        context = self._context or metadata.default_context or DEFAULT_CONTEXT
        self._context = min(context, trained_length or context)

    async def _fetch_loaded_context(self) -> int:
        """Return the window that the model is loaded with, or 0 if it is not loaded."""
        names = (self._name.lower(), f"{self._name.lower()}:latest")
        with suppress(RefusedError):
            for entry in (await self._endpoint.json("/api/ps")).get("models") or ():
                if entry["name"].lower() in names:
                    return int(entry.get("context_length") or 0)
        return 0

    async def _fetch_version(self) -> tuple[int, ...]:
        with suppress(RefusedError):
            version = (await self._endpoint.json("/api/version"))["version"]
            return tuple(map(int, re.findall(r"\d+", version)))
        return ()

    async def _show_model(self) -> Any:
        try:
            return await self._endpoint.json("/api/show", {"model": self._name, "verbose": True})
        except ModelNotFoundError:
            raise ModelNotFoundError(
                f"Ollama has no model {self._name!r}. Get it with `ollama pull {self._name}`. "
                f"Installed: {await self._list_installed()}."
            ) from None

    async def _list_installed(self) -> str:
        import ollama

        try:
            client = ollama.Client(self._endpoint.url, timeout=5, trust_env=not self._endpoint.is_local)
            listed = await in_thread(client.list)
        except Exception:  # The list is only a hint, so its failure must not replace the caller's error.
            return "see `ollama list`"
        return ", ".join(str(entry.model) for entry in listed.models) or "none"

    def _warn_if_template_is_lost(self, shown: Mapping[str, Any], eos_token: str) -> None:
        paths = re.findall(r"^FROM (.+)$", shown.get("modelfile") or "", re.MULTILINE)
        if (self._endpoint.is_local and any(map(has_chat_template, paths))) or is_chat_model(
            self._name, eos_token
        ):
            warnings.warn(
                f"The Ollama model {self._name!r} is a chat model with no chat template, so it is prompted "
                "as a base model and will answer badly. Create it again from a Modelfile with a TEMPLATE "
                '(see "Importing a GGUF file" in agentkit\'s docs/models.md), or use `ollama pull`.',
                stacklevel=1,
            )


def _parse_usage(event: Mapping[str, Any]) -> Usage:
    keys = ("prompt_eval_count", "eval_count", "prompt_eval_cached_count")
    return Usage(*(event.get(key) or 0 for key in keys))


def _unquote(value: str) -> str:
    try:
        return str(json.loads(value))
    except ValueError:
        return value.strip('"')
