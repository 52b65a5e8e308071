"""A web page on which to talk to an agent, approve its calls and browse its runs."""

from agentkit.ui.app import create_app

__all__ = ["create_app"]
