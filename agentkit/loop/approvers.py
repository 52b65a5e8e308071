"""Ways to get a call approved."""

import getpass
import inspect
import json
import sys
from collections.abc import Awaitable, Callable

from agentkit.errors import UsageError
from agentkit.messages import Approval, Decision

type Approver = Callable[[Approval], bool | Decision | Awaitable[bool | Decision]]

_NO_APPROVER = Decision(False, by="no approver")


def defer(approval: Approval) -> Decision:
    """Stop the run at this call and keep it in the store, until `Agent.resume` decides it."""
    raise UsageError("Pass `defer` itself as the approver of an Agent that has a store.")


def ask_in_terminal(approval: Approval) -> Decision:
    """Ask on the terminal. If stdin is not a terminal, the call is denied."""
    if not sys.stdin.isatty():
        return _NO_APPROVER
    # As ASCII JSON, nothing in the call can move the cursor or hide from the reader.
    call = f"{json.dumps(approval.call.name)[1:-1]} {json.dumps(approval.call.arguments)}"
    for label, value in (approval.preview or {}).items():
        for line in f"{label}: {value}".split("\n"):  # The prefix keeps a line from posing as the question.
            escaped = (char if char.isprintable() else ascii(char)[1:-1] for char in line)
            print("| " + "".join(escaped), file=sys.stderr)
    print(f"Run {call}? [y/N] ", end="", file=sys.stderr, flush=True)
    return Decision(sys.stdin.readline().strip().lower() in ("y", "yes"), by=local_user("terminal"))


def local_user(interface: str) -> str:
    """Name the person at this machine, for the record."""
    try:
        return f"{getpass.getuser()} ({interface})"
    except KeyError, OSError:  # Containers often run as a user that has no name.
        return interface


def can_decide(approver: Approver | None) -> bool:
    """Return whether an approval request would reach someone who can grant it."""
    return sys.stdin.isatty() if approver is ask_in_terminal else approver is not None


async def request_decision(approver: Approver | None, approval: Approval) -> Decision:
    if approver is None:
        return _NO_APPROVER
    answer = approver(approval)
    decision = await answer if inspect.isawaitable(answer) else answer
    if isinstance(decision, Decision):
        return decision
    # Only True approves: the string "no" is truthy too.
    return Decision(decision is True, by=getattr(approver, "__name__", type(approver).__name__))
