"""The client for llama-server, whether it runs elsewhere or in this process."""

import asyncio
import os
import re
import time
import warnings
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from itertools import takewhile
from typing import Any
from urllib.parse import quote

from agentkit.errors import ModelBusyError, ModelError, ModelNotFoundError
from agentkit.messages import Finish, Message, Usage
from agentkit.models.base import (
    ChatPrompt,
    Chunk,
    ModelInfo,
    PromptInput,
    Request,
    shared_start,
    to_chat_prompt,
)
from agentkit.models.header import read_header
from agentkit.models.http import Endpoint
from agentkit.models.native import request_chat_completion
from agentkit.models.templates import ChatTemplate
from agentkit.models.vocabulary import fetch_special_tokens, is_chat_model
from agentkit.models.wire import format_chat_prompt, parse_tokens

_LOAD_TIMEOUT = 300
_MIN_PRIMED_CHARACTERS = 1000  # A shorter prefix is read in about the time that priming it takes.
_MAX_PRIMED_PREFIXES = 64
# The server substitutes this template for a missing one, and does not report that.
_FALLBACK_TEMPLATE = (
    "{%-formessageinmessages-%}{{-'<|im_start|>'+message.role+''+message.content+'<|im_end|>'-}}"
    "{%-endfor-%}{%-ifadd_generation_prompt-%}{{-'<|im_start|>assistant'-}}{%-endif-%}"
)


class LlamaServer:
    """`model` selects a model of a server in router mode. `name` replaces the server's in `ModelInfo`."""

    def __init__(
        self, endpoint: Endpoint, context: int | None = None, name: str | None = None, *, model: str = ""
    ) -> None:
        self.endpoint = endpoint
        self._context, self._name, self._model = context, name, model
        self._info: ModelInfo | None = None
        self._template = ChatTemplate(self._apply_template)
        self._special_tokens: dict[int, str] = {}
        self._output_markers: dict[int, str] = {}
        self._needs_priming = False
        self._primed_prefixes: set[int] = set()

    @classmethod
    def from_url(cls, url: str, context: int | None = None, model: str = "") -> LlamaServer:
        url = (url if "://" in url else f"http://{url}").rstrip("/").removesuffix("/v1")
        advice = "Check that it is running, and its port."
        endpoint = Endpoint(url, "llama-server", advice, key=os.environ.get("AGENTKIT_API_KEY"))
        return cls(endpoint, context, model=model)

    async def describe(self) -> ModelInfo:
        if self._info is None:
            with self.endpoint.check_response():
                self._info = await self._fetch_info()
        return self._info

    async def render(self, prompt: PromptInput) -> str:
        await self.describe()
        return await self._template.render(prompt)

    async def render_prefix(self, prompt: PromptInput, length: int) -> str:
        """Return the text of the tools and the first `length` messages, or characters of raw text."""
        if isinstance(prompt, str):
            return prompt[:length]
        return shared_start(await self.render(truncate_prompt(prompt, length)), await self.render(prompt))

    async def count_tokens(self, text: str) -> int:
        await self.describe()
        return len((await self.endpoint.json("/tokenize", {"content": text, "add_special": True}))["tokens"])

    async def generate(self, request: Request, *, prime: bool = True) -> AsyncGenerator[Chunk]:
        body = await self.prepare_request(request, prime=prime)
        last_event = None
        async with aclosing(self.endpoint.events("/completion", body)) as events:
            with self.endpoint.check_response():
                async for event in events:
                    if event.get("stop"):
                        last_event = event
                    elif event.get("content") or event.get("completion_probabilities"):
                        tokens = parse_tokens(event.get("completion_probabilities"), self._output_markers)
                        yield Chunk(event.get("content") or "", tokens, None, _parse_usage(event))
        if last_event is None or last_event.get("stop_type") == "none":
            raise self.endpoint.make_incomplete_error()
        finish: Finish = "length" if last_event.get("stop_type") == "limit" else "stop"
        yield Chunk(last_event.get("content") or "", (), finish, _parse_usage(last_event))

    async def prepare_request(self, request: Request, *, prime: bool = True) -> dict[str, Any]:
        """Return the body for a completion route, after priming the prompt's prefix if that is needed."""
        prompt, stops = await self.render(request.prompt), self._template.get_stops(request)
        if prime and self._needs_priming:
            await self._prime_prefix(request)
        # A stop string is matched against the output text, so its control tokens must be part of that.
        in_stops = [token for token in self._special_tokens.values() if any(token in stop for stop in stops)]
        body: dict[str, Any] = {
            "prompt": prompt + request.prefill,
            "stream": True,
            "cache_prompt": True,
            "timings_per_token": True,  # So that a stream that is closed early has its usage too.
            "n_predict": request.max_tokens,
            "temperature": request.temperature,
            **request.sampling,
            "repeat_penalty": 1.0,
            "stop": stops,
            "n_probs": request.top_logprobs,
            "preserved_tokens": [*self._output_markers.values(), *in_stops],
        }
        if request.grammar is not None:
            body["grammar"] = request.grammar
        elif request.schema is not None:
            body["json_schema"] = dict(request.schema)
        return body

    @property
    def output_markers(self) -> dict[int, str]:
        """The control tokens that are kept in the output text, by ID."""
        return self._output_markers

    async def chat_natively(
        self, messages: Sequence[Message], tools: Sequence[str], max_tokens: int
    ) -> tuple[Message, Usage]:
        await self.describe()
        prompt = ChatPrompt(tuple(messages), tuple(tools))
        return await request_chat_completion(self.endpoint, "/v1/chat/completions", prompt, max_tokens)

    async def _apply_template(self, prompt: ChatPrompt) -> str:
        response = await self.endpoint.json("/apply-template", format_chat_prompt(prompt))
        with self.endpoint.check_response():
            return str(response["prompt"])

    async def _prime_prefix(self, request: Request) -> None:
        """Process the shared prefix alone, once.

        A recurrent model reuses a prompt only from a checkpoint, and the server saves one at a prompt's end.
        """
        length = request.fixed
        if not isinstance(request.prompt, str):
            messages = to_chat_prompt(request.prompt).messages
            length = length or len(list(takewhile(lambda message: message.role == "system", messages)))
        key = hash(truncate_prompt(request.prompt, length))
        if key in self._primed_prefixes:
            return
        if len(self._primed_prefixes) >= _MAX_PRIMED_PREFIXES:
            self._primed_prefixes.clear()
        self._primed_prefixes.add(key)
        prefix = await self.render_prefix(request.prompt, length)
        if len(prefix) >= _MIN_PRIMED_CHARACTERS:
            await self.endpoint.json("/completion", {"prompt": prefix, "n_predict": 1, "cache_prompt": True})

    async def _fetch_info(self) -> ModelInfo:
        props = await self._wait_for_props("/props")
        if props.get("role") == "router":
            model_id = await self._select_router_model()
            self.endpoint.default_fields = {"model": model_id}
            props = await self._wait_for_props(f"/props?model={quote(model_id, safe='')}")
            model = next(entry for entry in await self._list_models() if entry["id"] == model_id)
        else:
            model = (await self._list_models())[0]
        meta = model["meta"]
        window = props["default_generation_settings"]["n_ctx"]
        source = props.get("chat_template", "")
        is_chat = re.sub(r"\s|\\n", "", source) not in ("", _FALLBACK_TEMPLATE)
        name = self._name or os.path.basename(model["id"])
        if is_chat:
            self._template = await ChatTemplate.probe(self._apply_template, source)
        elif is_chat_model(name, props.get("eos_token", "")):
            warnings.warn(
                f"{name} appears to be a chat model without a chat template, so it is prompted as a base "
                "model. Use a GGUF file that has one, or run llama-server with --chat-template-file.",
                stacklevel=1,
            )
        # The server reports neither the architecture nor the token types, but its file has them.
        path = props.get("model_path", "") if self.endpoint.is_local else ""
        header = read_header(path)
        self._needs_priming = header.is_recurrent or not header.architecture
        special = await fetch_special_tokens(self.endpoint, meta["n_vocab"], path)
        self._special_tokens = special.control
        self._output_markers = {
            token_id: token
            for token_id, token in special.control.items()
            if self._template.is_output_marker(token)
        }
        info = ModelInfo(
            name=name,
            window=min(window, self._context or window),
            chat=is_chat,
            prefill=True,
            grammar=True,
            schema=True,
            logprobs=True,
            architecture=header.architecture,
            parameters=meta["n_params"],
            vocabulary=meta["n_vocab"],
            control_tokens=tuple(special.control.values()),
        )
        return self._template.extend_info(info, special.user_defined.values())

    async def _list_models(self) -> Any:
        return (await self.endpoint.json("/v1/models"))["data"]

    async def _select_router_model(self) -> str:
        models = await self._list_models()
        for entry in models:
            if self._model in (entry["id"], *entry.get("aliases", ())) or (
                not self._model and len(models) == 1
            ):
                return str(entry["id"])
        names = ", ".join(entry["id"] for entry in models) or "none"
        if self._model:
            raise ModelNotFoundError(f"{self.endpoint.label} has no model {self._model!r}. It has: {names}.")
        raise ModelError(
            f"{self.endpoint.label} is a router. Choose a model with llamacpp:NAME and --base-url. "
            f"It has: {names}."
        )

    async def _wait_for_props(self, path: str) -> Any:
        """The server answers 503 while it loads the model."""
        deadline = time.monotonic() + _LOAD_TIMEOUT
        while True:
            try:
                return await self.endpoint.json(path)
            except ModelBusyError as error:
                if error.status != 503 or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(0.1)


def truncate_prompt(prompt: PromptInput, length: int) -> PromptInput:
    """Return the first `length` characters, or the first `length` messages and an empty user message."""
    if isinstance(prompt, str):
        return prompt[:length]
    chat = to_chat_prompt(prompt)
    return replace(chat, messages=(*chat.messages[:length], Message("user", "")))


def _parse_usage(event: dict[str, Any]) -> Usage:
    cached = max(0, event.get("timings", {}).get("cache_n", 0))
    return Usage(event.get("tokens_evaluated", 0), event.get("tokens_predicted", 0), cached)
