# /// script
# dependencies = [
#     "pydantic-ai-slim[openai,anthropic]", "langchain",
#     "langchain-openai", "langchain-ollama", "langchain-anthropic",
# ]
# ///
"""Run unmodified pydantic-ai and LangChain agents against a running proxy.

agentkit serve &
uv run benchmarks/proxy_frameworks.py http://127.0.0.1:11435
"""

import asyncio
import sys
from importlib.metadata import version

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_ollama import ChatOllama
from langchain_openai import ChatOpenAI
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

QUESTION = "What is the weather in Lisbon?"
asked = []


def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    asked.append(city)
    if len(asked) > 2:
        raise RuntimeError("the agent is going in circles")
    return "23 degrees Celsius and sunny"


class Report(BaseModel):
    city: str
    degrees_celsius: int


async def pydantic_ai(model, mode):
    agent = Agent(model, tools=[get_weather], output_type=Report if mode == "typed" else str)
    if mode == "streamed":
        async with agent.run_stream(QUESTION) as result:
            return await result.get_output()
    return repr((await agent.run(QUESTION)).output)


async def langchain(model, mode):
    agent, start = create_agent(model, tools=[get_weather]), {"messages": [("user", QUESTION)]}
    if mode == "streamed":
        parts = [part async for part, _ in agent.astream(start, stream_mode="messages")]
        return "".join(part.text for part in parts if part.type != "tool")
    return (await agent.ainvoke(start))["messages"][-1].text


async def main(url):
    openai, anthropic = {"base_url": f"{url}/v1", "api_key": "-"}, {"base_url": url, "api_key": "-"}
    contenders = [
        (pydantic_ai, "chat completions", OpenAIChatModel("any", provider=OpenAIProvider(**openai))),
        (pydantic_ai, "responses", OpenAIResponsesModel("any", provider=OpenAIProvider(**openai))),
        (pydantic_ai, "Anthropic", AnthropicModel("any", provider=AnthropicProvider(**anthropic))),
        (langchain, "chat completions", ChatOpenAI(model="any", **openai)),
        (langchain, "responses", ChatOpenAI(model="any", use_responses_api=True, **openai)),
        (langchain, "Anthropic", ChatAnthropic(model="any", **anthropic)),
        (langchain, "Ollama", ChatOllama(model="any", base_url=url)),
    ]
    print(f"pydantic-ai {version('pydantic-ai-slim')}, langchain {version('langchain')}\n")
    print("| Framework | Protocol | Mode | Right | Answer |\n|---|---|---|---|---|")
    failures = 0
    for run, protocol, model in contenders:
        for mode in ("whole", "streamed", "typed")[: 3 if run is pydantic_ai else 2]:
            asked.clear()
            try:
                answer = await run(model, mode)
                right = asked == ["Lisbon"] and "23" in answer
            except Exception as error:
                answer, right = repr(error), False
            failures += not right
            print(
                f"| {run.__name__} | {protocol} | {mode} | {right} | {' '.join(answer.split())[:200]} |",
                flush=True,
            )
    return failures


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1])))
