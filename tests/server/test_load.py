"""Many streams at once, while clients disconnect and the upstream fails."""

import asyncio
import json
import re
from collections import Counter
from contextlib import suppress

import httpx

from tests.server.clients import build_tool
from tests.server.harness import WEATHER, format_call, run_serve_command

STREAMS = 200
OUTCOMES = (
    "answer",
    "call",
    "corrected",
    "disconnect",
    "disconnect_early",
    "reset",
    "error",
    "refused",
    "garbage",
)
PATHS = ("/v1/chat/completions", "/v1/responses", "/v1/messages", "/api/chat")


class Upstream:
    """An OpenAI-compatible server that answers nobody until all streams are open."""

    def __init__(self):
        self.request_counts, self.generating, self.all_connected = Counter(), 0, asyncio.Event()

    async def serve(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                if head.startswith(b"GET"):
                    writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")
                    continue
                body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                self.generating += 1
                try:
                    await self.reply(*re.search(r"(\w+)@(id\d+x)", body.decode()).groups(), reader, writer)
                finally:
                    self.generating -= 1
        writer.close()

    async def reply(self, outcome, tag, reader, writer):
        def send(data):
            writer.write(b"%x\r\n%s\r\n" % (len(data), data.encode()))

        def event(text="", finish=None):
            choice = {"delta": {"content": text}, "finish_reason": finish}
            send(f"data: {json.dumps({'choices': [choice]})}\n\n")

        self.request_counts[tag] += 1
        if len(self.request_counts) == STREAMS:
            self.all_connected.set()
        await self.all_connected.wait()
        if outcome == "refused":
            return writer.write(b"HTTP/1.1 500 Oops\r\ncontent-length: 4\r\n\r\noops")
        writer.write(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")
        wrong = outcome == "corrected" and self.request_counts[tag] == 1
        pieces = (
            [format_call(town=tag) if wrong else format_call(city=tag)]
            if outcome in ("call", "corrected")
            else [f"{tag} "] * 5
        )
        for piece in pieces * (outcome != "disconnect_early"):
            event(piece)
            await asyncio.sleep(0.08)
        if outcome.startswith("disconnect"):
            return await reader.read()  # Returns when the proxy closes the connection.
        if outcome == "reset":
            return writer.transport.abort()
        if outcome in ("error", "garbage"):
            send('data: {"error": {"message": "oops"}}\n\n' if outcome == "error" else "data: {oops\n\n")
        event(finish="stop")
        return send("")


async def run_client(client, url, upstream, number):
    outcome, path, tag = OUTCOMES[number % len(OUTCOMES)], PATHS[number % len(PATHS)], f"id{number}x"
    messages = [{"role": "user", "content": f"{outcome}@{tag}"}]
    tool = WEATHER if path in PATHS[1:3] else build_tool(**WEATHER)
    body = {"messages": messages, "input": messages, "tools": [tool], "stream": True, "max_tokens": 99}
    received = ""

    async def read():
        nonlocal received
        async with client.stream("POST", url + path, json=body) as response:
            async for text in response.aiter_text():
                received += text
                if outcome == "disconnect" and tag in received:
                    return

    reading = asyncio.ensure_future(read())
    await upstream.all_connected.wait()
    if outcome == "disconnect_early":
        return reading.cancel()
    await reading
    assert set(re.findall(r"id\d+x", received)) <= {tag}, "a stream holds another's text"
    ended = any(end in received for end in ("[DONE]", "response.completed", "message_stop", '"done":true'))
    assert ended == (outcome in ("answer", "call", "corrected")), (outcome, received)
    assert bool(re.search(r'"error":[{"]', received)) == (outcome in OUTCOMES[5:]), (outcome, received)
    assert not ended or (tag in received and "town" not in received)
    return None


def test_concurrent_streams_are_isolated_and_released(tmp_path):
    async def run(log):
        upstream = Upstream()
        async with await asyncio.start_server(upstream.serve, "127.0.0.1", 0, backlog=512) as server:
            base_url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            command = run_serve_command(
                "--model", "openai:m", "--base-url", base_url, "--guidance", "off", output=log
            )
            url = await asyncio.to_thread(command.__enter__)
            try:
                limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
                async with asyncio.timeout(90), httpx.AsyncClient(limits=limits, timeout=None) as client:
                    await asyncio.gather(*(run_client(client, url, upstream, n) for n in range(STREAMS)))
                    while upstream.generating or (await client.get(f"{url}/health")).json()["active"]:
                        await asyncio.sleep(0.05)
            finally:
                command.__exit__(None, None, None)
        return upstream.request_counts

    with open(tmp_path / "log", "w") as log:
        request_counts = asyncio.run(run(log))
    assert request_counts == {
        f"id{n}x": 1 + (OUTCOMES[n % len(OUTCOMES)] == "corrected") for n in range(STREAMS)
    }
    assert not re.search(r"id\d+x|Traceback|ERROR|never retrieved", (tmp_path / "log").read_text())
