"""`agentkit prompts`."""

import json
from pathlib import Path

import click

from agentkit.cli.terminal import printable
from agentkit.errors import UsageError
from agentkit.prompting.template import builtin_prompts, load_prompt, prompt_source


@click.group("prompts")
def command() -> None:
    """List, show and copy prompt templates.

    \b
    Example:
      agentkit prompts copy default mine.md
      agentkit run "What is 6 * 7?" --tools calc --prompt mine.md
    """


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
def list_prompts(as_json: bool) -> None:
    """List the built-in prompts."""
    rows = [{"name": name, "description": load_prompt(name).description} for name in builtin_prompts()]
    click.echo(
        json.dumps(rows) if as_json else "\n".join("{name:<10} {description}".format(**r) for r in rows)
    )


@command.command("show")
@click.argument("prompt")
def show_prompt(prompt: str) -> None:
    """Check and print a prompt, given by name or path."""
    load_prompt(prompt)
    click.echo(printable(prompt_source(prompt)), nl=False)


@command.command("copy")
@click.argument("prompt")
@click.argument("target", type=click.Path(path_type=Path), default=".")
def copy_prompt(prompt: str, target: Path) -> None:
    """Copy a prompt to a new file, or into a directory, to edit it."""
    source = prompt_source(prompt)
    path = target / f"{Path(prompt).stem}.md" if target.is_dir() else target
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(source)
    except FileExistsError:
        raise UsageError(f"{path} exists already. Give another name.") from None
    click.echo(path)
