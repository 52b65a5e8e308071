"""Run a suite over variants of model, prompt and guidance."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from agentkit.errors import ModelError, UsageError
from agentkit.evals.cases import Case
from agentkit.evals.journal import Journal
from agentkit.evals.outcomes import Outcome
from agentkit.evals.playing import Player, digest
from agentkit.evals.suites import Suite
from agentkit.evals.trials import Trial
from agentkit.generation.profiles import STEPS, Profile
from agentkit.loop import blocking
from agentkit.loop.settings import Settings
from agentkit.models import Model, ModelInfo, default_spec, open_model
from agentkit.models.native import NativeChat

_MAX_CONSECUTIVE_ERRORS = 3  # One case can cause a server error; after three the server is assumed down.


@dataclass(frozen=True)
class Variant:
    """What to try. The fields are `Agent`'s; `timeout` is for one case."""

    model: Any = None
    prompt: str | Path | None = None
    guidance: str | None = None
    profile: Profile | str | Path | None = None
    temperature: float = 0.0
    max_tokens: int | None = None
    max_steps: int = 10
    system: str | None = None
    timeout: float | None = None
    context: int | None = None
    base_url: str | None = None
    baseline: bool = False
    """Use the engine's own tool calling, with no prompt, guidance or correction from agentkit."""

    def __post_init__(self) -> None:
        unused_fields = ("prompt", "guidance", "profile", "temperature")
        if self.baseline and (names := [name for name in unused_fields if getattr(self, name)]):
            raise UsageError(f"A baseline takes no {names[0]}: it is the engine's own, at temperature 0.")


class Bench:
    """Runs trials. Their outcomes stay on disk until `finish`, for an equal trial to resume from.

    `watch` is called as a trial starts and after each case.
    """

    def __init__(
        self, *, concurrency: int = 1, fresh: bool = False, watch: Callable[[Entrant], None] | None = None
    ) -> None:
        if concurrency < 1:
            raise UsageError(f"concurrency must be at least 1, not {concurrency}.")
        self.concurrency, self.fresh, self.watch = concurrency, fresh, watch or (lambda entrant: None)
        self._models: dict[Any, Model] = {}
        self._journals: list[Journal] = []

    async def enter(self, suite: Suite, variant: Variant) -> Entrant:
        """Validate `variant`, connect to its model and return its trial."""
        settings = Settings(
            prompt=variant.prompt,
            guidance=variant.guidance,
            profile=variant.profile,
            temperature=variant.temperature,
            max_tokens=variant.max_tokens or suite.max_tokens or Settings.max_tokens,
        )
        spec = default_spec() if variant.model is None else variant.model
        name = str(spec) if isinstance(spec, str | Path) else None
        if (key := (name or id(spec), variant.base_url, variant.context)) not in self._models:
            self._models[key] = open_model(
                spec, base_url=variant.base_url, context=variant.context, concurrency=self.concurrency
            )
        if variant.baseline and not isinstance(self._models[key], NativeChat):
            raise UsageError("A baseline needs an engine with a chat endpoint, and a function has none.")
        if variant.baseline and (ids := [case.id for case in suite.cases if case.output_type and case.tools]):
            raise UsageError(
                f"Case {ids[0]} has both tools and output_schema, which a baseline cannot combine."
            )
        info = await self._models[key].describe()
        # Both are read once, so that editing their files does not change a trial halfway.
        prompt, profile = settings.resolve(info)
        profile = replace(profile, prompt=prompt.name)
        settings = replace(settings, prompt=prompt, profile=profile)
        setup = {
            "model": info.name if name is None or "@" in name else name,  # A URL can hold a password.
            "baseline": variant.baseline,
            "profile": None if variant.baseline else asdict(profile),
            "max_tokens": settings.max_tokens,
            **{field: getattr(variant, field) for field in ("temperature", "max_steps", "system", "timeout")},
            "context": info.window,
        }
        cases = [
            (case.id, case.category, digest(case), sorted(case.side_effects or ())) for case in suite.cases
        ]
        identity = (setup, key, info, prompt.sections, prompt.results, prompt.format, cases)
        # Nothing shows that a function is the same as last time, so it always starts afresh.
        self._journals.append(Journal(identity if name else None, fresh=self.fresh))
        setup = setup | {"concurrency": self.concurrency, "agentkit": version("agentkit")}
        player = Player(
            self._models[key], settings, variant.system, variant.max_steps, variant.timeout, variant.baseline
        )
        return Entrant(self, suite, player, info, profile, setup, self._journals[-1])

    async def evaluate(self, suite: Suite, variants: Sequence[Variant]) -> list[Trial]:
        # Validate every variant before the first one runs.
        entrants = [await self.enter(suite, variant) for variant in variants]
        return [await entrant.complete() for entrant in entrants]

    def finish(self) -> None:
        """Delete the journals, so that the next run measures again. After an error they stay, for a retry."""
        if not any(one.errored for journal in self._journals for one in journal.outcomes.values()):
            for journal in self._journals:
                journal.discard()


@dataclass
class Entrant:
    """A trial in progress."""

    bench: Bench
    suite: Suite
    player: Player
    info: ModelInfo
    profile: Profile
    setup: dict[str, Any]
    journal: Journal
    _consecutive_errors: int = 0

    @property
    def label(self) -> str:
        if self.player.baseline:
            return f"{self.setup['model']}, the engine's own tool calling"
        return f"{self.setup['model']}, {self.profile.prompt}, {describe_guidance(self.profile)}"

    async def play(self, cases: Sequence[Case]) -> list[Outcome]:
        """Return the outcomes of these cases, running those that have none yet."""
        pending_cases = (case for case in cases if case.id not in self.journal.outcomes)

        async def run_worker() -> None:
            for case in pending_cases:
                self._record_outcome(await self.player.play(case))

        self.bench.watch(self)
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(self.bench.concurrency):
                    workers.create_task(run_worker())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [self.journal.outcomes[case.id] for case in cases]

    async def complete(self) -> Trial:
        started = datetime.now(UTC).isoformat(timespec="seconds")
        outcomes = await self.play(self.suite.cases)
        return Trial(self.label, self.suite.name, self.suite.split, started, self.setup, outcomes)

    def _record_outcome(self, outcome: Outcome) -> None:
        self.journal.add(outcome)
        self.bench.watch(self)
        self._consecutive_errors = self._consecutive_errors + 1 if outcome.errored else 0
        if outcome.failure and self._consecutive_errors >= _MAX_CONSECUTIVE_ERRORS:
            raise ModelError(f"{outcome.failure.detail}\nFinished cases are kept: run this again to go on.")


def evaluate(suite: Suite, *variants: Variant, concurrency: int = 1) -> list[Trial]:
    """Score each variant, or else the default model, on a suite."""
    bench = Bench(concurrency=concurrency)
    trials = blocking.wait(bench.evaluate(suite, variants or [Variant()]))
    bench.finish()
    return trials


def describe_guidance(profile: Profile) -> str:
    """Spell the steps as `--guidance` takes them, followed by any thresholds."""
    exclusions = ",".join(["full", *(f"-{step}" for step in STEPS if step not in profile.steps)])
    steps = min(exclusions, ",".join(profile.steps) or "off", key=len)
    return " ".join([steps, *(f"{name}={value:g}" for name, value in profile.thresholds.items())])
