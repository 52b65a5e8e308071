"""`agentkit extract`: parse replies without a model."""

import dataclasses
import json
import sys
from typing import Any, BinaryIO

import click

from agentkit.errors import AgentkitError, UsageError
from agentkit.extraction import extract
from agentkit.extraction.extractor import MAX_REPLY_LENGTH
from agentkit.files import decode, parse_json
from agentkit.tools import Toolbox
from agentkit.tools.loading import load_tools, read_definitions

_MAX_BYTES = 4 * MAX_REPLY_LENGTH  # No character takes more in UTF-8.


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option(
    "--tools",
    "specs",
    multiple=True,
    metavar="SPEC",
    help="A JSON file of definitions, a .py file, module:name or calc. Repeatable.",
)
@click.option(
    "--finish",
    type=click.Choice(["stop", "length"], case_sensitive=False),
    default="stop",
    help="length: the token limit ended the reply.",
)
@click.option(
    "--jsonl", is_flag=True, help='Each line is {"text", "finish"?, "tools"?} and gives one line of output.'
)
@click.option("--thinking", is_flag=True, help="The prompt opened a reasoning block.")
def command(file: BinaryIO, specs: tuple[str, ...], finish: str, jsonl: bool, thinking: bool) -> None:
    """Find, repair and validate the calls in the reply in FILE, or on standard input.

    Prints {"text", "calls", "corrections"}. If there is any correction, run none of the calls.

    \b
    Example:
      echo '<tool-call>{name: "calc", args: {expr: "6 * 7"}}' | agentkit extract --tools calc
    """
    if not specs and not jsonl:
        raise UsageError("Name the tools that the reply may call, as in --tools tools.json.")
    toolbox = Toolbox(tool for spec in specs for tool in load_tools(spec)) if specs else None
    name = str(getattr(file, "name", "<stdin>"))
    if not jsonl:
        _print_reply(
            {"text": _decode_input(file.read(_MAX_BYTES + 1), name)}, name, toolbox, finish, thinking
        )
        return
    for number, data in enumerate(iter(lambda: file.readline(_MAX_BYTES + 1), b""), 1):
        source = f"Line {number} of {name}"
        if (line := _decode_input(data, source)).strip():
            _print_reply(parse_json(line, source), source, toolbox, finish, thinking)


def _decode_input(data: bytes, source: str) -> str:
    if len(data) > _MAX_BYTES:
        raise AgentkitError(f"{source} passes the limit on a reply's length, {MAX_REPLY_LENGTH} characters.")
    return decode(data, source)


def _print_reply(case: Any, source: str, toolbox: Toolbox | None, finish: Any, thinking: bool) -> None:
    if not isinstance(case, dict) or not isinstance(case.get("text"), str):
        raise UsageError(f'{source} must be an object with the reply as a string under "text".')
    if case.get("tools") is not None:
        toolbox = Toolbox(read_definitions(case["tools"], source))
    if toolbox is None:
        raise UsageError(f'{source} has no "tools". Add them, or give --tools.')
    finish = str(case.get("finish") or finish).lower()
    if finish not in ("stop", "length"):
        raise UsageError(f'{source}: "finish" must be "stop" or "length".')
    reply = extract(case["text"], toolbox, finish=finish, thinking=thinking)
    output = {
        "text": reply.text,
        "calls": [{"name": c.name, "arguments": c.arguments, "repairs": c.repairs} for c in reply.calls],
        "corrections": [dataclasses.asdict(correction) for correction in reply.corrections],
        "reasoning": reply.reasoning,
    }
    # ASCII, so that no character of a reply can drive a terminal, split a line or fail to encode.
    sys.stdout.write(json.dumps(output) + "\n")
    sys.stdout.flush()
