"""Save the engine's state for fixed prompt prefixes on disk, so that the next process starts from it."""

import asyncio
import hashlib
import secrets
import threading
import zlib
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from agentkit.errors import ModelError
from agentkit.models.base import PromptInput
from agentkit.models.llamacpp import LlamaServer, truncate_prompt
from agentkit.paths import cache_dir

_MIN_TOKENS = 32  # Fewer are processed as quickly as they are restored.
_MAX_BYTES = 1 << 30


class Prefixes:
    """The files are only a cache: if one cannot be written or read, the prompt is processed in full."""

    def __init__(self, client: LlamaServer, directory: Path, identity: str) -> None:
        self._client, self._directory, self._identity = client, directory, identity
        self._primed_keys: set[int] = set()
        self._lock = threading.Lock()
        self._active_count = 0
        self._slot_used = False
        self._priming: Future[None] | None = None

    @staticmethod
    def get_directory() -> Path:
        return cache_dir() / "prefixes"

    @asynccontextmanager
    async def prepare_slot(self, prompt: PromptInput, fixed: int) -> AsyncIterator[None]:
        """Enclose a request. If its prefix is new to this process, load that into the engine first."""
        key = hash(truncate_prompt(prompt, fixed))
        with self._lock:
            # The engine saves whatever its slot holds. So no other request, with its user's text, may be
            # under way or start until the prefix is saved.
            should_prime = fixed > 0 and key not in self._primed_keys and self._active_count == 0
            if should_prime:
                self._priming = Future()
                self._priming.set_running_or_notify_cancel()
            priming = self._priming
            self._active_count += 1
        try:
            if should_prime and priming:
                try:
                    with suppress(ModelError, OSError):
                        await self._load_prefix(prompt, fixed)
                    self._primed_keys.add(key)
                finally:
                    priming.set_result(None)
            elif priming and not priming.done():
                await asyncio.wrap_future(priming)
            self._slot_used = True
            yield
        finally:
            with self._lock:
                self._active_count -= 1

    async def _load_prefix(self, prompt: PromptInput, fixed: int) -> None:
        text = await self._client.render_prefix(prompt, fixed)
        post = self._client.endpoint.json
        # The last token may merge with what follows it.
        tokens = (await post("/tokenize", {"content": text, "add_special": True}))["tokens"][:-1]
        if len(tokens) < _MIN_TOKENS:
            return
        stem = hashlib.sha256(f"{self._identity} {tokens}".encode()).hexdigest()[:32]
        for file in self._directory.glob(f"{stem}-*.v1"):
            if file.name != _build_file_name(stem, file):  # The engine aborts the process on a damaged file.
                file.unlink(missing_ok=True)
                continue
            if self._slot_used:
                await self._process_tokens(
                    tokens[-1:]
                )  # Unlike restoring, this moves the slot to the cache in memory.
            await self._run_slot_action("restore", file)
            file.touch()
            return
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        slot = (await self._process_tokens(tokens))["id_slot"]
        partial = self._directory / f"{secrets.token_hex(8)}.partial"
        try:
            saved = await self._run_slot_action("save", partial, slot)
            if saved["n_saved"] == len(tokens) and saved["n_written"] == partial.stat().st_size:
                partial.replace(self._directory / _build_file_name(stem, partial))
        finally:
            partial.unlink(missing_ok=True)
        self._evict_oldest()

    async def _process_tokens(self, tokens: list[int]) -> Any:
        return await self._client.endpoint.json("/completion", {"prompt": tokens, "n_predict": 1})

    async def _run_slot_action(self, action: str, file: Path, slot: int = 0) -> Any:
        return await self._client.endpoint.json(f"/slots/{slot}?action={action}", {"filename": file.name})

    def _evict_oldest(self) -> None:
        total = 0
        for file in sorted(self._directory.iterdir(), key=lambda file: -file.stat().st_mtime):
            total += file.stat().st_size
            if total > _MAX_BYTES:
                file.unlink(missing_ok=True)


def _build_file_name(stem: str, file: Path) -> str:
    """Name a file by its prefix and a checksum of its contents."""
    checksum = 0
    with file.open("rb") as contents:
        while block := contents.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{stem}-{checksum:08x}.v1"
