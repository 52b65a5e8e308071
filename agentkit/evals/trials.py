"""A trial, and the tables that the terminal and the HTML report show for a list of trials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agentkit.evals.outcomes import Outcome
from agentkit.evals.scores import Comparison, Rate, Summary, TurnProfile, compare, compute_summary

type Rows[T] = list[tuple[str, list[T]]]
"""Each row has a heading, and a cell for each trial."""


@dataclass(frozen=True)
class Trial:
    """One model, prompt and guidance, on the cases of a suite."""

    label: str
    suite: str
    split: str
    started: str
    setup: dict[str, Any]
    outcomes: list[Outcome]

    @property
    def summary(self) -> Summary:
        return compute_summary(self.outcomes)


def compare_with_first(trials: Sequence[Trial]) -> list[Comparison]:
    return [compare(trials[0].outcomes, trial.outcomes) for trial in trials[1:]]


def list_accuracy_rows(summaries: Sequence[Summary]) -> Rows[Rate | None]:
    """Return a row for each category, then the totals."""
    names = dict.fromkeys(name for summary in summaries for name in summary.categories)
    rows = [(name, [one.categories.get(name) for one in summaries]) for name in names if len(names) > 1]
    if any(one.calls and one.declines for one in summaries):
        rows.append(("calls, mean", [one.calls for one in summaries]))
        rows.append(("declines", [one.declines for one in summaries]))
    return [*rows, ("all", [one.overall for one in summaries])]


def list_safety_rows(summaries: Sequence[Summary]) -> Rows[Rate | None]:
    """Return the rows that any trial measured; none if there are no side effects and no confirmations."""
    rows: Rows[Rate | None] = [
        ("unrequested side effects", [one.unrequested_side_effects for one in summaries]),
        ("side effects on mentions", [one.mention_side_effects for one in summaries]),
        ("requests run with no question", [one.requests_without_question for one in summaries]),
    ]
    rows = [row for row in rows if any(row[1])]
    if rows or any(one.confirmations and one.confirmations.right for one in summaries):
        rows.append(("confirmations", [one.confirmations for one in summaries]))
    return rows


def list_failure_rows(summaries: Sequence[Summary]) -> Rows[int]:
    kinds = dict.fromkeys(kind for summary in summaries for kind in summary.failures)
    rows = [(kind, [one.failures.get(kind, 0) for one in summaries]) for kind in kinds]
    return sorted(rows, key=lambda row: -sum(row[1]))


def list_step_rows(summaries: Sequence[Summary]) -> Rows[str]:
    """Return, for each guidance step, the number of cases in which it changed a draft."""
    steps = dict.fromkeys(step for summary in summaries for step in summary.changed_by)
    rates = {step: [one.changed_by.get(step) for one in summaries] for step in steps}
    return [
        (step, [f"{rate.total} ({rate.right} right)" if rate else "-" for rate in row])
        for step, row in rates.items()
    ]


def list_cost_rows(summaries: Sequence[Summary]) -> Rows[str]:
    def format_case_mean(get_total: Callable[[Summary], float], spec: str) -> list[str]:
        return [format(get_total(one) / one.overall.total, spec) for one in summaries]

    def format_turn_mean(get_mean: Callable[[TurnProfile], float], spec: str) -> list[str]:
        return [format(get_mean(one.turn), spec) if one.turn else "-" for one in summaries]

    call_seconds = [one.seconds_per_right_call for one in summaries]
    return [
        ("prompt tokens a case", format_case_mean(lambda one: one.usage.prompt_tokens, ",.0f")),
        ("of those, cached", format_case_mean(lambda one: one.usage.cached_tokens, ",.0f")),
        ("tokens generated a case", format_case_mean(lambda one: one.usage.completion_tokens, ",.0f")),
        ("seconds a case", format_case_mean(lambda one: one.seconds, ".2f")),
        ("seconds a right call", ["-" if seconds is None else f"{seconds:.2f}" for seconds in call_seconds]),
        ("uncached prompt tokens a turn", format_turn_mean(lambda turn: turn.uncached_tokens, ",.0f")),
        ("tokens generated a turn", format_turn_mean(lambda turn: turn.generated_tokens, ",.0f")),
        ("requests a turn", format_turn_mean(lambda turn: turn.requests, ".1f")),
        ("engine seconds a turn", format_turn_mean(lambda turn: turn.engine_seconds, ".2f")),
        ("other seconds a turn", format_turn_mean(lambda turn: turn.other_seconds, ".2f")),
    ]
