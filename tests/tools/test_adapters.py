import asyncio
import datetime
from typing import Annotated

import pydantic_ai
import pytest
from langchain_core import tools as langchain
from pydantic import BaseModel, field_validator

from agentkit import Agent, Toolbox, ToolError, UsageError, tool
from tests.scripts import Script


def add_days(start: datetime.date, days: int = 1) -> str:
    """Add days to a date."""
    return str(start + datetime.timedelta(days))


async def add_days_async(start: datetime.date, days: int = 1) -> str:
    """Add days to a date."""
    return add_days(start, days)


class AddDays(langchain.BaseTool):
    name: str = "add_days"
    description: str = "Add days to a date."

    def _run(self, start: str, days: int = 1):
        return add_days(datetime.date.fromisoformat(start), days)


def invoke_tool(item, **arguments):
    return asyncio.run(tool(item).invoke(arguments))


@pytest.mark.parametrize(
    "item",
    [
        langchain.tool(add_days),
        langchain.tool("add_days")(add_days_async),
        AddDays(),
        pydantic_ai.Tool(add_days),
        pydantic_ai.Tool(add_days_async, name="add_days"),
    ],
    ids=["langchain", "langchain-async", "langchain-subclass", "pydantic-ai", "pydantic-ai-async"],
)
def test_framework_tool_runs_in_an_agent(item):
    reply = '<tool-call>{"name": "add_days", "arguments": {"start": "2030-01-31", "days": "2"}}</tool-call>'
    agent = Agent(Script(reply, "Done."), tools=[item])
    assert [call.result for call in agent.run("Add 2 days to 2030-01-31.").calls] == ["2030-02-02"]
    assert agent.toolbox["add_days"].description == "Add days to a date."
    assert agent.toolbox.check("add_days", {"start": "2030-01-31", "x": []})[0].kind == "unknown_argument"


def test_single_input_langchain_tool_runs():
    item = langchain.Tool("shout", str.upper, "Shout.")
    (name,) = tool(item).parameters["required"]
    assert invoke_tool(item, **{name: "hi"}) == "HI"


def test_framework_options_carry_over():
    guarded = tool(pydantic_ai.Tool(add_days, requires_approval=True, timeout=3), secret="start")
    assert (guarded.approval, guarded.timeout, guarded.secret) == (True, 3, ("start",))
    assert tool(langchain.tool(add_days, return_direct=True)).terminal


@pytest.mark.parametrize(
    ("wrap", "error_type"),
    [(langchain.tool, langchain.ToolException), (pydantic_ai.Tool, pydantic_ai.ModelRetry)],
)
def test_framework_error_becomes_tool_error(wrap, error_type):
    def fail() -> str:
        """Fail."""
        raise error_type("No such city.")

    with pytest.raises(ToolError, match=r"^No such city\.$"):
        invoke_tool(wrap(fail))


def test_tool_that_needs_its_framework_is_rejected():
    def with_context(context: pydantic_ai.RunContext[None]) -> str: ...

    def with_injection(user: Annotated[str, langchain.InjectedToolArg]) -> str:
        """Greet."""

    for item, message in [
        (pydantic_ai.Tool(with_context), "takes_ctx"),
        (pydantic_ai.Tool(add_days, prepare=lambda context, definition: None), "prepare"),
        (langchain.tool(with_injection), "injected argument 'user'"),
        (AddDays, "Give an instance"),
    ]:
        with pytest.raises(UsageError, match=message):
            Toolbox([item])


def test_pydantic_class_returns_a_validated_instance():
    class Booking(BaseModel):
        """Book a room."""

        day: datetime.date

        @field_validator("day")
        @classmethod
        def check_weekday(cls, day):
            assert day.weekday() < 5, "closed at weekends"
            return day

    assert Toolbox([Booking])["Booking"].description == "Book a room."
    assert invoke_tool(Booking, day="2030-01-04") == Booking(day=datetime.date(2030, 1, 4))
    with pytest.raises(ToolError, match=r"\$\.day.*closed at weekends"):
        invoke_tool(Booking, day="2030-01-05")
