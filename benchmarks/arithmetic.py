"""Freshly drawn sums, end to end: python benchmarks/arithmetic.py [MODEL] [--count 20] [--seed N]"""

import argparse
import random
import re
import time

from agentkit import Agent
from agentkit.tools.builtin import calc

PHRASINGS = (
    "What is {}?",
    "Calculate {}.",
    "Please work out {} for me.",
    "I need the result of {}",
    "How much is {}?",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    draw, agent, right, started = (
        random.Random(options.seed),
        Agent(options.model, tools=[calc]),
        0,
        time.time(),
    )
    for n in range(options.count):
        a, b, c = (draw.randrange(10 ** (digits - 1), 10**digits) for digits in draw.choices((2, 3, 4), k=3))
        first, second = draw.sample("+-*", 2)
        expression = f"{a} {first} {b} {second} {c}"
        question = PHRASINGS[n % len(PHRASINGS)].format(expression)
        run = agent.run(question)
        stated = re.findall(r"-?\d+", (run.answer or "").replace(",", ""))
        good = bool(run.calls) and str(eval(expression)) in stated  # Python is the independent judge.
        right += good
        print("ok   " if good else "WRONG", question, "->", run.answer)
    print(f"{right} of {options.count} right, seed {options.seed}, {time.time() - started:.0f} s")


if __name__ == "__main__":
    main()
