"""What stays the same from turn to turn."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from agentkit.errors import UsageError
from agentkit.generation.profiles import Profile, find_profile, load_profile, read_steps
from agentkit.models.base import ModelInfo
from agentkit.prompting.template import Prompt, load_prompt


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`prompt` and `guidance` override the profile, which by default is the model's own."""

    prompt: str | os.PathLike[str] | Prompt | None = None
    guidance: str | None = None
    temperature: float = 0.0
    max_tokens: int = 1024
    max_corrections: int = 2
    max_result_chars: int = 8000
    off_topic: tuple[str, ...] = ()
    """Example requests that want no tool. With them, guidance chooses tools by their examples."""
    profile: Profile | str | os.PathLike[str] | None = None
    sampling: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Any of top_p, top_k, min_p, seed, presence_penalty and frequency_penalty."""
    think: bool = False
    """Let a reasoning model think before it replies."""
    think_budget: int = 512
    """The maximum number of reasoning tokens in a reply, if `think` is set."""

    def __post_init__(self) -> None:
        for name, least in (
            ("temperature", 0),
            ("max_tokens", 1),
            ("max_corrections", 0),
            ("max_result_chars", 1),
        ):
            if not getattr(self, name) >= least:
                raise UsageError(f"{name} must be at least {least}, not {getattr(self, name)}.")
        # Read now, so that a mistake shows before a model is downloaded or loaded.
        if self.prompt is not None:
            load_prompt(self.prompt)
        if self.guidance is not None:
            read_steps(self.guidance)
        if isinstance(self.profile, str | os.PathLike):
            load_profile(self.profile)

    def resolve(self, info: ModelInfo) -> tuple[Prompt, Profile]:
        profile = self.profile or find_profile(info)
        if not isinstance(profile, Profile):
            profile = load_profile(profile)
        if self.guidance is not None:
            profile = replace(profile, steps=read_steps(self.guidance))
        return load_prompt(self.prompt or profile.prompt), profile
