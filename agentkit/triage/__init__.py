"""A support agent on local files, built on the public API as a template for real ones."""

from agentkit.triage.agent import triage_agent

__all__ = ["triage_agent"]
