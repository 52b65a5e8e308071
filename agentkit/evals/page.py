"""A report as one HTML file that loads nothing."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from string import ascii_uppercase

from jinja2 import Environment, StrictUndefined

from agentkit.evals.outcomes import Outcome
from agentkit.evals.trials import (
    Trial,
    compare_with_first,
    list_accuracy_rows,
    list_cost_rows,
    list_failure_rows,
    list_safety_rows,
    list_step_rows,
)


def get_trial_letter(index: int) -> str:
    """Name a trial in a narrow column."""
    return ascii_uppercase[index % 26] + str(index // 26 or "")


def render_page(trials: Sequence[Trial]) -> str:
    template, script, style = (
        files("agentkit.evals").joinpath(f"report.{kind}").read_text("utf-8")
        for kind in ("html", "js", "css")
    )
    cases: dict[tuple[str, str], list[Outcome | None]] = {}
    for index, trial in enumerate(trials):
        for outcome in trial.outcomes:
            cases.setdefault((outcome.id, outcome.digest), [None] * len(trials))[index] = outcome
    # Prompts repeat most of their lines, so each line is stored once and the script joins them on demand.
    lines: dict[str, int] = {}

    def pack_prompt(prompt: str) -> str:
        return " ".join(str(lines.setdefault(line, len(lines))) for line in prompt.split("\n"))

    summaries = [trial.summary for trial in trials]
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template).render(
        trials=trials,
        summaries=summaries,
        accuracy=list_accuracy_rows(summaries),
        safety=list_safety_rows(summaries),
        failures=list_failure_rows(summaries),
        steps=list_step_rows(summaries),
        costs=list_cost_rows(summaries),
        comparisons=compare_with_first(trials),
        cases=list(cases.values()),
        letter=get_trial_letter,
        pack_prompt=pack_prompt,
        lines=lines,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
