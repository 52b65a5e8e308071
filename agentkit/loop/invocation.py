"""Run one tool call under its deadlines, and turn its outcome into a `Result`."""

import asyncio
import inspect
import logging
import sqlite3
import threading
import time
from collections.abc import Awaitable, Hashable
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from agentkit.errors import CallInterruptedError, ToolError, UsageError
from agentkit.loop.duplicates import get_call_key
from agentkit.messages import Call, Result
from agentkit.prompting import say
from agentkit.runs.masking import map_strings, mask_url_credentials
from agentkit.threads import track_worker_futures, use_worker_threads
from agentkit.tools import Tool

_logger = logging.getLogger("agentkit")


class DeadlineExceededError(Exception):
    """Our own deadline has passed, as opposed to a `TimeoutError` raised by the work itself."""


class RecordedToolError(ToolError):
    """An error result from the record, which a replay returns with its original `status`."""

    def __init__(self, message: str, status: str) -> None:
        super().__init__(message)
        self.status = status


class AbandonedCalls:
    """The calls of an agent whose threads outlived a timeout or a cancellation."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: list[tuple[Any, Hashable, Future[Any]]] = []

    def add_futures(self, caller: Any, call: Call, futures: list[Future[Any]]) -> None:
        if unfinished := [(caller, get_call_key(call), future) for future in futures if not future.done()]:
            with self._lock:
                self._entries += unfinished

    def is_running(self, caller: Any, call: Call) -> bool:
        with self._lock:
            self._entries = entries = [entry for entry in self._entries if not entry[2].done()]
        return any(entry[:2] == (caller, get_call_key(call)) for entry in entries)


async def wait_until[T](deadline: float | None, work: Awaitable[T]) -> T:
    """Await `work`, or raise `DeadlineExceededError` at `deadline`, a time on the event loop's clock."""
    if deadline is None:
        return await work
    try:
        async with asyncio.timeout_at(deadline) as timeout:
            with use_worker_threads():
                return await work
    except TimeoutError:
        if timeout.expired():
            raise DeadlineExceededError from None
        raise


async def invoke_tool(
    tool: Tool,
    call: Call,
    caller: Any,
    *,
    run_deadline: float | None,
    abandoned: AbandonedCalls,
    is_concurrent: bool = False,
) -> Result:
    """With `is_concurrent`, a sync tool runs in a worker thread even for a sync caller."""
    if tool.function is None:
        raise UsageError(f"The tool {tool.name!r} is only a definition. Give it a function to run.")
    start_time = time.perf_counter()
    tool_deadline = None if tool.timeout is None else asyncio.get_running_loop().time() + tool.timeout
    deadline = min((limit for limit in (tool_deadline, run_deadline) if limit is not None), default=None)

    async def invoke(*, use_workers: bool) -> Any:
        with track_worker_futures() as futures, use_worker_threads() if use_workers else nullcontext():
            try:
                return await wait_until(deadline, tool.invoke(copy_call(call).arguments, caller))
            finally:
                abandoned.add_futures(caller, call, futures)

    is_async = inspect.iscoroutinefunction(tool.function)
    is_error, status = True, ""
    try:
        try:
            value = await invoke(use_workers=is_async or is_concurrent)
        except sqlite3.ProgrammingError:
            if not is_concurrent:
                raise
            # A connection works only in the thread that opened it. A read-only call is safe to repeat there.
            value = await invoke(use_workers=is_async)
        is_error = False
    except DeadlineExceededError:
        value, status = say("dispatcher/timed_out", tool=tool.name), "timeout"
    except CallInterruptedError as error:
        value, status = str(error), "interrupted"
    except ToolError as error:
        value, status = str(error), error.status if isinstance(error, RecordedToolError) else ""
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise  # The run was cancelled, and not just something that the tool awaited.
        _logger.debug("The tool %s raised an exception.", tool.name, exc_info=True)
        message = mask_url_credentials(str(error))
        value, status = say("dispatcher/raised", kind=type(error).__name__, message=message), "exception"
    return Result(
        call.name, call.arguments, value, is_error, call.id, time.perf_counter() - start_time, status
    )


def copy_call(call: Call) -> Call:
    """Other code gets copies of a call, so that changing an argument does not change what runs."""
    return replace(call, arguments=map_strings(str, call.arguments))
