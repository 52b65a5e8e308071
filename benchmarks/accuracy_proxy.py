"""BFCL through `agentkit serve`, beside the same cases through the library.

    python benchmarks/accuracy_proxy.py --limit 50

Give --library a report of `agentkit eval bfcl` on the same model and cases, to run only the proxy's half.
"""

import argparse
import json
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import httpx
from accuracy_contenders import free_port, messages, openai_calls

from agentkit.cli import scoreboard
from agentkit.evals import bfcl
from agentkit.evals.playing import digest
from agentkit.evals.reports import Outcome, read_report
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from agentkit.messages import Usage
from agentkit.models import default_spec


@contextmanager
def proxy(model):
    port = free_port()
    command = [sys.executable, "-m", "agentkit", "serve", "--quiet", "--model", model, "--port", str(port)]
    transport = httpx.HTTPTransport(retries=8)
    with (
        subprocess.Popen(command) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=transport, timeout=900) as client,
    ):
        try:
            while not client.get("/health").is_success:
                time.sleep(0.5)
            yield client
        finally:
            server.terminate()


def through_proxy(client, case):
    tools = [{"type": "function", "function": tool} for tool in case.tools]
    body = {"model": "any", "messages": messages(case), "tools": tools, "max_tokens": bfcl.MAX_TOKENS}
    response = client.post("/v1/chat/completions", json=body | {"temperature": 0})
    reply, calls, usage = response.json(), [], Usage()
    if response.is_success:
        calls, counts = openai_calls(reply["choices"][0]["message"]), reply["usage"]
        cached = counts.get("prompt_tokens_details", {}).get("cached_tokens", 0)
        usage = Usage(counts["prompt_tokens"], counts["completion_tokens"], cached)
    elif response.status_code != 422:  # Corrections ran out: as in the library, that turn made no call.
        sys.exit(f"{case.id}: {json.dumps(reply)}")
    facts = {"usage": usage, "seconds": response.elapsed.total_seconds()}
    return Outcome(case.id, case.category, digest(case), case.wants_calls, bfcl.judge(case, calls), **facts)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default=default_spec())
    parser.add_argument("--split", default="test", choices=bfcl.SPLITS)
    parser.add_argument("--limit", type=int, default=50, help="cases a category")
    parser.add_argument("--library", metavar="REPORT")
    options = parser.parse_args()
    suite = load_suite("bfcl", options.split, limit=options.limit)
    library, *_ = read_report(options.library) if options.library else evaluate(suite, Variant(options.model))
    known = {outcome.id: outcome for outcome in library.outcomes}
    if any(case.id not in known for case in suite.cases) or library.setup["model"] != options.model:
        sys.exit(f"{options.library} is not a report on this model and these cases.")
    library = replace(library, outcomes=[known[case.id] for case in suite.cases])
    with proxy(options.model) as client:
        served = replace(library, label="the proxy", outcomes=[through_proxy(client, c) for c in suite.cases])
    scoreboard.show_trials(scoreboard.open_console(), [library, served])
    gap = served.summary.overall.share - library.summary.overall.share
    print(f"\nProxy minus library: {100 * gap:+.1f} points")


if __name__ == "__main__":
    main()
