"""The JSON API over one agent and its store. Store reads run in threads, off the event loop."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from agentkit.errors import UsageError
from agentkit.events import Event
from agentkit.files import decode, parse_json
from agentkit.history import plain
from agentkit.loop.agent import Agent
from agentkit.loop.approvers import defer, local_user
from agentkit.runs.store import Record, Summary
from agentkit.ui.jobs import JobManager
from agentkit.ui.rerun import get_editable_prompts, make_rerun_agent
from agentkit.ui.view import build_transcript

_DEFAULT_LIMIT = 50
_DEBOUNCE_SECONDS = 0.03  # Events come in bursts, and the page needs one update for each burst.
_RETRYABLE_STATUSES = frozenset({"error", "timeout", "interrupted"})


class Api:
    def __init__(self, agent: Agent, caller: Any, examples: tuple[str, ...]) -> None:
        if agent.store is None or agent.approver is not defer:
            raise UsageError("create_app needs an agent made with store=Store() and approver=defer.")
        self._agent, self._store, self._caller, self._examples = agent, agent.store, caller, examples
        self._continuation_lock = asyncio.Lock()  # Two requests must not both continue from the same run.
        self.jobs = JobManager()

    async def describe_agent(self, request: Request) -> Response:
        agent = self._agent
        tools = [
            {"name": tool.name, "description": tool.description, "approval": tool.approval}
            for tool in agent.policy.tools_for(self._caller, agent.toolbox)
        ]
        return _make_json_response(
            {"name": agent.name, "caller": self._caller, "tools": tools, "examples": self._examples}
        )

    def list_runs(self, request: Request) -> Response:
        query = request.query_params
        limit_text = query.get("limit", str(_DEFAULT_LIMIT))
        if not limit_text.isdecimal() or len(limit_text) > 6:
            raise UsageError(f"limit must be an integer from 0 to 999999, not {limit_text!r:.40}.")
        limit = int(limit_text)
        runs = self._store.runs(search=query.get("search", ""), status=query.get("status"), limit=limit + 1)
        return _make_json_response(
            {"runs": [self._describe_summary(run) for run in runs[:limit]], "has_more": len(runs) > limit}
        )

    def get_conversation(self, request: Request) -> Response:
        runs = self._store.list_conversation(request.path_params["run"])
        return _make_json_response({"runs": [run.id for run in runs]})

    async def stream_run(self, request: Request) -> Response:
        """Send the run as a line of JSON, and again after each change until it is no longer live."""
        run_id = (await self._read_record(request.path_params["run"])).summary.id

        async def format_run(*, is_live: bool) -> str:
            description = await run_in_threadpool(self._describe_run, run_id, is_live=is_live)
            return json.dumps({"run": description}) + "\n"

        async def generate_lines() -> AsyncIterator[str]:
            job, sent_version = self.jobs.live.get(run_id), -1
            while job and not job.is_done:
                changed = job.changed
                if sent_version != job.version:
                    sent_version = job.version
                    yield await format_run(is_live=True)
                yield json.dumps({"draft": job.draft}) + "\n"
                await changed.wait()
                await asyncio.sleep(_DEBOUNCE_SECONDS)
            yield await format_run(is_live=False)

        return StreamingResponse(generate_lines(), media_type="application/x-ndjson")

    async def start_run(self, request: Request) -> Response:
        """Run `task`, as a follow-up to the run `after` if that is given."""
        body = await _read_body(request)
        task = _get_field(body, "task", str)
        if body.get("after") is None:
            return await self._start_job(self._agent.astream(task, caller=self._caller))
        async with self._continuation_lock:
            record = await self._read_continuable_record(_get_field(body, "after", str))
            run_id = record.summary.id
            messages = self.jobs.histories.get(run_id) or record.get_followup_messages()
            return await self._start_job(
                self._agent.astream(task, messages=messages, caller=self._caller, previous_run=run_id)
            )

    async def retry_run(self, request: Request) -> Response:
        """Continue a failed run from its last message, so that its finished calls are not repeated."""
        async with self._continuation_lock:
            record = await self._read_continuable_record(request.path_params["run"])
            run_id = record.summary.id
            if not _is_retryable(record):
                raise UsageError(f"The run {run_id} cannot be retried. Send a new message.")
            return await self._start_job(
                self._agent.astream(messages=record.messages(), caller=self._caller, previous_run=run_id)
            )

    async def stop_run(self, request: Request) -> Response:
        await self.jobs.stop_jobs(request.path_params["run"])
        return _make_json_response({})

    async def decide_approval(self, request: Request) -> Response:
        approved = _get_field(await _read_body(request), "approved", bool)
        approval_id = request.path_params["approval"]
        progress = await run_in_threadpool(self._store.waiting, approval_id)
        if not self._is_same_agent(await self._read_record(progress.id)):
            raise UsageError(f"Another agent began this run. Use `agentkit runs approve {approval_id}`.")
        return await self._start_job(
            self._agent.astream_resume(approval_id, approved=approved, by=local_user("web page"))
        )

    def get_prompts(self, request: Request) -> Response:
        return _make_json_response(get_editable_prompts(self._store.get(request.path_params["run"])))

    async def start_rerun(self, request: Request) -> Response:
        body, record = await _read_body(request), await self._read_record(request.path_params["run"])
        agent = make_rerun_agent(
            record,
            self._agent,
            system=_get_field(body, "system", str),
            template=_get_field(body, "template", str),
            is_same_agent=self._is_same_agent(record),
        )
        return await self._start_job(agent.astream(record.opening(), caller=record.summary.caller))

    async def _start_job(self, events: AsyncGenerator[Event]) -> Response:
        return _make_json_response({"id": await self.jobs.start_job(events)})

    async def _read_record(self, run_id: str) -> Record:
        return await run_in_threadpool(self._store.get, run_id)

    async def _read_continuable_record(self, run_id: str) -> Record:
        is_live = run_id in self.jobs.live
        record = await self._read_record(run_id)
        if is_live or record.summary.id in self.jobs.live or not self._can_continue(record):
            raise UsageError("That conversation cannot go on here. Start a new one.")
        conversation = await run_in_threadpool(self._store.list_conversation, run_id)
        if conversation[-1].id != record.summary.id:
            raise UsageError("This conversation has a newer message. Read it, then send yours again.")
        return record

    def _describe_summary(self, summary: Summary) -> dict[str, Any]:
        return {
            **plain(summary),
            "live": summary.id in self.jobs.live,
            "is_other_caller": summary.caller != self._caller,
        }

    def _describe_run(self, run_id: str, *, is_live: bool) -> dict[str, Any]:
        record = self._store.get(run_id)
        can_continue = not is_live and self._can_continue(record)
        return {
            **self._describe_summary(record.summary),
            **build_transcript(record, is_live=is_live),
            "live": is_live,
            "is_other_agent": not self._is_same_agent(record),
            "can_continue": can_continue,
            "can_retry": can_continue and _is_retryable(record),
        }

    def _is_same_agent(self, record: Record) -> bool:
        """Agents share the store, and a call must run only with the tools of the agent that made it."""
        has_tools = all(tool["name"] in self._agent.toolbox for tool in record.setup["tools"])
        return has_tools and record.metadata.get("agent") == self._agent.metadata.get("agent")

    def _can_continue(self, record: Record) -> bool:
        if record.approval or record.summary.replay_of:
            return False
        return self._is_same_agent(record) and record.summary.caller == self._caller


def _is_retryable(record: Record) -> bool:
    """A call that was interrupted or timed out may have had its effect, which a retry could repeat."""
    results = [event["result"] for event in record.of_kind("call_finished")]
    known_outcome_count = sum(result.get("status") != "timeout" for result in results)
    has_unknown_outcome = len(record.of_kind("call_started")) > known_outcome_count
    return record.summary.status in _RETRYABLE_STATUSES and not has_unknown_outcome


def _make_json_response(data: Any) -> Response:
    # Unlike JSONResponse, this escapes non-ASCII characters, so lone surrogates can be encoded.
    return Response(json.dumps(data), media_type="application/json")


async def _read_body(request: Request) -> dict[str, Any]:
    body = parse_json(decode(await request.body(), "The request"), "The request")
    if not isinstance(body, dict):
        raise UsageError("The request must be a JSON object.")
    return body


def _get_field[T](body: dict[str, Any], name: str, expected_type: type[T]) -> T:
    value = body.get(name)
    if not isinstance(value, expected_type):
        raise UsageError(f'The request needs "{name}", of type {expected_type.__name__}.')
    return value
