"""The proxy's access rules and resource limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentkit.errors import UsageError

DEFAULT_RATE = "600/minute"


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """API keys, allowed hosts and origins, and the limits on requests."""

    keys: Sequence[str] = field(default=(), repr=False)
    """With any, every request but /health needs one."""
    hosts: Sequence[str] = ()
    """Names that `Host` may give, besides loopback. "*" is any, and needs keys."""
    origins: Sequence[str] = ()
    """Web origins that may call, besides those on loopback."""
    rate: str | None = None
    """Requests for each key, or for each address without keys. None is DEFAULT_RATE with keys, else "off"."""
    redis: str | None = field(default=None, repr=False)
    """The URL of a Redis in which replicas count requests together."""
    max_body: int = 8 << 20
    max_tools: int = 512
    concurrency: int | None = None
    """Concurrent turns. None is 1 for the embedded runtime, else 256."""
    max_queue: int = 256
    """Turns that may wait for a slot."""
    timeout: float = 900
    """Seconds for a request, including its time in the queue."""

    def __post_init__(self) -> None:
        for name in ("keys", "hosts", "origins"):
            if isinstance(getattr(self, name), str):  # Each character would be read as an entry.
                raise UsageError(f"{name} must be a list of strings, not one string.")
