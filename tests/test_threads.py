import asyncio
import contextvars
import subprocess
import sys
import threading

import pytest

from agentkit.loop import blocking
from agentkit.threads import Worker, in_thread


@pytest.mark.parametrize("use_caller_thread", [False, True])
def test_job_gets_callers_context_and_reports_stop_iteration(use_caller_thread):
    variable = contextvars.ContextVar("variable")

    async def main():
        variable.set("set")
        with pytest.raises(RuntimeError, match="StopIteration"):
            await in_thread(lambda: next(iter(())))
        return await in_thread(lambda: (variable.get(), threading.current_thread()))

    value, thread = blocking.wait(main(), use_caller_thread=use_caller_thread)
    assert (value, thread is threading.current_thread()) == ("set", use_caller_thread)


def test_cancelled_waiter_does_not_cancel_job():
    release = threading.Event()

    async def wait_briefly(future):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(future), 0.01)

    with Worker() as worker:
        worker.submit(release.wait)
        future = worker.submit(lambda: 7)
    asyncio.run(wait_briefly(future))
    release.set()
    assert future.result(30) == 7


def test_hanging_job_does_not_delay_exit():
    program = (
        "import asyncio, threading; from agentkit.threads import in_thread;"
        "asyncio.run(asyncio.wait_for(in_thread(threading.Event().wait), 0.01))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert result.stderr.endswith("TimeoutError\n")
