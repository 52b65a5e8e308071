"""BFCL accuracy and cost of agentkit and its peers, on one model and one Ollama server.

    pip install . -r benchmarks/requirements-accuracy.txt
    python benchmarks/accuracy_peers.py --model smollm2-360m --limit 50

The script starts its own `ollama serve`, so that nothing else uses the engine while it is timed. Cases run
one at a time and are kept as they finish: run it again to resume. CPU seconds are the engine's plus the
toolkit's, and stay fair on a busy machine, where wall seconds do not.
"""

import argparse
import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from statistics import mean

import httpx
import psutil
from accuracy_contenders import CONTENDERS, Attempt, free_port

from agentkit.evals import bfcl
from agentkit.evals.cases import Case, Exchange
from agentkit.messages import Message

CITY = {"type": "dict", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"name": "get_weather", "description": "Get the weather in a city.", "parameters": CITY}
WARM_UP = Case("warm-up", "", (WEATHER,), (Exchange((Message("user", "What is the weather in Oslo?"),)),))


@contextmanager
def ollama():
    host = f"127.0.0.1:{free_port()}"
    environment = os.environ | {"OLLAMA_HOST": host, "OLLAMA_NOPRUNE": "1", "OLLAMA_KEEP_ALIVE": "1h"}
    server = psutil.Popen(
        ["ollama", "serve"], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
    )
    try:
        with httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=60) as client:
            client.get(f"http://{host}/api/version").raise_for_status()
        yield server, f"http://{host}"
    finally:
        server.terminate()
        server.wait()


def cpu_seconds(server):
    total = time.process_time()
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # With its finished children, in case the model reloads.
    return total


def measure(contender, case, attempt, server):
    error, wall, cpu = None, time.perf_counter(), cpu_seconds(server)
    try:
        contender(case, attempt)
    except Exception as raised:  # A toolkit that raises has run no call, which is right for irrelevance.
        if not attempt.replies and not isinstance(raised, ValueError):
            raise
        error = repr(raised)
    wall, cpu = time.perf_counter() - wall, cpu_seconds(server) - cpu
    calls = [call for call in attempt.calls if isinstance(call.arguments, dict)]
    failure = bfcl.judge(case, calls)
    return {
        "id": case.id,
        "category": case.category,
        "failure": failure and asdict(failure),
        "error": error,
        "calls": [{"name": call.name, "arguments": call.arguments} for call in calls],
        "replies": attempt.replies,
        "tokens": attempt.tokens,
        "wall": wall,
        "cpu": cpu,
    }


def kept(path):
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return {row["id"]: row for row in map(json.loads, lines)}


def table_row(name, rows):
    rates = [mean(not row["failure"] for row in rows if row["category"] == one) for one in bfcl.CATEGORIES]
    wanting = [row for row in rows if row["category"] != "irrelevance"]
    right = sum(not row["failure"] for row in wanting)
    costs = [f"{sum(row[key] for row in wanting) / right:.1f}" if right else "-" for key in ("cpu", "wall")]
    shares = [f"{rate:.0%}" for rate in (*rates[:4], mean(rates[:4]), rates[4])]
    return [name, str(len(rows)), *shares, f"{mean(row['tokens'] for row in rows):.0f}", *costs]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("contenders", nargs="*", default=list(CONTENDERS), help=", ".join(CONTENDERS))
    parser.add_argument("--model", required=True, help="a model that Ollama has")
    parser.add_argument("--split", default="test", choices=bfcl.SPLITS)
    parser.add_argument("--limit", type=int, default=50, help="cases a category")
    parser.add_argument("--out", type=Path, default=Path("build/accuracy"), help="delete it to start over")
    options = parser.parse_args()
    cases = bfcl.load(options.split, options.limit)
    folder = options.out / options.model.replace("/", "-").replace(":", "-")
    folder.mkdir(parents=True, exist_ok=True)
    table = [["toolkit", "cases", *bfcl.CATEGORIES[:4], "calls, mean", "declines", "tokens a case"]]
    table[0] += ["CPU s a right call", "wall s a right call"]
    table.append(["---"] * len(table[0]))
    with ollama() as (server, url):
        for name in options.contenders:
            path = folder / f"{name}.jsonl"
            done = kept(path)
            if todo := [case for case in cases if case.id not in done]:
                measure(CONTENDERS[name], WARM_UP, Attempt(url, options.model), server)
            for case in todo:
                done[case.id] = measure(CONTENDERS[name], case, Attempt(url, options.model), server)
                with path.open("a", encoding="utf-8") as file:
                    print(json.dumps(done[case.id]), file=file)
            table.append(table_row(name, [done[case.id] for case in cases]))
    print("\n".join(f"| {' | '.join(row)} |" for row in table))


if __name__ == "__main__":
    main()
