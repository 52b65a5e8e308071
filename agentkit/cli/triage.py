"""`agentkit triage`."""

from typing import Any

import click

from agentkit.cli import options
from agentkit.cli.display import print_run_and_exit, run_chat_loop


@click.command("triage")
@click.argument("message", required=False)
@options.data
@options.customer
@options.as_json
@options.session
def command(
    message: str | None, customer: str | None, as_json: bool, quiet: bool, **agent_options: Any
) -> None:
    """Talk to the support agent: one MESSAGE, or without it a conversation.

    \b
    Examples:
      agentkit triage "is the api service down?"
      agentkit triage "Please refund ORD-1002" --customer ana@example.com
    """
    agent = options.make_agent(**agent_options)
    if message is None:
        run_chat_loop(agent, caller=customer, as_json=as_json, quiet=quiet)
    else:
        print_run_and_exit(agent.stream(message, caller=customer), as_json=as_json, quiet=quiet)
