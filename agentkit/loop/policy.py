"""What the application allows. The model decides what to call; this decides what runs."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from agentkit.errors import UsageError
from agentkit.messages import Call, Message
from agentkit.tools import Tool, Toolbox


@dataclass(frozen=True, slots=True)
class Context:
    """What a check may look at: who is calling, and the conversation so far."""

    caller: Any
    messages: Sequence[Message]

    @property
    def results(self) -> list[Message]:
        """The results in the conversation that are not errors, oldest first."""
        return [message for message in self.messages if message.role == "tool" and not message.is_error]


@dataclass(frozen=True, slots=True)
class RateLimit:
    """At most `rate` calls, such as "3/hour" or "10 per 5 minutes", in a moving window.

    It counts one tool, or all of them together; for each caller, or for all of them together.
    """

    rate: str
    tool: str | None = None
    per_caller: bool = True
    calls: int = field(init=False, repr=False)
    seconds: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        from limits import parse_many

        try:
            (item,) = parse_many(self.rate)
        except ValueError:
            raise UsageError(f'{self.rate!r} is not one rate. Write it like "3/hour".') from None
        object.__setattr__(self, "calls", item.amount)
        object.__setattr__(self, "seconds", item.get_expiry())


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    """Guardrails, enforced in code. A check returns None to pass, or a reason that the model is told."""

    allow: Collection[str] | Callable[[Any], Collection[str]] | None = None
    """The tools that may run, or a function from the caller to them. The model sees no others."""
    approve: Collection[str] | Callable[[Call, Context], bool] = ()
    """What needs approval, besides the tools that ask for it themselves."""
    rate_limits: Sequence[RateLimit] = ()
    call_checks: Sequence[Callable[[Call, Context], str | None]] = ()
    answer_checks: Sequence[Callable[[str, Context], str | None]] = ()

    @property
    def reads_context(self) -> bool:
        """Whether a decision about a call can depend on the results of the calls before it."""
        return bool(self.call_checks) or callable(self.approve)

    def validate_names(self, toolbox: Toolbox) -> None:
        """Raise `UsageError` for a name that matches no tool, since its rule would never apply."""
        names = [limit.tool for limit in self.rate_limits if limit.tool]
        for listed in (self.allow, self.approve):
            if isinstance(listed, str):
                raise UsageError(f"The policy needs a list of tool names, such as [{listed!r}].")
            if listed is not None and not callable(listed):
                names += listed
        known = {tool.name for tool in toolbox}
        if unknown := sorted(set(names) - known):
            raise UsageError(
                f"The policy names {', '.join(unknown)}, but the tools are: {', '.join(sorted(known))}."
            )

    def tools_for(self, caller: Any, toolbox: Toolbox) -> Toolbox:
        if self.allow is None:
            return toolbox
        allowed = self.allow(caller) if callable(self.allow) else self.allow
        if isinstance(allowed, str) or not isinstance(allowed, Iterable):
            raise UsageError(
                f"The policy's allow function returned {allowed!r}. Return a list of tool names."
            )
        names = set(allowed)
        return toolbox.subset([tool.name for tool in toolbox if tool.name in names])

    def needs_approval(self, tool: Tool, call: Call, context: Context) -> bool:
        if tool.approval or call.needs_confirmation:
            return True
        if not callable(self.approve):
            return call.name in self.approve
        required = self.approve(call, context)
        # None, from a missing return statement, must not mean that no approval is required.
        if not isinstance(required, bool):
            raise UsageError(f"The policy's approve function returned {required!r}. Return True or False.")
        return required

    def check_call(self, call: Call, context: Context) -> str | None:
        return _run_checks(self.call_checks, call, context)

    def check_answer(self, answer: str, context: Context) -> str | None:
        return _run_checks(self.answer_checks, answer, context)


def _run_checks(
    checks: Sequence[Callable[[Any, Context], str | None]], subject: Any, context: Context
) -> str | None:
    for check in checks:
        reason = check(subject, context)
        if reason is None:
            continue
        # A check that returned False or a coroutine must not count as a pass.
        if not isinstance(reason, str) or not reason:
            name = getattr(check, "__name__", repr(check))
            raise UsageError(f"The check {name} returned {reason!r}. Return None, or a reason as a string.")
        return reason
    return None
