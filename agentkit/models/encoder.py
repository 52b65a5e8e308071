"""A small sentence encoder (BERT, mean-pooled) in numpy: what texts mean, in any common language."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

Vectors = NDArray[np.float32]
FILES = ("config.json", "sentencepiece.bpe.model", "model.safetensors")
_MAX_TOKENS = 128  # What these encoders were trained on.
# The last layer keeps a text's topic. Its mood, tense and negation are clearer in the middle ones.
_FEATURE_LAYERS = (4, 8, 12)
_START, _END, _UNKNOWN = 0, 2, 3
_WORDS = "embeddings.word_embeddings.weight"


class Encoder:
    def __init__(self, directory: Path) -> None:
        config = json.loads((directory / "config.json").read_bytes())
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._tokenizer = SentencePieceProcessor(model_file=str(directory / "sentencepiece.bpe.model"))
        file: Any = safe_open(directory / "model.safetensors", "numpy")
        # Most of the file is the word table, of which a text needs a few rows. It stays on disk.
        self._words = file.get_slice(_WORDS)
        names = file.keys()
        self._weights: dict[str, Vectors] = {n: file.get_tensor(n) for n in names if n != _WORDS}
        self._pools = ThreadpoolController()

    def encode(self, texts: Sequence[str]) -> list[tuple[Vectors, Vectors]]:
        """Return two arrays for each text: unit vectors (the whole text, then each token), and features."""
        # Between small products, the other threads of BLAS only spin, on cores that the model needs.
        with self._pools.limit(limits=1, user_api="blas"):
            return self._encode([self._tokenize(text) for text in texts])

    def _encode(self, encoded: list[list[int]]) -> list[tuple[Vectors, Vectors]]:
        ends = np.cumsum([len(ids) for ids in encoded])[:-1]
        # All texts share each matrix product; only attention looks at them one by one.
        x = np.concatenate([self._words[i : i + 1] for ids in encoded for i in ids])
        x += self._weights["embeddings.position_embeddings.weight"][
            [p for i in encoded for p in range(len(i))]
        ]
        x = self._normalize(x + self._weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
        pooled: list[list[Vectors]] = [[] for _ in encoded]
        for index in range(self._layers):
            layer = f"encoder.layer.{index}"
            parts = (
                np.split(self._apply_linear(x, f"{layer}.attention.self.{p}"), ends)
                for p in ("query", "key", "value")
            )
            mixed = np.concatenate([self._attend(*one) for one in zip(*parts, strict=True)])
            x = self._normalize(
                x + self._apply_linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output"
            )
            wide = self._apply_linear(x, f"{layer}.intermediate.dense")
            wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU
            x = self._normalize(x + self._apply_linear(wide, f"{layer}.output.dense"), f"{layer}.output")
            if index + 1 in _FEATURE_LAYERS:
                for features, states in zip(pooled, np.split(x, ends), strict=True):
                    features += [states.mean(0), states.max(0), states[0], states[1], states[-2]]
        # The first and last token of a text are markers, which count only towards the whole.
        rows = (np.vstack([one.mean(0), one[1:-1] if len(one) > 2 else one]) for one in np.split(x, ends))
        units = (one / np.linalg.norm(one, axis=1, keepdims=True) for one in rows)
        return list(zip(units, map(np.concatenate, pooled), strict=True))

    def _tokenize(self, text: str) -> list[int]:
        """XLM-R numbers each piece one higher than SentencePiece does, where 0 is the unknown one."""
        pieces = self._tokenizer.encode(text.encode(errors="replace"))[: _MAX_TOKENS - 2]
        return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]

    def _apply_linear(self, x: Vectors, name: str) -> Vectors:
        y: Vectors = x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return y

    def _normalize(self, x: Vectors, name: str) -> Vectors:
        y: Vectors = x - x.mean(-1, keepdims=True)
        y /= np.sqrt((y * y).mean(-1, keepdims=True) + 1e-12)
        y *= self._weights[f"{name}.LayerNorm.weight"]
        y += self._weights[f"{name}.LayerNorm.bias"]
        return y

    def _attend(self, query: Vectors, key: Vectors, value: Vectors) -> Vectors:
        q, k, v = (part.reshape(len(part), self._heads, -1).swapaxes(0, 1) for part in (query, key, value))
        scores = q @ k.swapaxes(1, 2) / q.shape[-1] ** 0.5
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Vectors = weights / weights.sum(-1, keepdims=True) @ v
        return mixed.swapaxes(0, 1).reshape(len(query), -1)
