"""The state that a run needs in order to continue, and its JSON form while it waits for approval."""

from dataclasses import dataclass, field
from typing import Any

from agentkit.history import get_pending_calls, plain, read_messages
from agentkit.messages import Approval, Message, Result, Run, StopReason, Usage


@dataclass(slots=True)
class RunState:
    id: str
    messages: list[Message]
    caller: Any = None
    results: list[Result] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    steps: int = 0
    pending: Approval | None = None
    """It always refers to the first call that has no result."""
    system: str | None = None
    """The system prompt of this run."""
    output: Any = None
    previous_run: str | None = None
    """The id of the run whose conversation this one continues."""
    secrets: list[str] = field(default_factory=list)
    """The secret values that were known when the run was suspended."""
    metadata: dict[str, Any] = field(default_factory=dict)
    """The agent's metadata, including credentials that the record omits."""

    def to_run(self, stop_reason: StopReason) -> Run:
        answer = self.messages[-1].content if stop_reason == "answer" else None
        return Run(
            answer, stop_reason, self.results, self.messages, self.usage, self.id, self.pending, self.output
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "messages": plain(self.messages),
            "caller": plain(self.caller),
            "results": [
                [
                    item.name,
                    item.arguments,
                    plain(item.result),
                    item.is_error,
                    item.id,
                    item.seconds,
                    item.status,
                ]
                for item in self.results
            ],
            "usage": [self.usage.prompt_tokens, self.usage.completion_tokens, self.usage.cached_tokens],
            "steps": self.steps,
            "system": self.system,
            "secrets": self.secrets,
            "metadata": plain(self.metadata),
            "preview": plain(self.pending and self.pending.preview),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], approval_id: str) -> RunState:
        """Keys read with `get` are absent in format 1."""
        messages = read_messages(data["messages"])
        return cls(
            data["id"],
            messages,
            data["caller"],
            [Result(*item) for item in data["results"]],
            Usage(*data["usage"]),
            data["steps"],
            Approval(
                approval_id, data["id"], get_pending_calls(messages)[0], data["caller"], data.get("preview")
            ),
            system=data.get("system"),
            secrets=data.get("secrets", []),
            metadata=data.get("metadata", {}),
        )
