"""Answer a sum with the built-in calculator: python examples/calculator.py [MODEL]

Without an argument, the model is AGENTKIT_MODEL or the embedded one.
"""

import sys

from agentkit import Agent
from agentkit.tools.builtin import calc

if __name__ == "__main__":
    agent = Agent(sys.argv[1] if sys.argv[1:] else None, tools=[calc])
    run = agent.run("What is 47 * 89 + 12?")
    for call in run.calls:
        print(f"{call.name}({call.arguments}) -> {call.result}")
    print(run.answer or f"No answer: {run.stop_reason}")
