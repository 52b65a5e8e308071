"""The official clients, each behind the same few lines, so that one test covers every protocol."""

import json
from dataclasses import dataclass

import anthropic
import ollama
import openai
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response


@dataclass
class ClientResult:
    text: str
    calls: list
    is_truncated: bool
    tokens: tuple


class Client:
    """A conversation. `options` maps our names for settings to the protocol's own."""

    def __init__(self, url, stream, tools=(), model="any", key="none"):
        self.stream, self.tools, self.model, self.messages, self.ids = stream, list(tools), model, [], []
        self.api = self.connect(url, key)

    def send_message(self, text, **settings):
        self.messages.append({"role": "user", "content": text})
        options = {}
        for name, value in settings.items():
            options |= self.options[name](value)
        return self.send(**options)

    def send_results(self, *results):
        self.messages += self.format_results(zip(self.ids, results, strict=True))
        return self.send()


class Chat(Client):
    error = openai.APIError
    options = {  # noqa: RUF012
        "choice": lambda c: {"tool_choice": c if c in ("none", "required") else build_tool(name=c)},
        "parallel": lambda value: {"parallel_tool_calls": value},
        "schema": lambda s: {
            "response_format": {"type": "json_schema", "json_schema": {"name": "s", "schema": s}}
        },
        "stop": lambda stop: {"stop": stop},
        "max_tokens": lambda n: {"max_completion_tokens": n},
    }

    def connect(self, url, key):
        return openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0)

    def send(self, **options):
        options |= {"model": self.model, "messages": self.messages}
        options |= {"tools": [build_tool(**tool) for tool in self.tools]} if self.tools else {}
        if self.stream:
            state = openai.lib.streaming.chat.ChatCompletionStreamState()
            for chunk in self.api.chat.completions.create(
                **options, stream=True, stream_options={"include_usage": True}
            ):
                state.handle_chunk(ChatCompletionChunk.model_validate(chunk.to_dict()))
            reply = state.current_completion_snapshot
        else:
            reply = ChatCompletion.model_validate(self.api.chat.completions.create(**options).to_dict())
        message, finish = reply.choices[0].message, reply.choices[0].finish_reason
        self.messages.append(message.to_dict())
        self.ids = [call.id for call in message.tool_calls or ()]
        calls = [(c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()]
        assert (finish == "tool_calls") == bool(calls)
        tokens = reply.usage.prompt_tokens, reply.usage.completion_tokens
        return ClientResult(message.content or "", calls, finish == "length", tokens)

    def format_results(self, pairs):
        return [{"role": "tool", "tool_call_id": id, "content": text} for id, text in pairs]


class Responses(Chat):
    options = {  # noqa: RUF012
        "choice": lambda c: {
            "tool_choice": c if c in ("none", "required") else {"type": "function", "name": c}
        },
        "parallel": Chat.options["parallel"],
        "schema": lambda s: {"text": {"format": {"type": "json_schema", "name": "s", "schema": s}}},
        "max_tokens": lambda n: {"max_output_tokens": n},
    }

    def send(self, **options):
        tools = [{"type": "function", **tool} for tool in self.tools]
        options |= {"model": self.model, "input": self.messages, "tools": tools}
        if self.stream:
            with self.api.responses.stream(**options) as stream:
                events = list(stream)
            reply = events[-1].response
            assert [event.sequence_number for event in events] == list(range(len(events)))
            assert (
                "".join(e.delta for e in events if e.type == "response.output_text.delta")
                == reply.output_text
            )
        else:
            reply = Response.model_validate(self.api.responses.create(**options).to_dict())
        self.messages += [item.to_dict() for item in reply.output]
        calls = [item for item in reply.output if item.type == "function_call"]
        self.ids = [call.call_id for call in calls]
        calls = [(call.name, json.loads(call.arguments)) for call in calls]
        tokens = reply.usage.input_tokens, reply.usage.output_tokens
        return ClientResult(reply.output_text, calls, reply.status == "incomplete", tokens)

    def format_results(self, pairs):
        return [{"type": "function_call_output", "call_id": id, "output": text} for id, text in pairs]


class Anthropic(Client):
    error = anthropic.APIError
    options = {  # noqa: RUF012
        "choice": lambda c: {
            "tool_choice": {"none": {"type": "none"}, "required": {"type": "any"}}.get(
                c, {"type": "tool", "name": c}
            )
        },
        "parallel": lambda value: {"tool_choice": {"type": "auto", "disable_parallel_tool_use": not value}},
        "schema": lambda s: {"output_config": {"format": {"type": "json_schema", "schema": s}}},
        "stop": lambda stop: {"stop_sequences": [stop]},
        "max_tokens": lambda n: {"max_tokens": n},
    }

    def connect(self, url, key):
        return anthropic.Anthropic(base_url=url, api_key=key, max_retries=0)

    def send(self, **options):
        tools = [
            {"name": t["name"], "description": t["description"], "input_schema": t["parameters"]}
            for t in self.tools
        ]
        options = {
            "model": self.model,
            "messages": self.messages,
            "tools": tools,
            "max_tokens": 16000,
        } | options
        if self.stream:
            with self.api.messages.stream(**options) as stream:
                reply = stream.get_final_message()
        else:
            reply = anthropic.types.Message.model_validate(self.api.messages.create(**options).to_dict())
        self.messages.append({"role": "assistant", "content": reply.content})
        calls = [block for block in reply.content if block.type == "tool_use"]
        self.ids = [call.id for call in calls]
        assert (reply.stop_reason == "tool_use") == bool(calls)
        text = "".join(block.text for block in reply.content if block.type == "text")
        tokens = reply.usage.input_tokens + reply.usage.cache_read_input_tokens, reply.usage.output_tokens
        return ClientResult(
            text, [(call.name, call.input) for call in calls], reply.stop_reason == "max_tokens", tokens
        )

    def format_results(self, pairs):
        blocks = [{"type": "tool_result", "tool_use_id": id, "content": text} for id, text in pairs]
        return [{"role": "user", "content": blocks}]


class Ollama(Client):
    error = ollama.ResponseError
    options = {  # noqa: RUF012
        "schema": lambda schema: {"format": schema},
        "stop": lambda stop: {"options": {"stop": [stop]}},
        "max_tokens": lambda n: {"options": {"num_predict": n}},
    }

    def connect(self, url, key):
        return ollama.Client(url, headers={"authorization": f"Bearer {key}"})

    def send(self, **options):
        tools = [build_tool(**tool) for tool in self.tools]
        reply = self.api.chat(self.model, self.messages, tools=tools, stream=self.stream, **options)
        parts = list(reply) if self.stream else [reply]
        assert [part.done for part in parts] == [False] * (len(parts) - 1) + [True]
        text = "".join(part.message.content for part in parts)
        calls = [call for part in parts for call in part.message.tool_calls or ()]
        self.messages.append({"role": "assistant", "content": text, "tool_calls": calls})
        self.ids = [call.function.name for call in calls]
        calls, last = [(call.function.name, call.function.arguments) for call in calls], parts[-1]
        return ClientResult(
            text, calls, last.done_reason == "length", (last.prompt_eval_count, last.eval_count)
        )

    def format_results(self, pairs):
        return [{"role": "tool", "tool_name": name, "content": text} for name, text in pairs]


def build_tool(**fields):
    return {"type": "function", "function": fields}


CLIENTS = [Chat, Responses, Anthropic, Ollama]


def get_clients_with_option(option):
    return [client for client in CLIENTS if option in client.options]
