"""The shared vocabulary: calls, corrections, results, messages and runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

type Role = Literal["system", "user", "assistant", "tool"]
type Finish = Literal["stop", "length"]
type StopReason = Literal[
    "answer",
    "max_steps",
    "max_corrections",
    "max_tokens",
    "timeout",
    "context",
    "approval",
    "denied",  # With `output_type`: a call was denied, and typed output has no room to say so.
    "question",  # With `output_type`: the last message is a question for the user.
]
type CorrectionKind = Literal[
    "truncated",  # The reply ended inside a call.
    "syntax",  # The body of a call cannot be read.
    "unknown_tool",
    "missing_argument",
    "unknown_argument",
    "invalid_value",
    "limit",  # `expected` names the limit.
    "tool_choice",  # The calls, or their absence, break `tool_choice`.
    "no_answer",  # The reply is empty, or only reasoning.
    "answer",  # The answer failed a check; `expected` says which.
]


@dataclass(slots=True)
class Call:
    """A valid call. Two calls are equal when their name and arguments are."""

    name: str
    arguments: dict[str, Any]
    repairs: tuple[str, ...] = field(default=(), compare=False)
    id: str = field(default="", compare=False)
    span: tuple[int, int] | None = field(default=None, compare=False, repr=False)
    """Where the call stands in the raw reply."""
    confidence: float | None = field(default=None, compare=False, repr=False)
    """The calibrated probability that the call is right, or None where it cannot be known."""
    needs_confirmation: bool = field(default=False, compare=False, repr=False)
    """The call has side effects that the conversation may not have requested, so an approver decides."""


@dataclass(slots=True, unsafe_hash=True)
class Correction:
    """What was wrong with a reply. The words that a model reads are rendered from `prompts/`."""

    kind: CorrectionKind
    tool: str | None = None
    path: str = "$"
    """A JSON path into the arguments, such as `$.attendees[0].email`."""
    got: str = ""
    expected: str = ""
    suggestion: str | None = None
    """The nearest tool or argument name."""
    span: tuple[int, int] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Result:
    """A call that ran, and what came of it."""

    name: str
    arguments: dict[str, Any]
    result: Any
    """What the tool returned, or the error message."""
    is_error: bool = False
    id: str = field(default="", compare=False)
    seconds: float = field(default=0.0, compare=False)
    status: str = field(default="", compare=False, repr=False)
    """The kind of error where it matters later: "exception", "timeout" or "interrupted"."""


@dataclass(frozen=True, slots=True)
class Provenance:
    """What the next run of a conversation needs to know about a message. The model never sees it."""

    run_id: str | None = None
    """The recorded run that the message belongs to."""
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """The secret values that the message contains."""
    is_masked: bool = False
    """The message was read from the record, and has a mask in place of a secret."""


@dataclass(frozen=True, slots=True)
class Message:
    """One entry of a conversation. `name`, `call_id`, `is_error` and `status` belong to the role `tool`."""

    role: Role
    content: str = ""
    calls: tuple[Call, ...] = ()
    name: str = ""
    call_id: str = ""
    is_error: bool = False
    status: str = field(default="", compare=False, repr=False)
    """`Result.status`, `CallRefused.reason`, or "interrupted" for a call that started and has no result."""
    provenance: Provenance | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts. `cached_tokens` is the part of `prompt_tokens` that the engine did not read again."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.cached_tokens + other.cached_tokens,
        )


@dataclass(frozen=True, slots=True)
class Approval:
    """A call that runs only if someone agrees. `id` names this one call, and can be decided once."""

    id: str
    run: str
    call: Call
    caller: Any = None
    preview: Mapping[str, str] | None = None
    """What the call would do, as labelled values from the tool's `preview` function."""


@dataclass(frozen=True, slots=True)
class Decision:
    """The verdict on an approval, and who gave it."""

    approved: bool
    by: str


@dataclass(frozen=True, slots=True)
class Run:
    """The outcome of a task. `answer` is None unless `stop_reason` is "answer"."""

    answer: str | None
    stop_reason: StopReason
    calls: list[Result]
    messages: list[Message]
    usage: Usage
    id: str = ""
    pending: Approval | None = None
    """What the run waits for, when `stop_reason` is "approval"."""
    output: Any = None
    """The answer as a value of the agent's `output_type`."""
