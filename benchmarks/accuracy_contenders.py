"""Each toolkit as a function from a BFCL case to the calls it would run, for accuracy_peers.py.

Prompts, parsers and retries are the installed packages' own. Each peer gets standard JSON Schema types,
as BFCL gives them to hosted models, and the mode that it documents for a model without tool support.
"""

import asyncio
import json
import os
import socket
from dataclasses import dataclass, field

from agentkit.evals.bfcl import MAX_TOKENS
from agentkit.messages import Call

JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


@dataclass
class Attempt:
    """Filled in as a contender works, so that what it spent is known even if it raises."""

    url: str
    model: str
    calls: list = field(default_factory=list)
    replies: list = field(default_factory=list)
    tokens: int = 0

    def count(self, reply, usage):
        self.replies.append(reply)
        self.tokens += usage["prompt_tokens"] + usage["completion_tokens"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def standard(schema):
    schema = {**schema, "type": JSON_TYPES.get(schema.get("type"), schema.get("type", "string"))}
    if "items" in schema:
        schema["items"] = standard(schema["items"])
    if "properties" in schema:
        schema["properties"] = {key: standard(value) for key, value in schema["properties"].items()}
    return schema


def functions(case):
    return [{**tool, "parameters": standard(tool["parameters"])} for tool in case.tools]


def messages(case):
    return [{"role": message.role, "content": message.content} for message in case.messages]


def openai_request(case):
    tools = [{"type": "function", "function": function} for function in functions(case)]
    return {"messages": messages(case), "tools": tools, "temperature": 0, "max_tokens": MAX_TOKENS}


def openai_calls(message):
    found = [call["function"] for call in message.get("tool_calls") or ()]
    return [Call(call["name"], json.loads(call["arguments"])) for call in found]


def forge(case, attempt):
    """The handler behind forge's proxy, in prompt mode, with its default rescue parsing and retries."""
    from forge import ContextManager, LlamafileClient, NoCompact
    from forge.proxy.handler import ClientAdapter, handle_chat_completions

    class Client(LlamafileClient):
        def _record_usage(self, data):
            attempt.count(data["choices"][0]["message"]["content"], data["usage"])
            super()._record_usage(data)

    async def ask():
        client = Client(attempt.model, base_url=f"{attempt.url}/v1", mode="prompt")
        body = {"model": attempt.model, **openai_request(case)}
        context = ContextManager(NoCompact(), budget_tokens=4096)
        try:
            return await handle_chat_completions(
                body, client, context, ClientAdapter.LLAMAFILE, native_passthrough=False
            )
        finally:
            await client.aclose()

    attempt.calls = openai_calls(asyncio.run(ask())["choices"][0]["message"])


def litellm(case, attempt):
    """The `ollama/` route, which puts the tools in the prompt and turns on JSON mode."""
    os.environ |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "OLLAMA_API_BASE": attempt.url}
    from litellm import completion

    response = completion(
        f"ollama/{attempt.model}", api_base=attempt.url, **openai_request(case)
    ).model_dump()
    message = response["choices"][0]["message"]
    attempt.count(message["content"] or json.dumps(message["tool_calls"]), response["usage"])
    attempt.calls = openai_calls(message)


def qwen_agent(case, attempt):
    """Function calling with the default template, parallel calls allowed."""
    from qwen_agent.llm import get_chat_model
    from qwen_agent.utils.utils import json_loads

    settings = {"temperature": 0, "max_tokens": MAX_TOKENS, "parallel_function_calls": True}
    llm = get_chat_model({"model": attempt.model, "model_server": f"{attempt.url}/v1", "api_key": "none"})
    create = llm._chat_complete_create

    def counted(**request):
        response = create(**request)
        attempt.count(response.choices[0].message.content, response.usage.model_dump())
        return response

    llm._chat_complete_create = counted
    replies = llm.chat(messages(case), functions=functions(case), stream=False, extra_generate_cfg=settings)
    found = [reply["function_call"] for reply in replies if reply.get("function_call")]
    attempt.calls = [Call(call["name"], json_loads(call["arguments"])) for call in found]


def smolagents(case, attempt):
    """A ToolCallingAgent, until a tool runs or it answers. After a failed step it gets a second."""
    from smolagents import ActionStep, OpenAIModel, Tool, ToolCallingAgent

    class Model(OpenAIModel):
        def generate(self, messages, tools_to_call_from=None, **options):
            # Ollama refuses `tools` for this model. The agent's prompt lists them, and it parses the text.
            reply = super().generate(messages, **options)
            attempt.count(reply.content, reply.raw.usage.model_dump())
            return reply

    class Recorded(Tool):
        output_type = "string"
        skip_forward_signature_validation = True

        def __init__(self, function):
            schema, self.original = function["parameters"], function["name"]
            self.name, self.description = self.original.replace(".", "_"), function["description"]
            self.inputs = {
                key: {"description": "", **value, **({} if key in schema["required"] else {"nullable": True})}
                for key, value in schema["properties"].items()
            }
            super().__init__()

        def forward(self, **arguments):
            attempt.calls.append(Call(self.original, arguments))
            return "done"

    model = Model(attempt.model, f"{attempt.url}/v1", "none", temperature=0, max_tokens=MAX_TOKENS)
    *system, task = (message.content for message in case.messages)
    tools = [Recorded(function) for function in functions(case)]
    agent = ToolCallingAgent(tools, model, instructions="\n".join(system) or None, verbosity_level=-1)
    for event in agent.run(task, stream=True):
        if isinstance(event, ActionStep) and (attempt.calls or event.step_number == 2):
            break


def agentkit(case, attempt):
    """One turn at default settings."""
    from agentkit.events import Generated, TurnEnded
    from agentkit.loop.settings import Settings
    from agentkit.loop.turn import Turn, take_turn
    from agentkit.tools import Toolbox

    async def ask():
        turn = Turn(case.messages, Toolbox(case.tools))
        async for event in take_turn(opened(attempt), turn, Settings(max_tokens=MAX_TOKENS)):
            if isinstance(event, Generated):
                attempt.replies.append(event.reply)
            elif isinstance(event, TurnEnded):
                attempt.calls = list(event.message.calls)
                attempt.tokens = event.usage.prompt_tokens + event.usage.completion_tokens

    asyncio.run(ask())


_models = {}


def opened(attempt):
    from agentkit.models import open_model

    if attempt.model not in _models:
        os.environ["OLLAMA_HOST"] = attempt.url
        _models[attempt.model] = open_model(f"ollama:{attempt.model}")
    return _models[attempt.model]


CONTENDERS = {
    "agentkit": agentkit,
    "forge-guardrails": forge,
    "litellm": litellm,
    "qwen-agent": qwen_agent,
    "smolagents": smolagents,
}
