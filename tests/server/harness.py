"""A proxy on a real socket, in a thread of the test's process."""

import json
import socket
import sys
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from tests import servers

CHAT, RESPONSES, MESSAGES, OLLAMA = "/v1/chat/completions", "/v1/responses", "/v1/messages", "/api/chat"
WEATHER = {
    "name": "get_weather",
    "description": "Get the current weather in a city.",
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string", "description": "The name of the city."}},
        "required": ["city"],
    },
}


def format_call(name="get_weather", /, **arguments):
    return f"<tool-call>{json.dumps({'name': name, 'arguments': arguments})}</tool-call>"


class ScriptedModel:
    """A model that gives `replies` in order, a few characters at a time, and keeps its `prompts`."""

    def __init__(self):
        self.replies, self.prompts = [], []

    async def __call__(self, prompt):
        self.prompts.append(prompt)
        reply = self.replies.pop(0)
        if isinstance(reply, str):
            reply = [reply[at : at + 5] for at in range(0, len(reply), 5)]
        for piece in reply:
            if callable(piece):
                await piece()
            else:
                yield piece


@contextmanager
def serve_app(app):
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(512)
        config = uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=2)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def run_serve_command(*options, **running):
    port = servers.free_port()
    command = [sys.executable, "-m", "agentkit", "serve", "--port", port, *options]
    with servers.running(command, port, health="/health", **running):
        yield f"http://127.0.0.1:{port}"


def post_json(url, body):
    """Serialize as ASCII, so that `body` may hold lone surrogates."""
    return httpx.post(url, content=json.dumps(body), timeout=60)


def parse_events(response):
    """Return the JSON objects of a server-sent event stream, an NDJSON stream or a JSON body."""
    lines = (line.removeprefix("data: ") for line in response.text.split("\n"))
    return [json.loads(line) for line in lines if line.startswith("{")]


def build_body(text="Hi", **fields):
    """Build a request that is valid in all four protocols."""
    messages = [{"role": "user", "content": text}]
    return {"messages": messages, "input": messages, "max_tokens": 99, "stream": False} | fields


def build_nested_schema(depth, label=""):
    """Build a small schema whose expansion has 2 ** `depth` leaves."""
    definitions = {"d0": {"type": "string", "description": label}}
    for level in range(1, depth + 1):
        reference = {"$ref": f"#/$defs/d{level - 1}"}
        properties = {"a": reference, "b": reference}
        definitions[f"d{level}"] = {"type": "object", "properties": properties, "required": ["a", "b"]}
    return {"type": "object", "properties": {"root": {"$ref": f"#/$defs/d{depth}"}}, "$defs": definitions}
