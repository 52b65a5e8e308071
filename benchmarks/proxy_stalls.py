"""Measure how long expensive requests delay `/health`, and how much memory they leave behind.

    python benchmarks/proxy_stalls.py [GUIDANCE]

The proxy runs in a subprocess with a model that answers immediately and has no window. It needs Linux, for
/proc. GUIDANCE is as for `--guidance`, and off by default.
"""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

REPEAT_COUNT = 4
SERVER = """
import socket, sys, uvicorn
from agentkit.loop.settings import Settings
from agentkit.server import Proxy
async def reply(prompt):
    return "{}"
proxy = Proxy(reply, settings=Settings(guidance=sys.argv[2]))
uvicorn.Server(uvicorn.Config(proxy, log_level="error")).run([socket.socket(fileno=int(sys.argv[1]))])
"""


def build_nested_schema(label):
    definitions = {"d0": {"type": "string", "description": label}}
    for level in range(1, 13):
        reference = {"$ref": f"#/$defs/d{level - 1}"}
        definitions[f"d{level}"] = {"type": "object", "properties": {"a": reference, "b": reference}}
    return {"type": "object", "properties": {"root": {"$ref": "#/$defs/d12"}}, "$defs": definitions}


def build_wide_schema(label):
    field = {"type": "string", "description": label, "pattern": "^[a-z]+$"}
    return {"type": "object", "properties": {f"field_{index}": field for index in range(40)}}


def build_body(text="Hi", schema=None, tool_count=1, message_count=1, **fields):
    tools = [{"name": f"tool_{index}", "parameters": schema} for index in range(tool_count)]
    messages = [{"role": "user", "content": text}] * message_count
    return json.dumps({"messages": messages, "tools": tools, **fields}, ensure_ascii=False)


CASES = {
    "8 tools with 12 levels of shared $defs": lambda s: build_body(
        schema=build_nested_schema(s), tool_count=8
    ),
    "512 such tools": lambda s: build_body(schema=build_nested_schema(s), tool_count=512),
    "512 tools of 40 fields": lambda s: build_body(schema=build_wide_schema(s), tool_count=512),
    "That depth in response_format": lambda s: build_body(
        response_format={"type": "json_schema", "schema": build_nested_schema(s)}
    ),
    "200,000 U+200B": lambda s: build_body(s + "U" + "\u200b" * 200_000),
    "8 MB of markers": lambda s: build_body(s + "<tool-result>" * 600_000),
    "200,000 messages": lambda s: build_body(s, message_count=200_000),
}


def get_resident_megabytes(process):
    page_count = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return page_count * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure_request(client, pool, body):
    """Return the status, the request's seconds, and the longest `/health` latency during it."""
    future, latencies = pool.submit(client.post, "/v1/chat/completions", content=body), []
    while not latencies or not future.done():
        latencies.append(client.get("/health").elapsed.total_seconds())
        time.sleep(0.01)
    return future.result().status_code, future.result().elapsed.total_seconds(), max(latencies)


def main():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-c", SERVER, str(listener.fileno()), *(sys.argv[1:] or ["off"])]
        process = subprocess.Popen(command, pass_fds=[listener.fileno()])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        with httpx.Client(base_url=url, timeout=300) as client, ThreadPoolExecutor(1) as pool:
            measure_request(client, pool, build_body(schema=build_wide_schema("")))
            print("| Request | Status | Seconds | Longest /health, s | MB kept |\n|---|---|---|---|---|")
            for name, build_case in CASES.items():
                measure_request(client, pool, build_case("warm"))
                before = get_resident_megabytes(process)
                results = [measure_request(client, pool, build_case(str(n))) for n in range(REPEAT_COUNT)]
                status, seconds, latency = map(max, zip(*results, strict=True))
                retained = (get_resident_megabytes(process) - before) / REPEAT_COUNT
                print(f"| {name} | {status} | {seconds:.2f} | {latency:.2f} | {retained:.1f} |", flush=True)
    finally:
        process.terminate()
        process.wait()


if __name__ == "__main__":
    main()
