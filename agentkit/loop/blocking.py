"""Drive async code from sync code, also where an event loop is already running, as in Jupyter."""

import asyncio
import contextvars
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, contextmanager
from typing import Any

from agentkit import threads

type _CoroutineRunner = Callable[[Coroutine[Any, Any, Any]], Any]


def wait[T](work: Coroutine[Any, Any, T], *, use_caller_thread: bool = False) -> T:
    """Run a coroutine to its end.

    With `use_caller_thread`, its blocking work runs in this thread, so a tool can use thread-bound objects
    such as an SQLite connection. The event loop is stopped meanwhile.
    """
    with _open_private_loop(use_caller_thread) as run_coroutine:
        result: T = run_coroutine(work)
    return result


def iterate[T](source: AsyncGenerator[T], *, use_caller_thread: bool = False) -> Generator[T]:
    """Iterate over an async generator, which does no work beyond the requested item."""
    demand = asyncio.Semaphore(0)
    outcomes: asyncio.Queue[list[T] | BaseException] = asyncio.Queue()

    # One task runs the whole generator, since timeouts and cancel scopes belong to their task.
    async def produce_items() -> None:
        try:
            async with aclosing(source):
                async for item in source:
                    outcomes.put_nowait([item])
                    await demand.acquire()
            outcomes.put_nowait([])
        except Exception as error:
            outcomes.put_nowait(error)

    async def start_producer() -> asyncio.Task[None]:
        task = asyncio.create_task(produce_items())
        task.add_done_callback(_retrieve_exception)
        return task

    async def get_next_item() -> list[T] | BaseException:
        demand.release()
        return await outcomes.get()

    with _open_private_loop(use_caller_thread) as run_coroutine:
        _producer = run_coroutine(start_producer())  # A loop holds its tasks weakly.
        outcome = run_coroutine(outcomes.get())
        while outcome:
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome[0]
            outcome = run_coroutine(get_next_item())


@contextmanager
def _open_private_loop(use_caller_thread: bool) -> Iterator[_CoroutineRunner]:
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    executor = threads.CallerThreadExecutor(loop if use_caller_thread else None)
    context = contextvars.copy_context()
    context.run(threads.caller_executor.set, executor)
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(1)) if _is_loop_running() else None

        def call_in_loop_thread(function: Callable[[], None]) -> None:
            return function() if pool is None else pool.submit(function).result()

        # Not Runner.run, which defers Ctrl-C and so would not interrupt a prompt in the terminal.
        def run_coroutine[T](work: Coroutine[Any, Any, T]) -> T:
            task = loop.create_task(work, context=context)
            task.add_done_callback(stop_loop)
            while not finished:
                call_in_loop_thread(loop.run_forever)
                executor.run_jobs()
            finished.clear()
            return task.result()

        def stop_loop(task: asyncio.Task[Any]) -> None:
            _retrieve_exception(task)
            finished.append(task)
            if not is_closing:
                loop.stop()

        finished: list[object] = []
        is_closing = False
        try:
            yield run_coroutine
        finally:
            is_closing, executor.loop = True, None
            if loop.is_running():  # After Ctrl-C, the other thread is still running the loop.
                loop.call_soon_threadsafe(loop.stop)
            call_in_loop_thread(runner.close)


def _retrieve_exception(task: asyncio.Task[Any]) -> None:
    """Ctrl-C reaches the caller and ends a task too, which asyncio would report with a traceback."""
    if not task.cancelled():
        task.exception()


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
