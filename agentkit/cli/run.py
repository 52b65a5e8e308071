"""`agentkit run`."""

import sys
from typing import Any

import click

from agentkit.cli import options
from agentkit.cli.display import print_run_and_exit


@click.command("run")
@click.argument("task")
@options.tools
@options.allow
@click.option(
    "--tool-choice", default="auto", metavar="CHOICE", help="auto, none, required or a tool's name."
)
@options.output_schema
@options.as_json
@options.session
def command(task: str, tool_choice: str, as_json: bool, quiet: bool, **agent_options: Any) -> None:
    """Give a model one task, with tools. A TASK of - is read from stdin.

    Steps go to stderr and the answer to stdout. Exits with 0 given an answer, 1 without, 2 on misuse.

    \b
    Example:
      agentkit run "What is 47 * 89 + 12?" --tools calc
    """
    if task == "-":
        task = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    agent = options.make_agent(**agent_options)
    print_run_and_exit(agent.stream(task, tool_choice=tool_choice), as_json=as_json, quiet=quiet)
