"""Reliable tool calling for language models that have none."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from agentkit.errors import AgentkitError, ContextError, ModelError, ToolError, UsageError
from agentkit.messages import Approval, Call, Correction, Decision, Message, Result, Run, Usage

if TYPE_CHECKING:
    from agentkit.extraction import Extractor, extract
    from agentkit.loop.agent import Agent
    from agentkit.loop.approvers import ask_in_terminal, defer
    from agentkit.loop.policy import Context, Policy, RateLimit
    from agentkit.runs.store import Store
    from agentkit.tools import Caller, Tool, Toolbox, tool

__all__ = [
    "Agent",
    "AgentkitError",
    "Approval",
    "Call",
    "Caller",
    "Context",
    "ContextError",
    "Correction",
    "Decision",
    "Extractor",
    "Message",
    "ModelError",
    "Policy",
    "RateLimit",
    "Result",
    "Run",
    "Store",
    "Tool",
    "ToolError",
    "Toolbox",
    "Usage",
    "UsageError",
    "ask_in_terminal",
    "defer",
    "extract",
    "tool",
]

# Loaded on first use, so that `agentkit --help` and the extractor alone do not pay for the loop.
_MODULE_BY_NAME = {
    "Agent": "loop.agent",
    "Caller": "tools",
    "Context": "loop.policy",
    "Extractor": "extraction",
    "Policy": "loop.policy",
    "RateLimit": "loop.policy",
    "Store": "runs.store",
    "Tool": "tools",
    "Toolbox": "tools",
    "ask_in_terminal": "loop.approvers",
    "defer": "loop.approvers",
    "extract": "extraction",
    "tool": "tools",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module 'agentkit' has no attribute {name!r}")
        return getattr(import_module(f"agentkit.{_MODULE_BY_NAME[name]}"), name)
