"""`agentkit tune`: find and save the best profile for a model."""

import json
from dataclasses import asdict
from typing import Any

import click

from agentkit.cli import options
from agentkit.cli.eval import trial_options
from agentkit.cli.terminal import printable

_DEFAULT_LIMITS = {
    "agent": 4,
    "bfcl": 10,
    "everyday": 5,
}  # About 50 cases, each of which a small model takes seconds over.


@click.command()
@click.argument("suite", default="agent")
@options.model
@click.option("--prompt", "prompts", multiple=True, metavar="NAME|FILE", help="[default: every built-in one]")
@click.option(
    "--guidance",
    multiple=True,
    metavar="STEPS",
    help="[default: full, confirm only, each step, then weights]",
)
@click.option("--profile", metavar="FILE", help="Where to start. [default: the model's profile]")
@click.option("--save/--no-save", default=True, help="Make the winner the model's profile. [default: on]")
@trial_options
def command(
    *,
    suite: str,
    prompts: tuple[str, ...],
    guidance: tuple[str, ...],
    save: bool,
    limit: int | None,
    categories: tuple[str, ...],
    concurrency: int,
    fresh: bool,
    out: str | None,
    as_json: bool,
    **shared: Any,
) -> None:
    """Try prompts and guidance on SUITE (agent, everyday, bfcl or a file), and fit guidance's weights.

    The winner is saved only if it is clearly better on the suite's test split, which the search never sees.
    Repeat --prompt or --guidance to say what to try. After an interruption, the same command goes on.

    \b
    Examples:
      agentkit tune --model ollama:gemma3:1b
      agentkit tune suite.yaml --prompt default --prompt mine.md
    """
    from agentkit.cli import scoreboard
    from agentkit.evals import reports
    from agentkit.evals.runner import Bench, Variant
    from agentkit.evals.suites import load_suite
    from agentkit.evals.tuning import Challenge, tune
    from agentkit.generation.profiles import save_profile, write_profile
    from agentkit.loop import blocking

    limit = limit or _DEFAULT_LIMITS.get(suite)
    tuning, held_out = (
        load_suite(suite, one, limit=limit, categories=categories) for one in ("tune", "test")
    )
    folder, log = scoreboard.report_folder(out, suite), scoreboard.open_console(stderr=True)
    log.print(f"Tuning on {len(tuning.cases)} cases, with {len(held_out.cases)} set aside.")

    def tell(challenge: Challenge) -> None:
        counts = f"+{len(challenge.comparison.fixed)} -{len(challenge.comparison.broken)}"
        log.print(printable(f"{'kept' if challenge.won else 'dropped':7} {counts:7} {challenge.label}"))

    with scoreboard.watching(log) as watch:
        bench = Bench(concurrency=concurrency, fresh=fresh, watch=watch)
        variant = Variant(**options.given(shared))
        found = blocking.wait(
            tune(bench, variant, tuning, held_out, prompts=prompts, guidance=guidance, tell=tell)
        )
    reports.write_report(folder, found.held_out)
    write_profile(found.start, folder / "start.json")
    write_profile(found.winner, folder / "winner.json")
    saved = save_profile(found.winner, found.info) if save and found.confirmed else None
    bench.finish()
    if as_json:
        facts = {name: value for name, value in asdict(found).items() if name not in ("info", "held_out")}
        facts |= {"confirmed": found.confirmed, "saved": saved and str(saved)}
        click.echo(json.dumps(reports.to_json(found.held_out, transcripts=False) | facts))
    else:
        scoreboard.show_trials(scoreboard.open_console(), found.held_out)
        if saved:
            verdict = f"Saved B as {saved}. Later runs of this model use it; delete it to go back."
        elif found.confirmed:
            verdict = f"B holds up. Use it with --profile {folder / 'winner.json'}"
        elif found.held_out[1:]:
            verdict = "B is not better beyond chance on the cases set aside, so nothing was saved."
        else:
            verdict = "Nothing beat the starting profile, so nothing was saved."
        click.echo(printable(f"\n{verdict}"))
    log.print(f"\nReport: {folder / 'report.html'}")
