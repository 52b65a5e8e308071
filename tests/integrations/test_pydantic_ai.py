import asyncio

import pytest
from pydantic import BaseModel
from pydantic_ai import Agent, BinaryContent, ModelRetry, PromptedOutput, ToolOutput, exceptions
from pydantic_ai.models.fallback import FallbackModel

from agentkit import ContextError, ModelError, UsageError
from agentkit.integrations.pydantic_ai import AgentkitModel
from tests.integrations.backends import RecordingModel
from tests.scripts import Script, call

REPORT_JSON = '{"city": "Oslo", "temperature": 7}'


class Report(BaseModel):
    city: str
    temperature: int


def get_temperature(city: str) -> int:
    """Get the temperature of a city in degrees Celsius."""
    if city != "Oslo":
        raise ModelRetry(f"Unknown city {city}.")
    return 7


def run_agent(agent, prompt):
    return asyncio.run(agent.run(prompt))


def stream_agent(agent, prompt):
    """Return the text deltas and the final messages."""

    async def consume_stream():
        async with agent.run_stream(prompt) as stream:
            deltas = [delta async for delta in stream.stream_text(delta=True, debounce_by=None)]
            return deltas, stream.all_messages()

    return asyncio.run(consume_stream())


@pytest.mark.parametrize(
    ("output_type", "last_reply"),
    [
        (Report, REPORT_JSON),
        (PromptedOutput(Report), REPORT_JSON),
        (ToolOutput(Report), call("final_result", city="Oslo", temperature=7)),
    ],
)
def test_agent_runs_tool_and_returns_typed_output(output_type, last_reply):
    script = Script(call("get_temperature", city="Oslo"), last_reply)
    agent = Agent(AgentkitModel(script), tools=[get_temperature], output_type=output_type)
    result = run_agent(agent, "How warm is Oslo?")
    assert result.output == Report(city="Oslo", temperature=7)
    assert result.usage.tool_calls == 1


def test_invalid_output_is_corrected_within_one_request():
    script = Script('{"city": "Oslo"}', REPORT_JSON)
    result = run_agent(Agent(AgentkitModel(script), output_type=Report), "Oslo has 7 degrees.")
    assert (result.output.temperature, result.usage.requests, len(script.prompts)) == (7, 1, 2)


def test_tool_retry_reaches_model():
    script = Script(call("get_temperature", city="Olso"), call("get_temperature", city="Oslo"), "7 degrees.")
    assert run_agent(Agent(AgentkitModel(script), tools=[get_temperature]), "Oslo?").output == "7 degrees."
    assert "Unknown city Olso." in script.prompts[1]


def test_output_validator_retry_reaches_model():
    script = Script("lower", "UPPER")
    agent = Agent(AgentkitModel(script))

    @agent.output_validator
    def validate_case(text: str) -> str:
        if text.islower():
            raise ModelRetry("Use capitals.")
        return text

    assert run_agent(agent, "Write a word.").output == "UPPER"
    assert "Use capitals." in script.prompts[1]


def test_system_prompt_precedes_instructions_and_request():
    script = Script("Hello.")
    run_agent(Agent(AgentkitModel(script), system_prompt="FIRST", instructions="SECOND"), "THIRD")
    [prompt] = script.prompts
    assert prompt.index("FIRST") < prompt.index("SECOND") < prompt.index("THIRD")


def test_stream_has_text_deltas_and_reasoning():
    agent = Agent(AgentkitModel(lambda prompt: iter(["<think>Add them.</think>", "It is ", "4."])))
    deltas, messages = stream_agent(agent, "2 + 2?")
    assert len(deltas) > 1
    assert "".join(deltas) == "It is 4."
    for response in messages[-1], run_agent(agent, "2 + 2?").response:
        assert (response.thinking, response.text, response.finish_reason) == ("Add them.", "It is 4.", "stop")


def test_stream_runs_tools():
    script = Script(call("get_temperature", city="Oslo"), "7 degrees.")
    deltas, messages = stream_agent(Agent(AgentkitModel(script), tools=[get_temperature]), "Oslo?")
    assert "".join(deltas) == "7 degrees."
    assert messages[2].parts[0].content == 7


def test_retracted_text_is_not_kept_in_history():
    # The closing tag reveals that the text already streamed was reasoning.
    model = AgentkitModel(lambda prompt: ["Wrong start. ", "</think>", "Right."])
    deltas, messages = stream_agent(Agent(model), "Hi")
    assert deltas[0].startswith("Wrong")
    assert messages[-1].text == "Right."


def test_settings_reach_backend_and_usage_is_reported():
    backend = RecordingModel()
    model = AgentkitModel(backend, settings={"temperature": 0.5, "seed": 3})
    usage = run_agent(Agent(model, model_settings={"max_tokens": 9}), "Hi").usage
    [request] = backend.requests
    assert (request.temperature, request.max_tokens, request.sampling) == (0.5, 9, {"seed": 3})
    assert (usage.input_tokens, usage.output_tokens, usage.cache_read_tokens) == (10, 2, 4)


def test_tool_choice_none_rejects_calls():
    model = AgentkitModel(Script(call("get_temperature", city="Oslo")), settings={"tool_choice": "none"})
    with pytest.raises(exceptions.UnexpectedModelBehavior, match="max_corrections"):
        run_agent(Agent(model, tools=[get_temperature]), "Oslo?")


def test_cancelling_stream_cancels_generation():
    backend = RecordingModel(hangs=True)

    async def cancel_stream():
        async with Agent(AgentkitModel(backend)).run_stream("Hi") as stream:
            await stream.cancel()
        return backend.is_closed

    assert asyncio.run(cancel_stream())


def test_context_overflow_uses_pydantic_ai_error():
    with pytest.raises(exceptions.ModelContextWindowExceededError):
        run_agent(Agent(AgentkitModel(RecordingModel(error=ContextError("Too long.")))), "Hi")


def test_backend_failure_triggers_fallback_model():
    failing = AgentkitModel(RecordingModel(error=ModelError("Unreachable.")))
    agent = Agent(FallbackModel(failing, AgentkitModel(Script("Hello."))))
    assert run_agent(agent, "Hi").output == "Hello."
    assert stream_agent(agent, "Hi")[0] == ["Hello."]


def test_image_is_rejected():
    with pytest.raises(UsageError, match="only text"):
        run_agent(
            Agent(AgentkitModel(Script("Hello."))), ["Look", BinaryContent(b"x", media_type="image/png")]
        )


@pytest.mark.real
def test_agent_with_tool_and_output_type_on_default_model(embedded):
    agent = Agent(AgentkitModel(), tools=[get_temperature], output_type=Report)
    assert run_agent(agent, "What is the temperature in Oslo?").output == Report(city="Oslo", temperature=7)
