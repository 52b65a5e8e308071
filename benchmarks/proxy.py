"""The proxy beside litellm's, both before the same scripted upstream, in one run.

    uv venv /tmp/peers && uv pip install -p /tmp/peers -r benchmarks/requirements-proxy.txt
    python benchmarks/proxy.py --litellm /tmp/peers/bin/litellm

The upstream answers at once. It gives litellm a native call, which is litellm's easiest case, and gives us
the same call as text, which we must prompt for, extract and validate. Each server is one process and checks
an API key. Rounds alternate among the contenders, and every reply is checked.
"""

import argparse
import asyncio
import json
import os
import re
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

ARGUMENTS = '{"city": "Oslo"}'
CONNECTIONS = 32
KEY = f"sk-{secrets.token_hex(32)}"
CASES = {
    "1 tool, whole": {"tools": 1, "messages": 1, "stream": False},
    "1 tool, streamed": {"tools": 1, "messages": 1, "stream": True},
    "20 tools, 21 messages": {"tools": 20, "messages": 21, "stream": False},
    "200 tools, 1001 messages": {"tools": 200, "messages": 1001, "stream": False},
}


def build_upstream_response(body):
    """What the upstream says to a request, in the form that was asked for."""
    native, stream = b'"tools":' in body, re.search(rb'"stream": ?true', body)
    call = {
        "index": 0,
        "id": "c1",
        "type": "function",
        "function": {"name": "tool_0", "arguments": ARGUMENTS},
    }
    pieces = ["<tool-call>", '{"name": "tool_0", ', f'"arguments": {ARGUMENTS}}}', "</tool-call>"]
    head = {"id": "r1", "created": 1, "model": "m"}
    usage = {"usage": {"prompt_tokens": 50, "completion_tokens": 9, "total_tokens": 59}}
    finish = "tool_calls" if native else "stop"
    if not stream:
        message = {"role": "assistant"} | ({"tool_calls": [call]} if native else {"content": "".join(pieces)})
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        return "application/json", json.dumps(
            head | usage | {"object": "chat.completion", "choices": choices}
        )
    deltas = (
        [{"role": "assistant", "tool_calls": [call]}] if native else [{"content": text} for text in pieces]
    )
    choices = [{"index": 0, "delta": d, "finish_reason": None if d else finish} for d in [*deltas, {}]]
    events = [head | {"object": "chat.completion.chunk", "choices": [choice]} for choice in choices]
    events[-1] |= usage
    return "text/event-stream", "".join(f"data: {json.dumps(e)}\n\n" for e in events) + "data: [DONE]\n\n"


async def read_message(reader):
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if b"chunked" not in head:
        length = re.search(rb"content-length: (\d+)", head)
        return head, await reader.readexactly(int(length[1]) if length else 0)
    body = b""
    while size := int(await reader.readline(), 16):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readline()
    return head, body


async def run_upstream(port):
    async def serve(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head, body = await read_message(reader)
                kind, text = (
                    ("application/json", "{}") if head.startswith(b"get") else build_upstream_response(body)
                )
                fields = f"content-type: {kind}\r\ncontent-length: {len(text)}"
                writer.write(f"HTTP/1.1 200 OK\r\n{fields}\r\n\r\n{text}".encode())
        writer.close()

    await (await asyncio.start_server(serve, "127.0.0.1", port)).serve_forever()


def build_request(number, tools, messages, stream):
    """Each request ends in a question of its own, so that no cache of whole prompts can answer it."""
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    functions = [
        {"name": f"tool_{n}", "description": f"Look up fact number {n} about a city.", "parameters": schema}
        for n in range(tools)
    ]
    texts = [f"This is message {n} of a conversation about the weather." for n in range(messages - 1)]
    texts.append(f"Question {number}: how is Oslo?")
    body = {
        "model": "m",
        "stream": stream,
        "messages": [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)],
        "tools": [{"type": "function", "function": function} for function in functions],
    }
    data = json.dumps(body)
    fields = f"host: 127.0.0.1\r\ncontent-type: application/json\r\ncontent-length: {len(data)}"
    fields += f"\r\nauthorization: Bearer {KEY}"
    return f"POST /v1/chat/completions HTTP/1.1\r\n{fields}\r\n\r\n{data}".encode()


async def send_requests(port, requests, connections):
    """Send the requests over kept connections, and give each one's seconds."""
    pending, times = iter(requests), []

    async def run_connection():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for data in pending:
            started = time.perf_counter()
            writer.write(data)
            head, body = await read_message(reader)
            times.append(time.perf_counter() - started)
            assert b" 200 " in head[:14] and b'"tool_calls"' in body and b"Oslo" in body, (head, body[:300])
        writer.close()

    await asyncio.gather(*(run_connection() for _ in range(connections)))
    return times


def get_cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def start_server(stack, *command):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    env = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOG": "ERROR"}
    env |= {"LITELLM_MASTER_KEY": KEY, "AGENTKIT_SERVE_KEYS": KEY}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = stack.enter_context(subprocess.Popen([*command, "--port", str(port)], env=env, **quiet))
    stack.callback(process.terminate)
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return port, process
        time.sleep(0.2)
    sys.exit(f"{command[0]} ended with {process.returncode}")


def measure_case(servers, case, rounds):
    count = 96 if case["tools"] < 100 else 32
    results = {name: {"latency": [], "rate": [], "cpu": 0.0} for name in servers}
    for round_index in range(rounds + 1):  # The first only warms up.
        for name, (port, process) in servers.items():
            requests = [build_request(round_index * 1000 + n, **case) for n in range(count * 3 // 2)]
            latency = asyncio.run(send_requests(port, requests[count:], 1))
            cpu, started = get_cpu_seconds(process), time.perf_counter()
            asyncio.run(send_requests(port, requests[:count], CONNECTIONS))
            if round_index:
                results[name]["rate"].append(count / (time.perf_counter() - started))
                results[name]["cpu"] += (get_cpu_seconds(process) - cpu) / count / rounds
                results[name]["latency"] += latency
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--litellm", default="litellm", help="the path of the litellm command")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--port", type=int, help="only be the upstream, on this port")
    options = parser.parse_args()
    if options.port:
        return asyncio.run(run_upstream(options.port))
    with ExitStack() as stack:
        servers = {"direct": start_server(stack, sys.executable, __file__)}
        url = f"http://127.0.0.1:{servers['direct'][0]}/v1"
        proxy_arguments = [
            "-m",
            "agentkit",
            "serve",
            "--model",
            "openai:m",
            "--base-url",
            url,
            "--rate",
            "100000/minute",
        ]
        servers["agentkit"] = start_server(stack, sys.executable, *proxy_arguments)
        config = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "litellm.yaml"
        route = {"model_name": "m", "litellm_params": {"model": "openai/m", "api_base": url, "api_key": "-"}}
        config.write_text(json.dumps({"model_list": [route]}))
        servers["litellm"] = start_server(stack, options.litellm, "--config", config, "--host", "127.0.0.1")

        print(
            f"| Request | Proxy | Added ms (median) | Requests/s ({CONNECTIONS} connections) | CPU ms each |"
        )
        print("|---|---|---|---|---|")
        for title, case in CASES.items():
            results = measure_case(servers, case, options.rounds)
            direct = statistics.median(results.pop("direct")["latency"])
            for name, result in results.items():
                added, rate = statistics.median(result["latency"]) - direct, statistics.median(result["rate"])
                print(
                    f"| {title} | {name} | {added * 1e3:.1f} | {rate:.0f} | {result['cpu'] * 1e3:.1f} |",
                    flush=True,
                )
    return None


if __name__ == "__main__":
    main()
