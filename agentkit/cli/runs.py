"""`agentkit runs`."""

import json
import math
import os
import time
from datetime import datetime
from typing import Any

import click

from agentkit.cli import options
from agentkit.cli.display import format_event, print_run_and_exit, print_step
from agentkit.cli.terminal import printable
from agentkit.errors import UsageError
from agentkit.history import plain
from agentkit.runs.store import Store, Summary
from agentkit.runs.transcript import rebuild_messages


@click.group("runs", invoke_without_command=True)
@options.store
@click.pass_context
def command(ctx: click.Context, store: str | None) -> None:
    """List, show, export, replay and delete recorded runs, and decide those that wait.

    A RUN is an id, the start of one, or "last".

    \b
    Examples:
      agentkit runs list --search refund
      agentkit runs show last --prompts
      agentkit runs replay last --model ollama:llama3.1
    """
    ctx.obj = store
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_runs)


def _open_store(path: str | None) -> Store:
    ctx = click.get_current_context()
    return ctx.with_resource(Store(path or ctx.obj))


@command.command("list")
@click.option("--search", "-s", default="", help="Words of the task, answer, caller, model or calls.")
@click.option("--status", help="answer, approval, error, unfinished, max_steps, ...")
@click.option("--limit", "-n", type=click.IntRange(1, 10**9), default=20, show_default=True, metavar="N")
@options.as_json
@options.store
def list_runs(search: str, status: str | None, limit: int, as_json: bool, store: str | None) -> None:
    """List runs, newest first."""
    runs = _open_store(store).runs(search=search, status=status, limit=limit)
    if as_json:
        click.echo(json.dumps(plain(runs)))
    elif runs:
        click.echo("\n".join(map(_format_summary, runs)))
    else:
        click.echo("No runs found.", err=True)


@command.command("show")
@click.argument("run")
@click.option("--prompts", is_flag=True, help="Also show each exact prompt, raw reply and guidance step.")
@options.as_json
@options.store
def show_run(run: str, prompts: bool, as_json: bool, store: str | None) -> None:
    """Show a run, step by step."""
    record = _open_store(store).get(run)
    if as_json:
        click.echo(json.dumps(plain(record)))
        return
    summary = record.summary
    seconds = f", {summary.ended - summary.started:.1f} s" if summary.ended else ""
    lines = [
        ("run", "blue", f"{summary.id}, {_format_start_time(summary)}, {summary.status}"),
        ("model", "blue", f"{summary.model}, {summary.tokens:,} tokens{seconds}"),
    ]
    if summary.caller is not None:
        lines.append(("caller", "blue", json.dumps(summary.caller, ensure_ascii=False)))
    lines += [(message.role, "blue", message.content) for message in record.opening()[-1:]]
    for event in record.events:
        lines += _format_lines(event, prompts)
    if record.approval:
        lines.append(("waiting", "magenta", f"agentkit runs approve {record.approval} (or deny)"))
    elif any(message.status == "interrupted" for message in rebuild_messages(record.events)):
        lines.append(("unknown", "red", "No result was recorded. This call may have had its effect."))
    for line in lines:
        print_step(*line, is_untruncated=True, err=False)


@command.command("export")
@click.argument("runs", nargs=-1)
@options.store
def export_runs(runs: tuple[str, ...], store: str | None) -> None:
    """Print these runs, or all, as one JSON object a line."""
    opened_store = _open_store(store)
    for record in map(opened_store.get, runs) if runs else opened_store.records():
        click.echo(json.dumps(plain(record)))


@command.command("delete")
@click.argument("runs", nargs=-1)
@click.option("--older-than", type=click.FloatRange(min=0), metavar="DAYS", help="Delete runs of this age.")
@click.option("--all", "delete_all", is_flag=True, help="Delete every run.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@options.store
def delete_runs(
    runs: tuple[str, ...], older_than: float | None, delete_all: bool, yes: bool, store: str | None
) -> None:
    """Delete runs permanently."""
    before = math.inf if delete_all else None if older_than is None else time.time() - older_than * 86400
    if before is None and not runs:
        raise UsageError("Name the runs to delete, or pass --older-than DAYS or --all.")
    if before is not None and not yes:
        which = "" if delete_all else f" older than {older_than:g} days"
        click.confirm(f"Delete all runs{which}?", abort=True, err=True)
    click.echo(f"Deleted {_open_store(store).delete(*runs, started_before=before)} run(s).", err=True)


@command.command("replay")
@click.argument("run")
@options.together(options.running, options.as_json, options.store, options.record, options.quiet)
def replay_run(run: str, as_json: bool, store: str | None, record: bool, quiet: bool, **changes: Any) -> None:
    """Run a task again, with another prompt or model, on the recorded results. No tool runs."""
    from agentkit.loop.replay import replayer

    opened_store = _open_store(store)
    original = opened_store.get(run)
    agent = replayer(original, **options.given(changes), store=opened_store if record else None)
    if not quiet:
        print_step("was", "blue", original.summary.answer or f"({original.summary.status})")
    print_run_and_exit(agent.stream(original.opening()), as_json=as_json, quiet=quiet)


def _add_decision_command(name: str, approved: bool) -> None:
    @command.command(name, help=f"{name.title()} a call that waits, and resume its run.")
    @click.argument("approval")
    @options.together(options.as_json, options.store, options.quiet)
    def decide_approval(approval: str, as_json: bool, store: str | None, quiet: bool) -> None:
        from agentkit.loop.approvers import local_user
        from agentkit.loop.blocking import iterate

        opened_store = _open_store(store)
        metadata = opened_store.waiting(approval).metadata
        if "options" not in metadata:
            raise UsageError("A Python program began this run, and has its tools. Call Agent.resume there.")
        path = str(opened_store.path.resolve())
        os.chdir(metadata["folder"])
        agent = options.make_agent(**metadata["options"], approvals="wait", store=path)
        events = agent.astream_resume(approval, approved=approved, by=local_user("terminal"))
        print_run_and_exit(iterate(events, use_caller_thread=True), as_json=as_json, quiet=quiet)


_add_decision_command("approve", approved=True)
_add_decision_command("deny", approved=False)


def _format_start_time(run: Summary) -> str:
    return f"{datetime.fromtimestamp(run.started):%Y-%m-%d %H:%M}"


def _format_summary(run: Summary) -> str:
    task = " ".join(run.task.split())
    return printable(
        f"{run.id}  {_format_start_time(run)}  {run.status:<15}  {task[:69] + '…' if task[70:] else task}"
    )


def _format_lines(event: dict[str, Any], prompts: bool) -> list[tuple[str, str, str]]:
    match event:
        case {"kind": "generated", "usage": usage} if prompts:
            cost = f"{usage['prompt_tokens']:,} + {usage['completion_tokens']:,} tokens"
            return [
                ("prompt", "bright_black", event["prompt"]),
                ("raw reply", "bright_black", event["reply"]),
                ("cost", "bright_black", f"{event['purpose']}: {cost}, {event['seconds']:.2f} s"),
            ]
        case {"kind": "guided"} if prompts:
            return [("guidance", "bright_black", f"{event['step']} {json.dumps(event['detail'])}")]
        case {"kind": "approval_requested", "approval": {"preview": dict(preview)}} if line := format_event(
            event
        ):
            return [line, *(("preview", "magenta", f"{label}: {value}") for label, value in preview.items())]
        case {"kind": "run_ended", "answer": str(answer)}:
            return [("answer", "blue", answer)]
        case {"kind": "run_failed"}:
            return [("stopped", "red", event["error"] or event["status"])]
    line = format_event(event)
    return [line] if line else []
