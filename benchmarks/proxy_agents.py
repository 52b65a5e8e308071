"""Run the real Codex CLI and OpenCode through the proxy, in front of a scripted upstream.

    npm install --prefix /tmp/agents @openai/codex opencode-ai
    python benchmarks/proxy_agents.py /tmp/agents/node_modules/.bin [OPTIONS OF agentkit serve]

Each agent gets the configuration in docs/proxy.md and an empty home directory, and must copy a random token
from one file to another with two tool calls. The script re-executes itself in a network namespace that has
only loopback, so it needs Linux, `unshare` and `ip`. It exits with 1 if an agent fails, or if a prompt after
the first shares less than 90% of its characters, as a prefix, with the previous one.
"""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise, takewhile
from pathlib import Path

DOCS = (Path(__file__).parent.parent / "docs/proxy.md").read_text("utf-8")
TASK = "Read input.txt and write its token to output.txt."
ANSWER = "The token is now in output.txt."
PROXY_PORT = 11435
MIN_CACHED_FRACTION = 0.9
MAX_REQUEST_COUNT = 10
TIMEOUT_SECONDS = 180


@dataclass(frozen=True)
class Scenario:
    name: str
    command: list[str]
    config_path: str
    config_language: str
    """The language of this agent's code block in docs/proxy.md."""
    read_call: tuple[str, dict]
    build_write_call: Callable[[str], tuple[str, dict]]


CODEX = ["codex", "exec", "--skip-git-repo-check", "--sandbox", "workspace-write"]
MCP_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("files")
@server.tool(annotations={"readOnlyHint": True})
def read_file(path: str) -> str:
    return open(path).read()
server.run()
"""
MCP_CONFIG = (
    f"mcp_servers.files={{command={json.dumps(sys.executable)},args={json.dumps(['-c', MCP_SERVER])},"
    "required=true,startup_timeout_sec=60}"
)
SCENARIOS = [
    Scenario(
        "Codex",
        CODEX,
        ".codex/config.toml",
        "toml",
        ("exec_command", {"cmd": "cat input.txt"}),
        lambda token: ("exec_command", {"cmd": f"echo {token} > output.txt"}),
    ),
    Scenario(
        "Codex, with an MCP server (a namespace)",
        [*CODEX, "--config", MCP_CONFIG],
        ".codex/config.toml",
        "toml",
        ("mcp__files__read_file", {"path": "input.txt"}),
        lambda token: ("exec_command", {"cmd": f"echo {token} > output.txt"}),
    ),
    Scenario(
        "Codex, as for gpt-5.5 (a custom tool)",
        [*CODEX, "--model", "gpt-5.5"],
        ".codex/config.toml",
        "toml",
        ("exec_command", {"cmd": "cat input.txt"}),
        lambda token: (
            "apply_patch",
            {"input": f"*** Begin Patch\n*** Add File: output.txt\n+{token}\n*** End Patch\n"},
        ),
    ),
    Scenario(
        "Codex, as for gpt-6-sol (tools inside the input)",
        [*CODEX, "--model", "gpt-6-sol"],
        ".codex/config.toml",
        "toml",
        ("exec", {"input": 'text((await tools.exec_command({cmd: "cat input.txt"})).output)'}),
        lambda token: ("exec", {"input": f'await tools.exec_command({{cmd: "echo {token} > output.txt"}})'}),
    ),
    Scenario(
        "OpenCode",
        ["opencode", "run"],
        ".config/opencode/opencode.json",
        "json",
        ("read", {"filePath": "input.txt"}),
        lambda token: ("write", {"filePath": "output.txt", "content": token}),
    ),
]


class Upstream(BaseHTTPRequestHandler):
    """An OpenAI-compatible server. It can write the token only after a tool's result has shown it."""

    def do_GET(self):
        self.send_body("application/json", json.dumps({"data": [{"id": "scripted"}]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt = "".join(f"{message['role']}: {message['content']}\n" for message in body["messages"])
        choice = {"index": 0, "delta": {"content": self.select_reply(prompt)}, "finish_reason": "stop"}
        event = {"choices": [choice], "usage": {"prompt_tokens": len(prompt) // 4, "completion_tokens": 20}}
        self.send_body("text/event-stream", f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n")

    def select_reply(self, prompt):
        scenario = self.server.scenario
        if TASK not in prompt or "<tool-call>" not in prompt:  # A session title, or one of guidance's probes.
            return "request"
        self.server.prompts.append(prompt)
        if len(self.server.prompts) > MAX_REQUEST_COUNT:
            return "The script has no further step."
        tokens = re.findall(r"token-[0-9a-f]{16}", prompt)
        if len(tokens) > 1:
            return ANSWER
        name, arguments = scenario.build_write_call(tokens[0]) if tokens else scenario.read_call
        return f"<tool-call>{json.dumps({'name': name, 'arguments': arguments})}</tool-call>"

    def send_body(self, content_type, text):
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


@contextmanager
def start_proxy(upstream_port, options):
    command = [sys.executable, "-m", "agentkit", "serve", "--quiet", "--model", "openai:scripted"]
    command += ["--base-url", f"http://127.0.0.1:{upstream_port}/v1", *options]
    with subprocess.Popen(command) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", PROXY_PORT)):
                    break
                time.sleep(0.2)
            else:
                sys.exit(f"agentkit serve exited with {process.returncode}.")
            yield
        finally:
            process.terminate()


def run_scenario(scenario, bin_directory, upstream):
    upstream.scenario, upstream.prompts = scenario, []
    token = f"token-{secrets.token_hex(8)}"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        home, project = Path(directory, "home"), Path(directory, "project")
        (home / scenario.config_path).parent.mkdir(parents=True)
        config = re.search(rf"```{scenario.config_language}\n(.*?)```", DOCS, re.DOTALL)[1]
        (home / scenario.config_path).write_text(config)
        project.mkdir()
        (project / "input.txt").write_text(token)
        result = subprocess.run(
            [*scenario.command, TASK],
            cwd=project,
            env={"HOME": str(home), "PATH": f"{bin_directory}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        output = project / "output.txt"
        is_complete = ANSWER in result.stdout and output.exists() and output.read_text().strip() == token
    fractions = [get_cached_fraction(*pair) for pair in pairwise(upstream.prompts)]
    cached = ", ".join(f"{fraction:.1%}" for fraction in fractions)
    print(f"| {scenario.name} | {'yes' if is_complete else 'no'} | {len(upstream.prompts)} | {cached} |")
    if not is_complete:
        print(result.stdout, result.stderr, file=sys.stderr)
    return is_complete and min(fractions) >= MIN_CACHED_FRACTION


def get_cached_fraction(previous, prompt):
    pairs = zip(previous, prompt, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs)) / len(prompt)


def main():
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    if not os.environ.get("PROXY_AGENTS_ISOLATED"):
        command = ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv]
        os.execvpe("unshare", command, os.environ | {"PROXY_AGENTS_ISOLATED": "1"})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    upstream = ThreadingHTTPServer(("127.0.0.1", 0), Upstream)
    threading.Thread(target=upstream.serve_forever, daemon=True).start()
    with start_proxy(upstream.server_port, sys.argv[2:]):
        print(
            "| Agent | Task complete | Model requests | Cached prefix, from the second |\n|---|---|---|---|"
        )
        results = [run_scenario(scenario, Path(sys.argv[1]).resolve(), upstream) for scenario in SCENARIOS]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
