"""Suites and models for the tests of evaluation."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agentkit.messages import Message, Usage
from agentkit.models import ModelInfo

STOCK = {
    "name": "stock",
    "description": "Count an item.",
    "parameters": {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]},
}


def call(name="stock", arguments=(), /, **keywords):
    arguments = dict(arguments, **keywords)
    return f"<tool-call>{json.dumps({'name': name, 'arguments': arguments})}</tool-call>"


def write_suite(directory, cases, tools=(STOCK,)):
    path = directory / "suite.json"
    path.write_text(json.dumps({"tools": list(tools), "cases": cases}))
    return path


def counting(count):
    """Cases that each want one call, for the item that they name."""
    return [
        {
            "id": f"c{n}",
            "user": f"Count item{n}",
            "calls": [{"name": "stock", "arguments": {"item": f"item{n}"}}],
        }
        for n in range(count)
    ]


def asked(prompt):
    """The number of the item in the prompt of a `counting` case."""
    return int(prompt.rpartition("Count item")[2].split()[0])


@dataclass
class ScriptedEngine:
    """Each reply is text, a list of calls, or an exception to raise."""

    replies: list
    requests: list = field(default_factory=list)

    async def describe(self):
        return ModelInfo("scripted")

    async def render(self, prompt):
        raise AssertionError("The baseline must not render a prompt.")

    def generate(self, request):
        raise AssertionError("The baseline must not use the generation endpoint.")

    async def chat_natively(self, messages, tools, max_tokens):
        self.requests.append((list(messages), [json.loads(tool) for tool in tools]))
        reply = self.replies[len(self.requests) - 1]
        if isinstance(reply, Exception):
            raise reply
        content, calls = (reply, ()) if isinstance(reply, str) else ("", tuple(reply))
        return Message("assistant", content, calls), Usage(100, 10, 60)


@contextmanager
def chat_server(reply):
    """Serve a function of the prompt as a model, and give the fields of its `Variant`. None is a fault."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, "{}")

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if (text := reply("\n".join(message["content"] for message in body["messages"]))) is None:
                return self.answer(500, '{"error": "out of order"}')
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            if not body.get("stream"):
                return self.answer(
                    200, json.dumps({"choices": [{"message": {"content": text}}], "usage": usage})
                )
            choice = {"delta": {"content": text}, "finish_reason": "stop"}
            event = {"choices": [choice], "usage": usage}
            return self.answer(200, f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n")

        def answer(self, status, text):
            self.send_response(status)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield {"model": "openai:scripted", "base_url": f"http://127.0.0.1:{server.server_port}/v1"}
        finally:
            server.shutdown()
