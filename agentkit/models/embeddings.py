"""Sentence embeddings and text classification, from one multilingual encoder that loads on first use."""

import hashlib
import json
import os
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.resources import files
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentkit.errors import ModelError
from agentkit.paths import cache_dir
from agentkit.threads import Worker

if TYPE_CHECKING:
    from agentkit.models.encoder import Encoder, Vectors

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MAX_TEXT_CHARS = 800  # The encoder reads 128 tokens.
_BATCH_SIZE = 8  # A cancelled turn, and any other turn, waits for one batch at most.
_CACHE_BYTES = 64 << 20
_MIN_STORED_TEXTS = 24  # Fewer are encoded about as quickly as they are read from disk.
_MAX_STORED_FILES = 32


@dataclass(frozen=True, slots=True)
class Embedding:
    vectors: Vectors
    """Unit vectors: the whole text first, then each token."""
    logits: dict[str, float]
    """The log-odds of each class in prompts/guidance/classifiers.yaml."""

    def get_similarity(self, other: Embedding) -> float:
        return float(self.vectors[0] @ other.vectors[0])

    def get_coverage(self, *others: Embedding) -> float:
        """Return the mean, over this text's tokens, of the similarity to the nearest token in `others`."""
        import numpy as np

        return float(np.hstack([self.vectors[1:] @ other.vectors[1:].T for other in others]).max(1).mean())


class EmbeddingModel:
    """Encodes on its own thread. The cache is keyed by digest, so it holds no text."""

    def __init__(self) -> None:
        self._worker = Worker()
        self._cache: dict[bytes, Embedding] = {}
        self._cache_bytes = 0

    def preload(self) -> Future[object]:
        """Start loading, so that it overlaps with other waits."""
        return self._worker.submit(lambda: self.encoder)

    async def embed(self, texts: Sequence[str], *, persist: bool = False) -> list[Embedding]:
        """With `persist`, which is for tool definitions and examples, a long list is also cached on disk."""
        by_key = {_get_digest(text): text[:_MAX_TEXT_CHARS] for text in texts}
        found = {key: embedding for key in by_key if (embedding := self._cache.get(key))}
        missing = [key for key in by_key if key not in found]
        path = None
        if persist and len(missing) >= _MIN_STORED_TEXTS:
            digest = hashlib.sha256(b"".join([_get_classifier_digest(), *by_key])).hexdigest()[:32]
            path = cache_dir() / "embeddings" / f"{digest}.safetensors"
            if stored := await self._worker.run(partial(self._load_file, path)):
                return [stored[_get_digest(text)] for text in texts]
        for keys in batched(missing, _BATCH_SIZE, strict=False):
            found |= await self._worker.run(partial(self._embed_batch, {key: by_key[key] for key in keys}))
        if path:
            await self._worker.run(partial(_save_file, path, found))
        return [found[_get_digest(text)] for text in texts]

    @cached_property
    def encoder(self) -> Encoder:
        from agentkit.models.encoder import FILES, Encoder
        from agentkit.models.hub import fetch

        try:
            return Encoder(fetch(ENCODER, FILES))
        except ModelError as error:
            raise ModelError(
                f"{error} Guidance needs this encoder; `--guidance off` does without."
            ) from error

    def _embed_batch(self, texts: dict[bytes, str]) -> dict[bytes, Embedding]:
        embeddings = {}
        for key, (vectors, features) in zip(texts, self.encoder.encode(list(texts.values())), strict=True):
            logits = {name: float(features @ w[:-1] + w[-1]) for name, w in _load_classifiers().items()}
            embeddings[key] = Embedding(vectors, logits)
        return self._add_to_cache(embeddings)

    def _load_file(self, path: Path) -> dict[bytes, Embedding]:
        from safetensors import SafetensorError, safe_open

        with suppress(OSError, SafetensorError):
            file: Any = safe_open(path, "numpy")
            logits = file.metadata()
            return self._add_to_cache(
                {
                    bytes.fromhex(key): Embedding(file.get_tensor(key), json.loads(logits[key]))
                    for key in logits
                }
            )
        return {}

    def _add_to_cache(self, embeddings: dict[bytes, Embedding]) -> dict[bytes, Embedding]:
        for key, embedding in embeddings.items():
            if self._cache.setdefault(key, embedding) is embedding:
                self._cache_bytes += embedding.vectors.nbytes
        while self._cache_bytes > _CACHE_BYTES:
            self._cache_bytes -= self._cache.pop(next(iter(self._cache))).vectors.nbytes
        return embeddings


get_embedding_model = cache(EmbeddingModel)


def _get_digest(text: str) -> bytes:
    return hashlib.blake2b(text[:_MAX_TEXT_CHARS].encode(errors="replace"), digest_size=16).digest()


def _read_classifier_file() -> bytes:
    return files("agentkit.prompts").joinpath("guidance/classifiers.safetensors").read_bytes()


@cache
def _get_classifier_digest() -> bytes:
    return hashlib.sha256(_read_classifier_file()).digest()


@cache
def _load_classifiers() -> dict[str, Vectors]:
    """Return the weights of each class, with its bias last."""
    from safetensors.numpy import load

    return load(_read_classifier_file())


def _save_file(path: Path, embeddings: dict[bytes, Embedding]) -> None:
    from safetensors.numpy import save

    tensors = {key.hex(): embedding.vectors for key, embedding in embeddings.items()}
    logits = {key.hex(): json.dumps(embedding.logits) for key, embedding in embeddings.items()}
    with suppress(OSError):  # The file is only a cache.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        temporary = path.with_suffix(f".{os.getpid()}.partial")
        temporary.write_bytes(save(tensors, logits))
        temporary.replace(path)
        for oldest in sorted(path.parent.iterdir(), key=lambda file: file.stat().st_mtime)[
            :-_MAX_STORED_FILES
        ]:
            oldest.unlink()
