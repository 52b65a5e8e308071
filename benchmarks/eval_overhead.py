"""What `agentkit eval` itself costs, on a model that answers at once: CPU milliseconds a case.

python benchmarks/eval_overhead.py
"""

import tempfile
import time
from pathlib import Path

from agentkit.evals.reports import write_report
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite

CASE = """
  - user: What is {n} + 1?
    calls: [{{name: calc, arguments: {{expr: {{$any: true}}}}, result: sum-is-known}}]
    answer: known
"""


async def model(prompt):
    return "It is known." if "sum-is-known" in prompt else '{"name": "calc", "arguments": {"expr": "1 + 1"}}'


def measure(folder, count):
    (path := folder / "suite.yaml").write_text(
        "tools: calc\ncases:" + "".join(CASE.format(n=n) for n in range(count))
    )
    start = time.process_time()
    suite = load_suite(path)
    loaded = time.process_time()
    trials = evaluate(suite, Variant(model))
    ran = time.process_time()
    write_report(folder, trials)
    assert trials[0].summary.overall.right == count
    return [1000 * span / count for span in (loaded - start, ran - loaded, time.process_time() - ran)]


with tempfile.TemporaryDirectory() as scratch:
    measure(Path(scratch), 1)
    print("| cases | load | run | report |\n| --- | --- | --- | --- |")
    for size in (100, 1000, 10_000):
        print(f"| {size:,} |", " | ".join(f"{cost:.2f}" for cost in measure(Path(scratch), size)), "|")
