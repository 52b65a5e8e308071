"""Time agentkit's own work beside smolagents, on models that answer at once.

    uv run --with smolagents python benchmarks/overhead.py [--peer-python PYTHON] [--runs 100000]

Each measurement is a fresh process, and the contenders take turns. A figure is the median of the rounds.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STEPS = 5  # Four calls and an answer.
IMPORTS = {
    "agentkit": "from agentkit import Agent, tool",
    "smolagents": "from smolagents import ToolCallingAgent, tool",
}
CASES = {
    "1 tool": {},
    "200 tools": {"tools": 200},
    "10 messages": {"messages": 10},
    "1,000 messages": {"messages": 1000},
    "10 MB result": {"size": 10_000_000},
}


def functions(count, size):
    result = "x " * (size // 2)
    for n in range(count):

        def look_up(key: str, limit: int = 1) -> str:
            """Look up a key in one of the tables.

            Args:
                key: What to look up.
                limit: The most rows to return.
            """
            return result

        look_up.__name__ = f"look_up_{n}"
        yield look_up


def ours(tools=1, messages=0, size=20, store=None):
    from agentkit import Agent, Message

    calls = [{"name": "look_up_0", "arguments": {"key": str(n)}} for n in range(STEPS - 1)]
    replies = itertools.cycle([*(f"<tool-call>{json.dumps(call)}</tool-call>" for call in calls), "Done."])
    agent = Agent(lambda prompt: next(replies), tools=list(functions(tools, size)), store=store)
    history = [Message(("user", "assistant")[n % 2], f"Message number {n}.") for n in range(messages)]

    def run():
        done = agent.run("Look them up.", messages=history)
        assert (done.answer, len(done.calls)) == ("Done.", STEPS - 1)

    return run


def smolagents(tools=1, messages=0, size=20):
    from smolagents import ActionStep, ChatMessage, Model, TaskStep, Timing, ToolCallingAgent, tool
    from smolagents.models import get_clean_message_list

    calls = [{"name": "look_up_0", "arguments": {"key": str(n)}} for n in range(STEPS - 1)]
    replies = itertools.cycle([*calls, {"name": "final_answer", "arguments": {"answer": "Done."}}])

    class Scripted(Model):
        def generate(self, messages, **_):
            # Each of its real models does this first; our figure includes rendering the prompt too.
            get_clean_message_list(messages, flatten_messages_as_text=True)
            return ChatMessage(role="assistant", content=json.dumps(next(replies)))

    agent = ToolCallingAgent([tool(f) for f in functions(tools, size)], Scripted(), verbosity_level=-1)
    history = [
        ActionStep(n, Timing(0, 0), model_output=f"Message number {n}.")
        if n % 2
        else TaskStep(f"Message {n}.")
        for n in range(messages)
    ]

    def run():
        agent.memory.steps = list(history)
        assert agent.run("Look them up.", reset=False) == "Done."
        assert not any(getattr(step, "error", None) for step in agent.memory.steps)

    return run


def measure(who, case):
    """Give wall and CPU milliseconds, for an import or for one step."""
    with tempfile.TemporaryDirectory() as folder:
        if case == "import":
            return timed(lambda: exec(IMPORTS.get(who, IMPORTS["agentkit"]), {}))
        options = CASES.get(case, {}) | ({"store": Path(folder, "runs.db")} if who == "recorded" else {})
        make = smolagents if who == "smolagents" else ours
        if case == "first run":  # With the import, and whatever loads on first use.
            return timed(lambda: make(**options)())
        run = make(**options)
        run()
        times = []
        while len(times) < 3 or (sum(wall for wall, _ in times) < 600 and len(times) < 100):
            times.append(timed(run))
        return [statistics.median(column) / STEPS for column in zip(*times, strict=True)]


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def compare(peer_python, rounds, cases):
    pythons = {"agentkit": sys.executable, "recorded": sys.executable, "smolagents": peer_python}
    print("Milliseconds for the import, the first run, or a step: wall (CPU)\n")
    print(f"{'':<16}" + "".join(f"{who:>20}" for who in pythons) + f"{'times faster':>16}")
    for case in cases:
        seen = {who: [] for who in pythons}
        for _, (who, python) in itertools.product(range(rounds), pythons.items()):
            seen[who].append(json.loads(subprocess.check_output([python, __file__, "--measure", who, case])))
        medians = {who: [statistics.median(c) for c in zip(*rows, strict=True)] for who, rows in seen.items()}
        ratios = [
            theirs / mine for theirs, mine in zip(medians["smolagents"], medians["agentkit"], strict=True)
        ]
        cells = "".join(f"{f'{wall:.2f} ({cpu:.2f})':>20}" for wall, cpu in medians.values())
        print(f"{case:<16}{cells}{'{:.1f} ({:.1f})'.format(*ratios):>16}", flush=True)


def large_store(count):
    """Copy one real run until there are `count`, then time each use of the store."""
    from agentkit import Store

    with tempfile.TemporaryDirectory() as folder, Store(Path(folder, "runs.db")) as store:
        run = ours(store=store)
        run()
        with store.database.write() as db:
            db.executemany(
                "INSERT INTO runs (id, started, status, model, caller, task, search, setup, metadata)"
                " SELECT ?, started, status, model, caller, task, search || ?, setup, metadata"
                " FROM runs WHERE n = 1",
                ((os.urandom(6).hex(), f" run number {n} " + "words " * 20) for n in range(count - 1)),
            )
            db.execute(
                "INSERT INTO events (run, at, data) SELECT runs.n, at, data"
                " FROM runs CROSS JOIN events WHERE runs.n > 1 AND run = 1"
            )
        store.database.erase_log()
        command = [sys.executable, "-m", "agentkit", "runs", "list", "--store", store.path]
        uses = {
            "open": lambda: Store(store.path).close(),
            "list": store.runs,
            "list those waiting": lambda: store.runs(status="approval"),
            "search, no match": lambda: store.runs(search="zebra"),
            "show one": lambda: store.get("last"),
            f"run of {STEPS} steps": run,
            "delete one": lambda: store.delete("last"),
            "agentkit runs list": lambda: subprocess.check_output(command),
        }
        print(f"\nMilliseconds with {count:,} stored runs ({store.path.stat().st_size / 1e6:,.0f} MB)\n")
        for name, use in uses.items():
            print(f"{name:<24}{statistics.median(timed(use)[0] for _ in range(5)):>10.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has smolagents")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--case", action="append", choices=["import", "first run", *CASES])
    parser.add_argument("--runs", type=int, default=100_000, help="the size of the large store; 0 skips it")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.measure:
        print(json.dumps(measure(*given.measure)))
    else:
        if given.rounds:
            compare(given.peer_python, given.rounds, given.case or ["import", "first run", *CASES])
        if given.runs:
            large_store(given.runs)
