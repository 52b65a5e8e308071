"""Options that commands share. Each one's value goes to the `Agent` keyword of the same name."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agentkit.errors import UsageError

if TYPE_CHECKING:
    from agentkit.loop.agent import Agent
    from agentkit.tools import Tool

_POSITIVE = click.IntRange(min=1)

model = click.option(
    "--model",
    "-m",
    metavar="MODEL",
    help="ollama:NAME, llamacpp:URL, openai:NAME, hf:OWNER/REPO or a path. "
    "[default: $AGENTKIT_MODEL, or the embedded model]",
)
base_url = click.option("--base-url", metavar="URL", help="The server of an openai: model.")
context = click.option("--context", type=_POSITIVE, metavar="TOKENS", help="The size of the model's window.")
system = click.option("--system", metavar="TEXT", help="Your own system prompt.")
prompt = click.option("--prompt", metavar="NAME|FILE", help="A prompt template; see `agentkit prompts list`.")
guidance = click.option(
    "--guidance", metavar="STEPS", help="off, full, a list of steps, or full,-STEP. [default: the profile's]"
)
profile = click.option("--profile", metavar="FILE", help="A profile to use in place of the model's own.")
temperature = click.option("--temperature", type=click.FloatRange(min=0), metavar="T", help="[default: 0]")
max_tokens = click.option(
    "--max-tokens", type=_POSITIVE, metavar="N", help="The maximum length of a reply. [default: 1024]"
)
seed = click.option("--seed", type=int, metavar="N", help="Make sampling reproducible.")
top_p = click.option("--top-p", type=float, metavar="P", help="Sample from this much probability mass.")
top_k = click.option("--top-k", type=int, metavar="K", help="Sample from the K most likely tokens.")
min_p = click.option(
    "--min-p", type=float, metavar="P", help="Drop tokens below P times the top probability."
)
think = click.option("--think/--no-think", default=None, help="Let a reasoning model think. [default: off]")
think_budget = click.option(
    "--think-budget", type=_POSITIVE, metavar="N", help="Maximum reasoning tokens in a reply. [default: 512]"
)


def _read_schema(context: click.Context, parameter: click.Parameter, path: str | None) -> Any:
    if path is None:
        return None
    from agentkit.files import parse_json, read_text

    schema = parse_json(read_text(Path(path)), path)
    if not isinstance(schema, dict):
        raise UsageError(f"{path} must hold a JSON Schema object, not {type(schema).__name__}.")
    return schema


output_schema = click.option(
    "--output-schema",
    "output_type",
    metavar="FILE",
    callback=_read_schema,
    help="A JSON Schema that the answer must match.",
)
max_steps = click.option(
    "--max-steps",
    type=_POSITIVE,
    metavar="N",
    help="The maximum number of turns in a run. [default: 10; for triage 5]",
)
timeout = click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="The timeout for a run.",
)
tools = click.option(
    "--tools",
    "-t",
    multiple=True,
    metavar="SPEC",
    help="A built-in name (calc), a .py file, module:name or an MCP config file. Can be repeated.",
)
allow = click.option(
    "--allow",
    multiple=True,
    metavar="TOOL",
    help="Run this tool without asking for approval. Can be repeated.",
)
store = click.option(
    "--store",
    metavar="FILE",
    help="The record of runs. [default: $AGENTKIT_STORE, or in your data directory]",
)
record = click.option("--record/--no-record", default=True, help="Keep runs in the record. [default: on]")
approvals = click.option(
    "--approvals",
    type=click.Choice(["ask", "wait", "deny"]),
    default="ask",
    help="For calls that need approval: ask on the terminal (without one, deny), "
    "wait for `agentkit runs approve`, or deny. [default: ask]",
)
data = click.option(
    "--data",
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="The support desk's files; filled with samples on first use. [default: in your data directory]",
)
customer = click.option("--customer", metavar="EMAIL", help="The signed-in customer.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
quiet = click.option("--quiet", "-q", is_flag=True, help="Do not show the steps.")


def together[F: Callable[..., Any]](*options: Callable[[Any], Any]) -> Callable[[F], F]:
    """Make one decorator of several, in the order of the help text."""

    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


generation = together(model, base_url, context, prompt, guidance, profile, temperature, max_tokens)
running = together(generation, seed, top_p, top_k, min_p, think, think_budget, system, max_steps)
"""What every command that runs a model takes."""
session = together(running, timeout, approvals, store, record, quiet)
"""What a command that talks to an agent in the terminal takes."""


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the options that were not given, so that the library's defaults apply."""
    return {name: value for name, value in options.items() if value is not None}


def make_agent(
    *, approvals: str = "ask", store: str | None = None, record: bool = True, **agent_options: Any
) -> Agent:
    """Build the agent that the options describe: the triage agent when they have no `tools`.

    The options are recorded with each run, so that another process can build it again to resume one.
    """
    from agentkit import Agent, Store, ask_in_terminal, defer
    from agentkit.runs.migrations import format_agent_id

    if approvals == "wait" and not record:
        raise UsageError("--approvals wait keeps the run in the record, so it cannot go with --no-record.")
    options = given(agent_options)
    if model := options.get("model", os.environ.get("AGENTKIT_MODEL")):
        options["model"] = model
    options["metadata"] = {"options": dict(options), "folder": os.getcwd()}
    options["approver"] = {"ask": ask_in_terminal, "wait": defer, "deny": None}[approvals]
    options["store"] = Store(store) if record else None
    if "tools" not in options:
        from agentkit.triage import triage_agent

        return triage_agent(**options)
    options["metadata"]["agent"] = format_agent_id(os.getcwd(), options["tools"])
    return Agent(tools=_load_runnable_tools(options.pop("tools"), options.pop("allow", ())), **options)


def _load_runnable_tools(specs: Iterable[str], allowed: Collection[str]) -> list[Tool]:
    from agentkit.tools.loading import load_tools

    loaded = [tool for spec in dict.fromkeys(specs) for tool in load_tools(spec)]
    if unknown := set(allowed) - {tool.name for tool in loaded}:
        raise UsageError(f"--allow names {', '.join(sorted(unknown))}, which --tools does not have.")
    if definitions := [tool.name for tool in loaded if tool.function is None]:
        raise UsageError(f"{definitions[0]} is only a definition, which cannot run. Give --tools a .py file.")
    return [replace(tool, approval=False) if tool.name in allowed else tool for tool in loaded]
