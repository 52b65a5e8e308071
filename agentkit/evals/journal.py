"""Keep each outcome as it comes, so that an interrupted evaluation goes on where it stopped."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter

from agentkit.evals.outcomes import Outcome
from agentkit.paths import cache_dir

_OUTCOME = TypeAdapter(Outcome)
_PACKAGES = ("evals", "extraction", "guidance", "loop", "models", "prompting", "prompts", "tools")


class Journal:
    """The outcomes of one trial. `identity` must hold everything that they depend on, or be None.

    The file is named after it and after our own code, so results from other conditions are never mixed in.
    """

    def __init__(self, identity: object, *, fresh: bool = False) -> None:
        name = hashlib.sha256(ascii((identity, _hash_source_code())).encode()).hexdigest()[:32]
        self._path = None if identity is None else cache_dir() / "evals" / f"{name}.jsonl"
        self.outcomes: dict[str, Outcome] = {}
        if fresh:
            self.discard()
        if self._path and self._path.exists():
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError):  # A line that a crash or a full disk cut short is run again.
                    outcome = _OUTCOME.validate_python(json.loads(line))
                    self.outcomes[outcome.id] = outcome
        self.resumed = bool(self.outcomes)
        self.right = sum(outcome.right for outcome in self.outcomes.values())

    def add(self, outcome: Outcome) -> None:
        self.outcomes[outcome.id] = outcome
        self.right += outcome.right
        if self._path and not outcome.errored:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with self._path.open("a", encoding="ascii") as file:
                file.write("\n" + json.dumps(asdict(outcome)))  # The line feed also ends a torn line.

    def discard(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)


@cache
def _hash_source_code() -> str:
    digest = hashlib.sha256()
    for package in _PACKAGES:
        for path in sorted(Path(str(files(f"agentkit.{package}"))).rglob("*")):
            if path.suffix in (".py", ".md", ".json"):
                digest.update(path.read_bytes())
    return digest.hexdigest()
