"""Runs as background tasks, so that closing or reloading the page does not cancel them."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field

from agentkit.errors import AgentkitError
from agentkit.events import ApprovalDecided, Event, Retracted, RunEnded, RunStarted, Text, TurnEnded
from agentkit.messages import Message

_MAX_HISTORIES = 100


@dataclass
class Job:
    """The state of a live run that is not in the record."""

    task: asyncio.Task[None] = field(init=False)
    draft: str = ""
    """The prose of the reply that is being generated."""
    version: int = 0
    """Incremented by each event that the record stores."""
    is_done: bool = False
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    """Set and replaced on each change."""

    def apply_event(self, event: Event) -> None:
        if isinstance(event, Text):
            self.draft += event.text
        else:
            self.draft = "" if isinstance(event, Retracted | TurnEnded) else self.draft
            self.version += 1
        self.changed.set()
        self.changed = asyncio.Event()


class JobManager:
    def __init__(self) -> None:
        self.live: dict[str, Job] = {}
        """The jobs in progress, by run id."""
        self.histories: dict[str, list[Message]] = {}
        """The messages of recently answered runs, by run id. Unlike the record, they keep secret values."""

    async def start_job(self, events: AsyncGenerator[Event]) -> str:
        """Consume `events` in a task. Return the run's id once it is recorded, or raise an earlier error."""
        run_id: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        job = Job()
        job.task = asyncio.create_task(self._run_job(job, events, run_id))
        return await asyncio.shield(run_id)

    async def stop_jobs(self, *run_ids: str) -> None:
        """Cancel the runs that are live, and wait until they have recorded it."""
        tasks = [self.live[run_id].task for run_id in run_ids if run_id in self.live]
        for task in tasks:
            if not task.cancelling():  # A second cancellation would interrupt the cleanup of the first.
                task.cancel()
        if tasks:
            await asyncio.wait(tasks)

    async def _run_job(self, job: Job, events: AsyncGenerator[Event], run_id: asyncio.Future[str]) -> None:
        try:
            async with aclosing(events):
                async for event in events:
                    if not run_id.done() and isinstance(event, RunStarted | ApprovalDecided):
                        run_id.set_result(event.id if isinstance(event, RunStarted) else event.approval.run)
                        self.live[run_id.result()] = job
                    elif isinstance(event, RunEnded) and event.run.stop_reason == "answer":
                        self._save_history(event.run.id, event.run.messages)
                    job.apply_event(event)
        except Exception as error:
            # After the start, the error is in the record. Only unexpected ones also go to the log.
            if not run_id.done():
                run_id.set_exception(error)
            elif not isinstance(error, AgentkitError):
                raise
        finally:
            self.live = {key: other for key, other in self.live.items() if other is not job}
            job.is_done = True
            job.changed.set()

    def _save_history(self, run_id: str, messages: list[Message]) -> None:
        self.histories[run_id] = messages
        if len(self.histories) > _MAX_HISTORIES:
            del self.histories[next(iter(self.histories))]
