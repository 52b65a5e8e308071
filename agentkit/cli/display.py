"""Show a run in the terminal: its steps on stderr as they happen, its answer on stdout."""

import json
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

import click

from agentkit.cli.terminal import printable
from agentkit.errors import ModelError
from agentkit.events import CallFound, Event, Retracted, RunEnded, RunStarted, Text, TurnEnded
from agentkit.history import plain, result_text
from agentkit.messages import Message, Run

if TYPE_CHECKING:
    from agentkit.loop.agent import Agent

_MAX_LINE_CHARS = 400
_STOP_REASON_HINTS = {
    "max_steps": "the model was still calling tools at the last step. Raise --max-steps, or split the task.",
    "max_corrections": "the model's replies could not be used, even after corrections. "
    "Reword the task, or try another --model or --prompt.",
    "max_tokens": "the reply was cut off. Raise --max-tokens.",
    "timeout": "the timeout expired. Raise --timeout.",
    "context": "the request does not fit the model's window. Raise --context, or shorten it.",
    "denied": "a call was denied, so the task was not completed.",
    "question": "the model asked a question. Add the answer to the task.",
}


def format_event(event: dict[str, Any]) -> tuple[str, str, str] | None:
    """Return the label, color and text of an event in its JSON form, or None if it is not shown."""
    match event:
        case {"kind": "call_started", "call": call}:
            repairs = f"  (repaired: {', '.join(call['repairs'])})" if call["repairs"] else ""
            return "call", "cyan", _format_call(call) + repairs + _format_confidence(call)
        case {"kind": "guided", "detail": {"message": str(message)}}:
            return "guidance", "yellow", message
        case {"kind": "call_finished", "result": result}:
            label, color = ("error", "red") if result["is_error"] else ("result", "green")
            return label, color, result_text(result["result"])
        case {"kind": "call_refused", "call": call, "message": message}:
            return "refused", "yellow", f"{_format_call(call)}: {message}"
        case {"kind": "corrected", "message": message}:
            return "correction", "yellow", message
        case {"kind": "approval_requested", "approval": approval}:
            call = approval["call"]
            reason = "  (it may not have been requested)" if call.get("needs_confirmation") else ""
            return "approval", "magenta", _format_call(call) + reason + _format_confidence(call)
        case {"kind": "approval_decided", "decision": {"by": "no approver"}}:
            return (
                "denied",
                "magenta",
                "nobody was there to ask; see --approvals wait, and --allow for --tools",
            )
        case {"kind": "approval_decided", "decision": decision}:
            return "approved" if decision["approved"] else "denied", "magenta", f"by {decision['by']}"
        case {"kind": "trimmed", "what": what, "amount": amount}:
            lost = "characters of a result" if what == "result" else "old messages"
            return "trimmed", "yellow", f"{amount:,} {lost} left out of the prompt"
        case {"kind": "reasoning", "text": text} if text.strip():
            return "thought", "bright_black", text
    return None


def print_step(label: str, color: str, text: str, *, is_untruncated: bool = False, err: bool = True) -> None:
    """Print a labelled line. Further lines are indented, so that a text cannot pose as another step."""
    if not is_untruncated:
        rest = len(text) - _MAX_LINE_CHARS
        text = " ".join(text[:_MAX_LINE_CHARS].split()) + (
            f"… ({rest:,} more characters)" if rest > 0 else ""
        )
    text = printable(text).replace("\n", "\n" + " " * 12)
    click.echo(f"{click.style(f'{label:>10}', fg=color)}  {text}", err=err)


def print_events(events: Generator[Event], *, quiet: bool = False, log: list[Event] | None = None) -> Run:
    """Print a run's steps, with secrets masked, and return its outcome. Each event is appended to `log`."""
    from agentkit.loop.secrets import share_redactor
    from agentkit.runs.encoding import encode
    from agentkit.runs.masking import SecretRedactor

    redactor = SecretRedactor()
    reasoning = ""
    with share_redactor(redactor), closing(events):
        for event in events:
            if log is not None:
                log.append(event)
            if isinstance(event, RunEnded):
                run = event.run
            elif isinstance(event, TurnEnded):
                if reasoning.strip():
                    print_step("thought", "bright_black", redactor.mask_text(reasoning))
                reasoning = ""
            elif isinstance(event, Retracted):
                reasoning = ""
            elif not quiet and not isinstance(event, Text | CallFound):
                data = encode(event)
                if data["kind"] == "reasoning":
                    reasoning += data["text"]
                elif line := format_event(redactor.mask_json(data)):
                    print_step(*line)
    return run


def print_outcome(run: Run, *, as_json: bool = False) -> None:
    """Print the outcome of a run."""
    if as_json:
        calls = [
            {"name": c.name, "arguments": c.arguments, "result": plain(c.result), "is_error": c.is_error}
            for c in run.calls
        ]
        data = {
            "answer": run.answer,
            "stop_reason": run.stop_reason,
            "output": plain(run.output),
            "calls": calls,
            "usage": plain(run.usage),
        }
        click.echo(json.dumps(data | {"id": run.id, "approval": run.pending and run.pending.id}))
    elif run.answer is not None:
        click.echo(printable(run.answer))
    if run.pending:
        click.echo(f"Waiting for approval: agentkit runs approve {run.pending.id} (or deny)", err=True)
    elif run.answer is None:
        if run.stop_reason == "question":
            print_step("question", "blue", run.messages[-1].content, is_untruncated=True)
        click.echo(f"No answer ({run.stop_reason}): {_STOP_REASON_HINTS[run.stop_reason]}", err=True)


def print_run_and_exit(events: Generator[Event], *, as_json: bool, quiet: bool) -> None:
    """Show one run and exit: with 0 if it has an answer, and 1 if not."""
    run = print_events(events, quiet=quiet)
    print_outcome(run, as_json=as_json)
    sys.exit(0 if run.answer is not None else 1)


def run_chat_loop(agent: Agent, *, caller: Any = None, as_json: bool = False, quiet: bool = False) -> None:
    """Answer each line of stdin in one conversation. Exit with 1 if the last one got no answer."""
    from agentkit.runs.encoding import encode
    from agentkit.runs.transcript import close_conversation, rebuild_messages

    messages: list[Message] = []
    previous_run = None
    answered = True
    for line in _read_input_lines():
        if line == "/new":
            messages, previous_run = [], None
            continue
        log: list[Event] = []
        try:
            events = agent.stream(line, messages=messages, caller=caller, previous_run=previous_run)
            run = print_events(events, quiet=quiet, log=log)
        except (ModelError, KeyboardInterrupt) as error:
            if not sys.stdin.isatty():
                raise
            # A person keeps their conversation, including any calls that this run made.
            click.echo(f"Error: {printable(str(error))}" if str(error) else "\nStopped.", err=True)
            if log and isinstance(start := log[0], RunStarted):
                messages = close_conversation([*start.messages, *rebuild_messages(map(encode, log))])
                previous_run = start.id
            continue
        print_outcome(run, as_json=as_json)
        answered, previous_run = run.answer is not None, run.id
        messages = run.messages if run.pending else close_conversation(run.messages)
    sys.exit(0 if answered else 1)


def _read_input_lines() -> Iterator[str]:
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  # Importing it gives `input` line editing and history.
        click.echo("/new starts again; /quit or Ctrl-D leaves.", err=True)
    while True:
        try:
            line = input("> " if interactive else "").removeprefix("\ufeff").strip()
        except EOFError:
            return
        if line in ("/quit", "/exit"):
            return
        if line:
            yield line


def _format_call(call: dict[str, Any]) -> str:
    return f"{call['name']} {json.dumps(call['arguments'], ensure_ascii=False)}"


def _format_confidence(call: dict[str, Any]) -> str:
    confidence = call.get("confidence")
    return "" if confidence is None else f"  (confidence {confidence:.0%})"
