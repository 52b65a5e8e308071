"""`agentkit eval`: score a grid of models, prompts and guidance on a suite."""

import json
from dataclasses import replace
from itertools import product
from typing import Any

import click

from agentkit.cli import options
from agentkit.errors import AgentkitError, UsageError

trial_options = options.together(
    click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Cases a category, spread evenly."),
    click.option("--category", "categories", multiple=True, metavar="NAME", help="Only these categories."),
    click.option(
        "--concurrency",
        "-j",
        type=click.IntRange(1, 1024),
        default=1,
        metavar="N",
        help="Cases at once, for a server that has the slots. [default: 1]",
    ),
    click.option("--fresh", is_flag=True, help="Start over in place of resuming an interrupted run."),
    click.option("--out", metavar="DIR", help="Where the report goes. [default: in your data directory]"),
    options.base_url,
    options.context,
    options.system,
    options.temperature,
    options.max_tokens,
    options.max_steps,
    options.timeout,
    options.as_json,
)


@click.command()
@click.argument("suite", required=False)
@click.option("--model", "-m", "models", multiple=True, metavar="MODEL", help="As for `agentkit run`.")
@click.option("--prompt", "prompts", multiple=True, metavar="NAME|FILE", help="See `agentkit prompts list`.")
@click.option("--guidance", multiple=True, metavar="STEPS", help="off, full, a list of steps, or full,-STEP.")
@click.option("--profile", "profiles", multiple=True, metavar="FILE", help="In place of the model's own.")
@click.option("--baseline", is_flag=True, help="First run each model with its engine's own tool calling.")
@click.option(
    "--split",
    metavar="NAME",
    help="tune or test; odd for bfcl, all for the others. [default: test; all for a file]",
)
@click.option("--case", "ids", multiple=True, metavar="ID", help="Only these cases.")
@click.option("--compare", multiple=True, metavar="REPORT", help="An earlier report to compare with.")
@click.option("--failures", is_flag=True, help="List each wrong case.")
@click.option(
    "--fail-under", type=click.FloatRange(0, 100), metavar="PERCENT", help="Exit 1 below this accuracy."
)
@trial_options
def command(
    *,
    suite: str | None,
    models: tuple[str, ...],
    prompts: tuple[str, ...],
    guidance: tuple[str, ...],
    profiles: tuple[str, ...],
    baseline: bool,
    split: str | None,
    ids: tuple[str, ...],
    compare: tuple[str, ...],
    failures: bool,
    fail_under: float | None,
    limit: int | None,
    categories: tuple[str, ...],
    concurrency: int,
    fresh: bool,
    out: str | None,
    as_json: bool,
    **shared: Any,
) -> None:
    """Score models, prompts and guidance on SUITE: everyday, agent, bfcl, or a YAML or JSON Lines file.

    Repeat --model, --prompt, --guidance or --profile to try every combination. After an interruption,
    the same command goes on where it stopped.

    \b
    Examples:
      agentkit eval everyday --limit 2 --baseline
      agentkit eval bfcl --limit 10 --guidance off --guidance full
      agentkit eval suite.yaml -m ollama:llama3.1 --prompt mine.md --compare before/
      agentkit eval --compare before/ --compare after/
    """
    if not suite and not compare:
        raise UsageError("Name a suite (everyday, agent, bfcl or a file), or give reports to --compare.")
    if baseline and not suite:
        raise UsageError("--baseline needs a suite to run.")
    from agentkit.cli import scoreboard
    from agentkit.evals import reports
    from agentkit.evals.runner import Bench, Variant
    from agentkit.evals.suites import load_suite
    from agentkit.loop import blocking

    earlier = [trial for path in compare for trial in reports.read_report(path)]
    cases = load_suite(suite, split, limit=limit, categories=categories, ids=ids) if suite else None
    output_directory, log = (
        scoreboard.report_folder(out, suite or "compare"),
        scoreboard.open_console(stderr=True),
    )
    grid = product(*(dict.fromkeys(axis or [None]) for axis in (models, prompts, guidance, profiles)))
    variants = [Variant(m, p, g, profile, **options.given(shared)) for m, p, g, profile in grid]
    if any(model.startswith("openai:") for model in models):  # The base URL is theirs, not the others'.
        variants = [v if v.model.startswith("openai:") else replace(v, base_url=None) for v in variants]
    if baseline:
        engine_defaults: dict[str, Any] = {
            "prompt": None,
            "guidance": None,
            "profile": None,
            "temperature": 0.0,
        }
        variants[:0] = dict.fromkeys(replace(one, baseline=True, **engine_defaults) for one in variants)
    with scoreboard.watching(log) as watch:
        bench = Bench(concurrency=concurrency, fresh=fresh, watch=watch)
        trials = blocking.wait(bench.evaluate(cases, variants)) if cases else []
    shown = earlier + trials
    # A report holds only what was measured now, so that it can be the next run's baseline.
    reports.write_report(output_directory, trials or earlier, shown)
    bench.finish()
    if as_json:
        click.echo(json.dumps(reports.to_json(shown, transcripts=False)))
    else:
        scoreboard.show_trials(scoreboard.open_console(), shown, failures=failures)
    log.print(f"\nReport: {output_directory / 'report.html'}")
    if errors := [one.failure for trial in trials for one in trial.outcomes if one.failure and one.errored]:
        raise AgentkitError(
            f"The back end failed on {len(errors)} of the cases, which count as wrong: {errors[0].detail}\n"
            "Run this again to retry only those."
        )
    for trial in trials or earlier[-1:]:
        overall = trial.summary.overall
        is_below_threshold = fail_under is not None and 100 * overall.right < fail_under * overall.total
        if is_below_threshold and not trial.setup.get("baseline"):
            raise AgentkitError(
                f"{trial.label} got {overall.share:.1%} right, which is under {fail_under:g}%."
            )
