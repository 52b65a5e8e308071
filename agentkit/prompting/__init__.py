"""Conversation to prompt. The words themselves are in `prompts/`."""

from agentkit.prompting.wording import describe_correction, say

__all__ = ["describe_correction", "say"]
