"""An HTTP server whose responses each test scripts, and helpers that format them."""

import asyncio
import json
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple

from agentkit import Message
from agentkit.models import Request, collect

HELLO = (Message("user", "Hello"),)


class RecordedRequest(NamedTuple):
    path: str
    body: Any
    headers: Any
    client_address: Any


class Handler(BaseHTTPRequestHandler):
    """A route is content, `(status, content)`, `(status, content, headers)`, or a function of the body."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
        self.server.requests.append(RecordedRequest(self.path, body, self.headers, self.client_address))
        response = self.server.routes.get(self.path, (404, "Not Found"))
        response = response(body) if callable(response) else response
        status, content, *headers = response if isinstance(response, tuple) else (200, response)
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        head = "\r\n".join([f"HTTP/1.1 {status} X", f"content-length: {len(data)}", *headers])
        self.wfile.write(f"{head}\r\n\r\n".encode() + data)

    do_GET = do_POST


def generate_reply(model, prompt=HELLO, **fields):
    return asyncio.run(collect(model, Request(prompt, **fields)))


def format_events(*events, prefix=""):
    return "".join(f"{prefix}{json.dumps(event, ensure_ascii=False)}\n\n" for event in events)


def format_choices(*choices):
    events = format_events(*({"choices": [choice]} for choice in choices), prefix="data: ")
    return f": ping\n\n{events}data: [DONE]\n\n"


def format_deltas(*deltas, finish="stop"):
    return format_choices(*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": finish})


def get_bodies(server, path):
    return [request.body for request in server.requests if request.path == path]
