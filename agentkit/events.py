"""What happens during extraction, a turn and a run, as it happens."""

from dataclasses import dataclass, field
from typing import Any, Literal

from agentkit.messages import (
    Approval,
    Call,
    Correction,
    Decision,
    Finish,
    Message,
    Result,
    Run,
    StopReason,
    Usage,
)

type Refusal = Literal[
    "repeat",
    "in_doubt",  # An identical call timed out or was interrupted, and may have had its effect.
    "requires",  # A tool in `Tool.requires` has not succeeded yet.
    "masked",  # An argument holds the record's mask in place of a secret.
    "not_allowed",
    "policy",
    "rate_limit",
    "denied",
    "stopped",
]


@dataclass(frozen=True, slots=True)
class Text:
    """Prose that cannot be part of a call."""

    text: str


@dataclass(frozen=True, slots=True)
class Reasoning:
    """Text from a reasoning block, or the `thought` of an action."""

    text: str


@dataclass(frozen=True, slots=True)
class Retracted:
    """The text, calls and corrections of this reply so far are void: it was reasoning, or is retried."""


@dataclass(frozen=True, slots=True)
class CallFound:
    """The reply holds a valid call. It has not run, and later text can still cancel it."""

    call: Call


@dataclass(frozen=True, slots=True)
class CallRejected:
    """The reply holds a call that must not run."""

    correction: Correction


@dataclass(frozen=True, slots=True)
class Generated:
    """One request to the model has ended: the exact prompt, and the raw reply."""

    prompt: str
    reply: str
    finish: Finish
    usage: Usage
    seconds: float
    purpose: str = "reply"
    """The word `reply`, or the guidance step that asked."""


@dataclass(frozen=True, slots=True)
class Guided:
    """A guidance step intervened."""

    step: str
    detail: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Corrected:
    """A reply was refused, and `message` goes back to the model."""

    corrections: tuple[Correction, ...]
    message: str


@dataclass(frozen=True, slots=True)
class Trimmed:
    """The prompt lost something in order to fit: `amount` characters of a result, or old messages."""

    what: Literal["result", "messages"]
    amount: int


@dataclass(frozen=True, slots=True)
class TurnEnded:
    """The last event of a turn. Without a `failure`, `message` is an answer or holds valid calls.

    On the failure "max_tokens", `message` holds the prose written so far.
    """

    message: Message
    usage: Usage
    failure: StopReason | None = None
    corrections: tuple[Correction, ...] = ()
    """The last ones, when they ran out."""
    stop_string: str | None = None
    """Which of the caller's stop strings ended the answer."""


@dataclass(frozen=True, slots=True)
class RunStarted:
    """The first event of a run, with the conversation that it starts from."""

    id: str
    messages: tuple[Message, ...]


@dataclass(frozen=True, slots=True)
class ApprovalRequested:
    approval: Approval


@dataclass(frozen=True, slots=True)
class ApprovalDecided:
    approval: Approval
    decision: Decision


@dataclass(frozen=True, slots=True)
class CallStarted:
    call: Call


@dataclass(frozen=True, slots=True)
class CallFinished:
    result: Result


@dataclass(frozen=True, slots=True)
class CallRefused:
    """A valid call did not run, and the model is told `message`."""

    call: Call
    reason: Refusal
    message: str


@dataclass(frozen=True, slots=True)
class RunEnded:
    run: Run


ExtractionEvent = Text | Reasoning | Retracted | CallFound | CallRejected
TurnEvent = ExtractionEvent | Generated | Guided | Corrected | Trimmed | TurnEnded
CallEvent = ApprovalRequested | ApprovalDecided | CallStarted | CallFinished | CallRefused
Event = RunStarted | TurnEvent | CallEvent | RunEnded
