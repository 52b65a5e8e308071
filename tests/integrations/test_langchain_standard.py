"""LangChain's standard tests: on a scripted model, and on LANGCHAIN_TESTS_MODEL (a name, or `default`).

The script fixes only what the model writes. Conversion, validation, streaming and usage are the real code.
"""

import os
import re

import pytest
from langchain_tests import integration_tests, unit_tests

from agentkit.integrations.langchain import ChatAgentkit
from agentkit.models import DEFAULT_MODEL
from tests.scripts import call

pytestmark = pytest.mark.anyio

JOKE = '{"setup": "Why did the cat sit on the laptop?", "punchline": "To watch the mouse."}'
REPLIES = {
    "It's sunny.": "It is sunny.",
    "magic_function(3)": call("magic_function", input=3),
    "magic_function_no_args()": call("magic_function_no_args"),
    "Pirate greeting": call("greeting_generator", answer_style="Pirate"),
    "What is 3 + 4": call("my_adder_tool", a=3, b=4),
    "Hello!": call("magic_function", input=1),
    "San Francisco, CA?": call("get_weather", location="San Francisco, CA"),
    "你好啊集团": call("unicode_customer", customer_name="你好啊集团", description="A company"),
    "こんにちは株式会社": call(
        "unicode_customer", customer_name="こんにちは株式会社", description="A company"
    ),
    "about cats": JOKE,
}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def snapshot():
    pytest.skip("The model does not declare LangChain serialization.")


def generate_reply(prompt):
    reply = next((reply for key, reply in REPLIES.items() if key in prompt), "Good day to you.")
    yield from re.findall(r"\S+\s*", reply)


class TestUnit(unit_tests.ChatModelUnitTests):
    chat_model_class = ChatAgentkit

    @pytest.fixture
    def benchmark(self):
        """Run the function once: timings belong in benchmarks/."""
        return lambda function: function()


class TestScriptedModel(integration_tests.ChatModelIntegrationTests):
    chat_model_class = ChatAgentkit
    supports_json_mode = True

    @property
    def chat_model_params(self):
        return {"model": generate_reply}

    @pytest.fixture
    def benchmark(self):
        pytest.skip("Timings belong in benchmarks/.")

    @pytest.fixture
    def vcr(self):
        pytest.skip("An in-process model has no HTTP traffic to record.")


# These take minutes, so they run only on request.
if os.environ.get("LANGCHAIN_TESTS_MODEL"):

    @pytest.mark.real
    class TestRealModel(TestScriptedModel):
        @property
        def chat_model_params(self):
            name = os.environ["LANGCHAIN_TESTS_MODEL"]
            return {"model": DEFAULT_MODEL if name == "default" else name, "max_tokens": 100}
