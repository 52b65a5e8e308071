"""The proxy: tool calling for OpenAI, Ollama and Anthropic clients, on models that have none."""

from agentkit.server.app import Proxy
from agentkit.server.config import Limits

__all__ = ["Limits", "Proxy"]
