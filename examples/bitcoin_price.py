"""Call a tool that takes no arguments: python examples/bitcoin_price.py [MODEL]

Without an argument, the model is AGENTKIT_MODEL or the embedded one. The price is sample data.
"""

import sys

from agentkit import Agent, tool


@tool
def get_bitcoin_price_usd() -> dict:
    """Get the current price of Bitcoin in US dollars."""
    return {"price_usd": 67250, "source": "sample data"}


if __name__ == "__main__":
    agent = Agent(sys.argv[1] if sys.argv[1:] else None, tools=[get_bitcoin_price_usd])
    run = agent.run("What is the price of Bitcoin right now?")
    for call in run.calls:
        print(f"{call.name}({call.arguments}) -> {call.result}")
    print(run.answer or f"No answer: {run.stop_reason}")
