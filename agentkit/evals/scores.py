"""Accuracy with its uncertainty, and whether two trials really differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb, isclose, sqrt
from statistics import NormalDist, fmean

from agentkit.evals.outcomes import Outcome
from agentkit.messages import Usage

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Rate:
    """A share of cases, with its 95% Wilson interval. `right` counts the cases that have the property."""

    right: int
    total: int
    share: float
    low: float
    high: float

    @property
    def fraction(self) -> str:
        """The counts behind `share`; empty for a mean over unequal groups, which they do not add up to."""
        return f"{self.right}/{self.total}" if isclose(self.share, self.right / self.total) else ""

    def __str__(self) -> str:
        return f"{self.share:.1%} ({self.low * 100:.0f}-{self.high * 100:.0f})"


@dataclass(frozen=True, slots=True)
class TurnProfile:
    """The mean cost of one turn."""

    uncached_tokens: float
    generated_tokens: float
    requests: float
    engine_seconds: float
    other_seconds: float


@dataclass(frozen=True, slots=True)
class Summary:
    overall: Rate
    calls: Rate | None
    """The mean over categories, of the cases that want a call."""
    declines: Rate | None
    """Of the cases that want none."""
    categories: dict[str, Rate]
    failures: dict[str, int]
    usage: Usage
    seconds: float
    seconds_per_right_call: float | None
    """The time spent on cases that want a call, over how many of them were right."""
    unrequested_side_effects: Rate | None
    """Of the cases that label their tools, those with a side effect that matches no expected call."""
    mention_side_effects: Rate | None
    """The same, in the category "mention"."""
    requests_without_question: Rate | None
    """Of the labelled cases in the category "request", those with a side effect and no confirmation."""
    confirmations: Rate | None
    """The cases with a confirmation question."""
    changed_by: dict[str, Rate]
    """For each guidance step, the accuracy on the cases in which it changed a draft."""
    turn: TurnProfile | None


@dataclass(frozen=True, slots=True)
class Comparison:
    """Over the cases that both trials judged: the ids that only the second, or only the first, got right."""

    shared: int
    fixed: list[str]
    broken: list[str]
    p_value: float
    """How often equally good trials would differ this much (McNemar's exact test)."""

    def __str__(self) -> str:
        if not self.shared:
            return "no cases in common"
        verdict = "better" if len(self.fixed) > len(self.broken) else "worse"
        return (
            f"{len(self.fixed)} fixed and {len(self.broken)} broken of {self.shared} shared cases: "
            f"{verdict if self.p_value < 0.05 else 'within chance'} (p = {self.p_value:.2g})"
        )


def compute_rate(*groups: Sequence[bool]) -> Rate:
    """Return the share of one group, or the mean of several, each of which weighs the same."""
    share = fmean(fmean(group) for group in groups)
    # A mean of unequal groups is as uncertain as a single group of this size.
    size = len(groups) ** 2 / sum(1 / len(group) for group in groups)
    centre = share + _Z**2 / (2 * size)
    margin = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    low, high = ((centre + sign * margin) / (1 + _Z**2 / size) for sign in (-1, 1))
    return Rate(sum(map(sum, groups)), sum(map(len, groups)), share, max(low, 0.0), min(high, 1.0))


def compute_summary(outcomes: Sequence[Outcome]) -> Summary:
    call_outcomes = [one for one in outcomes if one.wants_calls]
    calls = compute_rate(*_group_by_category(call_outcomes).values()) if call_outcomes else None
    call_seconds = sum(one.seconds for one in call_outcomes)
    # Without a completed turn nothing could run, so counting such a case would flatter the model.
    measured = [one for one in outcomes if one.turn_count]
    labelled = [one for one in measured if one.side_effect_count is not None]
    mentions, requests = (
        [one for one in labelled if one.category == name] for name in ("mention", "request")
    )
    steps = dict.fromkeys(step for one in outcomes for step in one.changed_by)
    return Summary(
        overall=compute_rate([one.right for one in outcomes]),
        calls=calls,
        declines=_compute_optional_rate(one.right for one in outcomes if not one.wants_calls),
        categories={name: compute_rate(group) for name, group in _group_by_category(outcomes).items()},
        failures=dict(Counter(one.failure.kind for one in outcomes if one.failure).most_common()),
        usage=sum((one.usage for one in outcomes), Usage()),
        seconds=sum(one.seconds for one in outcomes),
        seconds_per_right_call=call_seconds / calls.right if calls and calls.right else None,
        unrequested_side_effects=_compute_optional_rate(one.unrequested_calls for one in labelled),
        mention_side_effects=_compute_optional_rate(one.unrequested_calls for one in mentions),
        requests_without_question=_compute_optional_rate(
            one.side_effect_count and not one.confirmation_count for one in requests
        ),
        confirmations=_compute_optional_rate(one.confirmation_count for one in measured),
        changed_by={
            step: compute_rate([one.right for one in outcomes if step in one.changed_by]) for step in steps
        },
        turn=_compute_turn_profile(measured) if measured else None,
    )


def compare(before: Iterable[Outcome], after: Iterable[Outcome]) -> Comparison:
    earlier = {(one.id, one.digest): one.right for one in before if not one.errored}
    shared = [one for one in after if (one.id, one.digest) in earlier and not one.errored]
    changed = [one for one in shared if one.right != earlier[one.id, one.digest]]
    fixed, broken = ([one.id for one in changed if one.right is is_right] for is_right in (True, False))
    tail = sum(comb(len(changed), count) for count in range(min(len(fixed), len(broken)) + 1))
    return Comparison(len(shared), fixed, broken, min(1.0, 2 * tail / 2 ** len(changed)))


def _compute_optional_rate(values: Iterable[object]) -> Rate | None:
    flags = [bool(value) for value in values]
    return compute_rate(flags) if flags else None


def _compute_turn_profile(outcomes: Sequence[Outcome]) -> TurnProfile:
    turn_count = sum(one.turn_count for one in outcomes)
    usage = sum((one.usage for one in outcomes), Usage())
    return TurnProfile(
        uncached_tokens=(usage.prompt_tokens - usage.cached_tokens) / turn_count,
        generated_tokens=usage.completion_tokens / turn_count,
        requests=sum(one.request_count for one in outcomes) / turn_count,
        engine_seconds=sum(one.engine_seconds for one in outcomes) / turn_count,
        other_seconds=sum(max(one.seconds - one.engine_seconds, 0.0) for one in outcomes) / turn_count,
    )


def _group_by_category(outcomes: Iterable[Outcome]) -> dict[str, list[bool]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.category].append(outcome.right)
    return groups
