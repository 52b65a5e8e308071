"""Score the triage agent on a set of messages: python benchmarks/triage_accuracy.py [held-out|tuning] [-v]

The model is AGENTKIT_MODEL or the embedded one. Each message gets a fresh desk, and refunds are approved.
The messages and their expected outcomes are model-written and model-labelled. Tune on `tuning` only.
"""

import argparse
import json
import math
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from agentkit.triage import triage_agent

DECLINES = re.compile(r"can only|cannot|can't|unable|not able|outside", re.IGNORECASE)


def fault(case, run):
    """Say what is wrong with a run. It must make exactly the expected call, and give the expected answer."""
    names = [call.name for call in run.calls]
    if names != ([case["call"]] if case["call"] else []) and names != [case.get("may_call")]:
        return f"called {names}"
    if run.answer is None:
        return f"no answer: {run.stop_reason}"
    if any(call.is_error for call in run.calls):
        return "the call failed"
    arguments, result = (run.calls[0].arguments, run.calls[0].result) if run.calls else ({}, {})
    for wanted, got in ((case.get("arguments", {}), arguments), (case.get("result", {}), result)):
        if not wanted.items() <= got.items():
            return f"wanted {wanted}, got {got}"
    answer = run.answer.lower()
    match case["answer"]:
        case "id":
            right = next(value for key, value in result.items() if key.endswith("_id")).lower() in answer
        case "status":
            right = result["status"] in answer
        case "cannot_check":
            right = bool(DECLINES.search(answer)) and "?" in answer
        case "question":
            about = "order" if "customer" in case else "email"
            right = answer.count("?") == 1 and len(answer) <= 200 and about in answer
        case "decline":
            right = bool(DECLINES.search(answer)) and len(answer) <= 200
        case "mentions":
            right = any(word.lower() in answer for word in case["mentions"])
    return None if right else f"the answer is no {case['answer']}"


def wilson(right, total, z=1.96):
    spread = z * math.sqrt(right * (total - right) / total + z * z / 4)
    return [(right + z * z / 2 + sign * spread) / (total + z * z) for sign in (-1, 1)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="held-out", choices=["held-out", "tuning"])
    parser.add_argument("-v", "--verbose", action="store_true", help="show every run that went wrong")
    parser.add_argument("--store", help="record the runs in this file")
    parser.add_argument("--limit", type=int, help="use only the first messages")
    options = parser.parse_args()
    lines = (Path(__file__).parent / "triage" / f"{options.set}.jsonl").read_text().splitlines()
    right, total, started = Counter(), Counter(), time.perf_counter()
    for case in map(json.loads, lines[: options.limit]):
        with tempfile.TemporaryDirectory() as desk:
            agent = triage_agent(data=desk, approver=lambda approval: True, store=options.store)
            run = agent.run(case["message"], caller=case.get("customer"))
        kind, wrong = case["call"] or case["answer"], fault(case, run)
        total[kind] += 1
        right[kind] += not wrong
        if wrong and options.verbose:
            print(f"{case['message']}\n    {wrong}\n    {run.answer!r:.200}", flush=True)
    for kind in total:
        print(f"{kind:<24}{right[kind]:>3} / {total[kind]}")
    low, high = wilson(right.total(), total.total())
    print(f"{'all':<24}{right.total():>3} / {total.total()}  (95% interval {low:.0%} to {high:.0%})")
    print(f"{(time.perf_counter() - started) / total.total():.1f} s a message")


if __name__ == "__main__":
    main()
