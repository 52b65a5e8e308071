"""The result of extraction for a complete reply."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import assert_never

from agentkit.events import CallFound, CallRejected, ExtractionEvent, Reasoning, Retracted, Text
from agentkit.messages import Call, Correction


@dataclass(slots=True)
class Reply:
    """A parsed reply. If it has any correction, none of its calls should run."""

    text: str
    calls: list[Call]
    corrections: list[Correction]
    reasoning: str = ""

    @classmethod
    def from_events(cls, events: Iterable[ExtractionEvent]) -> Reply:
        text: list[str] = []
        reasoning: list[str] = []
        calls: list[Call] = []
        corrections: list[Correction] = []
        for event in events:
            if isinstance(event, Text):
                text.append(event.text)
            elif isinstance(event, CallFound):
                calls.append(event.call)
            elif isinstance(event, CallRejected):
                corrections.append(event.correction)
            elif isinstance(event, Reasoning):
                reasoning.append(event.text)
            elif isinstance(event, Retracted):
                text, calls, corrections = [], [], []
            else:
                assert_never(event)
        return cls._from_parts("".join(text), calls, corrections, "".join(reasoning))

    @classmethod
    def _from_parts(
        cls, prose: str, calls: list[Call], corrections: list[Correction], reasoning: str
    ) -> Reply:
        """White space around markup is layout. A reply without markup comes back exactly as it was."""
        return cls(
            prose.strip() if calls or corrections or reasoning else prose,
            calls,
            corrections,
            reasoning.strip(),
        )
