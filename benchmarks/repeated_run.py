"""What prompt caches save: for a repeated `agentkit run`, and for the later steps of one run.

    python benchmarks/repeated_run.py

Each round empties the cache on disk, runs one question, and runs another in a new process.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from agentkit import Agent
from agentkit.events import CallFinished, Generated
from agentkit.models import DEFAULT_MODEL
from agentkit.models.hub import find_gguf
from agentkit.tools.builtin import calc

ROUNDS = 3


def run(question, model, home):
    command = [sys.executable, "-m", "agentkit", "run", question, "--tools", "calc", "--json", "-m", model]
    started = time.perf_counter()
    done = subprocess.run(command, env=os.environ | {"AGENTKIT_HOME": home}, capture_output=True, check=True)
    usage = json.loads(done.stdout)["usage"]
    return time.perf_counter() - started, usage["prompt_tokens"], usage["cached_tokens"]


def find_contact(name: str) -> dict:
    """Look up a person in the address book. Returns their phone number."""
    return {"phone": "555-0147"}


def send_sms(phone: str, text: str) -> str:
    """Send a text message to a phone number."""
    return "sent"


def later_steps():
    """For each step after the first: the tokens read in all its requests, and its longest prompt."""
    steps = [[]]
    for event in Agent(tools=[find_contact, send_sms, calc]).stream("Text Priya that I'm running late."):
        if isinstance(event, Generated):
            steps[-1].append(event.usage)
        elif isinstance(event, CallFinished):
            steps.append([])
    for step in filter(None, steps[1:]):
        yield sum(u.prompt_tokens - u.cached_tokens for u in step), max(u.prompt_tokens for u in step)


def main():
    model, results = find_gguf(DEFAULT_MODEL), {"first": [], "repeated": []}
    with tempfile.TemporaryDirectory() as home:
        run("What is 1 + 1?", model, home)
        for lap in range(ROUNDS):
            shutil.rmtree(Path(home, "cache", "prefixes"))
            results["first"].append(run(f"What is 47 * 89 + 1{lap}?", model, home))
            results["repeated"].append(run(f"What is 38 * 76 + 2{lap}?", model, home))
    print("| Run | Seconds (median) |\n|---|---|")
    for name, rows in results.items():
        print(f"| {name} | {statistics.median(row[0] for row in rows):.1f} |")
    _, prompt, cached = results["repeated"][-1]
    print(f"\nThe repeated run read {prompt - cached} of the {prompt} prompt tokens in its requests.")
    for number, (read, size) in enumerate(later_steps(), 2):
        print(f"Step {number} of a run read {read} tokens, {read / size:.0%} of its prompt.")


if __name__ == "__main__":
    main()
