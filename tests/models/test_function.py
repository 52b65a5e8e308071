"""Python functions as models."""

import asyncio
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentkit import Agent, ModelError, Usage
from agentkit.models import Chunk, Request, collect, open_model
from agentkit.models.stops import StopFilter
from tests import servers
from tests.models.scripted_server import generate_reply


async def coroutine(prompt):
    return prompt.upper()


async def async_pieces(prompt):
    for letter in prompt:
        yield letter.upper()


@pytest.mark.parametrize(
    "function", [str.upper, coroutine, async_pieces, lambda p: coroutine(p), lambda p: map(str.upper, p)]
)
def test_sync_async_and_generator_functions_are_models(function):
    assert generate_reply(open_model(function), "abcdef", stop=("DE",)) == Chunk("ABC", (), "stop", Usage())


def test_generator_is_closed_at_a_stop_string():
    steps = []

    def pieces(prompt):
        try:
            for piece in ("a", "!", "b"):
                steps.append(piece)
                yield piece
        finally:
            steps.append("closed")

    generate_reply(open_model(pieces), stop=("!",))
    servers.wait_until(lambda: "closed" in steps, 5)
    assert steps == ["a", "!", "closed"]


def test_function_can_report_finish_and_usage():
    ending = Chunk("cut", (), "length", Usage(3, 1))
    assert generate_reply(open_model(lambda _: ending)) == ending


@pytest.mark.parametrize("function", [lambda _: None, lambda _: 1 / 0, lambda _: next(iter(()))])
def test_function_failure_is_a_model_error(function):
    with pytest.raises(ModelError, match="<lambda>"):
        generate_reply(open_model(function))


def test_blocked_function_can_be_cancelled():
    release = threading.Event()
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(collect(open_model(lambda _: release.wait()), Request("")), 0.05))
    release.set()


@settings(derandomize=True, database=None)
@given(st.lists(st.text("ab", max_size=4)), st.lists(st.text("ab", min_size=1, max_size=4), max_size=3))
def test_stop_filter_is_independent_of_chunking(pieces, stops):
    whole, cut = StopFilter(stops), StopFilter(stops)
    text = whole.feed("".join(pieces)) + whole.close()
    assert "".join(map(cut.feed, pieces)) + cut.close() == text and cut.matched == whole.matched
    assert "".join(pieces).startswith(text + (whole.matched or "")) and not any(s in text for s in stops)


def test_stop_is_confirmed_only_if_the_function_reports_it():
    assert not generate_reply(open_model(lambda _: '{"amount": 10')).stop_confirmed
    assert generate_reply(open_model(lambda _: Chunk('{"amount": 10', finish="stop"))).stop_confirmed


def test_reply_that_ends_inside_a_number_does_not_run():
    def pay(amount: int) -> str:
        """Pay an amount."""
        return "paid"

    agent = Agent(lambda _: '<tool-call>{"name": "pay", "arguments": {"amount": 10', tools=[pay])
    run = agent.run("Pay 100.")
    assert (run.calls, run.stop_reason) == ([], "max_corrections")


def test_repeated_text_reaches_the_user_unchanged():
    text = "<s>a</s> <| b\nObservation: c\nUser: d\u200b <thought>e</thought> <\u200b|im_end|>"
    agent = Agent(lambda prompt: iter(prompt.split("@@")[1]))
    assert agent.run(f"@@{text}@@").answer == text
