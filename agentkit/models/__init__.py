"""Prompt in, text out: the back ends, and the names that choose among them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agentkit.errors import UsageError
from agentkit.models.base import ChatPrompt, Chunk, Model, ModelInfo, Request, Token, collect

__all__ = [
    "DEFAULT_MODEL",
    "ChatPrompt",
    "Chunk",
    "Model",
    "ModelInfo",
    "Request",
    "Token",
    "collect",
    "open_model",
]

DEFAULT_MODEL = "hf:ibm-granite/granite-4.0-350m"


def default_spec() -> str:
    """Name the model that is used when none is given."""
    return os.environ.get("AGENTKIT_MODEL") or DEFAULT_MODEL


def open_model(
    spec: str | Path | Callable[[str], Any] | Model | None = None,
    *,
    base_url: str | None = None,
    context: int | None = None,
    concurrency: int = 1,
) -> Model:
    """Choose a back end. Nothing is loaded or reached until the model is used.

    `concurrency` is how many replies the embedded runtime writes at once.
    """
    if context is not None and context < 1:
        raise UsageError(f"The context must be a positive number of tokens, not {context}.")
    if spec is None:
        spec = default_spec()
    if not isinstance(spec, str | Path):
        if isinstance(spec, Model):
            return spec
        if not callable(spec):
            raise UsageError(f"A model is a name, a path or a function, not {type(spec).__name__}.")
        from agentkit.models.function import FunctionModel

        return FunctionModel(spec, context)

    kind, colon, name = str(spec).partition(":")
    if colon and kind == "ollama":
        from agentkit.models.ollama import Ollama, connect

        if not name:
            raise UsageError("Name an Ollama model, as in ollama:llama3.1. `ollama list` shows yours.")
        return Ollama(name, connect(base_url), context)
    if colon and kind == "llamacpp":
        from agentkit.models.llamacpp import LlamaServer

        if base_url and "://" not in name:
            return LlamaServer.from_url(base_url, context, name)
        return LlamaServer.from_url(name, context)
    if colon and kind == "openai":
        from agentkit.models.openai import OpenAICompatible

        if not name or not base_url:
            raise UsageError("openai:NAME needs a name and --base-url, such as http://localhost:8000/v1.")
        return OpenAICompatible(name, base_url, context)
    if base_url:
        raise UsageError(f"A base URL goes with openai:, ollama: or llamacpp:, and the model is {spec}.")
    if kind != "hf" and isinstance(spec, str) and not _is_path(spec):
        raise UsageError(
            f"{spec!r} is no file or folder, and names no back end. Write ollama:NAME, hf:OWNER/REPO, "
            "hf:OWNER/REPO/FILE.gguf, llamacpp:URL or openai:NAME."
        )
    from agentkit.models.embedded import Embedded

    return Embedded(str(spec), context, concurrency)


def _is_path(spec: str) -> bool:
    return spec.lower().endswith(".gguf") or os.path.exists(os.path.expanduser(spec))
