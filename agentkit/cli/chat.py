"""`agentkit chat`."""

from typing import Any

import click

from agentkit.cli import options
from agentkit.cli.display import run_chat_loop


@click.command("chat")
@options.tools
@options.allow
@options.output_schema
@options.as_json
@options.session
def command(as_json: bool, quiet: bool, **agent_options: Any) -> None:
    """Hold a conversation, with tools. Each line of stdin is a message.

    \b
    Example:
      agentkit chat --tools calc --model ollama:llama3.1
    """
    run_chat_loop(options.make_agent(**agent_options), as_json=as_json, quiet=quiet)
