"""The models that the proxy serves. A request selects one, and can never add one."""

import time
from datetime import datetime
from functools import lru_cache

from agentkit.errors import ModelNotFoundError
from agentkit.models import Model, ModelInfo
from agentkit.models.http import Endpoint
from agentkit.models.ollama import Ollama
from agentkit.server.errors import InvalidFieldError
from agentkit.server.fields import JSONObject
from agentkit.server.ollama_chat import get_timestamp
from agentkit.server.protocol import ModelOptions

_OLLAMA_VERSION = "0.24.0"  # The release whose API is implemented. Clients enable features by it.
_TAGS_TTL_SECONDS = 2


class SingleModelCatalog:
    """One model, which serves every model name."""

    def __init__(self, model: Model) -> None:
        self._model, self._start_timestamp = model, get_timestamp()

    async def check_ready(self) -> ModelInfo:
        return await self._model.describe()

    async def select_model(self, name: str, options: ModelOptions) -> Model:
        return _apply_options(self._model, options) if isinstance(self._model, Ollama) else self._model

    async def load_model(self, name: str, options: ModelOptions) -> str:
        """Return Ollama's `done_reason`."""
        await (await self.select_model(name, options)).describe()
        return "load"

    async def get_version(self) -> str:
        return _OLLAMA_VERSION

    async def list_tags(self) -> list[JSONObject]:
        name = (await self._model.describe()).name.removeprefix("ollama:").removeprefix("openai:")
        description = await self.show_model(name, False)
        fields = {key: description[key] for key in ("modified_at", "details", "capabilities")}
        return [{"name": name, "model": name, "size": 0, "digest": "0" * 64, **fields}]

    async def show_model(self, name: str, verbose: bool) -> JSONObject:
        info = await self._model.describe()
        family = info.architecture or "unknown"
        metadata = {
            "general.architecture": family,
            "general.parameter_count": info.parameters,
            f"{family}.context_length": info.window,
        }
        size = f"{info.parameters / 1e9:.2f}B" if info.parameters else ""
        details = {"family": family, "families": [family], "parameter_size": size}
        return {
            "modified_at": self._start_timestamp,
            "template": "",
            "details": {"parent_model": "", "format": "", "quantization_level": "", **details},
            "model_info": {key: value for key, value in metadata.items() if value is not None},
            "capabilities": ["completion", "tools", *(["thinking"] if info.reasoning_markers else [])],
        }


class OllamaCatalog:
    """The models installed in an Ollama server, except those that it relays to another host."""

    def __init__(self, endpoint: Endpoint, context: int | None) -> None:
        self.endpoint = endpoint
        self._entries: dict[str, JSONObject] = {}
        self._refresh_time = -float("inf")
        # The digest is in the cache key, since a name can be reassigned to another model.
        self._open_model = lru_cache(64)(lambda name, digest: Ollama(name, endpoint, context))

    async def check_ready(self) -> None:
        await self.get_version()

    async def select_model(self, name: str, options: ModelOptions) -> Model:
        entry = await self.find_entry(name)
        return _apply_options(self._open_model(entry["name"], entry.get("digest")), options)

    async def load_model(self, name: str, options: ModelOptions) -> str:
        """Return Ollama's `done_reason`, which is "unload" for a `keep_alive` of zero."""
        model = await self.select_model(name, options)
        if options.keep_alive not in (0, "0", "0s", "0m"):
            await model.describe()
            return "load"
        body = {"model": (await self.find_entry(name))["name"], "keep_alive": 0, "stream": False}
        await self.endpoint.json("/api/chat", body)
        return "unload"

    async def get_version(self) -> str:
        return str((await self.endpoint.json("/api/version")).get("version", _OLLAMA_VERSION))

    async def list_tags(self) -> list[JSONObject]:
        entries = (await self.endpoint.json("/api/tags")).get("models") or []
        local_entries = [_update_capabilities(entry) for entry in entries if not entry.get("remote_host")]
        self._entries = {entry["name"].lower(): entry for entry in local_entries}
        self._refresh_time = time.monotonic()
        return local_entries

    async def show_model(self, name: str, verbose: bool) -> JSONObject:
        body = {"model": (await self.find_entry(name))["name"], "verbose": verbose}
        return _update_capabilities(await self.endpoint.json("/api/show", body))

    async def find_entry(self, name: str) -> JSONObject:
        if not name:
            raise InvalidFieldError("model", "is required")
        if time.monotonic() - self._refresh_time > _TAGS_TTL_SECONDS or not self._get_cached_entry(name):
            await self.list_tags()
        if entry := self._get_cached_entry(name):
            return entry
        raise ModelNotFoundError(f"model {name[:200]!r} not found. `ollama list` shows the installed ones.")

    def _get_cached_entry(self, name: str) -> JSONObject | None:
        return self._entries.get(name.lower()) or self._entries.get(f"{name.lower()}:latest")


def format_model_entry(name: str, entry: JSONObject) -> JSONObject:
    """Format an entry of /v1/models for both OpenAI's and Anthropic's clients, whose fields are disjoint."""
    timestamp = entry.get("modified_at") or "1970-01-01T00:00:00Z"
    openai_fields = {"object": "model", "created": int(datetime.fromisoformat(timestamp).timestamp())}
    anthropic_fields = {"type": "model", "display_name": name, "created_at": timestamp}
    return {"id": name, "owned_by": "agentkit", **openai_fields, **anthropic_fields}


@lru_cache(64)  # Each copy determines its window once, which costs requests.
def _apply_options(model: Ollama, options: ModelOptions) -> Ollama:
    return (
        model if options == ModelOptions() else model.with_options(dict(options.options), options.keep_alive)
    )


def _update_capabilities(entry: JSONObject) -> JSONObject:
    """List the capabilities through the proxy: tools for a model that writes text, and never vision."""
    names = [name for name in entry.get("capabilities") or ["completion"] if name not in ("tools", "vision")]
    return entry | {"capabilities": [*names, "tools"] if "completion" in names else names}
