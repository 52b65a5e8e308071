import asyncio
import operator
from functools import reduce

import pytest
from langchain.agents import create_agent
from langchain_core import exceptions
from langchain_core.caches import InMemoryCache
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from pydantic import BaseModel

from agentkit import ContextError, UsageError
from agentkit.integrations.langchain import ChatAgentkit, _convert_message
from agentkit.models import Chunk
from tests.integrations.backends import RecordingModel
from tests.scripts import Script, call


@tool
def get_temperature(city: str) -> int:
    """Get the temperature of a city in degrees Celsius."""
    return {"Oslo": 7}[city]


class Report(BaseModel):
    city: str
    temperature: int


def test_agent_runs_tool_and_returns_structured_response():
    script = Script(call("get_temperature", city="Oslo"), '{"city": "Oslo", "temperature": 7}')
    agent = create_agent(ChatAgentkit(model=script), [get_temperature], response_format=Report)
    state = agent.invoke({"messages": [("user", "How warm is Oslo?")]})
    assert state["structured_response"] == Report(city="Oslo", temperature=7)
    assert [message.content for message in state["messages"] if message.type == "tool"] == ["7"]


def test_invalid_call_is_corrected_within_one_request():
    script = Script(call("get_temperature"), call("get_temperature", city="Oslo"))
    message = ChatAgentkit(model=script).bind_tools([get_temperature]).invoke("How warm is Oslo?")
    assert [item["args"] for item in message.tool_calls] == [{"city": "Oslo"}]


def test_duplicate_calls_are_returned_once():
    script = Script(call("get_temperature", city="Oslo") * 2)
    assert len(ChatAgentkit(model=script).bind_tools([get_temperature]).invoke("Oslo?").tool_calls) == 1


@pytest.mark.parametrize(
    "choice", [True, "any", "get_temperature", {"function": {"name": "get_temperature"}}]
)
def test_forced_tool_choice_rejects_text_answer(choice):
    model = ChatAgentkit(model=Script("It is cold.")).bind_tools([get_temperature], tool_choice=choice)
    with pytest.raises(exceptions.OutputParserException, match="max_corrections"):
        model.invoke("How warm is Oslo?")


def test_reasoning_is_separate_from_content():
    model = ChatAgentkit(model=lambda prompt: iter(["<think>Add ", "them.</think>", "It is ", "4."]))
    for message in model.invoke("2 + 2?"), reduce(operator.add, model.stream("2 + 2?")):
        assert message.text == "It is 4."
        assert message.content_blocks[0] == {"type": "reasoning", "reasoning": "Add them."}


def test_options_reach_backend_and_usage_is_reported():
    backend = RecordingModel()
    message = ChatAgentkit(model=backend, temperature=0.5, seed=3).invoke("Hi", max_tokens=9, top_k=4)
    [request] = backend.requests
    assert (request.temperature, request.max_tokens, request.sampling) == (0.5, 9, {"seed": 3, "top_k": 4})
    assert message.usage_metadata == {
        "input_tokens": 10,
        "output_tokens": 2,
        "total_tokens": 12,
        "input_token_details": {"cache_read": 4},
    }


def test_stop_string_ends_answer():
    assert ChatAgentkit(model=Script("one two three"), stop=["two"]).invoke("Count").text == "one"


def test_response_cache_distinguishes_models():
    cache = InMemoryCache()
    models = [ChatAgentkit(model=Script(text), cache=cache) for text in ("A", "B")]
    assert [model.invoke("Hi").text for model in models] == ["A", "B"]


def test_truncated_structured_output_is_an_error():
    model = ChatAgentkit(model=Script(Chunk('{"city": "Oslo", "temperature": 1', finish="length")))
    with pytest.raises(exceptions.OutputParserException):
        model.with_structured_output(Report.model_json_schema()).invoke("Oslo has 17 degrees.")


def test_include_raw_returns_message_and_value():
    model = ChatAgentkit(model=Script("[1, 2]"))
    output = model.with_structured_output({"type": "array"}, include_raw=True).invoke("List 1 and 2.")
    assert (output["raw"].text, output["parsed"], output["parsing_error"]) == ("[1, 2]", [1, 2], None)


def test_tool_error_status_is_preserved():
    assert _convert_message(ToolMessage("No such city", tool_call_id="1", status="error"))["is_error"]


def test_reasoning_in_history_is_not_sent():
    script = Script("Yes.")
    earlier = AIMessage([{"type": "reasoning", "reasoning": "private"}, {"type": "text", "text": "public"}])
    ChatAgentkit(model=script).invoke([HumanMessage("Hi"), earlier, HumanMessage("Sure?")])
    assert "public" in script.prompts[0]
    assert "private" not in script.prompts[0]


def test_context_overflow_uses_langchain_error():
    with pytest.raises(exceptions.ContextOverflowError):
        ChatAgentkit(model=RecordingModel(error=ContextError("Too long."))).invoke("Hi")


def test_timeout_cancels_generation():
    backend = RecordingModel(hangs=True)
    with pytest.raises(exceptions.ModelTimeoutError, match=r"timeout=0\.05"):
        ChatAgentkit(model=backend, timeout=0.05).invoke("Hi")
    assert backend.is_closed


def test_closing_stream_cancels_generation():
    backend = RecordingModel(hangs=True)
    stream = ChatAgentkit(model=backend).stream("Hi")
    assert next(stream).text.startswith("Hello")
    stream.close()
    assert backend.is_closed


def test_sync_call_works_inside_event_loop():
    async def invoke_model():
        return ChatAgentkit(model=Script("Hello.")).invoke("Hi")

    assert asyncio.run(invoke_model()).text == "Hello."


@pytest.mark.parametrize(
    ("messages", "options", "expected"),
    [
        ("Hi", {"temprature": 1}, "temprature"),
        ("Hi", {"tool_choice": 3}, "tool_choice"),
        ("Hi", {"response_format": "json"}, "response_format"),
        ([("system", "Be brief.")], {}, "system prompt"),
        ([HumanMessage([{"type": "image", "base64": "AAAA", "mime_type": "image/png"}])], {}, "text only"),
    ],
)
def test_invalid_request_names_cause(messages, options, expected):
    with pytest.raises(UsageError, match=expected):
        ChatAgentkit(model=Script("Hello.")).invoke(messages, **options)


def test_invalid_field_fails_at_construction():
    with pytest.raises(ValueError, match="max_tokens"):
        ChatAgentkit(max_tokens=0)


@pytest.mark.real
def test_agent_on_default_model(embedded):
    agent = create_agent(ChatAgentkit(), [get_temperature])
    state = agent.invoke({"messages": [("user", "What is the temperature in Oslo?")]})
    assert [message.content for message in state["messages"] if message.type == "tool"] == ["7"]
    assert "7" in state["messages"][-1].text
