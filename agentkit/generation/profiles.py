"""What a model gets: a prompt, guidance steps and weights, matched on the model's metadata."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from agentkit.errors import UsageError
from agentkit.files import read_json
from agentkit.models.base import ModelInfo
from agentkit.models.regression import Weights
from agentkit.paths import config_dir
from agentkit.prompting.wording import read_builtin

STEPS = ("examples", "shortlist", "grammar", "ground", "decide", "several", "answer", "confirm")
DECISION_STEPS = {
    "call": "decide",
    "next": "decide",
    "confidence": "decide",
    "value": "ground",
    "optional": "ground",
    "another": "several",
    "request": "confirm",
}
"""The step that makes each decision."""
_VERSION = 2


@dataclass(frozen=True)
class Profile:
    name: str
    prompt: str = "default"
    steps: tuple[str, ...] = ()
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """The log-odds that each decision must pass, by default 0."""
    weights: Mapping[str, Weights] = field(default_factory=dict)
    """The logistic weights of each decision. Those left out come from prompts/guidance/weights.json."""
    max_tools: int = 64
    """With more tools than this, the prompt lists only the best half of this number."""
    is_generic: bool = False
    """No profile was made for the model, so its behaviour decides how much help it gets."""

    def __post_init__(self) -> None:
        decisions = [*self.thresholds, *self.weights]
        for kind, names, known in (("step", self.steps, STEPS), ("threshold", decisions, DECISION_STEPS)):
            if unknown := [name for name in names if name not in known]:
                raise UsageError(f"There is no guidance {kind} {unknown[0]!r}. Use {', '.join(known)}.")

    def threshold(self, decision: str) -> float:
        return self.thresholds.get(decision, 0.0)

    def get_weights(self, decision: str) -> Weights:
        return self.weights.get(decision) or load_default_weights()[decision]


@cache
def load_default_weights() -> dict[str, Weights]:
    return dict(json.loads(read_builtin("guidance/weights.json")))


def read_steps(guidance: str) -> tuple[str, ...]:
    """Parse "off", "full", "examples,grammar" or "full,-several". Any step brings `confirm` with it."""
    words = [word.strip().lower() for word in guidance.split(",")]
    steps: set[str] = set()
    for word in words:
        named = {"off": (), "full": STEPS}.get(word, (word.removeprefix("-"),))
        if not set(named) <= set(STEPS):
            raise UsageError(f"There is no guidance step {word!r}. Use off, full or {', '.join(STEPS)}.")
        steps = steps - set(named) if word.startswith("-") else steps | set(named)
    if steps and "-confirm" not in words:
        steps.add("confirm")
    return tuple(step for step in STEPS if step in steps)


def make_generic_profile(info: ModelInfo) -> Profile:
    """A back end that declares nothing, such as a Python function, may be scripted, and gets no guidance."""
    prompt = "native" if info.native_tools else "default" if info.chat else "base"
    is_declared = info.prefill or info.schema or info.logprobs or info.parameters
    return Profile("generic", prompt, STEPS, is_generic=True) if is_declared else Profile("free", prompt)


def find_profile(info: ModelInfo) -> Profile:
    """The user's saved profile for this model, else a shipped one, else the generic one."""
    return _find(info, os.environ.get("AGENTKIT_HOME"))


@lru_cache(maxsize=64)
def _find(info: ModelInfo, home: str | None) -> Profile:
    """Each turn asks, so the disk is read once. `home` is here only to tell the answers apart."""
    key = _key(info)
    if (saved := _saved(key)).is_file():
        return load_profile(saved)
    return _load_shipped().get(key) or make_generic_profile(info)


def load_profile(path: str | os.PathLike[str]) -> Profile:
    profile = _parse(read_json(Path(path)), str(path))
    beside = Path(path).parent / profile.prompt
    return replace(profile, prompt=str(beside)) if beside.is_file() else profile


def save_profile(profile: Profile, info: ModelInfo) -> Path:
    """Make this the profile that later runs of the model pick up."""
    return write_profile(profile, _saved(_key(info)))


def write_profile(profile: Profile, path: Path) -> Path:
    prompt = os.path.abspath(profile.prompt) if os.path.isfile(profile.prompt) else profile.prompt
    data = {"version": _VERSION, **asdict(profile), "prompt": prompt}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    partial.write_text(json.dumps(data, indent=2) + "\n", "utf-8")
    partial.replace(path)
    _find.cache_clear()
    return path


def _key(info: ModelInfo) -> str:
    """Sizes tell models apart on every back end. The name is used only where a server gives nothing else."""
    identity = f"{info.parameters}-{info.vocabulary}" if info.parameters else info.name
    return "".join(c if c.isalnum() else "-" for c in identity)[-120:] + ("-chat" if info.chat else "-base")


def _saved(key: str) -> Path:
    return config_dir() / "profiles" / f"{key}.json"


@cache
def _load_shipped() -> dict[str, Profile]:
    entries = files("agentkit.prompts").joinpath("profiles").iterdir()
    return {e.name.removesuffix(".json"): _parse(json.loads(e.read_bytes()), e.name) for e in entries}


def _parse(data: Any, source: str) -> Profile:
    if not isinstance(data, dict) or data.get("version") not in (1, _VERSION):
        raise UsageError(f'The profile {source} must be an object with "version": 1 or {_VERSION}.')
    values: dict[str, Any] = {"name": Path(source).stem} | {
        key: value for key, value in data.items() if key != "version"
    }
    kinds: dict[str, Any] = {"name": str, "prompt": str, "steps": list, "thresholds": dict}
    kinds |= (
        {"trust": int | float}
        if data["version"] == 1
        else {"weights": dict, "max_tools": int, "is_generic": bool}
    )
    for key, value in values.items():
        if not isinstance(value, kinds.get(key, ())):
            raise UsageError(
                f"The profile {source} has an unusable {key!r}. The keys are version, {', '.join(kinds)}."
            )
    for table in (values.get("thresholds", {}), *values.get("weights", {}).values()):
        if not isinstance(table, dict) or not all(type(value) in (int, float) for value in table.values()):
            raise UsageError(f"The thresholds and weights in the profile {source} must be numbers.")
    values.pop(
        "trust", None
    )  # Version 1 scaled the model's own log-odds by it, which are now always weighed.
    steps = [str(step) for step in values.get("steps", ())]
    if data["version"] == 1 and not steps:
        steps = ["confirm"]  # Version 1 had no confirmations to turn off.
    elif data["version"] == _VERSION and not {"confirm", "full"} & set(steps):
        steps.append("-confirm")
    try:
        values["steps"] = read_steps(",".join(steps))
        return Profile(**values)
    except UsageError as error:
        raise UsageError(f"The profile {source} cannot be used. {error}") from None
