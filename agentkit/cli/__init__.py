"""The `agentkit` command. Each subcommand is `command` in the module of its name, imported when used."""

import sys
from importlib import import_module
from typing import Any

import click

from agentkit.errors import AgentkitError, UsageError

COMMANDS = {
    "run": "Give a model one task, with tools.",
    "chat": "Hold a conversation, with tools.",
    "extract": "Find, repair and validate the calls in a reply.",
    "prompts": "List, show and copy prompt templates.",
    "eval": "Score models, prompts and guidance on a suite.",
    "tune": "Find and save the best profile for a model.",
    "serve": "Give OpenAI, Ollama and Anthropic clients tool calling.",
    "triage": "Talk to the support agent.",
    "ui": "Watch, approve and browse runs in a web page.",
    "runs": "List, show, export, replay and delete recorded runs.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"agentkit.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one.
        except (AgentkitError, OSError) as error:
            from agentkit.cli.terminal import printable

            click.echo(f"Error: {printable(str(error))}", err=True)
            sys.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Run the command again to retry.", err=True)
            sys.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agentkit")
def main() -> None:
    """Reliable tool calling for language models that have none.

    \b
    Example:
      agentkit run "What is 47 * 89 + 12?" --tools calc
    """
