"""Search for the best profile, a change at a time, and check it on cases that the search never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agentkit.errors import ModelError, UsageError
from agentkit.evals.fitting import collect_samples, fit_decisions
from agentkit.evals.reports import Outcome, Trial
from agentkit.evals.runner import Bench, Entrant, Variant
from agentkit.evals.scores import Comparison, compare
from agentkit.evals.suites import Suite
from agentkit.generation.profiles import DECISION_STEPS, STEPS, Profile, read_steps
from agentkit.models import ModelInfo
from agentkit.prompting.template import builtin_prompts, load_prompt

_SIGNIFICANCE = 0.1  # Two-sided, and so 0.05 for "better".
_CASES_A_POINT = 40  # The lead that a change needs grows with the suite, as does the noise.


@dataclass(frozen=True, slots=True)
class Challenge:
    """A candidate against the best so far, on as many cases as it took to decide."""

    label: str
    comparison: Comparison
    won: bool


@dataclass(frozen=True, slots=True)
class Tuning:
    info: ModelInfo
    start: Profile
    winner: Profile
    challenges: list[Challenge]
    held_out: list[Trial]
    """The start, then the winner if it is another, on the cases set aside."""

    @property
    def confirmed(self) -> bool:
        """The search found another profile, and on the cases set aside it is better beyond chance."""
        if len(self.held_out) < 2:
            return False
        comparison = compare(*(trial.outcomes for trial in self.held_out))
        return len(comparison.fixed) > len(comparison.broken) and comparison.p_value < _SIGNIFICANCE


async def tune(
    bench: Bench,
    variant: Variant,
    tuning: Suite,
    held_out: Suite,
    *,
    prompts: Sequence[str] = (),
    guidance: Sequence[str] = (),
    tell: Callable[[Challenge], None] = lambda challenge: None,
) -> Tuning:
    """Start from the variant's profile. Given `prompts` or `guidance`, try only those."""
    if overlap := {case.id for case in tuning.cases} & {case.id for case in held_out.cases}:
        raise UsageError(f"The case {min(overlap)} is both tuned on and set aside.")
    prompts = [load_prompt(prompt).name for prompt in prompts or builtin_prompts()]
    step_sets = [read_steps(one) for one in guidance]
    best = await bench.enter(tuning, variant)
    start, tried, challenges = best.profile, {_get_identity(best.profile)}, []

    async def enter(suite: Suite, profile: Profile) -> Entrant:
        return await bench.enter(suite, replace(variant, prompt=None, guidance=None, profile=profile))

    needed = 1 + len(tuning.cases) // _CASES_A_POINT
    for change in [*_list_changes(prompts, step_sets), *[None] * (not step_sets)]:
        if sum(not outcome.right for outcome in _refuse_errors(await best.play(tuning.cases))) < needed:
            break  # Too little is left to fix for any change to win.
        candidate = change(best.profile) if change else await _fit_profile(best)
        if _get_identity(candidate) in tried:
            continue
        tried.add(_get_identity(candidate))
        challenger = await enter(tuning, candidate)
        challenges.append(await _run_challenge(best, challenger, needed))
        tell(challenges[-1])
        best = challenger if challenges[-1].won else best
    finalists = [start] if best.profile == start else [start, best.profile]
    trials = [await (await enter(held_out, profile)).complete() for profile in finalists]
    for trial in trials:
        _refuse_errors(trial.outcomes)
    return Tuning(best.info, start, replace(best.profile, name="tuned"), challenges, trials)


def _list_changes(
    prompts: Sequence[str], step_sets: Sequence[tuple[str, ...]]
) -> Iterator[Callable[[Profile], Profile]]:
    """The largest changes come first, and each applies to whatever is best by then."""
    for steps in step_sets or (STEPS, ("confirm",)):
        yield partial(replace, steps=steps, is_generic=False)
    for prompt in prompts:
        yield partial(replace, prompt=prompt)
    if not step_sets:
        yield from (partial(_toggle_step, step) for step in STEPS if step != "confirm")


def _toggle_step(step: str, profile: Profile) -> Profile:
    steps = tuple(one for one in STEPS if (one in profile.steps) != (one == step))
    return replace(profile, steps=steps, is_generic=profile.is_generic and step != "examples")


async def _fit_profile(entrant: Entrant) -> Profile:
    """Return the entrant's profile, with weights fitted to the decisions that it made on its suite."""
    profile, cases = entrant.profile, entrant.suite.cases
    samples = collect_samples(zip(cases, await entrant.play(cases), strict=True))
    fitted = fit_decisions(samples, {decision: profile.get_weights(decision) for decision in DECISION_STEPS})
    return replace(profile, weights={**profile.weights, **fitted})


def _get_identity(profile: Profile) -> str:
    """Profiles that agree on this behave alike."""
    return repr(replace(profile, name=""))


async def _run_challenge(best: Entrant, challenger: Entrant, needed: int) -> Challenge:
    """Try what the best gets wrong, then the rest for only as long as the challenger can still win."""
    cases = best.suite.cases
    standing = await best.play(cases)
    wrong = [case for case, outcome in zip(cases, standing, strict=True) if not outcome.right]
    # In the order of their digests, which mixes the categories, so that a weak one shows early.
    right = [
        case
        for case, one in sorted(zip(cases, standing, strict=True), key=lambda p: p[1].digest)
        if one.right
    ]
    outcomes = _refuse_errors(await challenger.play(wrong))
    lead = sum(outcome.right for outcome in outcomes)
    while right and lead >= needed:
        size = max(lead - needed + 1, challenger.bench.concurrency)
        batch, right = _refuse_errors(await challenger.play(right[:size])), right[size:]
        outcomes += batch
        lead -= sum(not outcome.right for outcome in batch)
    return Challenge(challenger.label, compare(standing, outcomes), lead >= needed)


def _refuse_errors(outcomes: list[Outcome]) -> list[Outcome]:
    """A fault of the server must not decide which profile wins."""
    for outcome in outcomes:
        if outcome.failure and outcome.errored:
            raise ModelError(f"Case {outcome.id}: {outcome.failure.detail}\nRun this again to go on.")
    return outcomes
