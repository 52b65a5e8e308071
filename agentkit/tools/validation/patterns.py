"""Match a schema's patterns, within a time limit that all the checks of one call share."""

import contextvars
import functools
import time

import regex

from agentkit.tools.validation.ecma import translate_pattern
from agentkit.tools.values import InvalidValueError

# Only patterns and recursive references can take more than linear time, so only they check the deadline.
MAX_SECONDS = 2.0
_MAX_REPEATS = 100_000
_REPEATS = regex.compile(r"\\u\{\w+\}|\\.|\{(\d+)(?:,\d*)?\}|[()]", regex.DOTALL)

_deadline: contextvars.ContextVar[float | None] = contextvars.ContextVar("deadline", default=None)


def reset_deadline() -> None:
    if _deadline.get() is not None:
        _deadline.set(None)


def get_remaining_time() -> float:
    """Return the seconds until the deadline, which the first call sets. After it, raise a limit error."""
    now, deadline = time.monotonic(), _deadline.get()
    if deadline is None:
        _deadline.set(deadline := now + MAX_SECONDS)
    if now >= deadline:
        raise _make_timeout_error()
    return deadline - now


def matches_pattern(pattern: str, text: str) -> bool:
    try:
        return compile_pattern(pattern).search(text, timeout=get_remaining_time()) is not None
    except TimeoutError, MemoryError:
        raise _make_timeout_error() from None


@functools.lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError if the pattern cannot be used."""
    if _get_unrolled_size(pattern) > _MAX_REPEATS:
        raise ValueError("it repeats too often")
    try:
        return regex.compile(translate_pattern(pattern))
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from None


def _make_timeout_error() -> InvalidValueError:
    return InvalidValueError("", f"validation time <= {MAX_SECONDS:g} seconds", limit=True)


def _get_unrolled_size(pattern: str) -> int:
    """`regex` unrolls counted repeats while it compiles, where no timeout applies."""
    sizes, last = [1], 1
    for part in _REPEATS.finditer(pattern):
        if part[0] == "(":
            sizes.append(1)
        elif part[0] == ")" and len(sizes) > 1:
            last = sizes.pop()
            sizes[-1] += last
        elif part[1]:
            sizes[-1] += int(part[1][:12]) * (last if pattern[part.start() - 1] == ")" else 1)
    return sum(sizes)
