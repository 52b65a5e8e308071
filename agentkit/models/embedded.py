"""The embedded runtime: llama-server inside this process, loaded on first use."""

import asyncio
import os
import secrets
import sys
import threading
from collections.abc import AsyncGenerator, Sequence
from concurrent.futures import Future
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentkit.errors import ModelError, UsageError
from agentkit.messages import Message, Usage
from agentkit.models.base import DEFAULT_CONTEXT, Chunk, ModelInfo, PromptInput, Request
from agentkit.models.header import read_header
from agentkit.models.http import Endpoint
from agentkit.models.hub import find_gguf
from agentkit.models.llamacpp import LlamaServer
from agentkit.models.prefixes import Prefixes
from agentkit.threads import Worker

_MIN_PROMPT_CACHE_MIB = 512
_MAX_LOADED_MODELS = 2


@dataclass(frozen=True, slots=True)
class _Runtime:
    server: Any  # It stops when it is freed.
    client: LlamaServer
    prefixes: Prefixes


_Key = tuple[str, int | None, int]
_loaded: dict[_Key, Future[_Runtime]] = {}
_loading = threading.Lock()


class Embedded:
    """Instances with the same settings share one loaded model, so an agent is cheap to make."""

    def __init__(self, spec: str, context: int | None = None, concurrency: int = 1) -> None:
        spec = spec if spec.startswith("hf:") else os.path.abspath(os.path.expanduser(spec))
        self._key = spec, context, concurrency
        self._runtime: _Runtime | None = None
        self.keep_prefixes = True
        """Whether the fixed part of prompts is kept on disk for the next process."""

    async def describe(self) -> ModelInfo:
        return await (await self._load()).client.describe()

    async def render(self, prompt: PromptInput) -> str:
        return await (await self._load()).client.render(prompt)

    async def generate(self, request: Request) -> AsyncGenerator[Chunk]:
        runtime = await self._load()
        fixed = request.fixed if self.keep_prefixes else 0
        async with (
            runtime.prefixes.prepare_slot(request.prompt, fixed),
            aclosing(runtime.client.generate(request, prime=not fixed)) as chunks,
        ):
            async for chunk in chunks:
                yield chunk

    async def chat_natively(
        self, messages: Sequence[Message], tools: Sequence[str], max_tokens: int
    ) -> tuple[Message, Usage]:
        runtime = await self._load()
        async with runtime.prefixes.prepare_slot("", 0):
            return await runtime.client.chat_natively(messages, tools, max_tokens)

    async def count_tokens(self, text: str) -> int:
        return await (await self._load()).client.count_tokens(text)

    async def load(self) -> None:
        """Download, convert and load the model now, instead of on first use."""
        await self._load()

    async def _load(self) -> _Runtime:
        if self._runtime is None:
            with _loading:
                future = _loaded.pop(self._key, None)
                if future is None or (future.done() and future.exception()):
                    with Worker() as worker:
                        future = worker.submit(lambda: _start_runtime(*self._key))
                _loaded[self._key] = future
                for oldest in list(_loaded)[:-_MAX_LOADED_MODELS]:
                    del _loaded[oldest]
            self._runtime = await asyncio.wrap_future(future)
        return self._runtime


def _start_runtime(spec: str, context: int | None, concurrency: int) -> _Runtime:
    try:
        import xllamacpp  # type: ignore[import-untyped]
    except ImportError as error:
        raise ModelError(
            "The embedded runtime has no build for this platform. Use --model ollama:NAME or llamacpp:URL."
        ) from error
    threads, key = _get_thread_count(), secrets.token_urlsafe()
    path = find_gguf(spec)
    header = read_header(path)
    if not header.architecture:
        raise ModelError(f"{path} is not a GGUF model file.")
    window = context or DEFAULT_CONTEXT
    window = min(window, header.trained_length or window)
    directory = Prefixes.get_directory()

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = params.warmup = params.fit_params = False
    params.verbosity = -1
    params.n_ctx, params.n_parallel = window * concurrency, concurrency
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    params.n_batch = params.n_ubatch = 256  # A cancelled request, and so Ctrl-C, waits for its batch to end.
    if sys.platform != "darwin":  # On a CPU, flash attention slows each token after a long prompt.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    # The cache holds the states of alternating prompts, and a token's state grows with the model.
    params.cache_ram_mib = max(_MIN_PROMPT_CACHE_MIB, path.stat().st_size // 2 >> 20)
    # Below this similarity, the server searches its prompt cache for a longer prefix. With several
    # slots it also moves to another slot, so the threshold is lower.
    params.slot_prompt_similarity = 0.9 if concurrency == 1 else 0.5
    params.slot_save_path = f"{directory}{os.sep}"
    try:
        server = xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelError(
            f"Cannot load {path}. It may be damaged, of an unknown architecture, or too large for memory."
        ) from error
    endpoint = Endpoint(server.listening_address, "the embedded model", "Run again.", key=key)
    client = LlamaServer(endpoint, window, spec if spec.startswith("hf:") else Path(spec).name)
    stat = path.stat()
    engine = f"{xllamacpp.__version__} {concurrency} {params.flash_attn_type}"
    identity = f"{path} {stat.st_size} {stat.st_mtime_ns} {engine}"
    return _Runtime(server, client, Prefixes(client, directory, identity))


def _get_thread_count() -> int:
    if chosen := os.environ.get("AGENTKIT_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise UsageError(f"AGENTKIT_THREADS must be a positive whole number, not {chosen!r}.")
        return int(chosen)
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Past a few, the count includes hyperthreads and slow cores, which delay the others.
    return min(cpus, max(4, cpus // 2), 16)
