"""Run blocking code beside the event loop, in daemon threads that delay neither a timeout, Ctrl-C nor exit.

`ThreadPoolExecutor` joins its threads at exit, so a tool that hangs would keep the process alive.
"""

import asyncio
import contextvars
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any, Self

_MAX_IDLE_WORKERS = 8  # Starting a thread for each job would cost as much as the rest of a step.

type _Job = tuple[Callable[[], Any], Future[Any]]


class Worker:
    """One thread that runs jobs in order, in a copy of its creator's context."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        threading.Thread(target=contextvars.copy_context().run, args=(self._run_jobs,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the thread after the jobs already submitted, without waiting for them."""
        self._jobs.put(None)

    def submit[T](self, function: Callable[[], T]) -> Future[T]:
        future: Future[T] = _create_running_future()
        self._jobs.put((function, future))
        return future

    async def run[T](self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.submit(function))

    def _run_jobs(self) -> None:
        while job := self._jobs.get():
            _run_job(*job)
            del job  # An idle thread must not keep the last result alive.


class CallerThreadExecutor:
    """Runs jobs on the thread that called a sync method such as `Agent.run`, whose `loop` it stops."""

    def __init__(self, loop: asyncio.AbstractEventLoop | None) -> None:
        self.loop = loop
        self._jobs: deque[_Job] = deque()

    def submit[T](self, function: Callable[[], T]) -> Future[T]:
        future: Future[T] = _create_running_future()
        self._jobs.append((function, future))
        asyncio.get_running_loop().stop()
        return future

    def run_jobs(self) -> None:
        while self._jobs:
            _run_job(*self._jobs.popleft(), propagate=(KeyboardInterrupt,))


caller_executor = contextvars.ContextVar[CallerThreadExecutor | None]("caller_executor", default=None)
_tracked_futures = contextvars.ContextVar[tuple[list[Future[Any]], ...]]("tracked_futures", default=())
_idle_workers: list[Worker] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle_workers.clear)


async def in_thread[T](function: Callable[[], T]) -> T:
    """Run `function` off the event loop. Cancellation ends the wait, and `function` continues."""
    job = partial(contextvars.copy_context().run, function)
    executor = caller_executor.get()
    if executor and executor.loop is asyncio.get_running_loop():
        return await asyncio.wrap_future(executor.submit(job))
    try:
        worker = _idle_workers.pop()
    except IndexError:
        worker = contextvars.Context().run(Worker)
    future = worker.submit(job)
    future.add_done_callback(lambda _: _release_worker(worker))
    for futures in _tracked_futures.get():
        futures.append(future)
    return await asyncio.wrap_future(future)


def use_worker_threads() -> contextvars.Token[CallerThreadExecutor | None]:
    """In a `with` block, keep the loop running during blocking work, for timeouts and concurrency."""
    return caller_executor.set(None)


@contextmanager
def track_worker_futures() -> Iterator[list[Future[Any]]]:
    """Collect the futures of the jobs that this block sends to worker threads, which can outlive it."""
    futures: list[Future[Any]] = []
    with _tracked_futures.set((*_tracked_futures.get(), futures)):
        yield futures


def _release_worker(worker: Worker) -> None:
    if len(_idle_workers) < _MAX_IDLE_WORKERS:
        _idle_workers.append(worker)
    else:
        worker.close()


def _create_running_future() -> Future[Any]:
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()  # A waiter that is cancelled must not cancel it for other waiters.
    return future


def _run_job(
    function: Callable[[], Any], future: Future[Any], propagate: tuple[type[BaseException], ...] = ()
) -> None:
    try:
        result = function()
    except propagate:
        raise
    except StopIteration:  # A coroutine cannot raise it.
        future.set_exception(RuntimeError("the function raised StopIteration"))
    except BaseException as error:
        future.set_exception(error)
    else:
        future.set_result(result)
